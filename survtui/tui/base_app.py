"""What the screens share: the open study, the followed run and the helper process. It knows no screen."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.screen import ModalScreen

from survtui.engine import launch
from survtui.errors import SurvtuiError, explain
from survtui.store.folder import RUNNING, RunFolder
from survtui.study import presets
from survtui.text import printable
from survtui.tui.dialogs import Ask, Prompt
from survtui.tui.flow import flow
from survtui.tui.helper import Helper
from survtui.tui.target import Target
from survtui.tui.type_ahead import TypeAhead
from survtui.tui.warm_up import WarmUp
from survtui.tui.writable import require_writable

if TYPE_CHECKING:  # these import NumPy, for which the first frame must not wait
    from survtui.study.loading import Study
    from survtui.tui.editing import Editing
    from survtui.tui.watch import Watch


def _place_to_save(typed: str) -> Path:
    path = presets.save_path(typed)
    require_writable(path)
    return path


class BaseApp(App[None]):
    def __init__(self, workers: int | None, scheduler: str | None) -> None:
        super().__init__()
        self.worker_count = workers
        self.editing: Editing | None = None
        self.following: Watch | None = None
        self.data_file: str | None = None  # for the Data screen to open when it is next shown
        self.wants_fields = False  # the Design screen is next shown to be typed in, and not just passed through
        self.helper = Helper(self.show_compiling)
        self.type_ahead = TypeAhead(self)
        self._scheduler = scheduler
        self._warm_up = WarmUp()
        self._own_runs: dict[Path, launch.Launch] = {}

    async def on_event(self, event: events.Event) -> None:
        if not self.type_ahead.holds_back(event):
            await super().on_event(event)

    async def push_screen_wait(self, screen: Any, *, mode: str | None = None) -> Any:
        self.type_ahead.pass_to(screen)
        return await super().push_screen_wait(screen, mode=mode)

    def update_page(self) -> None:
        """Have the present page show the state as it now is."""
        raise NotImplementedError

    def show_compiling(self) -> None:
        """Tell the present screen that the helper process has started or finished compiling."""
        raise NotImplementedError

    def warm_up(self, *study_texts: str) -> None:
        """Get ready to run these studies, one of which the user may be about to ask for."""
        if not self.is_headless and not self._scheduler and not self.following:
            self.run_worker(self._warm_up.compile(*study_texts), group="warm-up")

    def tell(self, message: str, failed: bool = False) -> None:
        """Show a passing message, in place of any earlier one."""
        self.clear_notifications()
        if failed:
            self.notify(printable(message), title="Error", severity="error", timeout=12, markup=False)
        else:
            seconds_to_read = min(max(4, len(message) / 12), 20)
            self.notify(printable(message), timeout=seconds_to_read, markup=False)

    @flow
    async def action_page(self, name: str) -> None:
        if not isinstance(self.screen, ModalScreen):
            await self.show_page(name)

    async def show_page(self, name: str) -> None:
        while len(self.screen_stack) > 1 and not isinstance(self.screen, ModalScreen):
            await self.pop_screen()
        if self.current_mode == name:
            self.update_page()
        else:
            await self.switch_mode(name)

    @flow
    async def open_target(self, target: Target) -> None:
        if target.kind == "run":
            await self.open_run(RunFolder(target.name))
        elif target.kind == "data":
            self.data_file = target.name
            await self.show_page("Data")
        else:
            from survtui.tui.editing import Editing

            await self.edit(Editing.of_file(Path(target.name)))

    async def edit(self, editing: "Editing") -> None:
        if await self.settle_edits():
            self.editing, self.wants_fields = editing, True
            await self.show_page("Design")
            self.warm_up(editing.draft.text)

    def bring_to_design(self, path: Path) -> None:
        """Have a study ready in the Design screen, unless that would lose edits."""
        from survtui.tui.editing import Editing

        if not (self.editing and self.editing.is_changed):
            with suppress(SurvtuiError):  # a run can be read without its study
                self.editing = Editing.of_file(path)

    async def settle_edits(self) -> bool:
        """False if the user would rather stay with the unsaved study."""
        if not (self.editing and self.editing.is_changed):
            return True
        answer = await self.push_screen_wait(
            Ask(f"{self.editing.name} has unsaved edits.", "Save", "Discard", "Cancel")
        )
        return answer == "Discard" or (answer == "Save" and await self.save(self.editing))

    async def save(self, editing: "Editing", new_name: bool = False) -> bool:
        """False if the user cancelled."""
        path = editing.path
        if new_name or not editing.can_save_in_place:
            path = await self._ask_where_to_save(editing.name)
        if path is None:
            return False
        editing.save(path)
        self.tell(f"Saved {path}")
        return True

    async def _ask_where_to_save(self, name: str) -> Path | None:
        if (presets.BUILT_IN / f"{name}.toml").exists():
            name += "-copy"
        question = "Save as a preset by name, or to a path that ends in .toml"
        path = await self.push_screen_wait(Prompt(question, name, _place_to_save))
        if path and path.exists():
            answer = await self.push_screen_wait(Ask(f"Replace {path}?", "Cancel", "Replace"))
            if answer != "Replace":
                return None
        return path

    async def start(self, make_study: Callable[[], "Study"]) -> None:
        """Start a run and follow it. The study is made in a thread, because that may take a while."""

        def prepare() -> launch.Launch:
            from survtui.engine.setup import prepare_run

            return self._launch(prepare_run(make_study()))

        self._warm_up.start_no_more()
        started = await asyncio.to_thread(prepare)
        await self.attach(started.folder, started)

    async def resume(self, watch: "Watch") -> None:
        await self._see_started(watch, await asyncio.to_thread(self._launch, watch.folder))

    def _launch(self, folder: RunFolder) -> launch.Launch:
        started = self._own_runs[folder.path] = launch.Launch(folder, self.worker_count, self._scheduler, detached=True)
        return started

    async def open_run(self, folder: RunFolder) -> None:
        """Follow a run that was started earlier."""
        await self.attach(folder)
        self.bring_to_design(folder.study_file)

    async def attach(self, folder: RunFolder, started: launch.Launch | None = None) -> None:
        """Follow a run on the Run screen."""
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
        self.type_ahead.release()
        try:
            await asyncio.to_thread(started.wait_until_started)
        finally:
            watch.status, watch.is_starting = watch.folder.status(), False

    async def _follow(self, watch: "Watch") -> None:
        try:
            await watch.follow(self.update_page)
        except (SurvtuiError, OSError) as error:
            if self.following is watch:
                self.following = None
                self.tell(f"The run can no longer be read: {explain(error)}", failed=True)
                self.update_page()

    def live_runs(self) -> list[RunFolder]:
        """The runs still going that were started here, or that are being followed."""
        folders = {path: started.folder for path, started in self._own_runs.items() if started.process.poll() is None}
        if self.following and self.following.folder.status().state == RUNNING:
            folders[self.following.folder.path] = self.following.folder
        return list(folders.values())

    async def stop_run(self, folder: RunFolder) -> None:
        if folder.path in self._own_runs:
            with suppress(SurvtuiError):
                await asyncio.to_thread(self._own_runs[folder.path].wait_until_started)
        await asyncio.to_thread(launch.stop, folder)
