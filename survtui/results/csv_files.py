"""The CSV files of a run. They are streamed a few thousand replicates at a time."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from survtui.arrays import Array
from survtui.paths import AtomicFile
from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.store.manifest import CENSORED, Series

Quote = Callable[[object], str]
Scenarios = Sequence[ScenarioResults]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ROWS_AT_ONCE = 50_000


def quoted(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    text = str(cell)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes before it."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if starts_formula and not _NUMBER.fullmatch(str(cell)) else cell


def spreadsheet_safe(cell: object) -> str:
    return quoted(as_text(cell))


def line(quote: Quote, *cells: object) -> str:
    return ",".join(map(quote, cells)) + "\n"


def _digits(values: Array) -> list[str]:
    """The shortest text that reads back as the same float. This serialiser is ten times as fast as repr."""
    return to_json(values.tolist()).decode()[1:-1].replace("NaN", "").split(",")


def _start(results: ScenarioResults, quote: Quote) -> str:
    return line(quote, results.index + 1, *results.info.levels)[:-1]


def summary_table(scenarios: Scenarios, quote: Quote) -> Iterator[str]:
    corrected = scenarios[0].info.test_ratio is not None
    errors = ["mcse", "se"] if corrected else ["mcse"]
    yield line(quote, "scenario", *scenarios[0].manifest.factors, *Series._fields, "est", *errors, "n_ok", "n_failed")
    for results in scenarios:
        start = _start(results, quote)
        yield "".join(
            f"{start},{line(quote, *series, *row[: 1 + len(errors)], row.n_ok, row.n_failed)}"
            for series, row in summary.summary_rows(results)
        )


def _replicate_rows(results: ScenarioResults, quote: Quote, kinds: list[tuple[str, list[Series]]]) -> Iterator[str]:
    """For each replicate, one row of each kind: its fixed cells, then its series' values, status and message."""
    start, numbers = _start(results, quote), results.replicate_numbers()
    endings = np.array([f",{line(quote, *reason)}" for reason in results.reasons], object)
    columns = [([results.values(each) for each in series], results.codes(series[0])) for _, series in kinds]
    step = max(1, _ROWS_AT_ONCE // max(1, len(kinds)))
    for first in range(0, len(numbers), step):
        part = slice(first, first + step)
        heads = [f"{start},{number}," for number in numbers[part].tolist()]
        cells: list[Sequence[str]] = []
        for (fixed, _), (values, codes) in zip(kinds, columns):
            digits = [_digits(each[part]) for each in values if each is not None]
            ending = [endings[0]] * len(heads) if codes is None else endings[codes[part]].tolist()
            cells += [heads, [fixed] * len(heads), digits[0] if len(digits) == 1 else list(map(",".join, zip(*digits)))]
            cells.append(ending)
        yield "".join(chain.from_iterable(zip(*cells)))


def replicates_table(scenarios: Scenarios, quote: Quote) -> Iterator[str]:
    factors = scenarios[0].manifest.factors
    yield line(quote, "scenario", *factors, "rep", "method", "versus", "metric", "value", "status", "message")
    for results in scenarios:
        kinds = [(line(quote, s.method, s.versus, s.stat, "")[:-1], [s]) for s in summary.metric_series(results)]
        yield from _replicate_rows(results, quote, kinds)


def estimates_table(scenarios: Scenarios, quote: Quote) -> Iterator[str]:
    factors = scenarios[0].manifest.factors
    yield line(quote, "scenario", *factors, "rep", "method", "term", "true", "estimate", "se", "status", "message")
    for results in scenarios:
        kinds = [
            (line(quote, s.method, s.term, results.info.true[s.term], "")[:-1], [s, s._replace(stat="se")])
            for s in summary.estimate_series(results)
        ]
        yield from _replicate_rows(results, quote, kinds)


def scenarios_table(scenarios: Scenarios, quote: Quote) -> Iterator[str]:
    yield line(quote, "scenario", *scenarios[0].manifest.factors, "replicates", "censored", "solved_time", "horizon")
    for results in scenarios:
        censored = summary.summarise(results, CENSORED)
        facts = line(quote, results.count, censored and censored.est, *(results.calibration or (None, None)))
        yield f"{_start(results, quote)},{facts}"


TABLES = {
    "summary": summary_table,
    "replicates": replicates_table,
    "estimates": estimates_table,
    "scenarios": scenarios_table,
}


def write_all(scenarios: Scenarios, folder: Path, between_pieces: Callable[[], None] = lambda: None) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for name, table in TABLES.items():
        if name != "estimates" or any(results.info.true for results in scenarios):
            written.append(folder / f"{name}.csv")
            with AtomicFile(written[-1], durable=False) as file:
                for piece in table(scenarios, spreadsheet_safe):
                    file.write(piece)
                    between_pieces()
    return written
