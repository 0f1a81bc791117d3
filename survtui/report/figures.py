"""Draw a report's figures."""

import math
import textwrap
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from survtui.present.plots import Plot

# Labels are users' text, so $ must not start mathematics. Okabe and Ito's colours suit colour-blind readers.
STYLE: Any = {
    "text.parse_math": False,
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "survtui",
    "pdf.fonttype": 42,
}
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvP*X"
DASHES = ("-", "--", "-.", ":")
WIDTH = 7.0
_MOST_TICKS = 12


def _grid(panels: int, across: int, row_height: float = 2, **sharing: Any) -> tuple[Figure, list[Any]]:
    across = min(panels, across)
    down = math.ceil(panels / across)
    figure = Figure(figsize=(WIDTH, 3.2 if down == 1 else min(8.5, 0.6 + row_height * down)), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **sharing).flat)
    for spare in axes[panels:]:
        spare.set_visible(False)
    return figure, axes[:panels]


def add_legend(figure: Figure, handles: list[Any], names: list[str]) -> None:
    across = max(1, min(len(names), 110 // (8 + max(map(len, names), default=0))))
    figure.legend(handles, names, loc="outside upper center", ncols=across)


def add_references(axis: Any, plot: Plot) -> None:
    for height in plot.references:
        axis.axhline(height, color="0.45", lw=0.7, linestyle="--", zorder=0)
    for guide in [line for line in plot.lines if line.is_guide]:
        if len(set(guide.x)) == 1:
            axis.axvline(guide.x[0], color="black", lw=0.6, linestyle="--")
        else:
            axis.plot(guide.x, guide.y, color="black", lw=0.6, linestyle="--")


def panels(drawn: list[Plot], y_label: str = "") -> Figure:
    """With `y_label` the panels share their scale. Otherwise each has its own, and a line keeps its look by name."""
    figure, axes = _grid(len(drawn), 2 if len(drawn) == 4 else 3, sharey=bool(y_label))
    names = dict.fromkeys(line.name for plot in drawn for line in plot.lines if not line.is_guide)
    looks = dict(zip(names, zip(cycle(COLOURS), cycle(_MARKERS), cycle(DASHES))))
    handles = {}
    for plot, axis in zip(drawn, axes):
        add_references(axis, plot)
        series = [line for line in plot.lines if not line.is_guide]
        for place, line in enumerate(series):
            colour, marker, dash = looks[line.name]
            handles[line.name] = axis.errorbar(
                line.x + _dodge(plot) * (place - (len(series) - 1) / 2),
                line.y,
                line.error,
                color=colour,
                marker=marker if line.error is not None else "",
                linestyle=dash if line.is_joined else "none",
                ms=3.5,
                lw=1,
                capsize=1.5,
            )
        axis.set(title=plot.title.replace(", ", "\n"), xlabel=plot.x_label, ylabel="" if y_label else plot.y_label)
        _label_ticks(axis, plot, room=100 // min(3, len(drawn)))
        axis.margins(x=0.08 if plot.x_label else 0.25)
    if drawn[0].x_label and handles:
        add_legend(figure, list(handles.values()), list(handles))
    if y_label:
        figure.supylabel(y_label, fontsize=8.5)
    return figure


def _dodge(plot: Plot) -> float:
    """Methods that agree at a factor's levels would hide each other, so each is set a little to the side."""
    if len(plot.x_ticks) < 2 or not plot.x_label:
        return 0
    levels = np.sort(list(plot.x_ticks))
    return float(min(0.015 * np.ptp(levels), 0.5 * np.diff(levels).min() / len(plot.lines)))


def _label_ticks(axis: Any, plot: Plot, room: int) -> None:
    """`room` is the panel's width in characters."""
    labels = list(plot.x_ticks.values())
    if 0 < len(labels) <= _MOST_TICKS:
        is_crowded = len(labels) * (1 + max(map(len, labels))) > room
        slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        axis.set_xticks(list(plot.x_ticks), labels, **slant)


def zip_plots(drawn: list[Plot], across: int) -> Figure:
    figure, axes = _grid(len(drawn), across, sharey=True, sharex=True)
    for plot, axis in zip(drawn, axes):
        true, covers, misses = plot.lines
        axis.plot(covers.x, covers.y, color=COLOURS[5], lw=0.5)
        axis.plot(misses.x, misses.y, color=COLOURS[1], lw=0.5)
        axis.axvline(true.x[0], color="black", lw=0.8)
        axis.axhline(95, color="black", lw=0.6, linestyle="--")
        axis.set(title=plot.title, ylim=plot.y_range)
    figure.supxlabel(drawn[0].x_label, fontsize=8.5)
    figure.supylabel("Centile of the standardised error", fontsize=8.5)
    return figure


def selection_bars(drawn: dict[str, list[tuple[str, float, bool]]]) -> Figure:
    """By title, each term with its share and whether it matters."""
    figure, axes = _grid(len(drawn), 4, row_height=2.6, sharex=True)
    for (title, bars), axis in zip(drawn.items(), axes):
        terms, shares, matters = zip(*bars)
        axis.barh(terms, shares, color=[COLOURS[1] if is_true else COLOURS[0] for is_true in matters])
        axis.set(xlim=(0, 1), ylim=(max(map(len, drawn.values())) - 0.5, -0.5))
        axis.set_title(wrapped(title, 100 // min(4, len(drawn))), fontsize=7.5)
    figure.supxlabel("Share of fits that keep the covariate", fontsize=8.5)
    return figure


def wrapped(label: str, width: int) -> str:
    return "\n".join(textwrap.fill(line, width) for line in label.splitlines())
