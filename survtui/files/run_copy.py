"""A run's own copy of a data file, which holds only the columns that its study uses.

It looks like any CSV file, but each cell is JSON and a comment carries the value labels. So it reads back as the very
table that was written, whatever the original's format, with nothing left to guess.
"""

import math
from collections.abc import Mapping
from datetime import timedelta
from itertools import islice
from typing import Any

import pandas as pd
from pydantic_core import from_json, to_json

from survtui.errors import InputError
from survtui.files.labels import Labelled
from survtui.files.table import Table
from survtui.text import unknown

_MARK = b"# survtui's copy, version 1: "


def is_copy(content: bytes) -> bool:
    return content.startswith(_MARK)


def write_copy(frames: Mapping[str | None, pd.DataFrame]) -> bytes:
    """A block for each frame, under the sheet that the study asks for. A copy of a copy has the same bytes."""
    lines = []
    for sheet, frame in frames.items():
        labelled = frame.select_dtypes("category")
        labels = {name: [(str(level), level.code) for level in labelled[name].cat.categories] for name in labelled}
        lines.append(_MARK + to_json({"sheet": sheet, "rows": len(frame), "labels": labels}))
        rows = zip(*(_cells(column) for _, column in frame.items()))
        lines += [to_json(row)[1:-1] for row in (list(frame.columns), *rows)]
    return b"\n".join(lines) + b"\n"


def _cells(column: pd.Series) -> list[Any]:
    if column.dtype.kind in "iuf":
        return column.to_numpy(float).tolist()
    return [_plain(cell) for cell in column.astype(object).where(column.notna(), math.nan)]


def _plain(cell: object) -> object:
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, int | float):
        return float(cell)
    if isinstance(cell, timedelta):
        return str(pd.Timedelta(cell))
    return str(cell)


def read_copy(content: bytes, sheet: str | None) -> Table:
    lines, sheets = iter(content.splitlines()), []
    for comment in lines:
        block = from_json(comment.removeprefix(_MARK))
        header, *rows = from_json(b"[[" + b"],[".join(islice(lines, block["rows"] + 1)) + b"]]")
        if sheet in (block["sheet"], None):
            return Table(_frame(header, rows, block["labels"]))
        sheets.append(block["sheet"])
    raise InputError(unknown("sheet", str(sheet), filter(None, sheets)))


def _frame(header: list[str], rows: list[list[Any]], labels: dict[str, list[Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=header, index=range(3, len(rows) + 3))  # as an editor numbers the lines
    for name, pairs in labels.items():
        levels = [Labelled(text) for text, _ in pairs]
        for level, (_, code) in zip(levels, pairs):
            level.code = code
        frame[name] = pd.Categorical(frame[name], pd.Index(levels, dtype=object))
    return frame
