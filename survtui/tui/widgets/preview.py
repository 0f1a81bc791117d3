"""The Design screen's preview of the study as it now stands."""

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Vertical

from survtui import text
from survtui.tui.base_app import BaseApp
from survtui.tui.deferred import jobs
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.tabs import Plain


class Preview(Vertical):
    app: BaseApp

    def compose(self) -> ComposeResult:
        self._title, self._chart, self._facts = Plain("Preview", classes="title"), Chart(), Plain()
        self._figures: list[tuple[str, str]] = []
        yield from (self._title, self._chart, self._facts)

    def show_problem(self, problem: str) -> None:
        self._title.say("Cannot run yet")
        self._chart.show(hint=problem)
        self._facts.say("")
        self._figures = []

    def show_compiling(self) -> None:
        if self._figures:
            self._show_time("compiling…")
        else:
            self._chart.show(hint="Compiling the kernels. This happens once.")

    def _show_time(self, time: str) -> None:
        self._facts.say(text.aligned([*self._figures, ("Run time", time)]))

    async def compute(self, study_text: str, folder: Path, number: int, scenarios: int) -> None:
        self._title.say(f"Preview of scenario {number}" if scenarios > 1 else "Preview")
        if not self._figures:
            self._chart.show(hint="Drawing a sample…")
        plot, self._figures = await self.app.helper.call(jobs.preview_scenario, study_text, folder, number)
        self._chart.show(plot)
        self._show_time("…")
        seconds = await self.app.helper.call(jobs.expected_seconds, study_text, folder, self.app.worker_count)
        self._show_time(f"about {text.duration(seconds)}")
