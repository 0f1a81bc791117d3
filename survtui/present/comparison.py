"""Two runs side by side: what differs between their studies, and their numbers."""

import json
import math
import tomllib
from collections import defaultdict
from typing import Any, NamedTuple

from survtui import text
from survtui.core.columns import Column
from survtui.errors import InputError
from survtui.evaluate.best import FEWEST_TO_JUDGE
from survtui.evaluate.means import pooled_mean, t_quantile
from survtui.present.decimals import decimals_for, fixed, shown
from survtui.present.labels import level_text
from survtui.present.overview import Overview
from survtui.present.sheet import sampled
from survtui.present.stats import Stat, stats_of
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup
from survtui.study.factors import leaves
from survtui.study.presets import read_text

_ABSENT = "–"
_CLEAR_MARK = "*"
_PROSE = ("description", "published")


class Pair(NamedTuple):
    """One method in a scenario of each run. A run that has no such scenario has None."""

    first: ScenarioGroup | None
    second: ScenarioGroup | None
    column: Column


class Comparison:
    def __init__(self, first: Results, second: Results) -> None:
        if first.path == second.path:
            raise InputError(f"{first.path} is given twice. Give two different runs")
        self.runs = (first, second)
        self.names = [run.folder.name for run in self.runs]
        if self.names[0] == self.names[1]:
            self.names = [str(run.path) for run in self.runs]
        own, other = stats_of(first), stats_of(second)
        shared = {stat.name for stat in own} & {stat.name for stat in other}
        self.stats = [stat for stat in own if stat.name in shared]
        self._unshared = [stat for stat in own + other if stat.name not in shared and stat.is_printed]

    def differences(self) -> list[list[str]]:
        """Headings, and a row for each setting that the runs do not have alike."""
        first, second = map(_settings, self.runs)
        rows = [
            [key, _shown(first.get(key)), _shown(second.get(key))]
            for key in first | second
            if first.get(key) != second.get(key)
        ]
        data = [_data_of(run) for run in self.runs]
        if all(data) and data[0] != data[1]:
            rows.append(["the data", "", "other rows or columns"])
        return [["setting", *self.names], *rows]

    def notes(self) -> list[str]:
        notes = [
            f"{name} is unfinished, at {run.done:,} of {run.total:,} replicates."
            for name, run in zip(self.names, self.runs)
            if run.is_unfinished
        ]
        for name, run in zip(self.names, self.runs):
            if run.manifest.solve:
                notes.append(f"Each figure of {name} is at the {run.manifest.solve.setting} that was solved for.")
        if not self.stats:
            notes.append("The runs have no metric or measure in common.")
        elif self._unshared:
            notes.append(f"Only one run has {text.listing((stat.name for stat in self._unshared), 4)}.")
        return notes


class SideBySide:
    """One statistic of both runs. Cells are worked out when they are asked for."""

    NOTE = (
        f"The change is the second run minus the first, and {_CLEAR_MARK} marks one beyond its 95% interval. "
        "Scores at different horizons are not subtracted."
    )

    def __init__(self, comparison: Comparison, stat: Stat) -> None:
        self._stat = stat
        self._first, self._second = (Overview(run, stat) for run in comparison.runs)
        self.factors = list(dict.fromkeys(self._first.factors + self._second.factors))
        self.headings = [*self.factors, "method", *comparison.names, "change"]
        columns = dict.fromkeys(self._first.columns + self._second.columns)
        self.pairs = [Pair(*rows, column) for rows in self._matched_rows() for column in columns]
        rows = ((row, pair.column) for pair in sampled(self.pairs) for row in (pair.first, pair.second))
        self._decimals = decimals_for(row.cell(column) for row, column in rows if row)

    def _matched_rows(self) -> list[tuple[ScenarioGroup | None, ScenarioGroup | None]]:
        """Scenarios go together if they agree on the factors that both runs have, unless each run has others too."""
        first, second = self._first, self._second
        shared = [factor for factor in first.factors if factor in second.factors]
        partners = defaultdict(list)
        if len(shared) == min(len(first.factors), len(second.factors)):
            for row in second.rows:
                partners[_levels_at(second, row, shared)].append(row)
        matched: list[tuple[ScenarioGroup | None, ScenarioGroup | None]] = []
        for row in first.rows:
            matched += [(row, partner) for partner in partners.get(_levels_at(first, row, shared), [None])]
        taken = {partner for _, partner in matched}
        return matched + [(None, row) for row in second.rows if row not in taken]

    def cells(self, pair: Pair) -> list[str]:
        levels: dict[str, object] = {}
        figures = []
        for overview, row in ((self._first, pair.first), (self._second, pair.second)):
            if row:
                levels.update(zip(overview.factors, row.levels))
            figures.append(_figure(overview, row, pair.column, self._decimals))
        labels = [level_text(levels.get(factor, _ABSENT)) for factor in self.factors]
        return [*labels, self._first.heading(pair.column), *figures, self._change(pair)]

    def _change(self, pair: Pair) -> str:
        first, second, column = pair
        if not (first and second) or column not in self._first.columns or column not in self._second.columns:
            return ""
        before, after = first.cell(column), second.cell(column)
        if not (before and after) or (self._stat.is_timed and first.horizons != second.horizons):
            return ""
        change, error = after.est - before.est, math.nan
        if math.isnan(before.se) and math.isnan(after.se):  # resamples of real data are not independent
            error = _error_of_change(first, second, column)
        figure = fixed(change, self._decimals)
        if not math.isnan(error):
            figure = text.with_error(change, error, self._decimals)
        count = min(before.n_ok, after.n_ok)
        if count >= FEWEST_TO_JUDGE and abs(change) > t_quantile(count - 1) * error:
            figure += _CLEAR_MARK
        return figure


def _error_of_change(first: ScenarioGroup, second: ScenarioGroup, column: Column) -> float:
    """Runs with one seed share their draws, so it is taken replicate by replicate. NaN unless the cells are means."""
    before, after = first.outcomes(column), second.outcomes(column)
    if not (before and after):
        return math.nan
    numbers = [row.scenarios[0].replicate_numbers() for row in (first, second)]
    return 2 * pooled_mean([-before[0].values, after[0].values], numbers).mcse


def _levels_at(overview: Overview, row: ScenarioGroup, factors: list[str]) -> tuple[object, ...]:
    return tuple(row.levels[overview.factors.index(factor)] for factor in factors)


def _figure(overview: Overview, row: ScenarioGroup | None, column: Column, decimals: int) -> str:
    if row is None or column not in overview.columns:
        return _ABSENT
    cell = row.cell(column)
    if cell is None:
        return _ABSENT
    return " at ".join([shown(cell, decimals).in_full(), *overview.solved(row)])


def _settings(run: Results) -> dict[str, Any]:
    """By dotted key. A factor stands in place of the setting that it varies."""
    try:
        tables = tomllib.loads(read_text(run.folder.study_file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{run.folder.study_file}: {error}") from None
    factors = tables.pop("vary", {})
    settings = dict(leaves({name: table for name, table in tables.items() if name not in _PROSE}))
    settings.update(leaves(factors))
    settings.update({f"revision of {name}": revision for name, revision in run.manifest.numerics.items()})
    return settings


def _data_of(run: Results) -> bytes:
    if not run.manifest.data_file:
        return b""
    return (run.path / run.manifest.data_file).read_bytes()


def _shown(value: Any) -> str:
    if value is None:
        return _ABSENT
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return json.dumps(value, default=str)
