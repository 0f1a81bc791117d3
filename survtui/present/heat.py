"""A heat map: one statistic in every scenario, for each method."""

import math
from dataclasses import dataclass

import numpy as np

from survtui.arrays import Array
from survtui.present.axes import range_of
from survtui.present.factor_words import factor_title
from survtui.present.labels import level_text
from survtui.present.overview import Overview
from survtui.results.scenario_groups import ScenarioGroup

MANY_SCENARIOS = 6
_COVERAGE_REACH = 0.05  # up to 1, and as far below, so that one ruined method does not wash out the others


@dataclass
class HeatMap:
    """Its panels share their rows, their columns and one scale of colour."""

    title: str
    panels: dict[str, Array]  # rows x columns, with NaN where there is no figure
    row_title: str
    row_labels: list[str]
    column_title: str
    column_labels: list[str]
    centre: float | None  # the ideal value, from which two colours diverge
    marked: tuple[int | None, int] | None = None  # the row and column of one scenario. No row stands for all
    reach: float | None = None  # of the scale from its centre, if the figures do not set it

    def limits(self) -> tuple[float, float]:
        """The ends of the scale."""
        if self.centre is None:
            return range_of([values.ravel() for values in self.panels.values()])
        if self.reach:
            return self.centre - self.reach, self.centre + self.reach
        distances = [abs(values - self.centre).ravel() for values in self.panels.values()]
        _, reach = range_of([np.zeros(1), *distances])
        return self.centre - reach, self.centre + reach

    @property
    def passes_low_end(self) -> bool:
        return bool(self.reach) and any((values < self.limits()[0]).any() for values in self.panels.values())

    def decimals(self) -> int:
        low, high = self.limits()
        return min(4, max(0, math.ceil(1.3 - math.log10(high - low))))


def heat_map(
    overview: Overview, rows: list[ScenarioGroup], across: str, marked: ScenarioGroup | None = None
) -> HeatMap:
    """The factor `across` makes the columns, and the other factors the rows. With no other, the methods do."""
    overview, place = overview.as_drawn(rows), overview.factors.index(across)

    def others(row: ScenarioGroup) -> tuple[object, ...]:
        return row.levels[:place] + row.levels[place + 1 :]

    downs = {levels: index for index, levels in enumerate(dict.fromkeys(map(others, rows)))}
    acrosses = {level: index for index, level in enumerate(dict.fromkeys(row.levels[place] for row in rows))}
    panels = {}
    for column in overview.drawn_columns:
        values = panels[overview.heading(column)] = np.full((len(downs), len(acrosses)), math.nan)
        for row in rows:
            if cell := overview.cell(row, column):
                values[downs[others(row)], acrosses[row.levels[place]]] = cell.est
    ideal = overview.stat.ideal
    heat = HeatMap(
        overview.stat.title,
        panels,
        ", ".join(factor_title(factor) for factor in overview.factors if factor != across),
        [", ".join(map(level_text, levels)) for levels in downs],
        factor_title(across),
        list(map(level_text, acrosses)),
        ideal if ideal is not None and math.isfinite(ideal) else None,
    )
    if overview.stat.stat in ("cover", "becover"):
        heat.reach = _COVERAGE_REACH
    if marked:
        heat.marked = downs[others(marked)], acrosses[marked.levels[place]]
    if len(overview.factors) == 1:
        heat.panels, heat.row_title, heat.row_labels = {"": np.vstack(list(panels.values()))}, "Method", list(panels)
        heat.marked = heat.marked and (None, heat.marked[1])
    return heat
