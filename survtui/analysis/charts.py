"""The charts of a fit, from its numbers."""

import numpy as np
import pandas as pd

from survtui.analysis import residuals, term_meanings
from survtui.analysis.fitted import Fitted
from survtui.analysis.group_tables import p_text
from survtui.analysis.groups import Groups
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.fits import Chart
from survtui.files.cohort import Cohort
from survtui.files.times import holds_dates
from survtui.present.axes import round_ticks
from survtui.present.fit_charts import CurveChart, Effect, ForestChart, ResidualChart
from survtui.present.plots import Line, Plot, survival_plot

_TIME_STEPS = 10
_MOST_MARKS = 300
_MOST_POINTS = 1500


def time_label(cohort: Cohort) -> str:
    time, origin = cohort.reading.time, cohort.reading.origin
    if not origin:
        return time or "time"
    return f"days since {origin}" if holds_dates(cohort.frame[origin]) else f"time since {origin}"


def _some(values: Array, most: int) -> Array:
    return values[:: len(values) // most + 1]


def curves(cohort: Cohort, groups: Groups) -> CurveChart:
    lines, title = survival_plot(groups.curves, with_band=True).lines, "Kaplan-Meier curve"
    if groups.movers:
        title = "Extended Kaplan-Meier curve"
    if groups.has_causes:
        title = "Cumulative incidence"
        for line in lines:
            assert line.band
            line.y, line.band = 1 - line.y, (1 - line.band[1], 1 - line.band[0])
    ticks = round_ticks(0, groups.data.time.max() or 1, _TIME_STEPS)
    chart = CurveChart(title, time_label(cohort), lines, ticks, groups.has_causes)
    is_censored = _is_censored(groups.data)
    for rows in map(groups.rows_of, groups.names):
        chart.censored.append(_some(np.unique(groups.data.time[rows & is_censored]), _MOST_MARKS))
        chart.at_risk.append([int(np.count_nonzero(rows & _is_at_risk(groups.data, time))) for time in ticks])
    return chart


def _is_censored(data: SurvivalData) -> Array:
    """A row that its subject's next one follows is not."""
    is_censored = ~(data.event | data.competed)
    if data.subject is None:
        return is_censored
    return is_censored & (data.time == pd.Series(data.time).groupby(data.subject).transform("max").to_numpy())


def _is_at_risk(data: SurvivalData, time: float) -> Array:
    if data.entry is None:
        return data.time >= time
    return (data.time >= time) & ((data.entry < time) | (data.entry == 0))


def patient(
    cohort: Cohort, predicted: tuple[Array, Array], observed: tuple[Array, Array], at: float | None
) -> CurveChart:
    """One predicted curve beside that of all the rows, each as its times and heights."""
    lines, title = [Line("predicted", *predicted), Line("all rows, as observed", *observed)], "Survival"
    if cohort.causes:
        title = "Cumulative incidence"
        for line in lines:
            line.y = 1 - line.y
    ticks = round_ticks(0, max(line.x[-1] for line in lines) or 1, _TIME_STEPS)
    return CurveChart(title, time_label(cohort), lines, ticks, bool(cohort.causes), marked_time=at)


def forest(result: Fitted) -> ForestChart:
    units, effects = term_meanings.units(result.rows, result.cohort.variables), []
    for term, found in result.described.log_ratios.items():
        found, unit = found.with_interval(), units[term]
        lower, value, upper = (unit * float(each) for each in (found.lower, found.value, found.upper))
        effects.append(Effect(term, unit, lower, value, upper, result.conditions.get(term, "")))
    return ForestChart(result.ratio_name, effects)


def schoenfeld(result: Fitted) -> dict[str, list[ResidualChart]]:
    """For each tested term, a chart of each of its coefficients."""
    scaled = residuals.scaled_schoenfeld(result)
    times, lines, margins = residuals.smoothed(scaled)
    shown, x_label = scaled.iloc[:: len(scaled) // _MOST_POINTS + 1], time_label(result.cohort)
    tests = result.proportional_hazards().p.iloc[:-1]
    columns: dict[str, list[str]] = {}
    for term, tested in zip(result.rows.design.terms, result.tested_as):
        for name in filter(scaled.__contains__, term.columns()):
            columns.setdefault(tested, []).append(name)
    charts: dict[str, list[ResidualChart]] = {name: [] for name in tests.index}
    for names, (tested, p) in zip(columns.values(), tests.items()):
        whose = "" if len(names) == 1 else f" for {tested}"
        for name in names:
            line, margin = (each[:, scaled.columns.get_loc(name)] for each in (lines, margins))
            smooth = Line(name, times, line, band=(line - margin, line + margin))
            title = f"{name}: {p_text(p)}{whose}"
            points = shown.index.to_numpy(), shown[name].to_numpy()
            charts[tested].append(ResidualChart(title, x_label, *points, smooth, result.coef[name]))
    return charts


def of_model(drawn: Chart) -> Plot:
    lines = [Line(name, drawn.x, y) for name, y in drawn.lines.items()]
    if drawn.margin is not None:
        for line in lines:
            line.band = line.y - drawn.margin, line.y + drawn.margin
    return Plot(drawn.title, lines, drawn.x_label)
