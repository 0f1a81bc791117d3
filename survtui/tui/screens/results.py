"""Explore a run: sort, filter, average and plot."""

from collections.abc import Iterator

from textual.binding import Binding
from textual.widget import Widget

from survtui import text
from survtui.errors import InputError
from survtui.present.factor_words import factor_title, short_names
from survtui.present.filters import example_filter, in_order, row_filter
from survtui.present.glance import GlanceSheet
from survtui.present.sheet import Entry, Field, Role, Sheet
from survtui.tui.dialogs import Pick, Prompt
from survtui.tui.flow import flow
from survtui.tui.screens.result_panels import CHARTS, OF_ALL_SCENARIOS, TABLES, Sight, panels_of
from survtui.tui.screens.run_table import NO_RUN, RunTablePage
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.remarks import Remarks
from survtui.tui.widgets.sheet_grid import SheetGrid
from survtui.tui.widgets.tabs import Plain, Tabs

_UNSORTED = "scenario order"


class ResultsPage(RunTablePage):
    NAME = "Results"
    HELP = (
        "A click on a heading sorts. The panel below the table follows the cursor. Plot draws along one factor, with "
        "the others at the cursor's levels and bars of ± 1.96 standard errors. Heat map and Loops, a nested-loop plot, "
        "show every scenario that passes the filter. Looks is a trial's power by each analysis. Zip ranks the "
        "confidence intervals, with those that miss the truth on top. Estimates shows their spread around the truth. "
        "Selected shows how often each covariate is kept. Search draws the stat at every value that was tried of a "
        "setting that is solved for."
    )
    BINDINGS = [
        Binding("v", "view", "View", tooltip="Show the next panel"),
        Binding("V", "view(-1)", "Previous view", show=False, tooltip="Show the previous panel"),
        Binding("x", "axis", "Axis", show=False, tooltip="Choose the factor to plot along"),
        Binding("s", "sort", "Sort", tooltip="Sort by a column; again to reverse"),
        Binding("slash", "filter", "Filter", tooltip="Keep some rows, as in: shape=2 n>100 ann > cox"),
        Binding("a", "average", "Average", tooltip="Average over some factors"),
        Binding("enter", "inspect", "Inspect", show=False, system=True),
        Binding("e", "export", "Export", show=False, system=True),
        Binding("d", "compare", "Compare", show=False, system=True),
        Binding("w", "report", "Report", system=True),
    ]

    def parts(self) -> Iterator[Widget]:
        self._title, self.grid, self.remarks = Plain(classes="title"), SheetGrid("table", NO_RUN), Remarks()
        self.grid.is_sortable = True
        self._tabs, self._chart = Tabs(["Plot"], "Plot", id="panels"), Chart()
        self._selected = Grid("selected", "Nothing has been selected yet.")
        self._reset()
        yield from (self._title, self.grid, self.remarks, self._tabs, self._chart, self._selected)

    def _reset(self) -> None:
        self._averaged: list[str] = []
        self._average: Sheet | None = None
        self._average_is_of: object = None
        self._filter, self._sort, self._falling, self._axis = "", _UNSORTED, False, ""

    def update_view(self) -> None:
        run = self.app.following
        self.set_class(run is None, "empty")
        self.show_subject(run.name if run else "")
        if run is None:
            self.show_no_run()
            return
        if not self.overview or self.overview.results is not run.results:
            self._reset()
            self._tabs.names = panels_of(run.results.manifest)
            self._tabs.current = self._tabs.names[0]
        sheet = self.sheet = self.whole_sheet(run)
        fields = sheet.fields()
        entries = self._filtered(sheet.entries, fields)
        if self._averaged and entries:
            self.sheet = self._average_of(sheet, entries)
            fields, entries = self.sheet.fields(), self.sheet.entries
        entries = self._sorted(entries, fields)
        self._title.say(self.caption(*self._choices(), *["unfinished"] * run.results.is_unfinished))
        self.grid.hint = "No row passes the filter. Press / to change it."
        self.show_rows(fields, entries)
        self.on_grid_moved()

    def _average_of(self, sheet: Sheet, entries: list[Entry]) -> Sheet:
        wanted = sheet, self._averaged, entries
        if not self._average or wanted != self._average_is_of:
            self._average, self._average_is_of = sheet.averaged(self._averaged, entries), wanted
        return self._average

    def _choices(self) -> Iterator[str]:
        if self._filter:
            yield f"where {self._filter}"
        if self._averaged:
            yield f"{'then ' * bool(self._filter)}averaged over {text.listing(short_names(self._averaged))}"
        if self._sort != _UNSORTED:
            yield f"by {self._sort} {'↓' if self._falling else '↑'}"

    def _filtered(self, entries: list[Entry], fields: list[Field]) -> list[Entry]:
        try:
            return list(filter(row_filter(self._filter, fields), entries))
        except InputError:
            self.app.tell(f"This table lacks a column of the filter {self._filter}, so it shows every row.")
            self._filter = ""
            return entries

    def _sorted(self, entries: list[Entry], fields: list[Field]) -> list[Entry]:
        for field in fields:
            if field.key == self._sort:
                return in_order(entries, field, self._falling)
        self._sort = _UNSORTED
        return entries

    def on_grid_moved(self) -> None:
        sheet, entry, panel = self.sheet, self.grid.entry, self._tabs.current
        self._chart.display, self._selected.display = panel in CHARTS, panel in TABLES
        has_axes = panel in ("Plot", "Heat map") and sheet and len(sheet.lead.factors) > 1
        self._tabs.trail = "x changes the axis" if has_axes else ""
        self._tabs.redraw()
        self._share_the_height(panel)
        if not sheet or not entry:
            self._chart.show()
        elif panel in CHARTS:
            drawn = CHARTS[panel](Sight(sheet, entry, self.rows, self._axis))
            self._chart.show(*drawn.plots, hint=drawn.hint, narrowest=drawn.narrowest)
        elif panel in TABLES:
            self._selected.show_table(TABLES[panel](Sight(sheet, entry, self.rows)))

    def _share_the_height(self, panel: str) -> None:
        """Between the table, the remarks and the panel, whose share is 2fr."""
        share, lines = "1fr", 4
        if panel in OF_ALL_SCENARIOS:
            share, lines = "0.6fr", 3
        elif panel not in CHARTS and panel not in TABLES:
            lines = 8
        elif isinstance(self.sheet, GlanceSheet):
            share = "2fr"
        self.grid.styles.height = share
        self.show_remarks(8 if self.is_tall else lines, verdict_alone=panel in OF_ALL_SCENARIOS and not self.is_tall)

    def show_tab(self, name: str) -> None:
        self._tabs.current = name
        self.on_grid_moved()

    def action_view(self, steps: int = 1) -> None:
        self.show_tab(self._tabs.after(steps))

    def _factors(self, factors: list[str]) -> dict[str, str]:
        if not factors:
            raise InputError("There is no factor to choose. Typing 1, 2, 3 into a field of the study makes one.")
        return {factor: factor_title(factor) for factor in factors}

    @flow
    async def action_axis(self) -> None:
        kept = [factor for factor in self.run.results.manifest.factors if factor not in self._averaged]
        if factor := await self.ask(Pick("Plot along which factor?", self._factors(kept), self._axis)):
            self._axis = factor
            self.show_tab("Heat map" if self._tabs.current == "Heat map" else "Plot")

    def _sort_by(self, key: str) -> None:
        self._sort, self._falling = key, key == self._sort and not self._falling
        self.update_view()

    def on_grid_heading_clicked(self, event: Grid.HeadingClicked) -> None:
        field = self.grid.field_at(event.column)
        if field and field.role is not Role.PUBLISHED:
            self._sort_by(field.key)

    @flow
    async def action_sort(self) -> None:
        if self.run:
            fields = [field for field in self.grid.fields if field.role is not Role.PUBLISHED]
            options = {_UNSORTED: ""} | {field.key: field.title * (field.title != field.key) for field in fields}
            if key := await self.ask(Pick("Sort by (choose it again to reverse)", options, self._sort)):
                self._sort_by(key)

    @flow
    async def action_filter(self) -> None:
        sheet = self.whole_sheet(self.run)
        fields = sheet.fields()

        def checked(typed: str) -> str:
            row_filter(typed, fields)
            return typed

        question = f"Keep the rows where, as in {example_filter(sheet.entries[0], fields)} (empty keeps all)"
        if (typed := await self.ask(Prompt(question, self._filter, checked))) is not None:
            self._filter = typed
            self.update_view()

    @flow
    async def action_average(self) -> None:
        factors = self.run.results.manifest.factors
        averaged = await self.ask(Pick("Average over which factors?", self._factors(factors), ticked=self._averaged))
        if averaged is not None:
            self._averaged = averaged
            self.update_view()
