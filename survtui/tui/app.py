"""The app: its screens and keys, and how it starts and ends."""

import asyncio
import json
import os
import signal
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from survtui import paths, text
from survtui.errors import SurvtuiError
from survtui.tui.base_app import BaseApp
from survtui.tui.dialogs import Ask, Read
from survtui.tui.flow import flow
from survtui.tui.screens.page import PAGES, AppScreen, Page
from survtui.tui.target import Target


def _page(name: str) -> Callable[[], Screen[Any]]:
    """A screen is imported when it is first shown, so that the first frame does not wait for NumPy."""
    return lambda: resolve_name(f"survtui.tui.screens.{name.lower()}:{name}Page")()


def _own_bindings(widget_class: type) -> Iterable[Binding]:
    """The keys that we declare, without those inherited from Textual."""
    for base in widget_class.__mro__:
        if base.__module__.startswith("survtui"):
            yield from vars(base).get("BINDINGS", ())


class SurvtuiApp(BaseApp):
    TITLE = "survtui"
    CSS_PATH = "styles.tcss"
    MODES = {name: _page(name) for name in PAGES}
    DEFAULT_MODE = "Studies"
    BINDINGS = [
        *(Binding(f"{n},f{n + 1}", f"page('{name}')", f"Go to {name}", show=False) for n, name in enumerate(PAGES, 1)),
        Binding("q", "quit", "Quit", tooltip="Leave the app; ^q does so from a text field too"),
        Binding("ctrl+c", "quit", "Quit", show=False, system=True),
        Binding("f1,question_mark", "help", "Help", tooltip="This screen's keys"),
        Binding("ctrl+t", "change_theme", "Theme", show=False, tooltip="Choose a theme; it is remembered"),
    ]

    def __init__(self, target: Target | None = None, workers: int | None = None, scheduler: str | None = None) -> None:
        super().__init__(workers, scheduler)
        self._target = target
        self.parting_notes: list[str] = []
        self._preferences = paths.config_folder() / "app.json"
        self.animation_level = "none"
        if self.console.color_system == "standard":
            self.theme = "ansi-dark"  # the terminal's own 16 colours, where rounding ours would lose the contrast
        with suppress(Exception):  # a damaged preference is no reason not to start
            self.theme = json.loads(self._preferences.read_bytes())["theme"]

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        if not self.is_headless and threading.current_thread() is threading.main_thread():
            for number in (signal.SIGHUP, signal.SIGTERM):
                signal.signal(number, self._end_unasked)
        if self._target:
            self.open_target(self._target)

    async def on_unmount(self) -> None:
        await self.helper.close()

    def _end_unasked(self, number: int, frame: object) -> None:
        """The terminal is gone, or the system is going down. Runs have their own sessions and go on."""
        with suppress(OSError, SurvtuiError):
            if self.editing:
                self.editing.rescue()
        if number == signal.SIGHUP:
            os._exit(128 + number)
        asyncio.get_running_loop().call_soon_threadsafe(partial(self.exit, return_code=128 + number))

    def _remember_theme(self, theme: Any) -> None:
        with suppress(OSError):
            self._preferences.parent.mkdir(parents=True, exist_ok=True)
            paths.write_atomic(self._preferences, json.dumps({"theme": theme.name}), durable=False)

    def show_compiling(self) -> None:
        if self.is_running and self.screen_stack and isinstance(self.screen, AppScreen):
            self.screen.on_compiling()

    def update_page(self) -> None:
        if self.screen_stack and isinstance(page := self.screen_stack[0], Page) and page.is_mounted:
            page.update_view()

    async def action_quit(self) -> None:
        if not isinstance(self.screen, Ask):
            self._ask_and_quit()

    @flow
    async def _ask_and_quit(self) -> None:
        if not await self.settle_edits():
            return
        folders = self.live_runs()
        if folders:
            question = f"Still running: {text.listing(folder.name for folder in folders)}"
            answer = await self.push_screen_wait(Ask(question, "Leave running", "Stop", "Cancel"))
            if answer not in ("Leave running", "Stop"):
                return
            for folder in folders:
                if answer == "Stop":
                    await self.stop_run(folder)
                    self.parting_notes.append(f"Stopped. Continue with: survtui resume {folder.path}")
                else:
                    self.parting_notes.append(f"Still running. Watch it with: survtui {folder.path}")
        self.exit()

    def _actions(self, screen: Screen[Any]) -> list[tuple[Any, Binding, str]]:
        """Each action that the screen and the app have now, with its keys."""
        found = []
        for owner in (screen, self):
            for binding in _own_bindings(type(owner)):
                if not binding.system and owner.check_action(binding.action.split("(")[0], ()):
                    keys = (self.get_key_display(binding.with_key(key)) for key in binding.key.split(","))
                    found.append((owner, binding, " or ".join(keys)))
        return found

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for owner, binding, keys in self._actions(screen):
            help = f"{binding.tooltip or binding.description} ({keys})"
            yield SystemCommand(binding.description, help, partial(self.run_action, binding.action, owner))

    def action_help(self) -> None:
        if isinstance(self.screen, AppScreen):
            rows = [(keys, binding.tooltip or binding.description) for _, binding, keys in self._actions(self.screen)]
            rows += [("^p", "Search every action"), ("↑ ↓ ← →", "Move in a table, and slide its columns")]
            self.push_screen(Read("Help", f"{self.screen.HELP}\n\n{text.aligned(rows)}"))
