"""The coefficient of a term such as x1 * x2 in the risk, found by multiplying both out."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from survtui.core.expressions import Node
from survtui.study.binding import replaced, written_out

_Monomial: TypeAlias = tuple[Node, ...]  # its factors, in a fixed order
_Polynomial: TypeAlias = dict[_Monomial, float]
_MOST_MONOMIALS = 10_000
_HIGHEST_POWER = 6
_HIGHEST_DEGREE = 100


def coefficient_in(risk: Node, term: Node, derived: Mapping[str, Node]) -> float | None:
    """None if the term's effect depends on anything else. `derived` covariates are replaced by their expressions."""
    definitions: dict[Node, Node] = {}
    for name, expression in derived.items():  # each is made of those before it
        definitions[Node("name", name)] = replaced(expression, definitions)
    whole = _expanded(written_out(risk, definitions))
    part = _expanded(written_out(term, definitions))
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


def _small_power(node: Node) -> int | None:
    if node.kind == "call" and node.value == "^":
        power = node.operands[1]
        if power.kind == "number" and power.value in range(2, _HIGHEST_POWER + 1):
            return int(power.value)
    return None


def _is_product(node: Node) -> bool:
    return node.kind == "chain" and node.value[0] in "*/"


def _degree(node: Node) -> int:
    """At least the number of factors in any of its monomials."""
    if power := _small_power(node):
        return power * _degree(node.operands[0])
    degrees = list(map(_degree, node.operands))
    if _is_product(node):
        return sum(degrees)
    return max(degrees, default=int(node.kind == "name"))


def _expanded(node: Node) -> _Polynomial:
    """Whatever is not a sum, a product or a small power counts as one factor."""
    if node.kind == "number":
        return {(): node.value}
    if node.kind == "call" and node.value == "negate":
        return _product({(): -1.0}, _expanded(node.operands[0]))
    if power := _small_power(node):
        return _expanded(Node("chain", ("*",) * (power - 1), (node.operands[0],) * power))
    if node.kind != "chain" or (_is_product(node) and _degree(node) > _HIGHEST_DEGREE):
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
