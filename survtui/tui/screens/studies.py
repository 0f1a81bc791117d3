"""Presets and recent runs."""

import asyncio
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import groupby
from pathlib import Path

from textual.binding import Binding
from textual.containers import Container
from textual.widget import Widget

from survtui.errors import InputError, SurvtuiError
from survtui.store import registry
from survtui.store.folder import FINISHED, INTERRUPTED, RUNNING, STOPPED, RunFolder
from survtui.study import presets
from survtui.study.topics import OWN_DATA, TOPICS
from survtui.tui.dialogs import Ask, Pick, PickFile, Prompt, Search
from survtui.tui.flow import flow
from survtui.tui.run_actions import compare_run, name_run
from survtui.tui.screens.page import Page
from survtui.tui.target import Target, identify
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.tabs import Plain

_STATE_SIGNS = {RUNNING: "▶", FINISHED: "✓", STOPPED: "■", INTERRUPTED: "✗"}
_WIDE = 140  # columns, from which a study's settings stand beside the list


def _require_readable(path: Path) -> None:
    from survtui.tui.editing import Editing

    if path.is_dir():
        RunFolder(path).read_manifest()
    elif path.suffix.lower() == ".toml":
        Editing.of_file(path)


def _tables_of(path: Path) -> str:
    """A study file, without its title and description."""
    try:
        _, bracket, rest = presets.read_text(path).partition("\n[")
    except (SurvtuiError, OSError):
        return ""
    return f"{bracket}{rest}".strip()


class StudiesPage(Page):
    NAME = "Studies"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide")]
    HELP = (
        "n starts a study from your question. Enter runs the study under the cursor, or opens the run. "
        "A run goes on when the terminal closes, and is listed here when you come back. Tab moves between the lists."
    )
    BINDINGS = [
        Binding("enter", "choose", "Run", tooltip="Run this study, or open this run"),
        Binding("e", "edit", "Edit", tooltip="Open this study in the forms"),
        Binding("n", "new", "New", tooltip="Start a new study from a question"),
        Binding("slash", "search", "Search", tooltip="Find a preset by any word about it"),
        Binding("d", "compare", "Compare", tooltip="Show how this run and another differ"),
        Binding("c", "duplicate", "Copy", show=False, tooltip="Duplicate this study as a preset"),
        Binding("r", "rename", "Rename", show=False, tooltip="Rename this saved preset or run"),
        Binding("x,delete", "delete", "Delete", tooltip="Delete this saved preset or run, after asking"),
        Binding("o", "open", "Open", tooltip="Open a study file or a run folder"),
    ]

    def parts(self) -> Iterator[Widget]:
        self._presets: dict[int, presets.Preset] = {}  # by their rows in the table
        self._runs: list[registry.ListedRun] = []
        self._preset_grid, self._about = Grid("presets", snug=True), Plain(id="about")
        self._run_grid = Grid("runs", hint="No runs yet. Press Enter to run the study above, and watch it settle.")
        yield from (Container(self._preset_grid, self._about, id="shelf"), self._run_grid)

    def on_mount(self) -> None:
        self.call_next(self._go_to_live_run)
        self.set_interval(2, self._list_runs)
        # What running a study needs is imported while the user reads the list.
        self.set_timer(0.3, partial(self.run_worker, partial(import_module, "survtui.engine.setup"), thread=True))

    def update_view(self) -> None:
        grid, rows = self._preset_grid, list[list[str]]()
        chosen = self._presets.get(grid.cursor)
        self._presets, grid.titles = {}, {}
        for topic, group in groupby(presets.list_presets(), key=lambda preset: preset.topic):
            grid.titles[len(rows)] = topic.question
            rows.append(["", ""])
            for preset in group:
                self._presets[len(rows)] = preset
                rows.append([preset.name, preset.title + ("" if preset.built_in else "  (saved)")])
        grid.show_table([["Study", "Question"], *rows])
        self._go_to_preset(chosen.name if chosen else "")
        self.on_grid_moved()
        self.call_next(self._list_runs)

    def _go_to_preset(self, name: str) -> None:
        """If there is none of this name, the cursor only leaves a title."""
        rows = (row for row, preset in self._presets.items() if preset.name == name)
        self._preset_grid.go_to(next(rows, self._preset_grid.cursor))

    async def _list_runs(self) -> None:
        if self.is_current:
            chosen = self._runs[self._run_grid.cursor].folder.path if self._runs else None
            self._runs = await asyncio.to_thread(registry.list_runs)
            if self._run_grid.has_focus:  # the cursor stays on its run when another appears above it
                self._run_grid.cursor = next((i for i, run in enumerate(self._runs) if run.folder.path == chosen), 0)
            rows = [
                [
                    run.name,
                    f"{_STATE_SIGNS[run.status.state]} {run.status.state}",
                    f"{run.status.done:,} / {run.status.total:,}",
                    run.started,
                ]
                for run in self._runs
            ]
            self._run_grid.show_table([["Run", "State", "Replicates", "Started"], *rows])

    async def _go_to_live_run(self) -> None:
        """Whoever comes back after a lost connection wants the run that went on meanwhile."""
        await self._list_runs()
        live = [place for place, run in enumerate(self._runs) if run.status.state == RUNNING]
        if live:
            self._run_grid.go_to(live[0])
            self._run_grid.focus()

    @property
    def _preset(self) -> presets.Preset:
        return self._presets[self._preset_grid.cursor]

    @property
    def _run(self) -> registry.ListedRun | None:
        return self._runs[self._run_grid.cursor] if self._run_grid.has_focus and self._runs else None

    def on_grid_moved(self) -> None:
        run = self._run
        about = " ".join(self._preset.description.replace("`", "").split()) or str(self._preset.path)
        path = self._preset.path
        if run:
            about, path = f"A run of {run.study}, in {run.folder.path}\n{run.status.error}", run.folder.study_file
        if self.app.size.width >= _WIDE:
            about = f"{about.strip()}\n\n{_tables_of(path)}"
        self._about.say(about)
        if not run and self._preset.built_in:
            self.call_after_refresh(self._warm_up)

    def _warm_up(self) -> None:
        """The preset under the cursor, and then the next."""
        ahead = [each for row, each in self._presets.items() if row >= self._preset_grid.cursor and each.built_in]
        self.app.warm_up(*(presets.read_text(preset.path) for preset in ahead[:2]))

    def on_resize(self) -> None:
        if self._presets:
            self.on_grid_moved()

    def on_descendant_focus(self) -> None:
        if self._presets:
            self.on_grid_moved()

    def on_grid_passed_end(self, event: Grid.PassedEnd) -> None:
        (self._run_grid if event.direction > 0 and self._runs else self._preset_grid).focus()

    def on_grid_chosen(self) -> None:
        self.action_choose()

    @flow
    async def action_choose(self) -> None:
        if run := self._run:
            await self.app.open_run(run.folder)
            return
        path = self._preset.path
        self.app.bring_to_design(path)
        await self.app.start(lambda: import_module("survtui.editing.changes").load_study(path))

    def action_edit(self) -> None:
        self.app.open_target(Target("study", str(self._run.folder.study_file if self._run else self._preset.path)))

    @flow
    async def action_new(self) -> None:
        options = {topic.question: topic.help for topic in TOPICS}
        question = await self.ask(Pick("What do you want to do?", options))
        if question == OWN_DATA.question:
            await self.app.show_page("Data")
            await self.app.screen.run_action("open")
        elif question:
            from survtui.tui.editing import Editing

            topic = next(topic for topic in TOPICS if topic.question == question)
            await self.app.edit(Editing(topic.starter, topic.study_name))

    @flow
    async def action_open(self) -> None:
        if name := await self.ask(PickFile("Open a study file or a run folder", {".toml"}, {}, _require_readable)):
            self.app.open_target(identify(name))

    def _select(self, name: str) -> None:
        self.update_view()
        self._go_to_preset(name)
        self._preset_grid.focus()

    @flow
    async def action_search(self) -> None:
        options = {preset.name: presets.search_text(preset) for preset in self._presets.values()}
        if name := await self.ask(Search("Find a preset", options)):
            self._select(name)

    @flow
    async def action_compare(self) -> None:
        if not self._runs:
            raise InputError("There are no runs to compare yet.")
        await compare_run(self.app, (self._run or self._runs[0]).folder)

    @flow
    async def action_duplicate(self) -> None:
        from survtui.tui.editing import Editing

        editing = Editing.of_file(self._run.folder.study_file if self._run else self._preset.path)
        editing.name = f"{editing.name}-copy"
        if await self.app.save(editing, new_name=True):
            self._select(editing.name)

    def _own_preset(self, verb: str) -> presets.Preset:
        if self._run_grid.has_focus or self._preset.built_in:
            raise InputError(f"Only your own presets can be {verb}. Press c to make one from this study.")
        return self._preset

    @flow
    async def action_rename(self) -> None:
        if run := self._run:
            await name_run(self.app, run.folder)
            await self._list_runs()
            return
        preset = self._own_preset("renamed")

        def free_path(name: str) -> object:
            path = presets.save_path(name)
            if path.parent != preset.path.parent or (path.exists() and path != preset.path):
                raise InputError("give a name that no other preset has")
            return path

        if path := await self.ask(Prompt(f"Rename {preset.name} to", preset.name, free_path)):
            preset.path.rename(path)
            if self.app.editing and self.app.editing.path == preset.path:
                self.app.editing.path, self.app.editing.name = path, path.stem
            self._select(path.stem)

    @flow
    async def action_delete(self) -> None:
        if run := self._run:
            question = f"Delete the run {run.name}, in {run.folder.path}, with its results?"
            if await self.ask(Ask(question, "Cancel", "Delete")) == "Delete":
                await asyncio.to_thread(registry.delete_run, run.folder)
                if self.app.following and self.app.following.folder.path == run.folder.path:
                    self.app.following = None
        else:
            preset = self._own_preset("deleted")
            if await self.ask(Ask(f"Delete the preset {preset.name}?", "Cancel", "Delete")) == "Delete":
                preset.path.unlink()
        self.update_view()
