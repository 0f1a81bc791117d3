"""Draw a report's figures."""

import math
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from survtui.present import plots
from survtui.present.labels import level_text
from survtui.present.overview import Overview
from survtui.present.plots import Plot
from survtui.results.summary import Summary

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


def _grid(panels: int, across: int, **sharing: Any) -> tuple[Figure, list[Any]]:
    across = min(panels, across)
    down = math.ceil(panels / across)
    figure = Figure(figsize=(WIDTH, 3.2 if down == 1 else min(8.5, 0.6 + 2 * down)), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **sharing).flat)
    for spare in axes[panels:]:
        spare.set_visible(False)
    return figure, axes[:panels]


def _legend(figure: Figure, handles: list[Any], names: list[str]) -> None:
    figure.legend(handles, names, loc="outside upper center", ncols=min(5, len(names)))


def panels(drawn: list[Plot], y_label: str) -> Figure:
    figure, axes = _grid(len(drawn), 3, sharey="row")
    for plot, axis in zip(drawn, axes):
        series = [line for line in plot.lines if not line.is_guide]
        for guide in [line for line in plot.lines if line.is_guide]:
            axis.plot(guide.x, guide.y, color="black", lw=0.6, linestyle="--")
        handles = [
            axis.errorbar(
                line.x,
                line.y,
                line.error,
                color=colour,
                marker=marker,
                linestyle=dash if line.is_joined else "none",
                ms=3.5,
                lw=1,
                capsize=2,
            )
            for line, colour, marker, dash in zip(series, cycle(COLOURS), cycle(_MARKERS), cycle(DASHES))
        ]
        axis.set(title=plot.title.replace(", ", "\n"), xlabel=plot.x_label)
        if 0 < len(plot.x_ticks) <= 10:
            axis.set_xticks(list(plot.x_ticks), list(plot.x_ticks.values()))
        axis.margins(x=0.08)
    if drawn[0].x_label:
        _legend(figure, handles, [line.name for line in drawn[0].lines if not line.is_guide])
    figure.supylabel(y_label, fontsize=8.5)
    return figure


def nested_loop(overview: Overview) -> Figure:
    """Every scenario along one axis, with the factors' levels as staircases underneath (Rücker and Schwarzer, 2014)."""
    figure = Figure(figsize=(WIDTH, 3.4 + 0.45 * len(overview.factors)), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 0.45 * len(overview.factors)])
    lines, edges = plots.by_scenario(overview).lines, np.arange(len(overview.rows) + 1)
    handles = [
        top.stairs(line.y, edges, baseline=None, color=colour, linestyle=dash, lw=1.1)
        for line, colour, dash in zip(lines, cycle(COLOURS), cycle(DASHES))
    ]
    for depth, factor in enumerate(overview.factors):
        levels = list(dict.fromkeys(row.levels[depth] for row in overview.rows))
        heights = np.array([levels.index(row.levels[depth]) for row in overview.rows]) / max(1, len(levels) - 1)
        bottom.stairs(0.45 * heights - depth, edges, baseline=None, color="0.45", lw=0.8)
        bottom.text(0, 0.55 - depth, f"{factor}: {', '.join(map(level_text, levels))}"[:110], fontsize=7.5)
    top.set(ylabel=overview.stat.title, xticks=[])
    bottom.set_axis_off()
    _legend(figure, handles, [line.name for line in lines])
    return figure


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
    figure.supylabel("Centile of |estimate − truth| / se", fontsize=8.5)
    return figure


def selection_bars(drawn: dict[str, list[tuple[str, Summary]]]) -> Figure:
    figure, axes = _grid(len(drawn), 3, sharex=True)
    for (title, terms), axis in zip(drawn.items(), axes):
        axis.barh([term for term, _ in terms], [share.est for _, share in terms], color=COLOURS[0])
        axis.set(title=title, xlim=(0, 1), ylim=(max(len(each) for each in drawn.values()) - 0.5, -0.5))
    figure.supxlabel("Share of fits that keep the covariate", fontsize=8.5)
    return figure
