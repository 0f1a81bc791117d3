"""The coefficient of a term such as x1 * x2 in the risk, found by multiplying both out."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from survtui.core.expressions import Node

_Monomial: TypeAlias = tuple[Node, ...]  # its factors, in a fixed order
_Polynomial: TypeAlias = dict[_Monomial, float]
_MOST_MONOMIALS = 10_000
_HIGHEST_POWER = 6


def coefficient_in(risk: Node, term: Node, derived: Mapping[str, Node]) -> float | None:
    """None if the term's effect depends on anything else. `derived` covariates are replaced by their expressions."""
    whole, part = _expanded(_inlined(risk, derived)), _expanded(_inlined(term, derived))
    degree = max(map(len, part), default=0)
    if not degree:
        return None
    leading = [monomial for monomial in part if len(monomial) == degree]
    ratios = [whole.get(monomial, 0) / part[monomial] for monomial in leading]
    if not all(math.isclose(ratio, ratios[0]) for ratio in ratios):
        return None
    for monomial in leading:
        for other in whole:
            is_lower_order = not Counter(other) - Counter(monomial)
            if _names(monomial) <= _names(other) and not is_lower_order and other not in part:
                return None
    return ratios[0]


def _names(monomial: _Monomial) -> set[str]:
    return {name for factor in monomial for name in factor.names()}


def _inlined(node: Node, derived: Mapping[str, Node]) -> Node:
    if node.kind == "name" and node.value in derived:
        return _inlined(derived[node.value], derived)
    return node._replace(operands=tuple(_inlined(operand, derived) for operand in node.operands))


def _expanded(node: Node) -> _Polynomial:
    """Whatever is not a sum, a product or a small power counts as one factor."""
    if node.kind == "number":
        return {(): node.value}
    if node.kind == "call" and node.value == "negate":
        return _product({(): -1.0}, _expanded(node.operands[0]))
    if node.kind == "call" and node.value == "^":
        base, power = node.operands
        if power.kind == "number" and power.value in range(2, _HIGHEST_POWER + 1):
            return _expanded(Node("chain", ("*",) * (int(power.value) - 1), (base,) * int(power.value)))
    if node.kind != "chain":
        return {(node,): 1.0}
    total = _expanded(node.operands[0])
    for sign, operand in zip(node.value, node.operands[1:]):
        if sign in "+-":
            for monomial, value in _expanded(operand).items():
                total[monomial] = total.get(monomial, 0) + (value if sign == "+" else -value)
            continue
        factor = _expanded(operand) if sign == "*" else _reciprocal(operand)
        if len(total) * len(factor) > _MOST_MONOMIALS:
            return {(node,): 1.0}
        total = _product(total, factor)
    return {monomial: value for monomial, value in total.items() if value}


def _reciprocal(node: Node) -> _Polynomial:
    if node.kind == "number" and node.value:
        return {(): 1 / node.value}
    return {(Node("call", "^", (node, Node("number", -1.0))),): 1.0}


def _product(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    product: _Polynomial = defaultdict(float)
    for own, own_value in first.items():
        for other, other_value in second.items():
            product[tuple(sorted(own + other, key=repr))] += own_value * other_value
    return dict(product)
