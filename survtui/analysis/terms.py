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


def columns_behind(terms: Sequence[str]) -> tuple[str, ...]:
    names: list[str] = []
    for text in terms:
        try:
            names += sorted(parse(text).names() - {TIME, OBSERVED_TIME})
        except InputError as error:
            raise InputError(f'the term "{text}": {error}') from None
    return tuple(dict.fromkeys(names))


def level_test(name: str, level: str) -> str:
    quoted = f'"{level}"' if "'" in level else f"'{level}'"
    return f"({quote_name(name)} == {quoted})"


def _factors(node: Node) -> tuple[Node, ...]:
    """Those of a product. Nothing else has any."""
    if node.kind == "chain" and set(node.value) == {"*"}:
        return node.operands
    return ()


def _with_names_replaced(text: str, replacements: dict[str, str]) -> str:
    return _NAME_OR_TEXT.sub(lambda found: replacements.get(found[0].strip("`"), found[0]), text)


def expanded(terms: Sequence[str], variables: Variables) -> list[str]:
    """A product with a categorical covariate becomes one for each of its levels after the first."""
    result = []
    for text in terms:
        names = [factor.value for factor in _factors(parse(text)) if factor.kind == "name"]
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


def product_notices(terms: Sequence[str], cohort: Cohort) -> list[str]:
    """In R's formulas a * b brings a and b with it, and here it does not."""
    nodes, notices = [parse(text) for text in terms], []
    covered = {*(cohort.reading.strata or ()), *(node.value for node in nodes if node.kind == "name")}
    for text, node in zip(terms, nodes):
        names = [
            factor.value for factor in _factors(node) if factor.kind == "name" and factor.value in cohort.variables
        ]
        lacking = [name for name in names if name not in covered]
        if lacking and TIME not in node.names():
            notices.append(
                f"{text} is the product alone. An interaction usually needs {listing(lacking)} as terms too."
            )
    return notices


def require_finite(rows: Rows, cohort: Cohort) -> None:
    """For rows that are the cohort's own, one for one."""
    is_undefined = ~np.isfinite(rows.x)
    if is_undefined.any():
        column, row = np.argwhere(is_undefined)[0]
        name = rows.design.columns[column]
        raise InputError(f'row {cohort.row_numbers[row]}: the term "{name}" is infinite or undefined')
