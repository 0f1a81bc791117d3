"""Figures that show every scenario at once."""

import math
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from survtui.present.heat import HeatMap
from survtui.present.plots import Plot
from survtui.report.figures import COLOURS, DASHES, WIDTH, add_legend, add_references, wrapped

_MOST_CELLS_ACROSS = 18  # that still have room for their figures


def nested_loop(plot: Plot) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.4 + 0.45 * len(plot.loops)), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 0.45 * len(plot.loops)])
    add_references(top, plot)
    handles = [
        top.plot(line.x, line.y, color=colour, linestyle=dash, lw=1.1)[0]
        for line, colour, dash in zip(plot.lines, cycle(COLOURS), cycle(DASHES))
    ]
    for depth, loop in enumerate(plot.loops):
        heights = loop.places / max(1, len(loop.levels) - 1)
        bottom.stairs(0.45 * heights - depth, np.arange(len(heights) + 1), baseline=None, color="0.45", lw=0.8)
        bottom.text(0, 0.55 - depth, f"{loop.title}: {', '.join(loop.levels)}"[:110], fontsize=7.5)
    top.set(ylabel=plot.y_label, xticks=[])
    bottom.set_axis_off()
    add_legend(figure, handles, [line.name for line in plot.lines])
    return figure


def heat_map(heat: HeatMap) -> Figure:
    most_across = max(1, _MOST_CELLS_ACROSS // len(heat.column_labels))
    down = math.ceil(len(heat.panels) / most_across)
    across = math.ceil(len(heat.panels) / down)
    height = min(8.5, 1.1 + down * (0.4 + 0.2 * len(heat.row_labels)))
    has_figures = height / down / len(heat.row_labels) > 0.14
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, sharey=True).flat)
    (low, high), colours = heat.limits(), "Blues" if heat.centre is None else "RdBu_r"
    for (name, values), axis in zip(heat.panels.items(), axes):
        mesh = axis.pcolormesh(values, cmap=colours, vmin=low, vmax=high, edgecolors="white", lw=0.3)
        axis.set(title=name, ylim=(len(heat.row_labels), 0), frame_on=False)
        axis.set_xticks(np.arange(len(heat.column_labels)) + 0.5, heat.column_labels)
        axis.set_yticks(np.arange(len(heat.row_labels)) + 0.5, heat.row_labels)
        axis.tick_params(length=0, labelsize=7)
        for (row, column), value in np.ndenumerate(values):
            if has_figures and math.isfinite(value):
                is_dark = sum(mesh.to_rgba(value)[:3]) < 1.5
                label, ink = f"{value:z.{heat.decimals()}f}".replace("-", "−"), "white" if is_dark else "black"
                axis.text(column + 0.5, row + 0.5, label, ha="center", va="center", fontsize=6, color=ink)
    for spare in axes[len(heat.panels) :]:
        spare.set_visible(False)
    figure.colorbar(mesh, ax=axes, aspect=8 * height, extend="min" if heat.passes_low_end else "neither")
    figure.suptitle(heat.title, fontsize=8.5)
    figure.supxlabel(heat.column_title, fontsize=8.5)
    figure.supylabel(wrapped(heat.row_title, int(14 * height)), fontsize=8.5)
    return figure
