"""Tie an expression to one scenario's parameters and covariates."""

from collections.abc import Mapping

import numpy as np

from survtui import limits
from survtui.core.design import Variables
from survtui.core.expressions import Node, evaluator, parse, quote_name
from survtui.core.jumps import TIME
from survtui.errors import InputError
from survtui.files.labels import label
from survtui.text import unknown

_ZERO = Node("number", 0.0)


def replaced(node: Node, replacements: Mapping[Node, Node]) -> Node:
    """The expression with other parts in place of some of its own."""
    if node in replacements:
        return replacements[node]
    return node._replace(operands=tuple(replaced(operand, replacements) for operand in node.operands))


def written_out(expression: Node, definitions: Mapping[Node, Node]) -> Node:
    """With definitions in place of the names of derived covariates. Each of a chain of those can double its size."""
    result = replaced(expression, definitions)
    level, parts = [result], 1
    for _ in range(limits.WRITTEN_OUT_DEPTH):
        parts += sum(len(node.operands) for node in level)
        if parts > limits.WRITTEN_OUT_PARTS:
            break
        level = [operand for node in level for operand in node.operands]
        if not level:
            return result
    raise InputError(
        "with its derived covariates written out, an expression passes the limit of "
        f"{limits.WRITTEN_OUT_PARTS:,} parts, nested {limits.WRITTEN_OUT_DEPTH} deep"
    )


def _has_zero_factor(node: Node) -> bool:
    if node.kind != "chain" or node.value[0] not in "*/":
        return False
    return any(sign == "*" and operand == _ZERO for sign, operand in zip(("*", *node.value), node.operands))


def bind_with_time(text: str, parameters: Mapping[str, float], variables: Variables) -> Node:
    """Like `bind`, for an expression that may use the time t."""
    if TIME not in parse(text).names():
        return bind(text, parameters, variables)
    if TIME in variables:
        raise InputError("t means the time here, so rename the covariate or parameter t")
    return bind(text, parameters, {**variables, TIME: None})


def bind(text: str, parameters: Mapping[str, float], variables: Variables) -> Node:
    """The expression with parameters and levels turned to numbers, and constant parts worked out.

    A product with a zero factor disappears, so the names that remain are those that have an effect.
    """

    def level_test(node: Node) -> Node | None:
        subject, level = sorted(node.operands, key=lambda operand: operand.kind != "name")
        levels = variables.get(subject.value) if subject.kind == "name" else None
        if not levels or level.kind not in ("text", "number"):
            return None
        folded = [name.casefold() for name in levels]
        if label(level.value).casefold() not in folded:
            raise InputError(unknown(f"level of {subject.value}", label(level.value), levels))
        code = folded.index(label(level.value).casefold()) + 1.0
        return node._replace(operands=(subject, Node("number", code)))

    def visit(node: Node) -> Node:
        if node.kind == "number":
            return node
        if node.kind == "text":
            raise InputError(f'"{node.value}" can only be compared with a categorical covariate')
        if node.kind == "name":
            return named(node)
        if node.value in ("==", "!=") and (test := level_test(node)):
            return test
        node = node._replace(operands=tuple(map(visit, node.operands)))
        if all(operand.kind == "number" for operand in node.operands):
            with np.errstate(all="ignore"):
                return Node("number", float(evaluator(node)({})))
        if node.kind == "call" and node.value == "ifelse" and node.operands[0].kind == "number":
            test, yes, no = node.operands
            return yes if test.value else no
        if _has_zero_factor(node):
            return _ZERO
        return node

    def named(node: Node) -> Node:
        if node.value in parameters:
            return Node("number", float(parameters[node.value]))
        if node.value not in variables:
            if node.value == TIME:
                raise InputError(
                    "the time t can only be used in derived covariates, terms, and an event's risk unless under aft"
                )
            raise InputError(unknown("name", node.value, [*parameters, *variables]))
        levels = variables[node.value]
        if levels and levels != tuple(str(code) for code in range(1, len(levels) + 1)):
            example = f'{quote_name(node.value)} == "{levels[-1]}"'
            raise InputError(f"{node.value} is categorical. Compare it with a level, as in ({example})")
        return node

    return visit(parse(text))
