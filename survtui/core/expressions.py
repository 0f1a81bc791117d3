"""The expression language: text becomes a tree of arithmetic, and is never run as code."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, reduce
from typing import Any, NamedTuple, NoReturn

import numpy as np

from survtui import limits
from survtui.errors import InputError
from survtui.text import unknown

IDENTIFIER = re.compile(r"[^\W\d][\w.]*")
_TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{IDENTIFIER.pattern}|`[^`]+`)|(?P<text>\"[^\"]*\"|'[^']*')"
    r"|(?P<sign>\*\*|[<>=!]=|[-+*/^(),<>])|(?P<stray>\S))"
)
COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_UNARY = {name: getattr(np, name) for name in ("exp", "log", "sqrt", "abs", "sign", "sin", "cos", "tanh", "floor")}
_UNARY["expit"] = lambda x: 1 / (1 + np.exp(-x))
_EXTREMES = {"min": np.minimum, "max": np.maximum}
FUNCTIONS = (*_UNARY, *_EXTREMES, "ifelse")
# For functions of R, whose nearest spelling here would be a bad guess.
_INSTEAD = {
    **dict.fromkeys(["mean", "median", "sd", "scale"], "An expression sees one row, so write the number: age - 60"),
    **dict.fromkeys(["factor", "as.factor", "C"], "Give the name alone, and make that covariate categorical"),
    **dict.fromkeys(["poly", "ns", "bs", "rcs", "pspline"], "For a curve, give several terms, such as age and age^2"),
    **dict.fromkeys(["strata", "cluster"], "That is a setting of its own, and no term"),
    "I": "Plain brackets do the same",
}


class Node(NamedTuple):
    """A `number`, `name` or `text`; a `call`; or a `chain` of operands joined by the signs in `value`."""

    kind: str
    value: Any
    operands: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """This node and every one below it."""
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def names(self) -> set[str]:
        """The covariates and parameters that it uses."""
        return {node.value for node in self.walk() if node.kind == "name"}


def quote_name(name: str) -> str:
    """A name as an expression must write it."""
    if IDENTIFIER.fullmatch(name):
        return name
    return f"`{name}`"


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """The tree of an expression, or an InputError that says where it goes wrong."""
    if len(text) > limits.EXPRESSION_LENGTH:
        raise InputError(f"the expression is longer than the limit of {limits.EXPRESSION_LENGTH:,} characters")
    return _Parser(text).whole()


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def _token_of(match: re.Match[str]) -> _Token:
    kind = str(match.lastgroup)
    return _Token(kind, match[kind], match.start(kind))


class _Parser:
    """Recursive descent, from the loosest binding (comparison) to the tightest (atom)."""

    def __init__(self, text: str) -> None:
        matches = _TOKEN.finditer(text.replace("−", "-").rstrip())
        self.tokens = [*map(_token_of, matches), _Token("end", "", len(text))]
        self.position = 0
        self.depth = 0

    def fail(self, expected: str) -> NoReturn:
        kind, token, at = self.tokens[self.position]
        found = "the end" if kind == "end" else f'"{token}" at character {at + 1}'
        message = f"expected {expected} but found {found}"
        if token == "," and not self.depth:
            message += ". Write decimals with a point"
        if token == ":":
            message += ". Write a product with *"
        raise InputError(message)

    def take(self, *signs: str) -> str | None:
        """Move past the next token if it is one of these signs, and return it."""
        kind, token, _ = self.tokens[self.position]
        if kind != "sign" or token not in signs:
            return None
        self.position += 1
        return token

    def nested(self, part: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > limits.EXPRESSION_DEPTH:
            raise InputError(f"the expression is nested deeper than the limit of {limits.EXPRESSION_DEPTH}")
        node = part()
        self.depth -= 1
        return node

    def whole(self) -> Node:
        node = self.comparison()
        if self.tokens[self.position].kind != "end":
            self.fail("an operator (+ - * / ^)")
        return node

    def comparison(self) -> Node:
        left = self.sum()
        sign = self.take(*COMPARISONS)
        if not sign:
            return left
        node = Node("call", sign, (left, self.sum()))
        if self.take(*COMPARISONS):
            raise InputError("comparisons cannot be chained. Write (a < x) * (x < b)")
        return node

    def sum(self) -> Node:
        return self.chain(self.product, "+", "-")

    def product(self) -> Node:
        return self.chain(self.power, "*", "/")

    def chain(self, operand: Callable[[], Node], *signs: str) -> Node:
        operands = [operand()]
        joins = []
        while sign := self.take(*signs):
            joins.append(sign)
            operands.append(operand())
        if not joins:
            return operands[0]
        return Node("chain", tuple(joins), tuple(operands))

    def power(self) -> Node:
        if self.take("-"):
            return Node("call", "negate", (self.nested(self.power),))
        if self.take("+"):
            return self.nested(self.power)
        base = self.atom()
        if self.take("^", "**"):
            return Node("call", "^", (base, self.nested(self.power)))
        return base

    def atom(self) -> Node:
        if self.take("("):
            return self.closed(self.nested(self.comparison))
        kind, token, _ = self.tokens[self.position]
        if kind not in ("number", "name", "text"):
            self.fail("a number, a name or (")
        self.position += 1
        if kind == "number":
            return Node("number", float(token))
        if kind == "text":
            return Node("text", token[1:-1])
        if self.take("("):
            return self.call(token)
        return Node("name", token.strip("`"))

    def call(self, function: str) -> Node:
        if function in _INSTEAD:
            raise InputError(f'unknown function "{function}". {_INSTEAD[function]}')
        if function not in FUNCTIONS:
            raise InputError(unknown("function", function, FUNCTIONS))
        operands = [self.nested(self.comparison)]
        while self.take(","):
            operands.append(self.nested(self.comparison))
        if function in _UNARY and len(operands) > 1:
            raise InputError(f"{function}() takes one argument")
        if function == "ifelse" and len(operands) != 3:
            raise InputError("ifelse() takes three arguments: a test, the value if it holds, and the value if not")
        if function in _EXTREMES and len(operands) == 1:
            raise InputError(f"{function}() takes two or more")
        return self.closed(Node("call", function, tuple(operands)))

    def closed(self, node: Node) -> Node:
        if not self.take(")"):
            self.fail(")")
        return node


def _choice(test: Any, yes: Any, no: Any) -> Any:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))


def evaluator(node: Node) -> Callable[[Mapping[str, Any]], Any]:
    """A function from named numbers or arrays to the expression's value."""
    if node.kind == "number":
        constant = np.float64(node.value)
        return lambda _: constant
    if node.kind == "name":
        return operator.itemgetter(node.value)
    first, *rest = map(evaluator, node.operands)
    if node.kind == "chain":
        steps = [(_ARITHMETIC[sign], operand) for sign, operand in zip(node.value, rest)]

        def chain(values: Mapping[str, Any]) -> Any:
            total = first(values)
            for combine, operand in steps:
                total = combine(total, operand(values))
            return total

        return chain
    if node.value in COMPARISONS:
        compare = COMPARISONS[node.value]
        return lambda values: compare(first(values), rest[0](values)).astype(float)
    if node.value in _EXTREMES:
        return lambda values: reduce(_EXTREMES[node.value], (part(values) for part in rest), first(values))
    if node.value == "ifelse":
        return lambda values: _choice(first(values), rest[0](values), rest[1](values))
    if node.value == "^":
        return lambda values: first(values) ** rest[0](values)
    function = _UNARY.get(node.value, np.negative)
    return lambda values: function(first(values))
