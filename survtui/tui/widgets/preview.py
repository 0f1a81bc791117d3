"""The Design screen's preview of the study as it now stands."""

from dataclasses import replace
from pathlib import Path

from rich.text import Text

from survtui import text
from survtui.present.preview_panel import Previewed, Styles, Topic, pages_of
from survtui.tui.base_app import BaseApp
from survtui.tui.deferred import jobs
from survtui.tui.widgets.chart import Chart

# What each section's fields change most.
_FIRST_TOPICS: dict[str, tuple[Topic, ...]] = {
    "Study": ("words", "truths", "figures"),
    "Data": ("figures", "timeline", "curves"),
    "Covariates": ("truths", "curves"),
    "Time": ("curves",),
    "Censoring": ("figures", "timeline", "curves"),
    "Trial": ("timeline", "figures", "curves"),
    "Methods": ("figures", "truths", "words"),
    "Evaluate": ("truths", "figures", "curves"),
    "Factors": ("figures", "truths", "words"),
}


class Preview(Chart):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self._shown: Previewed | None = None
        self._title, self._message, self._run_time = "Preview", "", "…"
        self._section, self._page = "Study", 0

    def make_lines(self, width: int, height: int) -> list[Text]:
        muted = self.look("muted")
        title = Text(text.printable(self._title), "bold")
        if not self._shown:
            return [title, *Text(text.printable(self._message), muted).wrap(self.app.console, max(1, width))]
        shown = replace(self._shown, figures=[*self._shown.figures, ("Run time", self._run_time)])
        styles = Styles(self.colours, str(muted), "bold", str(self.look("bad")))
        pages = pages_of(shown, _FIRST_TOPICS[self._section], width, height - 1, styles)
        page = self._page % len(pages)
        if len(pages) > 1:
            turn = Text(f" F9 {page + 1}/{len(pages)}", self.look("accent"))
            title.truncate(max(1, width - turn.cell_len), overflow="ellipsis", pad=True)
            title = Text.assemble(title, turn)
        return [title, *pages[page]]

    def follow(self, section: str) -> None:
        if section != self._section:
            self._section, self._page = section, 0
            self.redraw()

    def turn_page(self) -> None:
        self._page += 1
        self.redraw()

    def on_click(self) -> None:
        self.turn_page()

    def _say(self, title: str, message: str) -> None:
        self._shown, self._title, self._message = None, title, message
        self.redraw()

    def show_problem(self, problem: str) -> None:
        self._say("Cannot run yet", problem)

    def show_compiling(self) -> None:
        if self._shown:
            self._show_time("compiling…")
        else:
            self._say("Preview", "Compiling the kernels. This happens once.")

    def _show_time(self, time: str) -> None:
        self._run_time = time
        self.redraw()

    async def compute(self, study_text: str, folder: Path, number: int) -> None:
        if self._shown:  # the helper may be busy compiling, and meanwhile this is of an earlier edit
            self._title = "Updating…"
            self.redraw()
        else:
            self._say("Preview", "Working out the truth…")
        self._shown = await self.app.helper.call(jobs.preview_scenario, study_text, folder, number)
        self._title = self._shown.name
        self._show_time("…")
        seconds = await self.app.helper.call(jobs.expected_seconds, study_text, folder, self.app.worker_count)
        self._show_time(f"about {text.duration(seconds)}")
