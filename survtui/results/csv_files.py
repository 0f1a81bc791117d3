"""The CSV files of a run. They are streamed a few thousand replicates at a time."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from survtui.arrays import Array
from survtui.core.columns import Kind
from survtui.paths import AtomicFile
from survtui.results.tables import TABLES, Coded, Scenarios, Table

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def _quoted(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    text = str(cell)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes before it."""
    starts_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if starts_formula and not _NUMBER.fullmatch(str(cell)) else cell


def spreadsheet_safe(cell: object) -> str:
    return _quoted(as_text(cell))


def line(*cells: object) -> str:
    return ",".join(map(spreadsheet_safe, cells)) + "\n"


def _digits(arrays: Iterable[Array]) -> list[str]:
    """For each row, the shortest texts that read back as its numbers. This serialiser is ten times as fast as repr."""
    rows = list(zip(*(array.tolist() for array in arrays)))
    return to_json(rows).decode()[2:-2].replace("NaN", "").split("],[")


def _kind_of(cell: object) -> type:
    if isinstance(cell, np.ndarray | Coded):
        return type(cell)
    return object


def _fragments(row: list[Any], times: int) -> Iterator[Sequence[str]]:
    """The row's text in parts, each with an entry for every time that the row is repeated."""
    separator = ""
    for kind, cells in groupby(row, _kind_of):
        if kind is object:
            separator += ",".join(map(spreadsheet_safe, cells)) + ","
            continue
        if kind is Coded:
            texts = [np.array(list(map(spreadsheet_safe, cell.texts)), object)[cell.codes] for cell in cells]
            parts = list(map(",".join, zip(*texts)))
        else:
            parts = _digits(cells)
        yield [separator] * times
        yield parts
        separator = ","
    yield [separator[:-1] + "\n"] * times


def as_csv(table: Table) -> Iterator[str]:
    yield line(*table.headings)
    for piece in table.pieces:
        fragments = [fragment for row in piece.rows for fragment in _fragments(row, piece.times)]
        yield "".join(chain.from_iterable(zip(*fragments)))


def paths_in(folder: Path) -> list[Path]:
    """Every file that an export may write or remove."""
    return [folder / f"{name}.csv" for name in TABLES]


def _is_exported(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline().startswith(b"scenario,")


def write_all(scenarios: Scenarios, folder: Path, between_pieces: Callable[[], None] = lambda: None) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    has_estimates = any(layout.of_kind(Kind.ESTIMATE) for layout in scenarios[0].manifest.layouts)
    written = []
    for name, table in TABLES.items():
        if name == "estimates" and not has_estimates:
            continue
        if name == "solutions" and not scenarios[0].manifest.solve:
            continue
        path = folder / f"{name}.csv"
        with AtomicFile(path, mode=scenarios[0].manifest.file_mode, durable=False) as file:
            for piece in as_csv(table(scenarios)):
                file.write(piece)
                between_pieces()
        written.append(path)
    for path in paths_in(folder):
        if path not in written and _is_exported(path):
            path.unlink()  # an earlier export's, which would pass for this run's
    return written
