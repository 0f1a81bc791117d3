"""What the Run and Results screens share: the table of results, and what can be done with a run."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from textual.binding import Binding

from survtui import text
from survtui.errors import InputError
from survtui.present import legend, solutions
from survtui.present.decimals import BEST_MARK, FAILED_MARK, OFF_MARK
from survtui.present.factor_words import short_names
from survtui.present.glance import GlanceSheet
from survtui.present.labels import level_text
from survtui.present.overview import Overview
from survtui.present.sheet import Entry, Field, Sheet, StatSheet, as_table, groups_of
from survtui.report import places
from survtui.results import csv_files
from survtui.results.scenario_groups import ScenarioGroup
from survtui.tui.deferred import jobs
from survtui.tui.dialogs import Pick, Read
from survtui.tui.flow import flow
from survtui.tui.run_actions import compare_run, name_run
from survtui.tui.screens.inspect import InspectScreen
from survtui.tui.screens.page import Page
from survtui.tui.widgets.remarks import Remarks
from survtui.tui.widgets.sheet_grid import WRONG_WAY_MARK, SheetGrid

if TYPE_CHECKING:
    from survtui.tui.watch import Watch

NO_RUN = "No run is open. Press 1 for Studies, and then Enter on a study to run it, or on a run to open it."
_MARKS = {BEST_MARK: "best", OFF_MARK: "off target", FAILED_MARK: "failures", WRONG_WAY_MARK: "partly wrong way"}
_IF_ALLOWED = "if the terminal allows it (OSC 52)."  # it never says whether it did


class RunTablePage(Page):
    BINDINGS = [
        Binding("enter", "inspect", "Inspect", tooltip="Look inside this scenario's replicates"),
        Binding("f", "inspect_failed", "Failures", show=False, tooltip="Look inside the failed replicates"),
        Binding("m", "measure", "Metric", tooltip="Choose the table, or one metric or measure"),
        Binding("i", "explain", "Explain", show=False, tooltip="Explain this table's methods, headings and marks"),
        Binding("d", "compare", "Compare", tooltip="Show how this run and another differ"),
        Binding("n", "name", "Name", show=False, tooltip="Give this run a name"),
        Binding("e", "export", "Export", tooltip="Write the CSV files to a folder"),
        Binding("w", "report", "Report", show=False, tooltip="Write a report: HTML, Markdown or LaTeX"),
        Binding("c", "copy", "Copy table", show=False, tooltip="Copy this table to the clipboard"),
        Binding("y", "command", "Shell command", show=False, tooltip="Show the command that reruns this study"),
    ]
    grid: SheetGrid
    remarks: Remarks
    sheet: Sheet | None = None
    rows: list[ScenarioGroup] = []  # the scenarios in the table, in its order
    _shown: Sheet | None = None
    _whole: Sheet | None = None
    _whole_is_of: object = None

    @property
    def run(self) -> "Watch":
        if self.app.following is None:
            raise InputError(NO_RUN)
        return self.app.following

    @property
    def is_tall(self) -> bool:
        return self.app.size.height >= self.VERTICAL_BREAKPOINTS[-1][0]

    @property
    def overview(self) -> Overview | None:
        return self.sheet.lead if self.sheet else None

    @property
    def row(self) -> ScenarioGroup | None:
        """The scenario under the cursor."""
        return self.grid.entry.group if self.grid.entry else None

    def on_resize(self) -> None:
        if self.sheet:
            self.update_view()

    def whole_sheet(self, run: "Watch") -> Sheet:
        """Of every scenario. It is kept, with the figures that it has worked out, until another is wanted."""
        wanted = run.results, run.glance or run.stat
        if not self._whole or wanted != self._whole_is_of:
            self._whole_is_of = wanted
            if run.glance:
                self._whole = GlanceSheet(run.results, run.glance)
            else:
                self._whole = StatSheet(Overview(run.results, run.stat))
        return self._whole

    def show_rows(self, fields: list[Field], entries: list[Entry]) -> None:
        """Another table of the same scenarios keeps the cursor on its scenario."""
        assert self.sheet
        before, error_name = self.grid.entry, self.sheet.lead.error_name
        if before and entries and self.sheet is not self._shown:
            places = (place for place, entry in enumerate(entries) if entry.group.scenarios == before.group.scenarios)
            self.grid.cursor = next(places, 0)
        self._shown, self.rows = self.sheet, groups_of(entries)
        self.grid.show_sheet(fields, entries, error_name if isinstance(self.sheet, GlanceSheet) else "")

    def show_no_run(self) -> None:
        self.sheet, self.rows, self.grid.hint = None, [], NO_RUN
        self.grid.show_sheet([], [])
        self.remarks.say([], 0)

    def _verdict_and_notes(self) -> tuple[str, str]:
        """For the row under the cursor."""
        sheet, entry = self.sheet, self.grid.entry
        if not sheet or not entry:
            return "", ""
        verdict = sheet.verdict([entry.group], entry)
        if sheet.lead.results.manifest.solve and len(entry.group.scenarios) == 1:
            verdict = f"{solutions.in_words(entry.group.scenarios[0])} {verdict}".strip()
        if verdict and sheet.lead.factors:
            levels = zip(short_names(sheet.lead.factors), map(level_text, entry.group.levels))
            verdict = f"At {', '.join(map('='.join, levels))} · {verdict}"
        is_mixed = any(overview.mixes_horizons(*self.rows) for overview in sheet.plotted(entry))
        return verdict, " ".join(sheet.notes(self.rows if is_mixed else [entry.group], entry))

    def _key(self) -> Text:
        """The marks near the cursor, and the methods, beginning with the one under the cursor."""
        entry, key = self.grid.entry, Text(style=self.grid.look("muted"))
        if not entry or not self.app.following:
            return key
        shown = self.grid.figures_near_cursor()
        meanings = {mark: meaning for mark, meaning in _MARKS.items() if mark in shown}
        for method, meaning in sorted(self.run.meanings.items(), key=lambda pair: pair[0] != entry.method):
            meanings[f"{method}:"] = meaning
        for name, meaning in meanings.items():
            key.append(text.printable(name), self.grid.look("accent")).append(text.printable(f" {meaning}  "))
        key.rstrip()
        return key

    def show_remarks(self, most_lines: int, verdict_alone: bool = False) -> None:
        verdict, notes = map(text.printable, self._verdict_and_notes())
        paragraphs = [Text(verdict), Text(notes, self.grid.look("muted")), self._key()]
        self.remarks.say(paragraphs[:1] if verdict and verdict_alone else paragraphs, most_lines)

    def caption(self, *notes: str) -> str:
        assert self.sheet
        blind = self.sheet.lead.results.ignoring_censoring
        caveat = [f"ignores censoring: {blind}"] if blind else []
        return "  ·  ".join([f"{self.sheet.title}, ± {self.sheet.lead.error_name}", *notes, *caveat])

    @flow
    async def action_explain(self) -> None:
        run = self.run
        assert self.sheet
        methods = [f"{method}: {meaning}." for method, meaning in run.meanings.items()]
        headings = [f"{heading}: {title}" for heading, title in legend.heading_meanings(self.grid.fields).items()]
        marks = [f"{mark} {meaning}" for mark, meaning in legend.MARKS.items()]
        marks.append(f"{WRONG_WAY_MARK} marks a power of which a good part is rejection on the wrong side.")
        parts = [*self._verdict_and_notes(), *map("\n".join, (methods, headings, run.results.footnotes(marks)))]
        await self.ask(Read(self.sheet.title, "\n\n".join(filter(None, parts))))

    def on_grid_chosen(self) -> None:
        self.action_inspect()

    @flow
    async def action_inspect(self) -> None:
        run = self.run
        if self.row:
            await self.app.push_screen(InspectScreen(run, self.row.scenarios[0].index, 1))

    @flow
    async def action_inspect_failed(self) -> None:
        run = self.run
        for scenario in [*(self.row.scenarios if self.row else []), *run.results.scenarios]:
            if len(failed := scenario.failed_replicates()):
                await self.app.push_screen(InspectScreen(run, scenario.index, int(failed[0])))
                return
        self.app.tell("No replicate has failed.")

    @flow
    async def action_measure(self) -> None:
        run = self.run
        glances, stats = {each.name: each for each in run.glances}, {each.name: each for each in run.stats}
        options = {
            name: f"One table: {text.listing(dict.fromkeys(stat.stat for stat in each.stats))}"
            for name, each in glances.items()
        }
        options |= {name: stat.title for name, stat in stats.items()}
        if name := await self.ask(Pick("Show which table or metric?", options, (run.glance or run.stat).name)):
            run.glance, run.stat = glances.get(name), stats.get(name, run.stat)
            self.update_view()

    @flow
    async def action_compare(self) -> None:
        await compare_run(self.app, self.run.folder, self.run.stat.name)

    @flow
    async def action_name(self) -> None:
        await name_run(self.app, self.run.folder)
        self.update_view()

    @flow
    async def action_export(self) -> None:
        run = self.run
        suggestion = Path.cwd() / f"{run.results.manifest.name}-results"
        to = await self.ask_path("Write the CSV files to this folder", suggestion, csv_files.paths_in)
        if to:
            self.app.tell("Writing the CSV files…")
            self.app.type_ahead.release()
            written = await self.app.helper.call(jobs.export_run, run.folder.path, to)
            self.app.tell(
                " ".join([f"Wrote {text.listing(path.name for path in written)} to {to}.", *run.results.notices()])
            )

    @flow
    async def action_report(self) -> None:
        run = self.run
        suggestion = Path.cwd() / f"{run.results.manifest.name}.html"
        if to := await self.ask_path("Write the report to (.html, .md or .tex)", suggestion, places.files_of):
            self.app.tell("Writing the report…")
            self.app.type_ahead.release()
            self.app.tell(f"Wrote {await self.app.helper.call(jobs.report_run, run.folder.path, to)}")

    @flow
    async def action_copy(self) -> None:
        if self.run and self.sheet:
            table = as_table(self.grid.fields, self.grid.entries, (field.key for field in self.grid.fields))
            # A true minus sign keeps a spreadsheet from taking "-0.1 ±0.02" for a formula.
            table = [[re.sub(r"^-(?=\S+ ±)", "−", " ".join(cell.split())) for cell in row] for row in table]
            cells = [[str(csv_files.as_text(cell)) for cell in row] for row in table]
            self.app.copy_to_clipboard("\n".join("\t".join(row) for row in cells))
            self.app.tell(f"Copied {text.count(len(self.grid.entries), 'row')}, {_IF_ALLOWED}")

    @flow
    async def action_command(self) -> None:
        command = self.run.results.rerun_command()
        self.app.copy_to_clipboard(command)
        await self.ask(Read(f"This command reruns the study. It was copied, {_IF_ALLOWED}", command))
