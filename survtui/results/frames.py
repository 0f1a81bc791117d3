"""A table as a pandas data frame."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.results.tables import Coded, Piece, Table


def as_frame(table: Table, text_columns: Collection[str]) -> pd.DataFrame:
    """An empty cell is NaN, as it is when pandas reads the CSV file."""
    pieces = [piece for piece in table.pieces if piece.rows]
    if not pieces:
        return pd.DataFrame(columns=table.headings)
    columns = {}
    for place, heading in enumerate(table.headings):
        read = _texts if heading in text_columns else _numbers
        columns[heading] = np.concatenate(
            [_interleaved(piece, [read(row[place]) for row in piece.rows]) for piece in pieces]
        )
    return pd.DataFrame(columns)


def _texts(cell: Any) -> Array:
    if isinstance(cell, Coded):
        return np.array([text or np.nan for text in cell.texts], object)[cell.codes]
    return np.array(str(cell) or np.nan, object)


def _numbers(cell: Any) -> Array:
    return np.asarray(np.nan if cell is None else cell)


def _interleaved(piece: Piece, cells: list[Array]) -> Array:
    column = np.empty((piece.times, len(cells)), np.result_type(*{cell.dtype for cell in cells}))
    for place, cell in enumerate(cells):
        column[:, place] = cell
    return column.ravel()
