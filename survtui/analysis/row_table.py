"""A file's rows and columns as text, for a user to check how they were read."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from survtui import text
from survtui.files.cohort import Cohort
from survtui.files.labels import label
from survtui.files.times import holds_dates

_MOST_CELLS = 100_000
_MOST_COLUMNS = 200
_LONGEST_CELL = 30
_FEW_VALUES = 5


def _cell_text(cell: Any) -> str:
    if pd.isna(cell):
        return "–"
    if isinstance(cell, float) and not cell.is_integer():
        return f"{cell:.6g}"
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    shown = label(cell)
    return shown if len(shown) <= _LONGEST_CELL else f"{shown[: _LONGEST_CELL - 1]}…"


def row_table(frame: pd.DataFrame, cohort: Cohort | None) -> list[list[str]]:
    """The first rows and columns. With a cohort, also what each row counts as."""
    frame = frame.iloc[:, :_MOST_COLUMNS]
    frame = frame.iloc[: _MOST_CELLS // len(frame.columns)]
    columns = [["row", *map(str, frame.index)]]
    if cohort:
        data = cohort.data
        endings = pd.Series(
            np.select([data.event, data.competed], ["event", "competing"], "censored"), cohort.row_numbers
        )
        columns.append(["counts as", *endings.reindex(frame.index, fill_value="left out")])
        if cohort.reading.origin:
            times = pd.Series(data.time, cohort.row_numbers).reindex(frame.index)
            columns.append(["follow-up", *map(_cell_text, times)])
    columns += [[str(name), *map(_cell_text, cells)] for name, cells in frame.items()]
    return list(map(list, zip(*columns)))


def described(column: pd.Series) -> str:
    cells = column.dropna()
    if cells.empty:
        return "empty"
    if holds_dates(cells.head(1000)):
        description = f"dates, such as {_cell_text(cells.iloc[0])}"
    elif cells.head(1000).nunique() <= _FEW_VALUES:
        totals = cells.value_counts().loc[lambda totals: totals > 0]
        description = text.listing((f"{_cell_text(cell)} ({total:,})" for cell, total in totals.items()), _FEW_VALUES)
    elif column.dtype.kind in "iuf":
        description = f"numbers, {cells.min():.6g} to {cells.max():.6g}"
    else:
        description = f"text: {text.listing(map(_cell_text, cells.unique()[:3]))}, …"
    if len(cells) < len(column):
        description += f", {len(column) - len(cells):,} missing"
    return description
