"""A model's terms, given as expressions of a file's columns."""

from collections.abc import Sequence

import numpy as np

from survtui.core.design import Design
from survtui.core.expressions import parse
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.core.rows import Rows
from survtui.errors import InputError
from survtui.files.cohort import Cohort
from survtui.study.resolve_covariates import CovariateSet
from survtui.study.resolve_steps import read_terms


def columns_behind(terms: Sequence[str]) -> tuple[str, ...]:
    names: list[str] = []
    for text in terms:
        try:
            names += sorted(parse(text).names() - {TIME, OBSERVED_TIME})
        except InputError as error:
            raise InputError(f'the term "{text}": {error}') from None
    return tuple(dict.fromkeys(names))


def design_of(cohort: Cohort, terms: Sequence[str]) -> Design:
    """With no terms, every covariate as it is."""
    if not terms:
        return Design.of_all(cohort.variables)
    return Design(read_terms(list(terms), CovariateSet((), cohort.variables), {}), cohort.variables)


def require_finite(rows: Rows, cohort: Cohort) -> None:
    """For rows that are the cohort's own, one for one."""
    is_undefined = ~np.isfinite(rows.x)
    if is_undefined.any():
        column, row = np.argwhere(is_undefined)[0]
        name = rows.design.columns[column]
        raise InputError(f'row {cohort.row_numbers[row]}: the term "{name}" is infinite or undefined')
