"""The summary of one scenario: each mean or measure, its uncertainty, and its failures."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.evaluate import measures
from survtui.results.scenario import ScenarioResults, mean_and_mcse
from survtui.store.manifest import Series

ALPHA = 0.05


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


def metric_series(results: ScenarioResults) -> list[Series]:
    """The rows that each replicate has in replicates.csv."""
    manifest, stored = results.manifest, results.layout.position
    series = [column for column in stored if column.stat in manifest.metrics]
    for first, second in manifest.compare:
        for metric in manifest.metrics:
            if Series(first, "", "", metric) in stored and Series(second, "", "", metric) in stored:
                series.append(Series(first, second, "", metric))
        if Series(first, second, "", "delong_p") in stored:
            series.append(Series(first, second, "", "delong_p"))
    return series


def estimate_series(results: ScenarioResults) -> list[Series]:
    return [column for column in results.layout.columns if column.stat == "estimate"]


def summary_series(results: ScenarioResults) -> list[Series]:
    """The scenario's rows in summary.csv, apart from how often each term is selected."""
    series = []
    for each in metric_series(results):
        series += [each, each._replace(stat="delong_reject")] if each.stat == "delong_p" else [each]
    estimates = estimate_series(results)
    series += [each._replace(stat=stat) for each in estimates for stat in measures.OWN]
    for first, second in results.manifest.compare:
        shared = [each for each in estimates if each.method == first and each._replace(method=second) in estimates]
        series += [Series(first, second, each.term, "relprec") for each in shared]
    return series


def estimates_of(results: ScenarioResults, method: str, term: str) -> tuple[Array, Array] | None:
    estimate, se = (results.values(Series(method, "", term, stat)) for stat in ("estimate", "se"))
    return None if estimate is None or se is None else (estimate, se)


def replicate_values(results: ScenarioResults, series: Series) -> Array | None:
    """The values that a summary row is the mean of, if it is a mean."""
    if series.stat == "delong_reject":
        p = results.values(series._replace(stat="delong_p"))
        return None if p is None else (p < ALPHA) + p * 0
    if series.term:
        found = None if series.versus else estimates_of(results, series.method, series.term)
        return found and measures.per_replicate(*found, results.info.true[series.term]).get(series.stat)
    return results.values(series)


def corrected_se(folds: Array, test_ratio: float) -> float:
    """Nadeau and Bengio's correction: resamples of one data set overlap, so more of them do not shrink it to 0."""
    valid = folds[~np.isnan(folds).any(axis=1)].ravel()
    return math.sqrt((1 / len(valid) + test_ratio) * valid.var(ddof=1)) if len(valid) > 1 else math.nan


def _mean(values: Array, se: float = math.nan) -> Summary:
    mean, mcse, count = mean_and_mcse(np.ascontiguousarray(values))
    return Summary(float(mean), float(mcse), se, int(count), len(values) - int(count))


def summarise(results: ScenarioResults, series: Series) -> Summary | None:
    """None if the scenario has no such row."""
    if series.term:
        return _summarise_estimates(results, series)
    values = replicate_values(results, series)
    if values is None:
        return None
    if results.info.test_ratio is not None and (folds := results.fold_values(series)) is not None:
        return _mean(values, corrected_se(folds, results.info.test_ratio))
    summary = _mean(values)
    if series.stat == "delong_reject" and summary.n_ok:
        return summary._replace(mcse=measures.proportion(values[~np.isnan(values)])[1])
    return summary


def _summarise_estimates(results: ScenarioResults, series: Series) -> Summary | None:
    own = estimates_of(results, series.method, series.term)
    other = estimates_of(results, series.versus, series.term) if series.versus else own
    if not own or not other or bool(series.versus) != (series.stat == "relprec"):
        return None
    valid = ~np.isnan(own[0] + other[0])
    if series.versus:
        est, mcse = measures.relative_precision(own[0][valid], other[0][valid])
    else:
        est, mcse = measures.measures(own[0][valid], own[1][valid], results.info.true[series.term])[series.stat]
    return Summary(float(est), float(mcse), math.nan, int(valid.sum()), int((~valid).sum()))


def selection_summaries(results: ScenarioResults) -> Iterator[tuple[Series, Summary]]:
    for series, shares in results.selection_shares():
        yield series, _mean(shares)


def summary_rows(results: ScenarioResults) -> Iterator[tuple[Series, Summary]]:
    for series in summary_series(results):
        if summary := summarise(results, series):
            yield series, summary
    yield from selection_summaries(results)
