"""Which tables and plots a run is shown by."""

from collections.abc import Iterator

from survtui.core.columns import Kind
from survtui.present import plots
from survtui.present.glance import OPERATING, PERFORMANCE, GlanceSheet, glances_of
from survtui.present.overview import Overview
from survtui.present.plots import Plot
from survtui.present.sheet import Sheet, StatSheet
from survtui.present.stats import Stat, stats_of
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup


def main_sheets(results: Results) -> Iterator[Sheet]:
    """Every figure of the summary: a trial's table, one for each estimand, and one for each other statistic."""
    stats = stats_of(results)
    gathered: list[Stat] = []
    for glance in glances_of(stats):
        if glance.name == OPERATING:
            gathered += glance.stats
            yield GlanceSheet(results, glance)
        elif glance.name == PERFORMANCE:
            for own in map(glance.of_term, glance.terms):
                if len(own.stats) > 1:  # a term that is only tested has only its power
                    gathered += own.stats
                    yield GlanceSheet(results, own)
    for stat in sorted(stats, key=lambda stat: stat.kind is not Kind.MEASURE):
        if stat not in gathered:
            yield StatSheet(Overview(results, stat))


def usual_axis(overview: Overview) -> str:
    """The factor with the most levels, and of those the last."""
    sizes = {name: len({row.levels[place] for row in overview.rows}) for place, name in enumerate(overview.factors)}
    return max(reversed(sizes), key=lambda name: sizes[name])


def plot_at(overview: Overview, row: ScenarioGroup, axis: str = "") -> Plot:
    """Along a factor, with the others at this row's levels; or by method, if there is no factor."""
    if not overview.factors:
        return plots.by_method(overview, row)
    return plots.by_factor(overview, axis if axis in overview.factors else usual_axis(overview), row)
