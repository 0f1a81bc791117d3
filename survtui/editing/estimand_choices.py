"""The estimands that can be added to a draft, in plain words. Their true values are always worked out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from survtui.core.expressions import COMPARISONS
from survtui.editing.draft import Draft
from survtui.study.factors import ESTIMANDS, Key, read_factors, with_changes
from survtui.study.laws import Bernoulli
from survtui.study.numbers import read_table
from survtui.study.resolve_covariates import read_covariates, read_parameters
from survtui.study.schema import AUTO, Data
from survtui.study.source import DataSource


class EstimandChoice(NamedTuple):
    """`name` is the one that it gets, if that is free."""

    name: str
    table: dict[str, Any]
    help: str

    def entry(self, draft: Draft) -> tuple[Key, Any]:
        """Its key in this draft, and what is written there."""
        key = draft.unused_key(ESTIMANDS, self.name)
        if self.table == {"of": key[-1]}:
            return key, AUTO
        return key, self.table


def estimand_choices(draft: Draft, folder: Path) -> dict[str, EstimandChoice]:
    """Those for terms with two arms come first, as they are most often the question."""
    choices: dict[str, EstimandChoice] = {}
    has_competing = bool(draft.table(("competing",)))
    for term, has_two_arms in sorted(_terms(draft, folder), key=lambda pair: not pair[1]):
        choices |= _ratios_of(term)
        if has_competing:
            choices |= _incidences_of(term, has_two_arms)
        if has_two_arms:
            choices |= _contrasts_of(term)
    choices["restricted mean of everyone"] = EstimandChoice("rmst", {"measure": "rmst"}, "Up to a time.")
    choices["survival of everyone"] = EstimandChoice("survival", {"measure": "survival"}, "At a time.")
    if has_competing:
        choices["incidence of everyone"] = EstimandChoice("incidence", {"measure": "incidence"}, "At a time.")
    return choices


def _incidences_of(term: str, has_two_arms: bool) -> dict[str, EstimandChoice]:
    ratio = EstimandChoice("log_shr", {"of": term, "measure": "log_shr"}, "For fine_gray.")
    choices = {f"subdistribution hazard ratio of {term}": ratio}
    if has_two_arms:
        difference = EstimandChoice("incidence", {"of": term, "measure": "incidence"}, "At a time.")
        choices[f"difference in incidence by {term}"] = difference
    return choices


def _ratios_of(term: str) -> dict[str, EstimandChoice]:
    return {
        f"hazard ratio of {term}": EstimandChoice(term, {"of": term}, "Given all the others."),
        f"time ratio of {term}": EstimandChoice(
            "time_ratio", {"of": term, "measure": "log_time_ratio"}, "For AFT models."
        ),
    }


def _contrasts_of(term: str) -> dict[str, EstimandChoice]:
    return {
        f"marginal hazard ratio of {term}": EstimandChoice(
            "marginal", {"of": term, "marginal": True}, "For unadjusted models."
        ),
        f"difference in restricted mean by {term}": EstimandChoice(
            "rmst", {"of": term, "measure": "rmst"}, "Up to a time."
        ),
        f"difference in survival by {term}": EstimandChoice(
            "survival", {"of": term, "measure": "survival"}, "At a time."
        ),
    }


def _terms(draft: Draft, folder: Path) -> Iterator[tuple[str, bool]]:
    """The first scenario's terms, and whether each has two arms. Only the tables that decide them need be valid."""
    tables = draft.tables
    for factor in read_factors(draft.table(("vary",)), draft.text):
        tables = with_changes(tables, factor.changes[0])
    parameters = read_parameters(tables.get("parameters", {}))

    from_file, binary = {}, set()
    if draft.get(("data", "file")):
        data = read_table(Data, tables["data"], "data", parameters)
        cohort = DataSource.open(str(data.file), folder).cohort(data, outcomes="time" not in tables)
        from_file = cohort.variables
        binary = {name for name, values in zip(from_file, cohort.data.values) if np.isin(values, (0, 1)).all()}

    covariates = read_covariates(tables.get("covariates", {}), parameters, from_file)
    for block in covariates.blocks:
        is_comparison = block.expression is not None and block.expression.value in COMPARISONS
        if (is_comparison and not block.is_changing) or isinstance(block.settings, Bernoulli):
            binary.update(block.names)
    for term in covariates.default_terms:
        for column in term.columns():
            yield column, bool(term.levels) or term.name in binary
