"""What each chart shows. The app draws these in braille, and reports draw them with matplotlib."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from survtui.arrays import Z_95, Array
from survtui.core.stops import REJECTED
from survtui.present.factor_words import factor_title
from survtui.present.labels import level_text, scenario_title, title_of
from survtui.present.overview import Overview
from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.results.scenario_groups import ScenarioGroup

if TYPE_CHECKING:
    from survtui.methods.kaplan_meier import Curve

_CURVE_POINTS = 400
_DENSITY_POINTS, _DENSITY_VALUES = 120, 5000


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
class Loop:
    """One factor of a nested-loop plot."""

    title: str
    levels: list[str]
    places: Array  # of each scenario's level among `levels`


@dataclass
class Plot:
    """`references` are heights that the lines are read against. With `loops`, x counts scenarios."""

    title: str
    lines: list[Line]
    x_label: str = ""
    x_ticks: dict[float, str] = field(default_factory=dict)
    y_range: tuple[float, float] | None = None
    y_label: str = ""
    references: dict[float, str] = field(default_factory=dict)
    loops: list[Loop] = field(default_factory=list)


def _method_lines(overview: Overview, rows: list[ScenarioGroup], x: Array, is_ordered: bool = True) -> list[Line]:
    lines = []
    for column in overview.drawn_columns:
        cells = [overview.cell(row, column) for row in rows]
        y, error = np.array([(cell.est, cell.error) if cell else (math.nan, math.nan) for cell in cells]).T
        lines.append(
            Line(
                overview.heading(column),
                x,
                y,
                Z_95 * error,
                is_joined=is_ordered and not overview.mixes_horizons(*rows),
            )
        )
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
    where = scenario_title([overview.factors[index] for index in held], held.values())
    ticks = {float(at): level_text(row.levels[along]) for at, row in zip(x, rows)}
    overview = overview.as_drawn(rows)
    lines = _method_lines(overview, rows, x, is_ordered=numeric)
    return Plot(where, lines, factor_title(factor), ticks, None, overview.stat.title, overview.references(rows))


def by_method(overview: Overview, row: ScenarioGroup) -> Plot:
    overview = overview.as_drawn([row])
    lines = _method_lines(overview, [row], np.zeros(1))
    for place, line in enumerate(lines):
        line.x = np.array([float(place)])
    title, ticks = scenario_title(overview.factors, row.levels), {line.x[0]: line.name for line in lines}
    return Plot(title, lines, "", ticks, None, overview.stat.title, overview.references([row]))


def nested_loop(overview: Overview, rows: list[ScenarioGroup], marked: ScenarioGroup | None = None) -> Plot:
    """Every scenario as a step along one axis, over the factors' levels (Rücker and Schwarzer, 2014)."""
    overview = overview.as_drawn(rows)
    edges = np.repeat(np.arange(len(rows) + 1.0), 2)[1:-1]
    lines = [Line(line.name, edges, np.repeat(line.y, 2)) for line in _method_lines(overview, rows, edges)]
    loops = []
    for depth, factor in enumerate(overview.factors):
        levels = {level: place for place, level in enumerate(dict.fromkeys(row.levels[depth] for row in rows))}
        places = np.array([levels[row.levels[depth]] for row in rows])
        loops.append(Loop(factor_title(factor), list(map(level_text, levels)), places))
    ticks = {rows.index(marked) + 0.5: ""} if marked else {}
    return Plot("", lines, "Scenario", ticks, None, overview.stat.title, overview.references(rows), loops)


def power_by_look(scenario: ScenarioResults) -> Plot:
    """The share of a trial's replicates that have rejected by each of its analyses."""
    looks, lines = np.arange(1.0, scenario.info.analyses + 1), []
    tests = summary.estimated_terms(scenario)
    has_several_terms = len({term for _, term in tests}) > 1
    for method, term in tests:
        stops = scenario.stops(method, term)
        assert stops
        stops = stops.take(~np.isnan(stops.decision))
        count = max(1, len(stops.look))
        shares = np.array([np.sum((stops.decision == REJECTED) & (stops.look <= look)) / count for look in looks])
        name = f"{method}, {term}" if has_several_terms else method
        lines.append(Line(name, looks, shares, Z_95 * np.sqrt(shares * (1 - shares) / count)))
    ticks = {look: f"{look:g}" for look in looks.tolist()}
    references = {} if scenario.info.has_given_bounds else {scenario.info.alpha: f"alpha {scenario.info.alpha:g}"}
    return Plot(title_of(scenario), lines, "Look", ticks, None, "Share that have rejected", references)


def estimate_densities(scenario: ScenarioResults, term: str) -> Plot | None:
    """How each method's estimates are spread around the truth."""
    true, samples = scenario.true_value(term), {}
    for method in scenario.manifest.methods:
        values = scenario.estimates(method, term).value[:_DENSITY_VALUES]
        values = values[np.isfinite(values)]
        if len(values) > 1 and np.ptp(values) > 0:
            samples[method] = values
    if true is None or not samples:
        return None
    ends = [true, *(end for values in samples.values() for end in np.quantile(values, [0.005, 0.995]))]
    padding = (max(ends) - min(ends)) / 10
    x = np.linspace(min(ends) - padding, max(ends) + padding, _DENSITY_POINTS)
    lines = [Line(method, x, _density(values, x)) for method, values in samples.items()]
    top = max(line.y.max() for line in lines)
    lines.append(Line("truth", np.full(2, true), np.array([0, top]), is_guide=True))
    return Plot(title_of(scenario), lines, f"Estimate of {term}", y_label="Density")


def _density(values: Array, x: Array) -> Array:
    """By a normal kernel, with Silverman's bandwidth."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(), (upper - lower) / 1.34)
    bandwidth = max(0.9 * spread * len(values) ** -0.2, x[1] - x[0])
    heights = np.exp(-0.5 * ((x[:, None] - values) / bandwidth) ** 2).mean(axis=1)
    return heights / (bandwidth * math.sqrt(2 * math.pi))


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
