"""Draw the figures of a fit's report."""

import math
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from survtui.present.fit_charts import CurveChart, ForestChart, ResidualChart, step_heights
from survtui.present.plots import Plot
from survtui.report.figures import COLOURS, DASHES, WIDTH

_BAND_OPACITY = 0.15
_ROW_INCHES = 0.2


def curves(chart: CurveChart) -> Figure:
    table_height = _ROW_INCHES * (len(chart.at_risk) + 1) if chart.at_risk else 0
    figure = Figure(figsize=(WIDTH, 3.4 + table_height), layout="constrained")
    if chart.at_risk:
        axis, below = figure.subplots(2, height_ratios=[3, table_height])
        _numbers_at_risk(below, chart)
    else:
        axis = figure.subplots()
    handles = []
    for line, colour, dash in zip(chart.lines, cycle(COLOURS), cycle(DASHES)):
        handles += axis.plot(line.x, line.y, color=colour, linestyle=dash, lw=1.3, clip_on=False)
        if line.band:
            axis.fill_between(line.x, *line.band, color=colour, alpha=_BAND_OPACITY, lw=0)
    for line, times, colour in zip(chart.lines, chart.censored, cycle(COLOURS)):
        axis.plot(times, step_heights(line.x, line.y, times), "|", color=colour, ms=4.5, mew=0.6, clip_on=False)
    if chart.marked_time is not None:
        axis.axvline(chart.marked_time, color="0.4", lw=0.6, linestyle=":")
    axis.set_xticks(list(chart.ticks), list(chart.ticks.values()))
    axis.set(xlabel=chart.x_label, xlim=(0, chart.last_time), ylim=(0, chart.height_range()[1]))
    axis.set_ylabel("Cumulative incidence" if chart.is_rising else "Survival")
    if len(handles) > 1:
        names = [line.name for line in chart.lines]
        figure.legend(handles, names, loc="outside upper center", ncols=min(4, len(names)))
    return figure


def _numbers_at_risk(axis: Any, chart: CurveChart) -> None:
    axis.set(xlim=(0, chart.last_time), ylim=(len(chart.lines) + 0.5, -0.5))
    axis.set_axis_off()
    left = {"xycoords": ("axes fraction", "data"), "xytext": (-22, 0), "textcoords": "offset points"}
    axis.annotate("At risk", (0, 0), ha="right", va="center", weight="bold", **left)
    for row, (line, counts, colour) in enumerate(zip(chart.lines, chart.at_risk, cycle(COLOURS)), 1):
        axis.annotate(line.name[:40], (0, row), ha="right", va="center", color=colour, **left)
        for time, count in zip(chart.ticks, counts):
            axis.text(time, row, f"{count:,}", ha="center", va="center")


def forest(chart: ForestChart) -> Figure:
    figure = Figure(figsize=(WIDTH, 0.7 + 1.2 * _ROW_INCHES * len(chart.effects)), layout="constrained")
    axis, (low, high) = figure.subplots(), chart.log_range()
    axis.axvline(0, color="black", lw=0.6)
    for row, effect in enumerate(chart.effects):
        axis.plot([max(low, effect.lower), min(high, effect.upper)], [row, row], color=COLOURS[0], lw=1.3)
        axis.plot(effect.value, row, "s", color=COLOURS[0], ms=4)
        for is_cut, end, arrow in ((effect.lower < low, low, "<"), (effect.upper > high, high, ">")):
            if is_cut:
                axis.plot(end, row, arrow, color=COLOURS[0], ms=4)
        place: Any = {"xycoords": ("axes fraction", "data"), "xytext": (8, 0), "textcoords": "offset points"}
        axis.annotate("{} ({})".format(*effect.ratios()), (1, row), va="center", **place)
    ticks = chart.ticks(least_gap=0.08)
    axis.set_xticks(list(ticks), list(ticks.values()))
    axis.set_yticks(range(len(chart.effects)), [effect.term[-40:] + effect.qualifiers[:50] for effect in chart.effects])
    padding = (high - low) / 50
    axis.set(xlim=(low - padding, high + padding), ylim=(len(chart.effects) - 0.4, -0.6))
    axis.set_xlabel(f"{chart.ratio_name.capitalize()} (95% interval)")
    axis.spines["left"].set_visible(False)
    axis.tick_params(axis="y", length=0)
    return figure


def residuals(charts: list[ResidualChart]) -> Figure:
    across = 2 if len(charts) == 4 else min(3, len(charts))
    down = math.ceil(len(charts) / across)
    figure = Figure(figsize=(WIDTH, 0.6 + 1.8 * down), layout="constrained")
    for place, chart in enumerate(charts, 1):
        axis, smooth = figure.add_subplot(down, across, place), chart.smooth
        assert smooth.band
        axis.plot(chart.times, chart.residuals, ".", color="0.6", ms=2, mew=0)
        axis.fill_between(smooth.x, *smooth.band, color=COLOURS[0], alpha=1.5 * _BAND_OPACITY, lw=0)
        axis.plot(smooth.x, smooth.y, color=COLOURS[0], lw=1.3)
        axis.axhline(chart.coefficient, color=COLOURS[1], lw=0.9, linestyle="--")
        axis.set(title=chart.title[-45:], ylim=chart.height_range())
    figure.supxlabel(charts[0].x_label, fontsize="medium")
    figure.supylabel("Log hazard ratio", fontsize="medium")
    return figure


def lines(plot: Plot) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.8), layout="constrained")
    axis, handles = figure.subplots(), []
    for line, colour, dash in zip(plot.lines, cycle(COLOURS), cycle(DASHES)):
        handles += axis.plot(line.x, line.y, color=colour, linestyle=dash, lw=1.3)
        if line.band:
            axis.plot(line.x, np.transpose(line.band), color=colour, linestyle=":", lw=0.8)
    axis.set_xlabel(plot.x_label)
    figure.legend(handles, [line.name for line in plot.lines], loc="outside upper center", ncols=min(6, len(handles)))
    return figure
