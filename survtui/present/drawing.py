"""Charts as text: sparklines, interval bars and braille plots. Missing and infinite values are passed over."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from survtui.arrays import Array
from survtui.present.axes import axis_line, label_line, range_of, round_ticks
from survtui.present.canvas import Canvas, Range
from survtui.present.loop_axis import loop_axis
from survtui.present.plots import Line, Plot
from survtui.text import printable

_MARKERS = "●■▲◆▼○□△◇▽"
_BARS = "▁▂▃▄▅▆▇"  # a full block would merge with the line above
_HISTOGRAM_VALUES = 20_000
_DODGE_COLUMNS = 1.3
_HEADING_LINES = 3


def sparkline(values: Sequence[float] | Array, floor: float | None = None) -> str:
    """One bar for each value. The lowest bar stands for `floor`, or else for the least value."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return ""
    if floor is None:
        floor = values.min()
    span = values.max() - floor
    if span <= 1e-12:
        return _BARS[len(_BARS) // 2] * len(values)
    heights = ((values - floor) / span * (len(_BARS) - 0.001)).astype(int)
    return "".join(_BARS[height] for height in heights)


class Spark(NamedTuple):
    """A sparkline, and the ends of its scale."""

    bars: str = ""
    low: float = math.nan
    high: float = math.nan


def running_mean(values: Array, width: int) -> Spark:
    """The mean of more and more of the values. Its scale is that of the lowest and the highest bar."""
    values = values[np.isfinite(values)]
    if not len(values):
        return Spark()
    ends = np.unique(np.linspace(0, len(values), width + 1).astype(int))
    means = np.cumsum(np.add.reduceat(values, ends[:-1])) / ends[1:]
    return Spark(sparkline(means), means.min(), means.max())


def spread(values: Array, width: int) -> Spark:
    """A histogram, on one line, of the first values. Its scale runs from left to right."""
    values = values[:_HISTOGRAM_VALUES]
    values = values[np.isfinite(values)]
    if not len(values):
        return Spark()
    span = np.ptp(values)
    bins = np.full(len(values), width // 2)  # where equal values go
    if span:
        bins = ((values - values.min()) / span * (width - 0.001)).astype(int)
    return Spark(sparkline(np.bincount(bins, minlength=width), floor=0), values.min(), values.max())


def bar(share: float, width: int) -> str:
    """A bar that is filled to a share between 0 and 1."""
    return ("■" * round(width * share)).ljust(width, "·")


class _Series(NamedTuple):
    """A line that is not a guide, and how it is told from the others."""

    line: Line
    marker: str
    colour: str


def draw(plot: Plot, width: int, height: int, colours: Sequence[str], muted: str) -> list[Text]:
    """The plot as lines of text. `muted` is the style of its title, axes and guides."""
    named = [line for line in plot.lines if not line.is_guide]
    series = list(map(_Series, named, cycle(_MARKERS), cycle(colours)))
    heading = _heading(plot, series, width, muted)
    rows = height - len(heading) - max(2, 1 + len(plot.loops))
    if rows < 2 or width < 16:
        return [Text("The chart needs a larger window.", muted)]

    y_range = plot.y_range or _range_with_errors(plot)
    y_ticks = round_ticks(*y_range, max(2, min(6, rows // 2)))
    y_ticks |= {height: f"{height:g}" for height in plot.references}
    margin = max(map(len, y_ticks.values()), default=0)
    margin = max(margin, min(width // 5, max((cell_len(loop.title) for loop in plot.loops), default=0)))
    columns = max(4, width - margin - 1)
    low, high = range_of([line.x for line in plot.lines])
    x_ticks = plot.x_ticks or round_ticks(low, high, max(3, columns // 10))

    # Methods that agree at the levels of a factor would hide each other, so each is set a little to the side.
    column_width = (high - low) / columns
    padding = dodge = 0.0
    if plot.x_ticks and not plot.loops:
        padding = column_width * (2 + len(series) / 2)
        if plot.x_label:
            dodge = _DODGE_COLUMNS * column_width
        else:  # room for the methods' names
            padding = 0.5
    canvas = Canvas(columns, rows, (low - padding, high + padding), y_range)
    guides = [line for line in plot.lines if line.is_guide]
    for line in guides:
        canvas.trace(line.x, line.y, muted, dotted=True)
    for height_read_against in plot.references:
        canvas.trace(np.array([low - padding, high + padding]), np.full(2, height_read_against), muted, dotted=True)
    _draw_series(canvas, series, dodge)
    for line in guides:
        if len(set(line.x)) == 1:  # its dots would be lost among the lines that cross it
            canvas.rule(line.x[0], "bold")
    body = _rows_with_y_axis(canvas, y_ticks, margin, muted)
    if plot.loops:
        return [*heading, *body, *loop_axis(plot, canvas, margin, muted)]
    return [*heading, *body, *_x_axis(canvas, x_ticks, plot.x_label, margin, muted)]


def _heading(plot: Plot, series: list[_Series], width: int, muted: str) -> list[Text]:
    """The title and then the legend, in as few lines as they need."""
    entries = []
    if len(series) > 1 and plot.x_label:
        entries = [Text.assemble((marker, colour), f" {printable(line.name)}") for line, marker, colour in series]
    entries += [Text(f"⠂⠂ {name}", muted) for name in plot.references.values()]
    entries += [Text("│ truth") for line in plot.lines if line.is_guide and line.name == "truth"]
    words = "  ·  ".join(filter(None, (plot.y_label, plot.title)))
    if not words:
        return _filled(entries, width)
    title = Text(printable(words), muted)
    return min([title, *_filled(entries, width)], _filled([Text.assemble(title, " "), *entries], width), key=len)


def _filled(entries: list[Text], width: int) -> list[Text]:
    lines: list[Text] = []
    for entry in entries:
        if lines and (len(lines) == _HEADING_LINES or lines[-1].cell_len + 2 + entry.cell_len <= width):
            lines[-1] = Text("  ").join([lines[-1], entry])
        else:
            lines.append(entry)
    return lines


def _range_with_errors(plot: Plot) -> Range:
    heights = [np.array(list(plot.references), float)]
    for line in plot.lines:
        if line.error is None:
            heights.append(line.y)
        else:
            error = np.nan_to_num(line.error)
            heights += [line.y - error, line.y + error]
    return range_of(heights)


def _draw_series(canvas: Canvas, series: list[_Series], dodge: float) -> None:
    """Bands first, then lines, then markers, so that each covers the one before."""
    middle = (len(series) - 1) / 2
    dodged = [each.line.x + dodge * (index - middle) for index, each in enumerate(series)]
    for (line, _, colour), x in zip(series, dodged):
        for edge in line.band or ():
            canvas.trace(x, edge, colour, dotted=True)
    for (line, _, colour), x in zip(series, dodged):
        if line.is_joined:
            canvas.trace(x, line.y, colour)
        if line.error is not None:
            error_bars = line.y[:, None] + line.error[:, None] * [-1, 1, math.nan]
            canvas.trace(np.repeat(x, 3), error_bars.ravel(), colour)
    for number, ((line, marker, colour), x) in enumerate(zip(series, dodged), 1):
        if line.error is not None:
            for point in zip(x, line.y):
                canvas.mark(*point, marker, colour)
        elif len(series) > 1 and len(x) and not np.isnan(x).any():  # among intervals, it would look like an estimate
            # One marker, at a different place on each curve, ties it to the legend without colour.
            index = int(number / (len(series) + 1) * len(x))
            canvas.mark(x[index], line.y[index], marker, colour)


def _rows_with_y_axis(canvas: Canvas, ticks: dict[float, str], margin: int, muted: str) -> list[Text]:
    labels = {canvas.row_of(tick): label for tick, label in ticks.items()}
    lines = []
    for row in range(canvas.rows):
        axis = f"{labels[row]}┤" if row in labels else "│"
        line = Text.assemble((axis.rjust(margin + 1), muted))
        canvas.append_row(row, line)
        lines.append(line)
    return lines


def _x_axis(canvas: Canvas, ticks: dict[float, str], name: str, margin: int, muted: str) -> list[Text]:
    labels = {canvas.column_of(tick): printable(label)[:24] for tick, label in ticks.items()}
    axis = axis_line(labels, printable(name), canvas.columns)
    below = set_cell_size(label_line(labels, canvas.columns), canvas.columns)
    indent = " " * margin
    return [Text(f"{indent}└{axis}", muted), Text(f"{indent} {below}", muted)]
