"""The Design screen's preview of the study as it now stands."""

from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from survtui import text
from survtui.tui.base_app import BaseApp
from survtui.tui.deferred import jobs
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.lines import Lines
from survtui.tui.widgets.tabs import Plain


class _TrueValues(Lines):
    """A line for each estimand. Where room is short, names are cut and the last ones are only counted."""

    _values: dict[str, float] = {}

    def show(self, values: dict[str, float]) -> None:
        self._values = values
        self.styles.height = len(values)
        self.redraw()

    def make_lines(self, width: int, height: int) -> list[Text]:
        shown = list(self._values)
        if len(shown) > height:
            shown = shown[: max(0, height - 1)]
        names = [Text(text.printable(f"True {name}")) for name in shown]
        figures = [row[0] for row in text.with_signs_aligned([[text.number(self._values[name])] for name in shown])]
        room = width - 2 - max(map(len, figures), default=0)
        name_width = max(1, min(room, max((name.cell_len for name in names), default=0)))
        lines = []
        for name, figure in zip(names, figures):
            name.truncate(name_width, overflow="ellipsis", pad=True)
            lines.append(name.append(f"  {figure}"))
        if len(shown) < len(self._values):
            lines.append(Text(f"and {len(self._values) - len(shown)} more", self.look("muted")))
        return lines


class Preview(Vertical):
    app: BaseApp

    def compose(self) -> ComposeResult:
        self._title, self._chart, self._facts = Plain("Preview", classes="title"), Chart(), Plain()
        self._figures: list[tuple[str, str]] = []
        self._timeline = ""
        self._true_values = _TrueValues("true-values")
        yield from (self._title, self._chart, self._facts, self._true_values)

    def show_problem(self, problem: str) -> None:
        self._title.say("Cannot run yet")
        self._chart.show(hint=problem)
        self._facts.say("")
        self._true_values.show({})
        self._figures = []

    def show_compiling(self) -> None:
        if self._figures:
            self._show_time("compiling…")
        else:
            self._chart.show(hint="Compiling the kernels. This happens once.")

    def _show_time(self, time: str) -> None:
        figures = text.aligned([*self._figures, ("Run time", time)])
        self._facts.say(f"{self._timeline}\n{figures}".lstrip("\n"))

    async def compute(self, study_text: str, folder: Path, number: int, scenarios: int) -> None:
        self._title.say(f"Preview of scenario {number}" if scenarios > 1 else "Preview")
        if not self._figures:
            self._chart.show(hint="Drawing a sample…")
        found = await self.app.helper.call(jobs.preview_scenario, study_text, folder, number)
        plot, self._timeline, self._figures, true_values = found
        self._chart.show(plot)
        self._true_values.show(true_values)
        self._show_time("…")
        seconds = await self.app.helper.call(jobs.expected_seconds, study_text, folder, self.app.worker_count)
        self._show_time(f"about {text.duration(seconds)}")
