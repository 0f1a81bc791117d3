"""The app: what its screens share, and how it starts and ends."""

import asyncio
import json
import os
import signal
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import ModalScreen, Screen

from survtui import paths, text
from survtui.engine import launch
from survtui.errors import SurvtuiError, explain
from survtui.store.folder import RUNNING, RunFolder
from survtui.tui.dialogs import Ask, Prompt, Read
from survtui.tui.helper import Helper
from survtui.tui.screens.page import PAGES, AppScreen, Page, flow
from survtui.tui.target import Target

if TYPE_CHECKING:
    from survtui.study.loading import Study
    from survtui.tui.editing import Editing
    from survtui.tui.watch import Watch


def _page(name: str) -> Callable[[], Screen[Any]]:
    """A screen is imported when it is first shown, so that the first frame does not wait for NumPy."""
    return lambda: resolve_name(f"survtui.tui.screens.{name.lower()}:{name}Page")()


class SurvtuiApp(App[None]):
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
        super().__init__()
        self.worker_count, self._scheduler, self._target = workers, scheduler, target
        self.editing: Editing | None = None
        self.following: Watch | None = None
        self.data_file: str | None = None
        self.helper, self.is_compiling = Helper(self._on_compiling), False
        self.parting_notes: list[str] = []
        self._own_runs: dict[Path, launch.Launch] = {}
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

    def tell(self, message: str, failed: bool = False) -> None:
        self.clear_notifications()
        severity: Any = "error" if failed else "information"
        self.notify(
            text.printable(message),
            title="Error" * failed,
            severity=severity,
            timeout=12 if failed else 4,
            markup=False,
        )

    def _on_compiling(self, compiling: bool) -> None:
        self.is_compiling = compiling
        if self.is_running and self.screen_stack and isinstance(self.screen, AppScreen):
            self.screen.on_compiling()

    def action_page(self, name: str) -> None:
        if not isinstance(self.screen, ModalScreen):
            self.run_worker(self.show_page(name))

    async def show_page(self, name: str) -> None:
        while len(self.screen_stack) > 1 and not isinstance(self.screen, ModalScreen):
            await self.pop_screen()
        if self.current_mode == name:
            self._update_page()
        else:
            await self.switch_mode(name)

    def _update_page(self) -> None:
        if self.screen_stack and isinstance(page := self.screen_stack[0], Page) and page.is_mounted:
            page.update_view()

    @flow
    async def open_target(self, target: Target) -> None:
        if target.kind == "run":
            await self.attach(RunFolder(target.name))
        elif target.kind == "data":
            self.data_file = target.name
            await self.show_page("Data")
        else:
            from survtui.tui.editing import Editing

            await self.edit(Editing.of_file(Path(target.name)))

    async def edit(self, editing: "Editing") -> None:
        if await self.settle_edits():
            self.editing = editing
            await self.show_page("Design")

    async def settle_edits(self) -> bool:
        """False if the user would rather stay with the unsaved study."""
        if not (self.editing and self.editing.is_changed):
            return True
        answer = await self.push_screen_wait(
            Ask(f"{self.editing.name} has unsaved edits.", "Save", "Discard", "Cancel")
        )
        return answer == "Discard" or (answer == "Save" and await self.save(self.editing))

    async def save(self, editing: "Editing", new_name: bool = False) -> bool:
        from survtui.study import presets

        path = editing.path
        if new_name or not editing.can_save_in_place:
            is_taken = (presets.BUILT_IN / f"{editing.name}.toml").exists()
            question = "Save as a preset by name, or to a path that ends in .toml"
            path = await self.push_screen_wait(Prompt(question, editing.name + "-copy" * is_taken, presets.save_path))
            if path and path.exists():
                answer = await self.push_screen_wait(Ask(f"Replace {path}?", "Cancel", "Replace"))
                path = path if answer == "Replace" else None
        if path:
            editing.save(path)
            self.tell(f"Saved {path}")
        return bool(path)

    async def start(self, make_study: Callable[[], "Study"]) -> None:
        def prepare() -> launch.Launch:
            from survtui.engine.setup import prepare_run

            return self._launch(prepare_run(make_study()))

        started = await asyncio.to_thread(prepare)
        await self.attach(started.folder, started)

    async def resume(self, watch: "Watch") -> None:
        await self._see_started(watch, await asyncio.to_thread(self._launch, watch.folder))

    def _launch(self, folder: RunFolder) -> launch.Launch:
        started = self._own_runs[folder.path] = launch.Launch(folder, self.worker_count, self._scheduler, detached=True)
        return started

    async def attach(self, folder: RunFolder, started: launch.Launch | None = None) -> None:
        from survtui.tui.watch import Watch

        watch = self.following = await asyncio.to_thread(Watch, folder)
        watch.is_starting = started is not None
        self.run_worker(self._follow(watch), group="watch", exclusive=True)
        await self.show_page("Run")
        if started:
            await self._see_started(watch, started)

    async def _see_started(self, watch: "Watch", started: launch.Launch) -> None:
        watch.is_starting = True
        watch.wake.set()
        try:
            await asyncio.to_thread(started.wait_until_started)
        finally:
            watch.status, watch.is_starting = watch.folder.status(), False

    async def _follow(self, watch: "Watch") -> None:
        try:
            await watch.follow(self._update_page)
        except (SurvtuiError, OSError) as error:
            if self.following is watch:
                self.following = None
                self.tell(f"The run can no longer be read: {explain(error)}", failed=True)
                self._update_page()

    async def action_quit(self) -> None:
        if not isinstance(self.screen, Ask):
            self._ask_and_quit()

    @flow
    async def _ask_and_quit(self) -> None:
        if not await self.settle_edits():
            return
        folders = {path: started.folder for path, started in self._own_runs.items() if started.process.poll() is None}
        if self.following and self.following.folder.status().state == RUNNING:
            folders[self.following.folder.path] = self.following.folder
        if folders:
            question = f"Still running: {text.listing(path.name for path in folders)}"
            answer = await self.push_screen_wait(Ask(question, "Leave running", "Stop", "Cancel"))
            if answer not in ("Leave running", "Stop"):
                return
            for path, folder in folders.items():
                if answer == "Stop":
                    await self.stop_run(folder)
                self.parting_notes.append(
                    f"Stopped. Continue with: survtui resume {path}"
                    if answer == "Stop"
                    else f"Still running. Watch it with: survtui {path}"
                )
        self.exit()

    async def stop_run(self, folder: RunFolder) -> None:
        if folder.path in self._own_runs:
            with suppress(SurvtuiError):
                await asyncio.to_thread(self._own_runs[folder.path].wait_until_started)
        await asyncio.to_thread(launch.stop, folder)

    def _actions(self, screen: Screen[Any]) -> list[tuple[Any, Binding, str]]:
        """Each action that the screen and the app have now, with its keys."""
        found = []
        for owner in (screen, self):
            declared = [
                b
                for kind in type(owner).__mro__
                if kind.__module__.startswith("survtui")
                for b in vars(kind).get("BINDINGS", ())
            ]
            for binding in declared:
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
