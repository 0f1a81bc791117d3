"""The summary of one scenario: each mean or measure, its uncertainty, and its failures."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.columns import Column, Kind
from survtui.core.estimates import Estimate
from survtui.evaluate.means import corrected_se, mean_and_mcse, share_mcse
from survtui.evaluate.measures import MEASURES, Goal, Measure
from survtui.results.scenario import ScenarioResults

_DELONG_ALPHA = 0.05
_DELONG_REJECT = "delong_reject"


class Summary(NamedTuple):
    est: float
    mcse: float
    se: float  # the corrected resampled standard error on real data, and otherwise NaN
    n_ok: int
    n_failed: int

    @property
    def error(self) -> float:
        """The uncertainty to show and to judge by."""
        return self.mcse if math.isnan(self.se) else self.se


class Outcomes(NamedTuple):
    """What a summary is the mean of."""

    folds: Array  # replicates x folds
    is_share: bool  # of replicates, so that it has a binomial error

    @property
    def values(self) -> Array:
        return self.folds.mean(axis=1)


def replicate_columns(results: ScenarioResults) -> list[Column]:
    """The rows that each replicate has in replicates.csv."""
    columns = results.layout.of_kind(Kind.METRIC)
    for first, second in results.manifest.compare:
        compared = [Column(Kind.METRIC, first, second, stat=metric) for metric in results.manifest.metrics]
        compared.append(Column(Kind.DELONG, first, second, stat="delong_p"))
        columns += filter(results.has, compared)
    return columns


def estimated_terms(results: ScenarioResults) -> dict[tuple[str, str], Column]:
    """Each method and term that has estimates, with the first of their columns."""
    found: dict[tuple[str, str], Column] = {}
    for column in results.layout.of_kind(Kind.ESTIMATE):
        found.setdefault((column.method, column.term), column)
    return found


def summary_columns(results: ScenarioResults) -> list[Column]:
    """The scenario's rows in summary.csv, apart from how often each term is selected."""
    columns = []
    for column in replicate_columns(results):
        columns.append(column)
        if column.kind is Kind.DELONG:
            columns.append(column._replace(stat=_DELONG_REJECT))
    estimated = estimated_terms(results)
    measured = [
        Column(Kind.MEASURE, method, "", term, stat, look)
        for method, term in estimated
        for stat, measure in MEASURES.items()
        for look in measure.look_numbers(results.info.analyses)
    ]
    for first, second in results.manifest.compare:
        terms = [term for method, term in estimated if method == first]
        measured += [Column(Kind.MEASURE, first, second, term, stat) for term in terms for stat in MEASURES]
    return columns + [column for column in measured if has_summary(results, column)]


def has_summary(results: ScenarioResults, column: Column) -> bool:
    if column.kind is Kind.DELONG:
        return results.has(column._replace(stat="delong_p"))
    if column.kind is not Kind.MEASURE:
        return results.has(column)
    measure = MEASURES[column.stat]
    if bool(column.versus) != bool(measure.paired) or column.look not in measure.look_numbers(results.info.analyses):
        return False
    methods = filter(None, (column.method, column.versus))
    return all(set(measure.needs) <= results.estimate_fields(method, column.term) for method in methods)


def _valid(estimates: Estimate, measure: Measure) -> Array:
    return np.logical_and.reduce([~np.isnan(getattr(estimates, field)) for field in measure.needs])


def outcomes_of(results: ScenarioResults, column: Column) -> Outcomes | None:
    """None for a summary that is not a mean."""
    if column.kind is Kind.DELONG and column.stat == _DELONG_REJECT:
        p = results.fold_values(column._replace(stat="delong_p"))
        return Outcomes(np.where(np.isnan(p), np.nan, p < _DELONG_ALPHA), is_share=True)
    if column.kind is not Kind.MEASURE:
        return Outcomes(results.fold_values(column), is_share=False)
    measure = MEASURES[column.stat]
    if measure.mean_of is None:
        return None
    estimates = results.estimates(column.method, column.term)
    valid = _valid(estimates, measure)
    values = np.full((len(valid), 1), np.nan)
    if not valid.any():
        return Outcomes(values, is_share=False)
    true = results.true_value(column.term)
    stops = results.stops(column.method, column.term)
    if not valid.all():
        estimates = estimates.take(valid)
        stops = stops.take(valid) if stops else None
    found = measure.mean_of(estimates, Goal(math.nan if true is None else true, results.info.alpha, stops, column.look))
    values[valid, 0] = found
    return Outcomes(values, is_share=found.dtype == bool)


def _mean(values: Array) -> Summary:
    mean, mcse, count = mean_and_mcse(values)
    return Summary(float(mean), float(mcse), math.nan, int(count), len(values) - int(count))


def summarise(results: ScenarioResults, column: Column) -> Summary | None:
    """None if the scenario has no such row."""
    if not has_summary(results, column):
        return None
    outcomes = outcomes_of(results, column)
    if outcomes is None:
        return _measure_of_all(results, column)
    summary = _mean(outcomes.values)
    if results.info.test_ratio is not None:
        return summary._replace(se=corrected_se(outcomes.folds, results.info.test_ratio))
    if outcomes.is_share:
        return summary._replace(mcse=share_mcse(summary.est, summary.n_ok))
    return summary


def _measure_of_all(results: ScenarioResults, column: Column) -> Summary:
    """A measure that is not a mean, over the replicates in which each of its methods succeeded."""
    measure = MEASURES[column.stat]
    estimates = [results.estimates(method, column.term) for method in (column.method, column.versus) if method]
    valid = np.logical_and.reduce([_valid(each, measure) for each in estimates])
    est = mcse = math.nan
    function = measure.paired or measure.overall
    if function and valid.any():
        with np.errstate(all="ignore"):
            est, mcse = function(*(each.take(valid) for each in estimates))
    return Summary(float(est), float(mcse), math.nan, int(valid.sum()), int((~valid).sum()))


def wrong_way_share(results: ScenarioResults, method: str, term: str) -> float:
    """How often a two-sided test rejects on the side of the null where the truth is not; for a mere test, for harm."""
    if results.info.side != "two":
        return 0.0
    found = results.estimates(method, term)
    is_wrong = found.z < 0
    if "value" in results.estimate_fields(method, term):
        true, null = results.true_value(term), results.info.nulls.get(term, 0.0)
        if true is None or math.isclose(true, null, abs_tol=1e-9):
            return 0.0
        is_wrong = (found.value > null) != (true > null)
    rejections = outcomes_of(results, Column(Kind.MEASURE, method, "", term, "power"))
    assert rejections
    return float(np.nan_to_num(_mean(rejections.values * is_wrong).est))


def selection_summaries(results: ScenarioResults) -> Iterator[tuple[Column, Summary]]:
    for column, shares in results.selection_shares():
        yield column, _mean(shares)


def summary_rows(results: ScenarioResults) -> Iterator[tuple[Column, Summary]]:
    for column in summary_columns(results):
        summary = summarise(results, column)
        assert summary
        yield column, summary
    yield from selection_summaries(results)
