"""Charts as text: sparklines, interval bars and braille plots. Missing and infinite values are passed over."""

import math
from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from survtui.arrays import Array
from survtui.present.plots import Line, Plot
from survtui.text import printable

MARKERS = "●■▲◆▼○□△◇▽"
_BARS = "▁▂▃▄▅▆▇"  # a full block would merge with the line above
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_SAMPLE = 20_000


def sparkline(values: Sequence[float] | Array, floor: float | None = None) -> str:
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return ""
    low = values.min() if floor is None else floor
    span = values.max() - low
    return "".join(
        _BARS[level] for level in ((values - low) / span * 6.999 if span > 1e-12 else values * 0 + 3).astype(int)
    )


def running_mean(values: Array, width: int) -> str:
    values = values[np.isfinite(values)]
    if not len(values):
        return ""
    ends = np.unique(np.linspace(0, len(values), width + 1).astype(int))
    return sparkline(np.cumsum(np.add.reduceat(values, ends[:-1])) / ends[1:])


def spread(values: Array, width: int) -> str:
    values = values[:_SAMPLE][np.isfinite(values[:_SAMPLE])]
    if not len(values):
        return ""
    span = np.ptp(values)
    bins = (values - values.min()) / span * (width - 0.001) if span else np.full(len(values), width // 2)
    return sparkline(np.bincount(bins.astype(int), minlength=width), floor=0)


def bar(share: float, width: int) -> str:
    return ("■" * round(width * share)).ljust(width, "·")


def forest(intervals: list[tuple[float, float, float]], width: int) -> tuple[str, list[str]]:
    """The scale, and a bar for each interval of a ratio, with a line at 1."""
    logs = np.log(np.clip(np.array(intervals).reshape(-1, 3), 1e-3, 1e3))
    low, high = min(logs.min(initial=0), -0.1), max(logs.max(initial=0), 0.1)
    one, *_ = places = ((np.append(0, logs) - low) / (high - low) * (width - 1)).round().astype(int)
    bars = []
    for start, middle, end in places[1:].reshape(-1, 3):
        cells = [" "] * width
        cells[one] = "│"
        cells[start : end + 1] = "─" * (end + 1 - start)
        cells[start], cells[end] = "├", "┤"
        if start < one < end:
            cells[one] = "┼"
        cells[middle] = "●"
        bars.append("".join(cells))
    labels = {one: "1", 0: f"{math.exp(low):.2g}", width - 1: f"{math.exp(high):.3g}"}
    return _spaced(labels, width), bars


def _spaced(labels: dict[int, str], width: int) -> str:
    """Labels centred on their places. One that would touch an earlier one is left out."""
    placed: list[tuple[int, str]] = []
    for place, label in labels.items():
        start = max(0, min(width - cell_len(label), place - cell_len(label) // 2))
        if all(start > other + cell_len(text) or other > start + cell_len(label) for other, text in placed):
            placed.append((start, label))
    line = ""
    for start, label in sorted(placed):
        line += " " * (start - cell_len(line)) + label
    return line


def _limits(parts: list[Array]) -> tuple[float, float]:
    values = np.concatenate([np.zeros(0), *parts])
    values = values[np.isfinite(values)].clip(-1e300, 1e300)
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    return (
        (low, high)
        if high - low > 1e-9 * max(abs(low), abs(high), 1e-290)
        else (low - 0.5 - abs(low) / 20, high + 0.5 + abs(high) / 20)
    )


def _round_ticks(low: float, high: float, most: int) -> dict[float, str]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(size * power for size in (1, 2, 2.5, 5, 10, 20) if (high - low) / (size * power) <= most)
    ticks = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {tick: f"{tick + 0.0:.6g}" for tick in ticks.tolist()}


class _Canvas:
    def __init__(self, width: int, height: int, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self.dots, self.styles = np.zeros((height, width), int), np.full((height, width), "", object)
        self.marks: dict[tuple[int, int], str] = {}
        self._x_range, self._y_range = x_range, y_range

    def across(self, x: Array | float) -> Any:
        return np.interp(x, self._x_range, (0, 2 * self.dots.shape[1] - 1))

    def down(self, y: Array | float) -> Any:
        return np.interp(y, self._y_range, (4 * self.dots.shape[0] - 1, 0))

    def trace(self, x: Array, y: Array, style: str, dotted: bool = False) -> None:
        points = np.array([self.across(x), self.down(y)])
        starts, moves = points[:, :-1], np.diff(points)
        starts, moves = (each[:, np.isfinite(moves).all(axis=0)] for each in (starts, moves))
        steps = np.ceil(abs(moves).max(axis=0, initial=0)).astype(int) + 1
        segment = np.repeat(np.arange(len(steps)), steps)
        along = (np.arange(len(segment)) - (np.cumsum(steps) - steps)[segment]) / np.maximum(steps - 1, 1)[segment]
        columns, rows = (starts[:, segment] + moves[:, segment] * along).round().astype(int)
        if dotted:
            kept = (columns + rows) % 4 == 0 if moves[0].sum() == 0 else columns % 3 == 0
            columns, rows = columns[kept], rows[kept]
        np.bitwise_or.at(self.dots, (rows // 4, columns // 2), _DOT_BITS[rows % 4, columns % 2])
        self.styles[rows // 4, columns // 2] = style

    def mark(self, x: float, y: float, marker: str, style: str) -> None:
        if math.isfinite(x) and math.isfinite(y):
            cell = round(float(self.down(y))) // 4, round(float(self.across(x))) // 2
            self.marks[cell], self.styles[cell] = marker, style


def _mark_line(canvas: _Canvas, line: Line, x: Array, place: float, marker: str, style: str) -> None:
    if line.error is not None:
        for at, height in zip(x, line.y):
            canvas.mark(at, height, marker, style)
    elif len(x):  # one marker, at a different place on each curve, ties it to the legend without colour
        index = int(place * len(x)) // 3 * 3 if np.isnan(x).any() else int(place * len(x))
        canvas.mark(x[index], line.y[index], marker, style)


def draw(plot: Plot, width: int, height: int, colours: Sequence[str], muted: str) -> list[Text]:
    named = [line for line in plot.lines if not line.is_guide]
    looks = list(zip(named, cycle(MARKERS), cycle(colours)))
    legend = Text("  ").join(
        Text.assemble((marker, colour), f" {printable(line.name)}") for line, marker, colour in looks
    )
    heading = [Text(printable(plot.title), muted)] if plot.title else []
    has_legend = len(named) > 1 and bool(plot.x_label)
    if has_legend and heading and heading[0].cell_len + 3 + legend.cell_len <= width:
        heading[0] = Text("   ").join([heading[0], legend])
    elif has_legend:
        heading.append(legend)
    rows = height - len(heading) - 2
    if rows < 2 or width < 16:
        return [Text("The chart needs a larger window.", muted)]

    errors = [np.nan_to_num(line.error) if line.error is not None else 0 for line in plot.lines]
    y_range = plot.y_range or _limits(
        [line.y + sign * error for line, error in zip(plot.lines, errors) for sign in (-1, 1)]
    )
    y_ticks = _round_ticks(*y_range, max(2, min(6, rows // 2)))
    margin = max(map(len, y_ticks.values()), default=0)
    columns = max(4, width - margin - 1)
    low, high = _limits([line.x for line in plot.lines])
    cell = (high - low) / columns
    pad = cell * (2 + len(named) / 2) if plot.x_ticks else 0
    canvas = _Canvas(columns, rows, (low - pad, high + pad), y_range)

    for line in plot.lines:
        if line.is_guide:
            canvas.trace(line.x, line.y, muted, dotted=True)
    # Methods that agree would hide each other, so each is set a little to the side.
    shifted = [
        line.x + (1.3 * cell * (i - (len(named) - 1) / 2) if plot.x_ticks and plot.x_label else 0)
        for i, line in enumerate(named)
    ]
    for (line, _, colour), x in zip(looks, shifted):
        for edge in line.band or ():
            canvas.trace(x, edge, colour, dotted=True)
    for (line, _, colour), x in zip(looks, shifted):
        canvas.trace(x, line.y, colour)
        if line.error is not None:
            canvas.trace(np.repeat(x, 3), (line.y[:, None] + line.error[:, None] * [-1, 1, math.nan]).ravel(), colour)
    for index, ((line, marker, colour), x) in enumerate(zip(looks, shifted)):
        if len(named) > 1 or line.error is not None:
            _mark_line(canvas, line, x, (index + 1) / (len(named) + 1), marker, colour)

    labels = {round(float(canvas.down(tick))) // 4: label for tick, label in y_ticks.items()}
    lines = list(heading)
    for row in range(rows):
        lines.append(
            text := Text.assemble((labels.get(row, "").rjust(margin) + ("┤" if row in labels else "│"), muted))
        )
        for column, dots in enumerate(canvas.dots[row].tolist()):
            text.append(
                canvas.marks.get((row, column), chr(0x2800 + dots) if dots else " "), canvas.styles[row, column]
            )
    x_ticks = plot.x_ticks or _round_ticks(low, high, max(3, columns // 10))
    places = {round(float(canvas.across(tick))) // 2: printable(label)[:24] for tick, label in x_ticks.items()}
    axis = "".join("┬" if column in places else "─" for column in range(columns))
    if plot.x_label and cell_len(name := f" {printable(plot.x_label)} ") < columns // 2 + 4:
        gaps = sorted([0, *places, columns])
        start, end = max(pairwise(gaps), key=lambda gap: (gap[1] - gap[0] > cell_len(name), gap[0]))
        at = max(0, min(columns - cell_len(name), (start + end + 1 - cell_len(name)) // 2))
        axis = axis[:at] + name + axis[at + cell_len(name) :]
    ticks = set_cell_size(_spaced(places, columns), columns)
    return [*lines, Text(f"{' ' * margin}└{axis}", muted), Text(f"{' ' * (margin + 1)}{ticks}", muted)]
