"""What the Run and Results screens share: the table of one measure, and what can be done with a run."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from textual.binding import Binding

from survtui import text
from survtui.core.columns import Column, Kind
from survtui.errors import InputError
from survtui.present import solutions
from survtui.present.labels import level_text
from survtui.present.overview import BEST_MARK, FAILED_MARK, Overview
from survtui.report import places
from survtui.results import csv_files
from survtui.results.scenario_groups import ScenarioGroup
from survtui.study.schema import SCENARIO_TABLES
from survtui.tui.deferred import jobs
from survtui.tui.dialogs import Pick, Read
from survtui.tui.flow import flow
from survtui.tui.run_actions import compare_run, name_run
from survtui.tui.screens.inspect import InspectScreen
from survtui.tui.screens.page import Page
from survtui.tui.widgets.grid import Cell, Grid

if TYPE_CHECKING:
    from survtui.tui.watch import Watch

NO_RUN = "No run is open. Press 1 for Studies, and then Enter on a study to run it, or on a run to open it."
_IF_ALLOWED = "if the terminal allows it (OSC 52)."  # it never says whether it did


def short_names(factors: list[str]) -> list[str]:
    """Without their table's name, if that leaves them distinct."""
    short = [
        re.sub(rf"^({'|'.join(SCENARIO_TABLES)})_", "", name.replace("censoring_fraction", "cens.")) for name in factors
    ]
    return short if len(set(short)) == len(short) else factors


def compact(figure: str) -> str:
    return re.sub(r"(?<![\d.])0\.", ".", figure).replace("-", "−")


def with_room_for_sign(figure: str) -> str:
    if figure.startswith("−"):
        return figure
    return f" {figure}"


def _has_sign(column: Column) -> bool:
    if column.kind is Kind.MEASURE:
        return column.stat in ("bias", "relerror", "relprec")
    return column.kind is Kind.METRIC and bool(column.versus)


class RunTablePage(Page):
    BINDINGS = [
        Binding("enter", "inspect", "Inspect", tooltip="Look inside this scenario's replicates"),
        Binding("f", "inspect_failed", "Failures", show=False, tooltip="Look inside the failed replicates"),
        Binding("m", "measure", "Metric", tooltip="Choose the metric or measure"),
        Binding("d", "compare", "Compare", tooltip="Show how this run and another differ"),
        Binding("n", "name", "Name", show=False, tooltip="Give this run a name"),
        Binding("e", "export", "Export", tooltip="Write the CSV files to a folder"),
        Binding("w", "report", "Report", show=False, tooltip="Write a report: HTML, Markdown or LaTeX"),
        Binding("c", "copy", "Copy table", show=False, tooltip="Copy this table to the clipboard"),
        Binding("y", "command", "Shell command", show=False, tooltip="Show the command that reruns this study"),
    ]
    grid: Grid
    overview: Overview | None = None
    rows: list[ScenarioGroup] = []

    @property
    def run(self) -> "Watch":
        if self.app.following is None:
            raise InputError(NO_RUN)
        return self.app.following

    @property
    def row(self) -> ScenarioGroup | None:
        return self.rows[min(self.grid.cursor, len(self.rows) - 1)] if self.rows else None

    def figure(self, row: ScenarioGroup, column: Column) -> Text:
        assert self.overview
        if self.overview.mixes_horizons(row):
            return Text("not averaged", self.grid.look("muted"))
        figure = compact(self.overview.cell_text(row, column) + self.overview.wrong_way_text(row, column))
        if _has_sign(column):
            figure = with_room_for_sign(figure)
        look = "bad" if FAILED_MARK in figure else "good" if BEST_MARK in figure else None
        return Text.assemble((figure, self.grid.look(look) if look else ""))

    def remarks(self) -> str:
        """The verdict and the notes for the row under the cursor."""
        if not self.overview or not self.row:
            return ""
        rows = [self.row]
        if self.overview.mixes_horizons(*self.rows):  # the rows must not be read against each other
            rows = self.rows
        lines = [self.overview.verdict(self.row), " ".join(self.overview.notes(rows))]
        if self.overview.results.manifest.solve and len(self.row.scenarios) == 1:
            lines.insert(0, solutions.in_words(self.row.scenarios[0]))
        return "\n".join(filter(None, lines))

    def _context_cells(self, row: ScenarioGroup) -> list[str]:
        assert self.overview
        if self.overview.stat.kind is Kind.MEASURE:  # a true value is written like the figures beside it
            return [with_room_for_sign(compact(value)) for value in self.overview.context(row)]
        return self.overview.context(row)

    def caption(self, *notes: str) -> str:
        assert self.overview
        blind = self.overview.results.ignoring_censoring
        caveat = [f"ignores censoring: {blind}"] if blind else []
        return "  ·  ".join([f"{self.overview.stat.title}, ± {self.overview.error_name}", *notes, *caveat])

    def fill_grid(self, with_published: bool) -> None:
        overview, rows = self.overview, self.rows
        assert overview
        published = [column for column in overview.columns if with_published and column in overview.published]
        tied = []
        headings = [*(short_names(overview.factors) or ["scenario"])]
        headings += [*overview.solved_headings(), *overview.context_headings()]
        for column in overview.columns:
            headings.append(overview.heading(column))
            if column in published:
                tied.append(len(headings))
                headings.append("publ.")

        def cells(index: int) -> list[Cell]:
            row = rows[index]
            line: list[Cell] = [*map(level_text, row.levels)] or ["all"]
            line += [*overview.solved(row), *self._context_cells(row)]
            for column in overview.columns:
                line.append(self.figure(row, column))
                if column in published:
                    line.append(
                        Text(
                            compact(overview.published.text(row, column)),
                            self.grid.look("muted"),
                        )
                    )
            return line

        self.grid.show(headings, len(rows), cells, frozen=max(1, len(overview.factors)), tied=tied)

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
        by_name = {measure.name: measure for measure in run.stats}
        options = {name: measure.title for name, measure in by_name.items()}
        if name := await self.ask(Pick("Show which metric?", options, run.stat.name)):
            run.stat = by_name[name]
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
        if self.run and self.overview:
            table = self.overview.table(self.rows, self.overview.columns)
            # A true minus sign keeps a spreadsheet from taking "-0.1 ±0.02" for a formula.
            table = [[re.sub(r"^-(?=\S+ ±)", "−", " ".join(cell.split())) for cell in row] for row in table]
            cells = [[str(csv_files.as_text(cell)) for cell in row] for row in table]
            self.app.copy_to_clipboard("\n".join("\t".join(row) for row in cells))
            self.app.tell(f"Copied {text.count(len(self.rows), 'row')}, {_IF_ALLOWED}")

    @flow
    async def action_command(self) -> None:
        command = self.run.results.rerun_command()
        self.app.copy_to_clipboard(command)
        await self.ask(Read(f"This command reruns the study. It was copied, {_IF_ALLOWED}", command))
