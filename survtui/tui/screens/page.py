"""What the five main screens have in common."""

from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Input

from survtui.errors import InputError
from survtui.text import listing
from survtui.tui.base_app import BaseApp
from survtui.tui.dialogs import Ask, Prompt
from survtui.tui.widgets.tabs import Tabs
from survtui.tui.writable import require_writable

PAGES = ("Studies", "Design", "Run", "Results", "Data")


class _PageTabs(Tabs):
    def label(self, name: str) -> str:
        number = PAGES.index(name) + 1
        if isinstance(self.screen.focused, Input):  # which takes the digits
            return f"F{number + 1} {name}"
        return f"{number} {name}"


class AppScreen(Screen[None]):
    HELP = ""
    app: BaseApp

    def work_on(self, steps: Callable[[], Awaitable[None]]) -> None:
        """Start the screen's background work, in place of any that is still going."""
        work: Any = steps
        self.run_worker(work, exclusive=True)

    def on_compiling(self) -> None:
        """The helper process has started or finished compiling."""

    def ask(self, dialog: Screen[Any]) -> Awaitable[Any]:
        return self.app.push_screen_wait(dialog)

    async def ask_path(self, question: str, suggestion: Path, existing: Callable[[Path], list[Path]]) -> Path | None:
        """A place to write to. `existing` lists the files there that would be replaced."""

        def read(typed: str) -> Path:
            if not typed:
                raise InputError("type a path")
            path = Path(typed).expanduser().absolute()
            for file in existing(path):
                require_writable(file)
            return path

        if suggestion.is_relative_to(Path.cwd()):
            suggestion = suggestion.relative_to(Path.cwd())
        path = await self.ask(Prompt(question, str(suggestion), read))
        if path is None:
            return None
        taken = [file for file in existing(path) if file.exists()]
        if taken:
            folder = taken[0].parent
            question = f"Replace {listing((file.relative_to(folder) for file in taken), 6)} in {folder}?"
            if await self.ask(Ask(question, "Cancel", "Replace")) != "Replace":
                return None
        return path


class Page(AppScreen):
    NAME = ""
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]

    def compose(self) -> ComposeResult:
        self.top_bar = _PageTabs(PAGES, self.NAME, id="pages", lead=" survtui  ")
        yield self.top_bar
        yield from self.parts()
        yield Footer(compact=True, show_command_palette=False)

    def parts(self) -> Iterator[Widget]:
        raise NotImplementedError

    def update_view(self) -> None:
        """Show the app's present state. It is called whenever the screen comes to the front."""

    def on_mount(self) -> None:
        self.watch(self, "focused", self.top_bar.redraw, init=False)

    def on_screen_resume(self) -> None:
        self.update_view()

    def show_subject(self, subject: str) -> None:
        self.top_bar.trail = subject
        self.top_bar.redraw()

    def on_tabs_clicked(self, event: Tabs.Clicked) -> None:
        if event.tabs is self.top_bar:
            self.app.action_page(event.name)
        else:
            self.show_tab(event.name)

    def show_tab(self, name: str) -> None:
        """For a screen that has tabs of its own."""
