"""A model's terms, given as expressions of a file's columns."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from survtui.core.design import Design, Variables
from survtui.core.expressions import IDENTIFIER, Node, parse, quote_name
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.core.rows import Rows
from survtui.errors import InputError
from survtui.files.cohort import Cohort
from survtui.study.resolve_covariates import CovariateSet
from survtui.study.resolve_steps import read_terms
from survtui.text import listing

_NAME_OR_TEXT = re.compile(rf"\"[^\"]*\"|'[^']*'|`[^`]+`|{IDENTIFIER.pattern}")
_PIECE = re.compile(rf"{_NAME_OR_TEXT.pattern}|[0-9.]+[eE][-+]?[0-9]+|\*\*|.", re.DOTALL)
_OPERATORS = tuple("+-*/^")  # after which a sign belongs to a number


def split_at(sign: str, text: str) -> list[str]:
    """The parts between those of the signs that are outside all brackets."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece == "(") - (piece == ")")
        if piece == sign and not depth and not parts[-1].rstrip().endswith(_OPERATORS):
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]


def unbracketed(text: str) -> str:
    """Without a pair of brackets around the whole."""
    text = text.strip()
    if text.startswith("(") and split_at(")", text) == [text[:-1].strip()]:
        return text[1:-1].strip()
    return text


def _refuse_formula(text: str) -> None:
    """In R's formulas a + b is two terms. Fitted as one number, it would pass for an adjusted model."""
    parts = split_at("+", text)
    if parse(text).kind == "chain" and sum(bool(_columns_in(part)) for part in parts) > 1:
        raise InputError(
            f"+ would add these up into one covariate. Give each as a term of its own (--terms for each, or commas "
            f"in the app): {listing(parts, 50)}. If you do mean their sum, put it in brackets: ({text.strip()})"
        )


def _columns_in(text: str) -> list[str]:
    return sorted(parse(text).names() - {TIME, OBSERVED_TIME})


def columns_behind(terms: Sequence[str]) -> tuple[str, ...]:
    names: list[str] = []
    for text in terms:
        try:
            names += _columns_in(text)
            _refuse_formula(text)
        except InputError as error:
            raise InputError(f'the term "{text}": {error}') from None
    return tuple(dict.fromkeys(names))


def level_test(name: str, level: str) -> str:
    quoted = f'"{level}"' if "'" in level else f"'{level}'"
    return f"({quote_name(name)} == {quoted})"


def _multiplied_names(node: Node) -> list[str]:
    if node.kind == "chain" and set(node.value) == {"*"}:
        return [factor.value for factor in node.operands if factor.kind == "name"]
    return []


def _with_names_replaced(text: str, replacements: dict[str, str]) -> str:
    return _NAME_OR_TEXT.sub(lambda found: replacements.get(found[0].strip("`"), found[0]), text)


def expanded(terms: Sequence[str], variables: Variables) -> list[str]:
    """A product with a categorical covariate becomes one for each of its levels after the first."""
    result = []
    for text in terms:
        names = _multiplied_names(parse(text))
        levels = {name: own[1:] for name in names if (own := variables.get(name))}
        for chosen in product(*levels.values()):
            tests = {name: level_test(name, level) for name, level in zip(levels, chosen)}
            result.append(_with_names_replaced(text, tests))
    return result


def design_of(cohort: Cohort, terms: Sequence[str]) -> Design:
    """With no terms, every covariate as it is."""
    if not terms:
        return Design.of_all(cohort.variables)
    texts = expanded(terms, cohort.variables)
    return Design(read_terms(texts, CovariateSet((), cohort.variables), {}), cohort.variables)


def written_names(terms: Sequence[str], design: Design, variables: Variables) -> list[str]:
    """For each term of the design, its own name, or that of the product which became it and others."""
    written: dict[str, str] = {}
    for text in terms:
        if len(own := expanded([text], variables)) > 1:
            written |= dict.fromkeys(map(str.strip, own), text.strip())
    return [written.get(term.name, term.name) for term in design.terms]


def require_finite(rows: Rows, cohort: Cohort) -> None:
    """For rows that are the cohort's own, one for one."""
    is_undefined = ~np.isfinite(rows.x)
    if is_undefined.any():
        column, row = np.argwhere(is_undefined)[0]
        name = rows.design.columns[column]
        raise InputError(f'row {cohort.row_numbers[row]}: the term "{name}" is infinite or undefined')
