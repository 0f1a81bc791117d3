"""A grid of braille characters, each of 2 x 4 dots, on which lines are drawn in the units of the data."""

import math

import numpy as np
from rich.text import Text

from survtui.arrays import Array

Range = tuple[float, float]

_BLANK_BRAILLE = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_DOTS_DOWN, _DOTS_ACROSS = _DOT_BITS.shape


class Canvas:
    """Row 0 is at the top. A cell has the style of whatever was drawn in it last."""

    def __init__(self, columns: int, rows: int, x_range: Range, y_range: Range) -> None:
        self.columns = columns
        self.rows = rows
        self._x_range = x_range
        self._y_range = y_range
        self._dots = np.zeros((rows, columns), int)
        self._styles = np.full((rows, columns), "", object)
        self._markers: dict[tuple[int, int], str] = {}

    def _dot_column(self, x: Array | float) -> Array:
        return np.asarray(np.interp(x, self._x_range, (0, _DOTS_ACROSS * self.columns - 1)))

    def _dot_row(self, y: Array | float) -> Array:
        return np.asarray(np.interp(y, self._y_range, (_DOTS_DOWN * self.rows - 1, 0)))

    def column_of(self, x: float) -> int:
        return round(float(self._dot_column(x))) // _DOTS_ACROSS

    def row_of(self, y: float) -> int:
        return round(float(self._dot_row(y))) // _DOTS_DOWN

    def trace(self, x: Array, y: Array, style: str, dotted: bool = False) -> None:
        """Join the points with straight segments. NaN breaks the line."""
        points = np.array([self._dot_column(x), self._dot_row(y)])
        moves = np.diff(points)
        unbroken = np.isfinite(moves).all(axis=0)
        starts, moves = points[:, :-1][:, unbroken], moves[:, unbroken]
        across, down = _dots_along(starts, moves)
        if dotted:
            is_vertical = moves[0].sum() == 0
            kept = (across + down) % 4 == 0 if is_vertical else across % 3 == 0
            across, down = across[kept], down[kept]
        cells = (down // _DOTS_DOWN, across // _DOTS_ACROSS)
        np.bitwise_or.at(self._dots, cells, _DOT_BITS[down % _DOTS_DOWN, across % _DOTS_ACROSS])
        self._styles[cells] = style

    def mark(self, x: float, y: float, marker: str, style: str) -> None:
        """Put a character at a point, in place of the dots there."""
        if math.isfinite(x) and math.isfinite(y):
            cell = (self.row_of(y), self.column_of(x))
            self._markers[cell] = marker
            self._styles[cell] = style

    def rule(self, x: float, style: str) -> None:
        """An upright line from top to bottom, over whatever is there."""
        if math.isfinite(x):
            column = self.column_of(x)
            for row in range(self.rows):
                self._markers[row, column] = "│"
            self._styles[:, column] = style

    def append_row(self, row: int, line: Text) -> None:
        """Add one row's characters to the end of a line of text."""
        for column, dots in enumerate(self._dots[row].tolist()):
            if (row, column) in self._markers:
                character = self._markers[row, column]
            elif dots:
                character = chr(_BLANK_BRAILLE + dots)
            else:
                character = " "
            line.append(character, self._styles[row, column])


def _dots_along(starts: Array, moves: Array) -> Array:
    """The column and row of every dot of every segment, both ends included."""
    counts = np.ceil(abs(moves).max(axis=0, initial=0)).astype(int) + 1
    segment = np.repeat(np.arange(len(counts)), counts)
    first_dot = np.cumsum(counts) - counts
    share_of_move = (np.arange(len(segment)) - first_dot[segment]) / np.maximum(counts - 1, 1)[segment]
    return (starts[:, segment] + moves[:, segment] * share_of_move).round().astype(int)
