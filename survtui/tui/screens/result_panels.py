"""What the panel below the table of results shows."""

from collections.abc import Callable
from typing import NamedTuple

from survtui.present import drawing, plots, solutions
from survtui.present.heat import MANY_SCENARIOS, HeatMap, heat_map
from survtui.present.plots import Plot
from survtui.present.selections import most_selected
from survtui.present.sheet import Entry, Sheet
from survtui.present.sheets import plot_at, usual_axis
from survtui.results.scenario_groups import ScenarioGroup
from survtui.store.manifest import Manifest

ROOMY_PLOT = 48  # columns
OF_ALL_SCENARIOS = ("Heat map", "Loops")
_MOST_SEARCHES, _MOST_SOLUTIONS, _MOST_DRAWN, _MOST_TERMS = 4, 200, 400, 40


class Sight(NamedTuple):
    """The table, the row under its cursor, and the scenarios that pass its filter."""

    sheet: Sheet
    entry: Entry
    groups: list[ScenarioGroup]
    axis: str = ""


class Drawn(NamedTuple):
    plots: list[Plot] | list[HeatMap]
    hint: str = "There are no estimates yet."
    narrowest: int = ROOMY_PLOT


def panels_of(manifest: Manifest) -> list[str]:
    panels = ["Search", "Solutions", "Plot"] if manifest.solve else ["Plot"]
    if len(manifest.scenarios) >= MANY_SCENARIOS:
        panels += OF_ALL_SCENARIOS
    if any(info.analyses > 1 for info in manifest.scenarios):
        panels.append("Looks")
    if manifest.estimands:
        panels += ["Zip", "Estimates"]
    if any(layout.selections for layout in manifest.layouts):
        panels.append("Selected")
    return [*panels, "Table only"]


def _search(sight: Sight) -> Drawn:
    return Drawn(list(map(solutions.search_curve, sight.entry.group.scenarios[:_MOST_SEARCHES])), narrowest=24)


def _plot(sight: Sight) -> Drawn:
    row = sight.entry.group
    drawn = [
        plot_at(each, row, sight.axis) for each in sight.sheet.plotted(sight.entry) if not each.mixes_horizons(row)
    ]
    return Drawn(drawn, "These scenarios have different horizons. Press a to average over less.")


def _near_cursor(sight: Sight) -> tuple[list[ScenarioGroup], str]:
    """In the order of the study, and so few that a key is still answered at once. Then what is said of that."""
    passing = set(sight.groups)
    groups = [group for group in sight.sheet.lead.rows if group in passing]
    if len(groups) <= _MOST_DRAWN:
        return groups, ""
    start = groups.index(sight.entry.group) // _MOST_DRAWN * _MOST_DRAWN
    near = groups[start : start + _MOST_DRAWN]
    return near, f"scenarios {start + 1:,} to {start + len(near):,} of {len(groups):,}"


def _why_not_together(sight: Sight) -> str:
    if not sight.sheet.lead.factors:
        return "Every factor is averaged over. Press a to average over less."
    return "These scenarios have different horizons, so one scale would mislead. evaluate.horizon sets one for all."


def _heat(sight: Sight) -> Drawn:
    (groups, part), maps = _near_cursor(sight), []
    for overview in sight.sheet.plotted(sight.entry):
        if overview.factors and not overview.mixes_horizons(*groups):
            across = sight.axis if sight.axis in overview.factors else usual_axis(overview)
            maps.append(heat_map(overview, groups, across, sight.entry.group))
            maps[-1].title += f", {part}" if part else ""
    return Drawn(maps, _why_not_together(sight))


def _loops(sight: Sight) -> Drawn:
    (groups, part), drawn = _near_cursor(sight), []
    for overview in sight.sheet.plotted(sight.entry):
        if overview.factors and not overview.mixes_horizons(*groups):
            drawn.append(plots.nested_loop(overview, groups, sight.entry.group))
            drawn[-1].title = part
    return Drawn(drawn, _why_not_together(sight))


def _looks(sight: Sight) -> Drawn:
    trials = [scenario for scenario in sight.entry.group.scenarios[:_MOST_SEARCHES] if scenario.info.analyses]
    return Drawn(list(map(plots.power_by_look, trials)), "This scenario is not a trial.")


def _estimand(sight: Sight) -> str:
    estimands = sight.sheet.lead.results.manifest.estimands
    return sight.entry.term if sight.entry.term in estimands else next(iter(estimands))


def _zip(sight: Sight) -> Drawn:
    """The cursor's method is always among those in view."""
    scenario = sight.entry.group.scenarios[0]
    methods = list(scenario.manifest.methods)
    if sight.entry.method in methods[3:]:
        methods.insert(0, methods.pop(methods.index(sight.entry.method)))
    drawn = (plots.zip_plot(scenario, method, _estimand(sight), 200) for method in methods)
    return Drawn(list(filter(None, drawn)), narrowest=24)


def _estimates(sight: Sight) -> Drawn:
    drawn = plots.estimate_densities(sight.entry.group.scenarios[0], _estimand(sight))
    return Drawn([drawn] if drawn else [])


def _solutions(sight: Sight) -> list[list[str]]:
    shown = [scenario for group in sight.groups[:_MOST_SOLUTIONS] for scenario in group.scenarios]
    return solutions.solutions_table(shown[:_MOST_SOLUTIONS])


def _selected(sight: Sight) -> list[list[str]]:
    rows = [["method", "covariate", "selected", ""]]
    for method, terms in most_selected(sight.entry.group.scenarios[0]).items():
        for term, share in list(terms.items())[:_MOST_TERMS]:
            rows.append([method, term, f"{share.est:6.1%}", drawing.bar(share.est, 24)])
        if len(terms) > _MOST_TERMS:
            rows.append([method, f"and {len(terms) - _MOST_TERMS:,} more", "", ""])
    return rows


CHARTS: dict[str, Callable[[Sight], Drawn]] = {
    "Search": _search,
    "Plot": _plot,
    "Heat map": _heat,
    "Loops": _loops,
    "Looks": _looks,
    "Zip": _zip,
    "Estimates": _estimates,
}
TABLES: dict[str, Callable[[Sight], list[list[str]]]] = {"Solutions": _solutions, "Selected": _selected}
