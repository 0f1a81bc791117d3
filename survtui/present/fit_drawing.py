"""The charts of a fit, as text."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from survtui.present import drawing, forest_drawing
from survtui.present.axes import axis_line, label_line, round_ticks
from survtui.present.canvas import Canvas, Range
from survtui.present.fit_charts import CurveChart, FitChart, ForestChart, ResidualChart, TableChart, step_heights
from survtui.present.plots import Line
from survtui.text import aligned, printable

_MARKERS = "●■▲◆▼○□△◇▽◀▶"
_SHADE = "░"
_MOST_BANDS = 3
_CENSORING_GAP = 3  # columns between marks, so that they do not replace the curve
_FEWEST_ROWS = 3
_ROWS_FOR_MORE_TICKS = 15


class Palette(NamedTuple):
    """`tints` are backgrounds for the bands of each colour. Without them, bands are drawn in characters."""

    colours: Sequence[str] = ("",)
    muted: str = ""
    tints: Sequence[str] = ()


class _Picture(Canvas):
    """A canvas with shaded bands behind its lines, and faint points where nothing else is."""

    def __init__(self, columns: int, rows: int, x_range: Range, y_range: Range, palette: Palette) -> None:
        super().__init__(columns, rows, x_range, y_range)
        self._palette = palette
        self._centres = np.linspace(*x_range, 2 * columns + 1)[1::2]
        self._levels = np.linspace(*y_range, 2 * rows + 1)[1::2][::-1, None]
        self._bands = np.full((rows, columns), -1)
        self.points: set[tuple[int, int]] = set()

    def shade(self, line: Line, number: int) -> None:
        assert line.band
        low, high = (np.interp(self._centres, line.x, edge, left=np.nan, right=np.nan) for edge in line.band)
        self._bands[(low <= self._levels) & (self._levels <= high)] = number

    def line_at(self, row: int) -> Text:
        colours, muted, tints = self._palette
        line = Text()
        self.append_row(row, line)
        characters = list(line.plain)
        for column, band in enumerate(self._bands[row].tolist()):
            if band >= 0 and tints:
                line.stylize(f"on {tints[band % len(tints)]}", column, column + 1)
            if characters[column] != " ":
                continue
            if (row, column) in self.points:
                characters[column] = "·"
                line.stylize(muted, column, column + 1)
            elif band >= 0 and not tints:
                characters[column] = _SHADE
                line.stylize(f"dim {colours[band % len(colours)]}", column, column + 1)
        line.plain = "".join(characters)
        return line

    def with_axes(self, y_ticks: dict[float, str], x_ticks: dict[float, str], name: str, margin: int) -> list[Text]:
        muted, heights = self._palette.muted, {self.row_of(tick): label for tick, label in y_ticks.items()}
        lines = []
        for row in range(self.rows):
            axis = f"{heights[row]}┤" if row in heights else "│"
            lines.append(Text.assemble((axis.rjust(margin + 1), muted), self.line_at(row)))
        labels = {self.column_of(tick): label for tick, label in x_ticks.items()}
        unit = printable(name).partition(" since ")[0]  # the rest would hide the ticks
        lines.append(Text(f"{' ' * margin}└{axis_line(labels, unit, self.columns)}", muted))
        return [*lines, Text(" " * (margin + 1) + label_line(labels, self.columns), muted)]


def draw(chart: FitChart, width: int, height: int, palette: Palette) -> list[Text]:
    match chart:
        case CurveChart():
            return _curves(chart, width, height, palette)
        case ResidualChart():
            return _residuals(chart, width, height, palette)
        case ForestChart():
            return forest_drawing.draw(chart, width, height, palette.colours[0], palette.muted)
        case TableChart():
            headings, *rows = aligned(chart.rows[:height]).splitlines()
            return [Text(headings, palette.muted), *map(Text, rows)]
    return drawing.draw(chart, width, height, palette.colours, palette.muted)


def _too_small(palette: Palette) -> list[Text]:
    return [Text("The chart needs a larger window.", palette.muted)]


def _y_ticks(y_range: Range, rows: int) -> dict[float, str]:
    ticks = round_ticks(*y_range, max(2, min(8, rows // 3)))
    return ticks if len(ticks) > 1 else round_ticks(*y_range, 5)  # one tick gives no scale


def _curves(chart: CurveChart, width: int, height: int, palette: Palette) -> list[Text]:
    has_bands = len(chart.lines) <= _MOST_BANDS and all(line.band for line in chart.lines)
    names = [f"{marker} {printable(line.name)}" for marker, line in zip(cycle(_MARKERS), chart.lines)]
    keys = [Text(name, colour) for name, colour in zip(names, cycle(palette.colours))]
    has_counts = bool(chart.at_risk) and height - 4 - len(keys) >= 2 * _FEWEST_ROWS
    heading = [Text(_curve_title(chart, has_bands), palette.muted)]
    if len(keys) > 1 and not has_counts:
        heading.append(Text("  ").join(keys))
    rows = height - len(heading) - 2 - (len(keys) + 1 if has_counts else 0)
    if rows < _FEWEST_ROWS or width < 24:
        return _too_small(palette)

    y_range = chart.height_range()
    y_ticks = {tick: f"{tick:.3g}" for tick in np.linspace(*y_range, 3).tolist()}
    if rows >= _ROWS_FOR_MORE_TICKS:
        y_ticks = _y_ticks(y_range, rows)
    margin = max(map(len, y_ticks.values()))
    if has_counts and len(keys) > 1:
        margin = max(margin, min(width // 4, max(map(cell_len, names))))
    picture = _Picture(width - margin - 1, rows, (0, chart.last_time), y_range, palette)
    if has_bands:
        for number, line in enumerate(chart.lines):
            picture.shade(line, number)
    _trace_curves(picture, chart, palette)

    widest = max(len(f"{count:,}") for counts in [[0], *chart.at_risk] for count in counts)
    widest = max(widest, *map(len, chart.ticks.values()))
    stride = 1 + len(chart.ticks) * (widest * 3 // 2 + 2) // picture.columns
    ticks = dict(list(chart.ticks.items())[::stride])
    lines = heading + picture.with_axes(y_ticks, ticks, chart.x_label, margin)
    if has_counts:
        lines.append(Text("At risk", palette.muted))
        for key, counts in zip(keys, chart.at_risk):
            labels = {picture.column_of(tick): f"{count:,}" for tick, count in zip(ticks, counts[::stride])}
            start = _shortened(key.plain, margin) if len(keys) > 1 else " " * margin
            lines.append(Text.assemble((start, key.style), " ", label_line(labels, picture.columns)))
    return lines


def _curve_title(chart: CurveChart, has_bands: bool) -> str:
    title = printable(chart.title)
    if has_bands:
        title += ", with its 95% band shaded"
    if any(map(len, chart.censored)):
        title += ". + is censoring"
    return title


def _shortened(key: str, width: int) -> str:
    """The marker and the value tell "● treatment = placebo" from its neighbours, so the column's name goes first."""
    if cell_len(key) > width:
        key = key[:2] + key[2:].partition(" = ")[2]
    return set_cell_size(key, width)


def _trace_curves(picture: _Picture, chart: CurveChart, palette: Palette) -> None:
    if chart.marked_time is not None:
        picture.trace(np.full(2, chart.marked_time), np.array(chart.height_range()), palette.muted, dotted=True)
    coloured = list(zip(chart.lines, cycle(palette.colours)))
    for line, colour in reversed(coloured):
        picture.trace(line.x, line.y, colour)
    for (line, colour), times in zip(coloured, chart.censored):
        free_from = 0
        for time, height in zip(times, step_heights(line.x, line.y, times)):
            if picture.column_of(time) >= free_from:
                picture.mark(time, height, "+", colour)
                free_from = picture.column_of(time) + _CENSORING_GAP
    if len(coloured) > 1:
        for number, ((line, colour), marker) in enumerate(zip(coloured, cycle(_MARKERS)), 1):
            time = line.x[-1] * (0.3 + 0.6 * number / (len(coloured) + 1))
            picture.mark(time, float(np.interp(time, line.x, line.y)), marker, colour)


def _residuals(chart: ResidualChart, width: int, height: int, palette: Palette) -> list[Text]:
    rows, (low, high) = height - 3, chart.height_range()
    if rows < _FEWEST_ROWS or width < 24:
        return _too_small(palette)
    y_ticks = _y_ticks((low, high), rows)
    margin, last = max(map(len, y_ticks.values()), default=0), float(chart.times.max()) or 1.0
    picture = _Picture(width - margin - 1, rows, (0, last), (low, high), palette)
    picture.shade(chart.smooth, 0)
    for time, residual in zip(chart.times, chart.residuals):
        if low <= residual <= high:
            picture.points.add((picture.row_of(residual), picture.column_of(time)))
    picture.trace(np.array([0, last]), np.full(2, chart.coefficient), palette.colours[1 % len(palette.colours)], True)
    picture.trace(chart.smooth.x, chart.smooth.y, f"bold {palette.colours[0]}")
    x_ticks = round_ticks(0, last, max(2, picture.columns // 12))
    return [Text(printable(chart.title), "bold"), *picture.with_axes(y_ticks, x_ticks, chart.x_label, margin)]
