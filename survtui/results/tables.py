"""The tables of a run, as arrays. CSV files and data frames are both made from these."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.columns import CENSORED, LABELS, Column
from survtui.core.estimates import Estimate
from survtui.core.readings import SOLUTION_HEADINGS, Solution
from survtui.core.stops import Stops
from survtui.results import summary
from survtui.results.scenario import OK, ScenarioResults
from survtui.results.solved_stat import achieved

Scenarios = Sequence[ScenarioResults]
_ROWS_AT_ONCE = 50_000
_STOP_HEADINGS = ("look", "duration", "events", "enrolled")


class Coded(NamedTuple):
    """Texts that repeat, as positions in a list."""

    codes: Array
    texts: list[str]


class Piece(NamedTuple):
    """A few rows, over and over. A cell is a constant, or an array or `Coded` with an entry for each time."""

    rows: list[list[Any]]
    times: int = 1


class Table(NamedTuple):
    headings: list[str]
    pieces: Iterator[Piece]


def _table(scenarios: Scenarios, headings: list[str], pieces: Callable[[ScenarioResults], Iterator[Piece]]) -> Table:
    """Every table starts with the scenario and its factors."""

    def with_scenario() -> Iterator[Piece]:
        for results in scenarios:
            start = [results.index + 1, *results.info.levels]
            for piece in pieces(results):
                yield Piece([[*start, *row] for row in piece.rows], piece.times)

    return Table(["scenario", *scenarios[0].manifest.factors, *headings], with_scenario())


def summary_table(scenarios: Scenarios) -> Table:
    figures = list(summary.Summary._fields)
    if scenarios[0].info.test_ratio is None:
        figures.remove("se")

    def pieces(results: ScenarioResults) -> Iterator[Piece]:
        rows = summary.summary_rows(results)
        yield Piece([[*column.labels, *(getattr(row, name) for name in figures)] for column, row in rows])

    return _table(scenarios, [*LABELS, *figures], pieces)


def _outcome(results: ScenarioResults, column: Column) -> list[Any]:
    """The status and the message."""
    codes = results.codes(column)
    if codes is None:
        return list(OK)
    return [Coded(codes, list(texts)) for texts in zip(*results.reasons)]


def _for_each_replicate(results: ScenarioResults, rows: list[list[Any]]) -> Iterator[Piece]:
    """The rows under each replicate's number, in pieces that are small enough to write."""
    numbers = results.replicate_numbers()
    step = max(1, _ROWS_AT_ONCE // max(1, len(rows)))
    for first in range(0, len(numbers), step):
        part = slice(first, first + step)
        yield Piece([[numbers[part], *(_part_of(cell, part) for cell in row)] for row in rows], len(numbers[part]))


def _part_of(cell: Any, part: slice) -> Any:
    if isinstance(cell, Coded):
        return cell._replace(codes=cell.codes[part])
    if isinstance(cell, str | float | None):
        return cell
    return cell[part]


def replicates_table(scenarios: Scenarios) -> Table:
    def pieces(results: ScenarioResults) -> Iterator[Piece]:
        rows = [
            [column.method, column.versus, column.stat, results.values(column), *_outcome(results, column)]
            for column in summary.replicate_columns(results)
        ]
        return _for_each_replicate(results, rows)

    return _table(scenarios, ["rep", "method", "versus", "metric", "value", "status", "message"], pieces)


def _stop_cells(stops: Stops | None) -> list[Any]:
    if stops is None:
        return [None] * len(_STOP_HEADINGS)
    return [_whole(stops.look), stops.duration, _whole(stops.events), _whole(stops.enrolled)]


def _whole(counts: Array) -> Array:
    """As integers, unless a failed replicate has none."""
    return counts if np.isnan(counts).any() else counts.astype(int)


def estimates_table(scenarios: Scenarios) -> Table:
    is_trial = any(results.info.analyses for results in scenarios)

    def pieces(results: ScenarioResults) -> Iterator[Piece]:
        rows = []
        for (method, term), column in summary.estimated_terms(results).items():
            estimates, fields = results.estimates(method, term), results.estimate_fields(method, term)
            found = Estimate(*(values if name in fields else None for name, values in estimates._asdict().items()))
            outcome = _outcome(results, column)
            rows.append([method, term, results.true_value(term), found.value, found.se, *outcome, *found[2:]])
            if is_trial:
                rows[-1] += _stop_cells(results.stops(method, term))
        return _for_each_replicate(results, rows)

    headings = ["rep", "method", "term", "true", "estimate", "se", "status", "message", *Estimate._fields[2:]]
    if is_trial:
        headings += _STOP_HEADINGS
    return _table(scenarios, headings, pieces)


def scenarios_table(scenarios: Scenarios) -> Table:
    def pieces(results: ScenarioResults) -> Iterator[Piece]:
        censored = summary.summarise(results, CENSORED)
        assert censored
        censoring_time = results.calibration and results.calibration.censoring_time
        yield Piece([[results.count, censored.est, censoring_time, results.horizon]])

    return _table(scenarios, ["replicates", "censored", "solved_time", "horizon"], pieces)


def solutions_table(scenarios: Scenarios) -> Table:
    def pieces(results: ScenarioResults) -> Iterator[Piece]:
        if results.manifest.solve:
            value, lower, upper, _ = results.search.solution or Solution(None)
            found = achieved(results)
            yield Piece([[results.manifest.solve.setting, value, lower, upper, found.est, found.mcse]])

    return _table(scenarios, list(SOLUTION_HEADINGS), pieces)


TABLES = {
    "summary": summary_table,
    "replicates": replicates_table,
    "estimates": estimates_table,
    "scenarios": scenarios_table,
    "solutions": solutions_table,
}
