"""One number of decimals for a whole column."""

import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple

from survtui import text
from survtui.results.summary import Summary

BEST_MARK, OFF_MARK, FAILED_MARK = "*", "†", "!"
_USUAL, _MOST, _DIGITS = 3, 8, 4


class Shown(NamedTuple):
    """A cell of a table, in parts, so that a narrow table can leave out the error."""

    value: str = ""
    error: str = ""
    marks: str = ""
    failed: int = 0
    remark: str = ""

    def in_full(self) -> str:
        figure = self.value
        if self.error:
            figure += f" ±{self.error}"
        return f"{figure}{self.marks}{self.failed or ''}{self.remark}"


def decimals_for(cells: Iterable[Summary | None]) -> int:
    """As many as the smallest error supports, unless that one stands far from the others."""
    known = [cell for cell in cells if cell and abs(cell.est) < 1e7]
    largest = max((abs(cell.est) for cell in known), default=0)
    wanted = [_decimals(largest, cell.error) for cell in known if 1e-14 < cell.error < math.inf]
    if not wanted and largest > 1 and all(float(cell.est).is_integer() for cell in known):
        return 0
    if not wanted:
        return _USUAL
    return min(max(wanted), statistics.median_high(wanted) + 1)


def _decimals(size: float, error: float) -> int:
    """An error gets a second digit only while the figure has fewer than four."""
    for_error = math.ceil(-math.log10(error))
    for_figure = _DIGITS - 1 - math.floor(math.log10(max(size, error)))
    return min(text.decimals_of(size, error), max(for_error, for_figure, 0))


def shown(cell: Summary, decimals: int, marks: str = "") -> Shown:
    value, _, error = text.with_error(cell.est, cell.error, decimals).partition(" ±")
    if cell.n_failed:
        marks += FAILED_MARK
    return Shown(value, error, marks, cell.n_failed)


def exact_decimals(values: Iterable[float], digits: int = _DIGITS) -> int | None:
    """The fewest that give each value to so many digits. None for values that are better written with a power of 10."""
    texts = [f"{value:.{digits}g}" for value in values if abs(value) > 1e-12]
    decimals = max((len(each.partition(".")[2]) for each in texts), default=0)
    if decimals > _MOST or any("e-" in each for each in texts):
        return None
    return decimals


def fixed(value: float | None, decimals: int | None) -> str:
    if value is None or decimals is None or not abs(value) < 1e9:
        return text.number(value)
    return f"{value:z.{decimals}f}"
