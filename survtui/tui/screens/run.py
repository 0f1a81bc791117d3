"""A run as it goes: progress, the live table, and sparklines for the scenario under the cursor."""

import asyncio
from collections.abc import Iterator

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget

from survtui import text
from survtui.errors import InputError
from survtui.present import drawing
from survtui.present.sheet import Role
from survtui.store.folder import FINISHED
from survtui.tui.dialogs import Prompt
from survtui.tui.flow import flow
from survtui.tui.screens.result_panels import CHARTS, Sight
from survtui.tui.screens.run_table import NO_RUN, RunTablePage
from survtui.tui.watch import Watch
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.lines import Lines
from survtui.tui.widgets.remarks import Remarks
from survtui.tui.widgets.sheet_grid import SheetGrid
from survtui.tui.widgets.sparklines import Sparklines
from survtui.tui.widgets.tabs import Plain

_ROWS_BESIDE_SPARKLINES = 6


class _Progress(Lines):
    run: Watch | None = None

    def make_lines(self, width: int, height: int) -> list[Text]:
        if not (run := self.run):
            return []
        status, done, total = run.status, run.results.done, run.results.total
        if run.is_running:
            state = "starting" if run.is_starting else status.describe_pace()
        elif status.state == FINISHED and not run.results.is_unfinished:
            state = f"finished in {text.duration(sum(sitting.get('seconds', 0) for sitting in status.sittings))}"
        else:
            state = f"{'unfinished' if status.state == FINISHED else status.state}: r resumes"
        length = max(8, width - 52)
        filled = length * done // max(1, total)
        look = self.look("good" if done == total else "accent")
        first = Text.assemble(
            ("━" * filled, look), ("┈" * (length - filled), self.look("muted")), f"  {done:,} / {total:,}  {state}"
        )

        second = Text()
        if run.rates:
            rate = run.rates[-1]
            recent = list(run.rates)[-max(8, width // 7) :]
            second = Text.assemble(
                f"{rate:,.{int(rate < 20)}f} ",
                ("replicates/s ", self.look("muted")),
                (drawing.sparkline(recent, floor=0), self.look("accent")),
                (f" 0 to {max(recent):,.{int(rate < 20)}f}   ", self.look("muted")),
            )
        causes = ", ".join(f"{method} {count:,} {cause}" for (method, cause), count in run.failures.most_common())
        failed = f"{run.failures.total():,} failed (f inspects): {causes}" if causes else "0 failed"
        second.append(text.printable(failed), self.look("bad" if causes else "muted"))
        return [first, second]


class RunPage(RunTablePage):
    NAME = "Run"
    HELP = (
        "Each cell is a mean ± its standard error, and sharpens as replicates come in. * marks a method whose paired "
        "lead over every other (the truth aside) is beyond its 95% interval, † a bias or a coverage that is clearly "
        "off target, and ! a cell with failed replicates. The sparklines belong to the scenario under the cursor: the "
        "running mean with its lowest and highest bar, and the spread from its least value to its greatest. A study "
        "that solves for a setting shows that scenario's search in their place."
    )
    BINDINGS = [
        Binding("s", "stop", "Stop", tooltip="Stop the run, and keep what is done"),
        Binding("r", "resume", "Resume", tooltip="Compute what is missing"),
        Binding("plus", "extend", "Extend", tooltip="Add replicates to this run"),
    ]

    def parts(self) -> Iterator[Widget]:
        self._progress, self._problem, self._title = (
            _Progress("progress"),
            Plain(classes="error"),
            Plain(classes="title"),
        )
        self.grid, self.remarks = SheetGrid("table", NO_RUN), Remarks()
        self._sparklines, self._chart = Sparklines("sparklines"), Chart("search")
        self._abilities: tuple[bool, ...] = ()
        yield from (self._progress, self._problem, self._title, self.grid, self._sparklines, self._chart, self.remarks)

    def update_view(self) -> None:
        run = self._progress.run = self.app.following
        self._progress.redraw()
        self._problem.display = bool(run and (run.status.error or run.status.notices or run.results.damaged))
        is_search = bool(run and run.results.manifest.solve)
        self._chart.display = bool(run) and (is_search or self.is_tall)
        self.grid.styles.height = "3fr"  # as much as the chart
        self._sparklines.display = bool(run) and not is_search
        self.set_class(run is None, "empty")
        if (
            abilities := tuple(self.check_action(name, ()) for name in ("stop", "resume", "extend"))
        ) != self._abilities:
            self._abilities = abilities
            self.refresh_bindings()
        if run is None:
            self.show_subject("")
            self.show_no_run()
            return
        self.show_subject(run.name)
        self._problem.say(" ".join([run.status.error, *(run.status.notices or run.results.notices())]).strip())
        sheet = self.sheet = self.whole_sheet(run)
        self._title.say(self.caption())
        self.show_rows([field for field in sheet.fields() if field.role is not Role.PUBLISHED], sheet.entries)
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        sheet, entry = self.sheet, self.grid.entry
        if not sheet or not entry:
            return
        is_crowded = bool(entry.method) and not self.is_tall and len(sheet.entries) > _ROWS_BESIDE_SPARKLINES
        self._sparklines.show(next(iter(sheet.plotted(entry)), None), entry.group, entry if is_crowded else None)
        if self._chart.display:
            drawn = CHARTS["Search" if sheet.lead.results.manifest.solve else "Plot"](Sight(sheet, entry, self.rows))
            self._chart.show(*drawn.plots, narrowest=drawn.narrowest)
        self.show_remarks(8 if self.is_tall else 5)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self.app.following
        if action not in ("stop", "resume", "extend"):
            return True
        if run is None or run.is_running:
            return run is not None and action == "stop"
        is_whole = not run.results.is_unfinished and run.status.state == FINISHED
        return action == "extend" or (action == "resume" and not is_whole)

    @flow
    async def action_stop(self) -> None:
        run = self.run
        await self.app.stop_run(run.folder)
        run.status = run.folder.status()  # for the next key, which may resume it
        run.wake.set()

    @flow
    async def action_resume(self) -> None:
        await self.app.resume(self.run)

    @flow
    async def action_extend(self) -> None:
        from survtui.engine.setup import extend_run

        run = self.run
        planned = run.results.manifest.replicates

        def read(typed: str) -> int:
            if not typed.replace(",", "").isdecimal() or int(typed.replace(",", "")) <= planned:
                raise InputError(f"give a whole number above {planned:,}")
            return int(typed.replace(",", ""))

        if replicates := await self.ask(Prompt("Replicates for each scenario, in all", str(2 * planned), read)):
            await asyncio.to_thread(extend_run, run.folder, replicates)
            await self.app.resume(run)
