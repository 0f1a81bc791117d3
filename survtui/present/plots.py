"""What each chart shows. The app draws these in braille, and reports draw them with matplotlib."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from survtui.arrays import Z_95, Array
from survtui.core.stops import REJECTED
from survtui.present.labels import level_text, name_of, scenario_name
from survtui.present.overview import Overview
from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.results.scenario_groups import ScenarioGroup

if TYPE_CHECKING:
    from survtui.methods.kaplan_meier import Curve

_CURVE_POINTS = 400


@dataclass
class Line:
    """NaN breaks a line. `band` is a lower and an upper limit around it."""

    name: str
    x: Array
    y: Array
    error: Array | None = None
    band: tuple[Array, Array] | None = None
    is_guide: bool = False
    is_joined: bool = True  # otherwise only its points are drawn


@dataclass
class Plot:
    title: str
    lines: list[Line]
    x_label: str = ""
    x_ticks: dict[float, str] = field(default_factory=dict)
    y_range: tuple[float, float] | None = None


def _method_lines(overview: Overview, rows: list[ScenarioGroup], x: Array) -> list[Line]:
    lines = []
    for column in [each for each in overview.columns if not each.versus] or overview.columns:
        cells = [overview.cell(row, column) for row in rows]
        y, error = np.array([(cell.est, cell.error) if cell else (math.nan, math.nan) for cell in cells]).T
        lines.append(Line(overview.heading(column), x, y, Z_95 * error, is_joined=not overview.mixes_horizons(*rows)))
    return lines


def by_factor(overview: Overview, factor: str, like: ScenarioGroup) -> Plot:
    """The measure along one factor, with the other factors at their levels in the row `like`."""
    along = overview.factors.index(factor)
    held = {index: level for index, level in enumerate(like.levels) if index != along}
    rows = [row for row in overview.rows if all(row.levels[index] == level for index, level in held.items())]
    numeric = all(isinstance(row.levels[along], int | float) for row in rows)
    if numeric:
        rows.sort(key=lambda row: float(str(row.levels[along])))
    x = np.array([row.levels[along] for row in rows] if numeric else range(len(rows)), float)
    where = scenario_name([overview.factors[index] for index in held], held.values())
    ticks = {float(at): level_text(row.levels[along]) for at, row in zip(x, rows)}
    return Plot(where, _method_lines(overview, rows, x), factor, ticks)


def by_method(overview: Overview, row: ScenarioGroup) -> Plot:
    lines = _method_lines(overview, [row], np.zeros(1))
    for place, line in enumerate(lines):
        line.x = np.array([float(place)])
    return Plot(scenario_name(overview.factors, row.levels), lines, "", {line.x[0]: line.name for line in lines})


def by_scenario(overview: Overview) -> Plot:
    return Plot("", _method_lines(overview, overview.rows, np.arange(len(overview.rows), dtype=float)))


def power_by_look(scenario: ScenarioResults) -> Plot:
    """The share of a trial's replicates that have rejected by each of its analyses."""
    looks, lines = np.arange(1.0, scenario.info.analyses + 1), []
    for method, term in summary.estimated_terms(scenario):
        stops = scenario.stops(method, term)
        assert stops
        stops = stops.take(~np.isnan(stops.decision))
        count = max(1, len(stops.look))
        shares = np.array([np.sum((stops.decision == REJECTED) & (stops.look <= look)) / count for look in looks])
        lines.append(Line(f"{method}, {term}", looks, shares, Z_95 * np.sqrt(shares * (1 - shares) / count)))
    return Plot(name_of(scenario), lines, "look", {look: f"{look:g}" for look in looks.tolist()})


def zip_plot(scenario: ScenarioResults, method: str, term: str, most: int) -> Plot | None:
    """Intervals ranked by how far they are from the truth, so that those that miss it gather at the top."""
    found = scenario.estimates(method, term)
    found = found.take(~np.isnan(found.lower))
    estimate, true = found.value, scenario.true_value(term)
    if not len(estimate) or true is None:
        return None
    with np.errstate(all="ignore"):  # a term that was not selected has an interval of no width
        distance = np.where(estimate == true, 0, abs(estimate - true) / found.reach_towards(true))
    ranks = np.linspace(0, len(estimate) - 1, min(most, len(estimate))).round().astype(int)
    shown, centile = np.argsort(distance)[ranks], 100 * (ranks + 0.5) / len(estimate)
    lines = [Line("", np.array([true, true]), np.array([0, 100]), is_guide=True)]
    for name, chosen in (("covers", distance[shown] <= 1), ("misses", distance[shown] > 1)):
        ends = np.column_stack([found.lower[shown], found.upper[shown], np.full(len(shown), math.nan)])[chosen]
        lines.append(Line(name, ends.ravel(), np.repeat(centile[chosen], 3)))
    title = f"{method}: {np.mean(distance <= 1):.1%} cover"
    return Plot(title, lines, f"95% interval for {term}", y_range=(0, 100))


def survival_plot(curves: "dict[str, Curve]", with_band: bool) -> Plot:
    lines = []
    for name, curve in curves.items():
        kept = np.unique(np.linspace(0, len(curve.times) - 1, min(_CURVE_POINTS, len(curve.times))).astype(int))
        x = np.repeat([0, *curve.times[kept], curve.last_time], 2)[1:-1]
        y, low, high = (np.repeat([1, *heights[kept]], 2) for heights in (curve.survival, *curve.band()))
        lines.append(Line(name, x, y, band=(low, high) if with_band else None))
    return Plot("Kaplan-Meier curve", lines, "time", y_range=(0, 1))
