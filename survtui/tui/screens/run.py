"""A run as it goes: progress, the live table, and sparklines for the scenario under the cursor."""

import asyncio
from collections.abc import Iterator

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget

from survtui import text
from survtui.errors import InputError
from survtui.present import drawing, solutions
from survtui.present.overview import Overview
from survtui.store.folder import FINISHED
from survtui.tui.dialogs import Prompt
from survtui.tui.flow import flow
from survtui.tui.screens.run_table import NO_RUN, RunTablePage
from survtui.tui.watch import Watch
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.lines import Lines
from survtui.tui.widgets.tabs import Plain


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
            sparks = drawing.sparkline(list(run.rates)[-max(8, width // 7) :], floor=0)
            second = Text.assemble(
                ("replicates/s ", self.look("muted")), (sparks, self.look("accent")), f" {rate:,.{int(rate < 20)}f}   "
            )
        causes = ", ".join(f"{method} {count:,} {cause}" for (method, cause), count in run.failures.most_common())
        failed = f"{run.failures.total():,} failed (f inspects): {causes}" if causes else "0 failed"
        second.append(text.printable(failed), self.look("bad" if causes else "muted"))
        return [first, second]


class _Sparklines(Lines):
    page: "RunPage"

    def make_lines(self, width: int, height: int) -> list[Text]:
        overview, row = self.page.overview, self.page.row
        if not overview or not row:
            return []
        columns = overview.columns[: max(0, height - 1)]
        names = [Text(text.printable(overview.heading(column))) for column in columns]
        figures = [self.page.figure(row, column) for column in columns]
        name_width = min(width // 3, max([14, *(name.cell_len for name in names)]))
        figure_width = max([16, *(figure.cell_len + 1 for figure in figures)])
        room = max(12, width - name_width - figure_width - 5)
        mean_width, spread_width = min(60, room * 3 // 5), min(30, room * 2 // 5)
        count = text.count(row.count, "replicate")
        lines = [
            Text(
                f"{count:{name_width + figure_width + 2}}{'running mean':{mean_width + 3}}spread", self.look("heading")
            )
        ]
        for column, name, figure in zip(columns, names, figures):
            name.truncate(name_width, overflow="ellipsis", pad=True)
            figure.truncate(figure_width, pad=True)
            line = Text.assemble(name, "  ", figure)
            if outcomes := row.outcomes(column):
                values = outcomes[0].values
                sparks = (
                    drawing.running_mean(values, mean_width).ljust(mean_width + 3),
                    drawing.spread(values, spread_width),
                )
                line.append(sparks[0], self.look("accent")).append(sparks[1], self.look("muted"))
            lines.append(line)
        return lines


class RunPage(RunTablePage):
    NAME = "Run"
    HELP = (
        "Each cell is a mean ± its standard error, and sharpens as replicates come in. * marks a method whose paired "
        "lead over every other (the truth aside) is beyond its 95% interval. ! marks a cell with failed replicates. "
        "The sparklines belong to the scenario under the cursor. A study that solves for a setting shows that "
        "scenario's search in their place."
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
        self.grid, self._sparklines, self._verdict = (
            Grid(hint=NO_RUN, snug=True),
            _Sparklines("sparklines"),
            Plain(id="verdict"),
        )
        self._sparklines.page = self
        self._search = Chart("search")
        self._abilities: tuple[bool, ...] = ()
        yield from (
            self._progress,
            self._problem,
            self._title,
            self.grid,
            self._sparklines,
            self._search,
            self._verdict,
        )

    def update_view(self) -> None:
        run = self._progress.run = self.app.following
        self._progress.redraw()
        self._problem.display = bool(run and (run.status.error or run.status.notices or run.results.damaged))
        self._search.display = bool(run and run.results.manifest.solve)
        self._sparklines.display = bool(run) and not self._search.display
        self.set_class(run is None, "empty")
        if (
            abilities := tuple(self.check_action(name, ()) for name in ("stop", "resume", "extend"))
        ) != self._abilities:
            self._abilities = abilities
            self.refresh_bindings()
        if run is None:
            self.overview, self.rows = None, []
            self.show_subject("")
            self.grid.show_table([])
            return
        self.show_subject(run.name)
        self._problem.say(" ".join([run.status.error, *(run.status.notices or run.results.notices())]).strip())
        if not self.overview or self.overview.results is not run.results or self.overview.stat != run.stat:
            self.overview = Overview(run.results, run.stat)
            self.rows = self.overview.rows
            self._sparklines.styles.height = len(self.overview.columns) + 1
        self._title.say(self.caption())
        self.fill_grid(with_published=False)
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        self._sparklines.redraw()
        if self._search.display and self.row:
            self._search.show(solutions.search_curve(self.row.scenarios[0]))
        self._verdict.say(self.remarks())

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
