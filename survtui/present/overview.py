"""One measure as a table: a row for each scenario, and a column for each method and comparison.

The app, the command line and reports all show this. Cells are worked out when they are asked for.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from survtui import text
from survtui.arrays import Array
from survtui.evaluate import measures
from survtui.results import summary
from survtui.results.run import Results
from survtui.results.scenario import ScenarioResults
from survtui.results.summary import Summary
from survtui.store.manifest import Series

BEST_MARK, FAILED_MARK = "*", "!"
_TITLES = {"delong_p": "Mean p-value of DeLong's test", "delong_reject": "Share of DeLong's tests with p < 0.05"}
_IDEALS = {"high": math.inf, "low": -math.inf, "one": 1.0, "bias": 0.0, "mse": -math.inf, "cover": 0.95}
_FEWEST_TO_JUDGE = 10


class Measure(NamedTuple):
    stat: str
    term: str
    title: str

    @property
    def name(self) -> str:
        return f"{self.stat} of {self.term}" if self.term else self.stat


def _all_series(results: Results) -> list[Series]:
    one_of_each = {scenario.info.layout: scenario for scenario in results.scenarios}.values()
    return list(dict.fromkeys(series for scenario in one_of_each for series in summary.summary_series(scenario)))


def measures_of(results: Results) -> list[Measure]:
    titles = {name: metric["title"] for name, metric in results.manifest.metrics.items()} | measures.TITLES | _TITLES
    found = dict.fromkeys((series.stat, series.term) for series in _all_series(results))
    return [
        Measure(stat, term, f"{titles[stat]}, for {term}" if term else titles[stat])
        for stat, term in sorted(found, key=lambda pair: list(titles).index(pair[0]))
    ]


def level_text(level: object) -> str:
    return f"{level:.10g}" if isinstance(level, float) else str(level)


def scenario_name(factors: list[str], levels: Collection[object]) -> str:
    return ", ".join(f"{factor} = {level_text(level)}" for factor, level in zip(factors, levels))


class Row:
    """One scenario, or the average of several."""

    def __init__(self, levels: tuple[object, ...], scenarios: list[ScenarioResults]) -> None:
        self.levels, self.scenarios = levels, scenarios
        self._known: dict[Series, Summary | None] = {}
        self._known_at = -1

    @property
    def count(self) -> int:
        return sum(scenario.count for scenario in self.scenarios)

    @property
    def horizon(self) -> float | None:
        horizons = {scenario.calibration and scenario.calibration[1] for scenario in self.scenarios}
        return horizons.pop() if len(horizons) == 1 else None

    def cell(self, series: Series) -> Summary | None:
        if self._known_at != self.count:
            self._known, self._known_at = {}, self.count
        if series not in self._known:
            parts = [part for scenario in self.scenarios if (part := summary.summarise(scenario, series))]
            complete = len(parts) == len(self.scenarios)
            self._known[series] = (
                None if not complete else parts[0] if len(parts) == 1 else self._average(series, parts)
            )
        return self._known[series]

    def values(self, series: Series) -> list[Array] | None:
        values = [summary.replicate_values(scenario, series) for scenario in self.scenarios]
        return None if any(each is None for each in values) else [each for each in values if each is not None]

    def _average(self, series: Series, parts: list[Summary]) -> Summary:
        est, mcse, se, n_ok, n_failed = np.array(parts).T
        values = self.values(series)
        error = self.mean_of(values)[1] if values else math.sqrt((mcse**2).sum()) / len(parts)
        return Summary(est.mean(), error, se.mean(), int(n_ok.sum()), int(n_failed.sum()))

    def mean_of(self, values: list[Array]) -> tuple[float, float, int]:
        """The mean of the scenarios' means, its MCSE, and the fewest valid replicates in any of them.

        Scenarios that differ only in a method's settings share their data, so errors are added up
        replicate by replicate, and not as if independent.
        """
        numbers = [scenario.replicate_numbers() for scenario in self.scenarios]
        influence, means, fewest = np.zeros(1 + max(each.max(initial=0) for each in numbers)), [], []
        for each, replicates in zip(values, numbers):
            valid = ~np.isnan(each)
            fewest.append(k := int(valid.sum()))
            if k < 2:
                return math.nan, math.nan, k
            means.append(each[valid].mean())
            influence[replicates[valid]] += (each[valid] - means[-1]) / math.sqrt(k * (k - 1))
        return float(np.mean(means)), math.sqrt((influence**2).sum()) / len(values), min(fewest)


class Overview:
    def __init__(self, results: Results, measure: Measure, averaged: Collection[str] = ()) -> None:
        manifest = results.manifest
        self.results, self.measure = results, measure
        self.factors = [factor for factor in manifest.factors if factor not in averaged]
        self.columns = [s for s in _all_series(results) if (s.stat, s.term) == measure[:2]]
        metric = manifest.metrics.get(measure.stat, {})
        self.timed = bool(metric.get("timed"))
        self._ideal = _IDEALS.get(metric.get("best") or ("" if metric else measure.stat))
        self._rivals = [s for s in self.columns if not s.versus and manifest.methods[s.method]["model"] != "truth"]
        groups: dict[tuple[object, ...], list[ScenarioResults]] = {}
        for scenario in results.scenarios:
            levels = tuple(
                level for factor, level in zip(manifest.factors, scenario.info.levels) if factor not in averaged
            )
            groups.setdefault(levels, []).append(scenario)
        self.rows = [Row(levels, scenarios) for levels, scenarios in groups.items()]
        self.published_columns, self._published = self._read_published()
        self._verdicts: dict[Row, tuple[int, Series | None]] = {}

    @property
    def error_name(self) -> str:
        return "corrected SE" if self.results.resamples_real_data else "MCSE"

    def heading(self, series: Series) -> str:
        joint = " − " if series.stat in self.results.manifest.metrics else " vs "
        return f"{series.method}{joint}{series.versus}" if series.versus else series.method

    def ranking(self, row: Row) -> list[Series]:
        """The methods from the best-looking down, the truth left aside. Empty if the measure has no better end."""
        ideal = self._ideal
        if ideal is None:
            return []
        means = {s: cell.est for s in self._rivals if (cell := row.cell(s)) and not math.isnan(cell.est)}
        return sorted(means, key=lambda s: means[s] * -np.sign(ideal) if math.isinf(ideal) else abs(means[s] - ideal))

    def lead(self, row: Row, first: Series, second: Series) -> tuple[float, float]:
        """By how much `first` is nearer the ideal, paired by replicate, and the half-width of its 95% interval."""
        assert self._ideal is not None
        own, other = (
            math.copysign(1, cell.est - self._ideal) if cell else math.nan for cell in map(row.cell, (first, second))
        )
        lead, margin = self._signed_lead(row, first, own, second, other)
        if math.isfinite(self._ideal):  # `first` may truly lie on the other side of the ideal
            flipped, flipped_margin = self._signed_lead(row, first, -own, second, other)
            margin = max(margin, lead - flipped + flipped_margin)
        return lead, margin

    def _signed_lead(self, row: Row, first: Series, own: float, second: Series, other: float) -> tuple[float, float]:
        origin = self._ideal if self._ideal is not None and math.isfinite(self._ideal) else 0

        def gains(ours: Array | None, theirs: Array | None) -> Array:
            assert ours is not None and theirs is not None
            return other * (theirs - origin) - own * (ours - origin)

        lead, error, count = row.mean_of(list(map(gains, row.values(first) or [], row.values(second) or [])))
        if self.results.resamples_real_data:
            folds = [gains(each.fold_values(first), each.fold_values(second)) for each in row.scenarios]
            ratios = [each.info.test_ratio or 0 for each in row.scenarios]
            error = float(np.mean(list(map(summary.corrected_se, folds, ratios))))
            count = min(int((~np.isnan(each).any(axis=1)).sum()) * each.shape[1] for each in folds)
        return lead, _t_quantile(count - 1) * error if count >= _FEWEST_TO_JUDGE else math.inf

    def best(self, row: Row) -> Series | None:
        """The method whose paired lead over every other exceeds the error, if there is one."""
        if self._verdicts.get(row, (-1,))[0] != row.count:
            ranking = self.ranking(row)
            leads = (self.lead(row, ranking[0], other) for other in ranking[1:])
            clear = len(ranking) > 1 and all(lead > max(margin, 1e-12) for lead, margin in leads)
            self._verdicts[row] = row.count, ranking[0] if clear else None
        return self._verdicts[row][1]

    def verdict(self, row: Row) -> str:
        ranking = self.ranking(row)
        if len(ranking) < 2:
            return ""
        leads = {other: self.lead(row, ranking[0], other) for other in ranking[1:]}
        first, (lead, margin) = ranking[0].method, leads[ranking[1]]
        if not math.isfinite(margin):
            return "Too few replicates to name a best method."
        digits = max(0, min(6, math.ceil(0.9 - math.log10(margin)))) if margin else 3
        interval = f"{lead:.{digits}f} (95% interval {lead - margin:.{digits}f} to {lead + margin:.{digits}f})"
        if self.best(row):
            return f"{first} is best. It leads {ranking[1].method} by {interval}."
        level = [other.method for other, (gap, width) in leads.items() if not gap > max(width, 1e-12)]
        return f"No clear best: {first} cannot be told from {text.listing(level, 4)}. It leads by {interval}."

    def _read_published(self) -> tuple[list[Series], dict[tuple[int, Series], float]]:
        manifest, table = self.results.manifest, self.results.manifest.published
        if not table or sorted(table["factors"]) != sorted(manifest.factors):
            return [], {}
        series = [Series(*(entry.get(field, "") for field in Series._fields)) for entry in table["series"]]
        order, width = [table["factors"].index(factor) for factor in manifest.factors], len(manifest.factors)
        by_levels = {tuple(row[i] for i in order): row[width:] for row in table["rows"]}
        values = {
            (index, each): value
            for index, info in enumerate(manifest.scenarios)
            for each, value in zip(series, by_levels.get(tuple(info.levels), ()))
        }
        return [each for each in self.columns if each in series and values], values

    def published(self, row: Row, series: Series) -> float:
        return float(np.mean([self._published.get((each.index, series), math.nan) for each in row.scenarios]))

    def cell_text(self, row: Row, series: Series) -> str:
        cell = row.cell(series)
        if cell is None:
            return ""
        marks = (BEST_MARK if self.best(row) == series else "") + (FAILED_MARK if cell.n_failed else "")
        return text.with_error(cell.est, cell.error) + marks

    def table(self, rows: list[Row], columns: list[Series]) -> list[list[str]]:
        """Headings, then one list of texts for each row, with the count of failures in place of their mark."""
        headings = [*self.factors, *(["horizon"] if self.timed else [])]
        for series in columns:
            headings += [self.heading(series), *(["published"] if series in self.published_columns else [])]
        table = [headings]
        for row in rows:
            cells = [*map(level_text, row.levels), *([text.number(row.horizon)] if self.timed else [])]
            for series in columns:
                failed = (cell := row.cell(series)) and cell.n_failed
                cells.append(self.cell_text(row, series) + (f"{failed}" if failed else ""))
                if series in self.published_columns:
                    cells.append(f"{self.published(row, series):.3f}".replace("nan", "–"))
            table.append(cells)
        return table


def _t_quantile(df: int) -> float:
    """Student's 97.5% point by Fisher's expansion: within 0.001 from 9 degrees of freedom, without SciPy."""
    return 1.959964 + 2.372272 / df + 2.822499 / df**2 + 2.555850 / df**3


def most_selected(results: ScenarioResults, most: int) -> dict[str, list[tuple[str, Summary]]]:
    """For each selecting method, the terms that it keeps most often."""
    by_method: dict[str, list[tuple[str, Summary]]] = {}
    for series, row in summary.selection_summaries(results):
        if row.est > 0:
            by_method.setdefault(series.method, []).append((series.term, row))
    return {method: sorted(terms, key=lambda pair: -pair[1].est)[:most] for method, terms in by_method.items()}
