"""One replicate, made again from its seed."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from survtui.engine.schedule import WORKER_DIED
from survtui.errors import InputError, SurvtuiError
from survtui.present.labels import name_of
from survtui.present.views import Inspected
from survtui.tui.deferred import jobs
from survtui.tui.dialogs import Prompt
from survtui.tui.flow import flow
from survtui.tui.screens.page import AppScreen
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.tabs import Plain, Tabs

if TYPE_CHECKING:
    from survtui.tui.watch import Watch

_VIEWS = ("Scores", "Data", "Kaplan-Meier", "ROC", "Coefficients")


class InspectScreen(AppScreen):
    HELP = "A replicate is not stored: it is drawn and fitted again from its seed, so any of them can be looked at."
    BINDINGS = [
        Binding("escape", "back", "Back", tooltip="Return to the table"),
        Binding("v", "view", "View", tooltip="Show the next view"),
        Binding("n", "step(1)", "Next", tooltip="The next replicate"),
        Binding("p", "step(-1)", "Previous", tooltip="The previous replicate"),
        Binding("f", "failed", "Failed", tooltip="The next failed replicate, in any scenario"),
        Binding("g", "go_to", "Go to", show=False, tooltip="A replicate by its number"),
        Binding("e", "export", "Export", tooltip="Write this replicate's data as CSV"),
    ]

    def __init__(self, run: "Watch", scenario: int, replicate: int) -> None:
        super().__init__()
        self._run, self._scenario, self._replicate = run, run.results.scenarios[scenario], replicate
        self._inspected: Inspected | None = None
        self._waiting = ""

    def compose(self) -> ComposeResult:
        self._heading = Plain(id="heading")
        self._tabs = Tabs(_VIEWS, "Scores", id="views")
        self._grid = Grid(snug=True)
        self._chart = Chart()
        self._notes = Plain(id="notes")
        yield from (self._heading, self._tabs, self._grid, self._chart, self._notes)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._load()

    def _load(self) -> None:
        heading = f"Replicate {self._replicate:,} of scenario {self._scenario.index + 1}"
        if where := name_of(self._scenario):
            heading += f": {where}"
        self._heading.say(heading)
        self._inspected, self._waiting = None, "Drawing and fitting it again…"
        self.show_tab(self._tabs.current)
        self.work_on(self._fetch)

    async def _fetch(self) -> None:
        can_fit = self._scenario.reason_of(self._replicate) != WORKER_DIED
        try:
            arguments = self._run.folder.path, self._scenario.index + 1, self._replicate, can_fit
            self._inspected = await self.app.helper.call(jobs.inspect_replicate, *arguments)
        except SurvtuiError as error:
            self._waiting = str(error)
        self.show_tab(self._tabs.current)

    def on_compiling(self) -> None:
        if self.app.helper.is_compiling and not self._inspected:
            self._waiting = "Compiling the kernels. This happens once."
            self.show_tab(self._tabs.current)

    def show_tab(self, name: str) -> None:
        self._tabs.current, self._tabs.trail = name, ""
        self._tabs.redraw()
        self._chart.display = name in ("Kaplan-Meier", "ROC")
        self._grid.display = not self._chart.display
        if self._chart.display:
            self._show_plot(name)
        else:
            self._show_table(name)
        self.on_grid_moved()

    def _show_plot(self, name: str) -> None:
        found = self._inspected
        if not found:
            self._chart.show(hint=self._waiting)
        elif name == "Kaplan-Meier":
            self._chart.show(found.curve)
        elif found.roc:
            self._chart.show(found.roc)
        else:
            self._chart.show(hint="ROC curves need test rows and fitted models.")

    def _show_table(self, name: str) -> None:
        found = self._inspected
        if found:
            self._grid.hint = "No fitted method here has any."
            tables = {"Scores": found.scores, "Data": found.data, "Coefficients": found.coefficients}
            self._grid.show_table(tables[name], frozen=2 if name == "Data" else 1)
        else:
            self._grid.hint = self._waiting
            self._grid.show_table([])
        self._grid.focus()

    def on_grid_moved(self) -> None:
        lines = []
        if found := self._inspected:
            if self._tabs.current == "Scores" and self._grid.count:
                lines.append(found.scores[self._grid.cursor + 1][-1])  # the row's message, whole
            lines += [found.facts, *found.notes]
        self._notes.say("\n".join(filter(None, lines)))

    def on_tabs_clicked(self, event: Tabs.Clicked) -> None:
        self.show_tab(event.name)

    def action_back(self) -> None:
        if self.is_current:
            self.app.pop_screen()

    def action_view(self) -> None:
        self.show_tab(self._tabs.after(1))

    def action_step(self, steps: int) -> None:
        self._replicate = (self._replicate - 1 + steps) % self._scenario.target + 1
        self._load()

    def action_failed(self) -> None:
        scenarios, here = self._run.results.scenarios, self._scenario.index
        for turn, scenario in enumerate([*scenarios[here:], *scenarios[: here + 1]]):
            failed = scenario.failed_replicates()
            if turn == 0:
                failed = failed[failed > self._replicate]
            if len(failed):
                self._scenario, self._replicate = scenario, int(failed[0])
                return self._load()
        return self.app.tell("No replicate has failed.")

    @flow
    async def action_go_to(self) -> None:
        def read(typed: str) -> int:
            if not typed.isdecimal() or not 1 <= int(typed) <= self._scenario.target:
                raise InputError(f"give a number from 1 to {self._scenario.target:,}")
            return int(typed)

        if replicate := await self.ask(Prompt("Go to replicate", str(self._replicate), read)):
            self._replicate = replicate
            self._load()

    @flow
    async def action_export(self) -> None:
        numbers = self._scenario.index + 1, self._replicate
        suggestion = Path.cwd() / "scenario-{}-replicate-{}.csv".format(*numbers)
        if to := await self.ask_path("Write this replicate's data to", suggestion, lambda path: [path]):
            await self.app.helper.call(jobs.export_replicate, self._run.folder.path, *numbers, to)
            self.app.tell(f"Wrote {to}")
