"""Explore a run: sort, filter, average and plot."""

import math
import operator
import re
from collections.abc import Callable, Iterator

from textual.binding import Binding
from textual.widget import Widget

from survtui import text
from survtui.errors import InputError
from survtui.present import drawing, plots, solutions
from survtui.present.labels import level_text
from survtui.present.overview import Overview
from survtui.present.selections import most_selected
from survtui.results.scenario_groups import ScenarioGroup
from survtui.store.manifest import Manifest
from survtui.tui.dialogs import Pick, Prompt
from survtui.tui.flow import flow
from survtui.tui.screens.run_table import NO_RUN, RunTablePage, short_names
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.tabs import Plain, Tabs

_TESTS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "=": operator.eq, "<": operator.lt, ">": operator.gt}
_UNSORTED = "scenario order"
_MOST_SEARCHES, _MOST_SOLUTIONS = 4, 200


def row_filter(typed: str, factors: list[str]) -> Callable[[ScenarioGroup], bool]:
    """Conditions such as `shape=2 n>100 H1`. A bare word may be a level of any factor."""
    names = {name.casefold(): i for listed in (short_names(factors), factors) for i, name in enumerate(listed)}
    conditions = []
    for word in re.sub(r"\s*([<>!=]+)\s*", r"\1", typed).replace(",", " ").casefold().split():
        found = re.fullmatch(r"(.+?)(<=|>=|!=|==?|<|>)(.+)", word)
        name, sign, wanted = found.groups() if found else ("", "=", word)
        places = [i for known, i in names.items() if known == name] or [
            i for known, i in names.items() if known.startswith(name)
        ]
        if not places:
            raise InputError(text.unknown("factor", name or word, factors))
        conditions.append((set(places), _TESTS[sign.replace("==", "=")], wanted))

    def passes(level: object, test: Callable[..., bool], wanted: str) -> bool:
        try:
            return test(float(str(level)), float(wanted))
        except ValueError:
            return test(level_text(level).casefold(), wanted)

    return lambda row: all(
        any(passes(row.levels[i], test, wanted) for i in places) for places, test, wanted in conditions
    )


def _panels_of(manifest: Manifest) -> list[str]:
    panels = ["Search", "Solutions", "Plot"] if manifest.solve else ["Plot"]
    if manifest.estimands:
        panels.append("Zip")
    if any(layout.selections for layout in manifest.layouts):
        panels.append("Selected")
    return [*panels, "Table only"]


class ResultsPage(RunTablePage):
    NAME = "Results"
    HELP = (
        "The panel below the table follows the cursor. Plot draws the metric along one factor, with the other factors "
        "at the cursor's levels and bars of ± 1.96 standard errors. Zip ranks the confidence intervals, with those "
        "that miss the truth on top. Selected shows how often each covariate is kept. publ. is the published value. "
        "Search draws the stat at every value that was tried of a setting that is solved for."
    )
    BINDINGS = [
        Binding("v", "view", "View", tooltip="Show the next panel"),
        Binding("x", "axis", "Axis", show=False, tooltip="Choose the factor to plot along"),
        Binding("s", "sort", "Sort", tooltip="Sort by a column; again to reverse"),
        Binding("slash", "filter", "Filter", tooltip="Keep some scenarios, as in: shape=2 n>100"),
        Binding("a", "average", "Average", tooltip="Average over some factors"),
        Binding("enter", "inspect", "Inspect", show=False, system=True),
        Binding("e", "export", "Export", show=False, system=True),
        Binding("d", "compare", "Compare", show=False, system=True),
        Binding("w", "report", "Report", system=True),
    ]

    def parts(self) -> Iterator[Widget]:
        self._title, self.grid, self._verdict = (
            Plain(classes="title"),
            Grid("table", NO_RUN, snug=True),
            Plain(id="verdict"),
        )
        self._tabs, self._chart = Tabs(["Plot"], "Plot", id="panels"), Chart()
        self._selected = Grid("selected", "Nothing has been selected yet.")
        self._reset()
        yield from (self._title, self.grid, self._verdict, self._tabs, self._chart, self._selected)

    def _reset(self) -> None:
        self._averaged: list[str] = []
        self._filter, self._sort, self._falling, self._axis = "", _UNSORTED, False, ""

    def update_view(self) -> None:
        run = self.app.following
        self.set_class(run is None, "empty")
        self.show_subject(run.name if run else "")
        if run is None:
            self.overview, self.rows, self.grid.hint = None, [], NO_RUN
            self.grid.show_table([])
            return
        manifest, overview = run.results.manifest, self.overview
        if not overview or overview.results is not run.results:
            self._reset()
            self._tabs.names = _panels_of(manifest)
            self._tabs.current = self._tabs.names[0]
        kept = [factor for factor in manifest.factors if factor not in self._averaged]
        if not overview or (overview.results, overview.stat, overview.factors) != (run.results, run.stat, kept):
            overview = self.overview = Overview(run.results, run.stat, self._averaged)
        self.rows = self._sorted(overview, list(filter(row_filter(self._filter, overview.factors), overview.rows)))

        notes = [f"averaged over {text.listing(self._averaged)}"] * bool(self._averaged) + [
            f"where {self._filter}"
        ] * bool(self._filter)
        notes += [f"by {self._sort} {'↓' if self._falling else '↑'}"] * (self._sort != _UNSORTED)
        notes += ["unfinished"] * run.results.is_unfinished
        self._title.say(self.caption(*notes))
        self.grid.hint = "No scenario passes the filter. Press / to change it."
        self.fill_grid(with_published=True)
        self.on_grid_moved()

    def _sorted(self, overview: Overview, rows: list[ScenarioGroup]) -> list[ScenarioGroup]:
        if self._sort in overview.factors:
            place = overview.factors.index(self._sort)
            return sorted(
                rows, key=lambda row: (isinstance(row.levels[place], str), row.levels[place]), reverse=self._falling
            )
        for column in overview.columns:
            if overview.heading(column) == self._sort:
                values = {
                    row: cell.est * (-1 if self._falling else 1) if (cell := overview.cell(row, column)) else math.nan
                    for row in rows
                }
                return sorted(rows, key=lambda row: math.inf if math.isnan(values[row]) else values[row])
        self._sort = _UNSORTED
        return rows

    def on_grid_moved(self) -> None:
        overview, row, panel = self.overview, self.row, self._tabs.current
        self._chart.display = panel in ("Search", "Plot", "Zip")
        self._selected.display = panel in ("Solutions", "Selected")
        self._tabs.trail = "x changes the axis" if panel == "Plot" and overview and len(overview.factors) > 1 else ""
        self._tabs.redraw()
        self._verdict.say(self.remarks())
        if not overview or not row:
            self._chart.show()
        elif panel == "Search":
            self._chart.show(*map(solutions.search_curve, row.scenarios[:_MOST_SEARCHES]))
        elif panel == "Solutions":
            shown = [scenario for each in self.rows[:_MOST_SOLUTIONS] for scenario in each.scenarios]
            self._selected.show_table(solutions.solutions_table(shown[:_MOST_SOLUTIONS]))
        elif panel == "Plot" and overview.mixes_horizons(row):
            self._chart.show(hint="These scenarios have different horizons. Press a to average over less.")
        elif panel == "Plot":
            self._chart.show(self._plot(overview, row))
        elif panel == "Zip":
            scenario = row.scenarios[0]
            term = overview.stat.term or next(iter(scenario.manifest.estimands), "")
            drawn = (plots.zip_plot(scenario, method, term, 200) for method in overview.results.manifest.methods)
            self._chart.show(*filter(None, drawn), hint="There are no estimates yet.")
        elif panel == "Selected":
            rows = [
                [method, term, f"{share.est:6.1%}", drawing.bar(share.est, 24)]
                for method, terms in most_selected(row.scenarios[0], 40).items()
                for term, share in terms
            ]
            self._selected.show_table([["method", "covariate", "selected", ""], *rows])

    def _plot(self, overview: Overview, row: ScenarioGroup) -> plots.Plot:
        if not overview.factors:
            return plots.by_method(overview, row)
        return plots.by_factor(overview, self._axis if self._axis in overview.factors else overview.factors[-1], row)

    def show_tab(self, name: str) -> None:
        self._tabs.current = name
        self.on_grid_moved()

    def action_view(self) -> None:
        self.show_tab(self._tabs.after(1))

    def _factors(self, factors: list[str]) -> dict[str, str]:
        if not factors:
            raise InputError("There is no factor to choose. Typing 1, 2, 3 into a field of the study makes one.")
        return dict.fromkeys(factors, "")

    @flow
    async def action_axis(self) -> None:
        kept = [factor for factor in self.run.results.manifest.factors if factor not in self._averaged]
        if factor := await self.ask(Pick("Plot along which factor?", self._factors(kept), self._axis)):
            self._axis = factor
            self.show_tab("Plot")

    @flow
    async def action_sort(self) -> None:
        if self.run and self.overview:
            columns = [_UNSORTED, *self.overview.factors, *map(self.overview.heading, self.overview.columns)]
            if column := await self.ask(
                Pick("Sort by (choose it again to reverse)", dict.fromkeys(columns, ""), self._sort)
            ):
                self._sort, self._falling = column, column == self._sort and not self._falling
                self.update_view()

    @flow
    async def action_filter(self) -> None:
        factors = list(
            self._factors([factor for factor in self.run.results.manifest.factors if factor not in self._averaged])
        )

        def checked(typed: str) -> str:
            row_filter(typed, factors)
            return typed

        question = f"Keep the scenarios where, as in {short_names(factors)[0]}=2 (empty keeps all)"
        if (typed := await self.ask(Prompt(question, self._filter, checked))) is not None:
            self._filter = typed
            self.update_view()

    @flow
    async def action_average(self) -> None:
        factors = self.run.results.manifest.factors
        averaged = await self.ask(Pick("Average over which factors?", self._factors(factors), ticked=self._averaged))
        if averaged is not None:
            self._averaged = averaged
            try:
                row_filter(self._filter, [factor for factor in factors if factor not in averaged])
            except InputError:
                self._filter = ""  # it named a factor that is now averaged over
            self.update_view()
