"""Fit a model to the user's own file, and turn it into a study."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from textual.binding import Binding
from textual.widget import Widget

from survtui import text
from survtui.errors import InputError, SurvtuiError
from survtui.files import examples
from survtui.present.views import FitView
from survtui.study.catalog import FIT_MODELS, MODELS
from survtui.tui.data_choices import Columns, DataChoices
from survtui.tui.deferred import data_jobs
from survtui.tui.dialogs import Pick, PickFile
from survtui.tui.editing import Editing
from survtui.tui.flow import flow
from survtui.tui.screens.page import Page
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.tabs import Plain, Tabs

_JOBS: dict[str, Callable[[DataChoices], FitView]] = {
    "Summary": data_jobs.summary,
    "Curve": data_jobs.curve,
    "Forest": data_jobs.forest,
    "Sparse": data_jobs.dense_and_sparse,
    "PH test": data_jobs.hazards_test,
}
_SETTINGS = {
    "file": "The data",
    "time": "Time to event or censoring",
    "event": "Whether the event happened",
    "event_value": "The value that marks an event",
    "covariates": "What the model is given",
    "categorical": "Numbers to be read as levels",
    "group": "One curve for each value",
    "model": "The model to fit",
    "ties": "For the Cox models",
    "size": "Of the sparse model",
    "force": "Always kept by the sparse model",
}
_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".dta"}
_NO_FILE = "Press o to open a CSV, TSV, Excel or Stata file, or one of the example data sets."
_NONE = "(none)"


class DataPage(Page):
    NAME = "Data"
    HELP = (
        "Columns holds the choices: Enter changes the one under the cursor. The other views show the fit. "
        "Rows with a missing value are left out, and text columns are categorical."
    )
    BINDINGS = [
        Binding("o", "open", "Open", tooltip="Open a data file or an example"),
        Binding("v", "view(1)", "View", tooltip="Show the next view"),
        Binding("V", "view(-1)", "Previous view", show=False),
        Binding("enter", "change", "Change", show=False, tooltip="Change the choice under the cursor"),
        Binding("m", "change('model')", "Model", tooltip="Choose the model"),
        Binding("g", "change('group')", "Group", show=False, tooltip="Draw a curve for each value of a column"),
        Binding("c", "compare", "Compare", tooltip="Cross-validate five models on these data"),
        Binding("s", "simulate", "Simulate", tooltip="Design a simulation from the fitted model"),
        Binding("e", "export", "Export", tooltip="Write the tables as CSV"),
    ]

    def parts(self) -> Iterator[Widget]:
        self._tabs, self._text = Tabs(["Columns", *_JOBS], "Columns", id="views"), Plain(id="notes")
        self._grid, self._chart = Grid(hint=_NO_FILE, snug=True), Chart()
        self._choices: DataChoices | None = None
        self._columns: Columns | None = None
        self._view: FitView | None = None
        yield from (self._tabs, self._grid, self._chart, self._text)

    def update_view(self) -> None:
        if file := self.app.data_file:
            self.app.data_file = None
            self._open(file)
        elif not self._choices:
            self.show_tab("Columns")

    def _ready(self) -> DataChoices:
        if not self._choices:
            raise InputError(_NO_FILE)
        if missing := self._missing():
            raise InputError(f"Choose the {missing.replace('_', ' ')} first, under Columns.")
        return self._choices

    def _missing(self) -> str | None:
        choices, columns = self._choices, self._columns
        assert choices and columns
        needed = {
            "time": choices.time,
            "event": choices.event,
            "event_value": choices.event_value or columns.event_is_plain,
        }
        return next((name for name, given in needed.items() if not given), None)

    @flow
    async def action_open(self) -> None:
        extras = {examples.PREFIX + name: example.description for name, example in examples.EXAMPLES.items()}
        if file := await self.ask(PickFile("Open a data file or an example", _SUFFIXES, extras)):
            self._open(file)

    @flow
    async def _open(self, file: str) -> None:
        self._show_message(f"Reading {file}…")
        try:
            await self._adopt(DataChoices(file))
        except SurvtuiError as error:
            self._show_message(f"{error}\n{_NO_FILE}")
            return
        self.show_subject(Path(file).name)
        await self._ask_what_is_missing()
        self.show_tab("Columns" if self._missing() else "Summary")

    async def _adopt(self, choices: DataChoices) -> None:
        columns = await self.app.helper.call(data_jobs.columns, choices)
        self._choices, self._columns = replace(choices, time=columns.time, event=columns.event), columns

    async def _ask_what_is_missing(self) -> None:
        while missing := self._missing():
            self.show_tab("Columns")
            if not await self._change(missing):
                return

    def _dialog(self, name: str) -> Pick:
        choices, columns = self._choices, self._columns
        assert choices and columns
        others = {
            column: kind for column, kind in columns.described.items() if column not in (choices.time, choices.event)
        }
        in_model = {column: columns.described[column] for column in columns.covariates}
        criteria = {"ebic": "Chosen by the extended BIC", "bic": "Chosen by BIC", "cv": "Chosen by cross-validation"}
        options: dict[str, dict[str, str]] = {
            "time": columns.described,
            "event": {column: kind for column, kind in columns.described.items() if column != choices.time},
            "event_value": dict.fromkeys(columns.event_values, ""),
            "covariates": others,
            "group": {_NONE: "", **others},
            "model": {model: MODELS[model].help for model in FIT_MODELS if model != "kaplan_meier"},
            "ties": {"efron": "", "breslow": ""},
            "size": criteria | {str(size + 1): "" for size in range(min(len(in_model), 500))},
        }
        current = columns.covariates if name == "covariates" else getattr(choices, name)
        question = (
            f"Which value of {choices.event} marks an event?"
            if name == "event_value"
            else f"{name.capitalize()}: {_SETTINGS[name].lower()}"
        )
        return Pick(
            question, options.get(name, in_model), str(current), ticked=current if isinstance(current, list) else None
        )

    async def _change(self, name: str) -> bool:
        answer = await self.ask(self._dialog(name))
        if answer is None or not self._choices:
            return False
        changes: dict[str, Any] = {
            name: int(answer) if name == "size" and answer.isdecimal() else None if answer == _NONE else answer
        }
        if name in ("time", "event") and self._choices.covariates:
            changes["covariates"] = [column for column in self._choices.covariates if column != answer]
        if name == "event":
            changes["event_value"] = None
        await self._adopt(replace(self._choices, **changes))
        return True

    @flow
    async def action_change(self, name: str = "") -> None:
        if not name and self._tabs.current != "Columns":
            return
        name = name or list(_SETTINGS)[self._grid.cursor]
        if name == "file" or not self._choices:
            self.action_open()
        elif await self._change(name):
            await self._ask_what_is_missing()
            self.show_tab("Curve" if name == "group" and self._tabs.current != "Columns" else self._tabs.current)

    def on_grid_chosen(self) -> None:
        self.action_change()

    def action_view(self, steps: int) -> None:
        self.show_tab(self._tabs.after(steps))

    def _show_message(self, message: str) -> None:
        self._view, self._grid.hint = None, message
        self._grid.display, self._chart.display = True, False
        self._grid.show_table([])
        self._text.say("")

    def show_tab(self, name: str) -> None:
        if name != self._tabs.current:
            self._grid.cursor = 0
        self._tabs.current = name
        self._tabs.redraw()
        self.work_on(self._fill)

    async def _fill(self) -> None:
        try:
            if self._tabs.current == "Columns" and self._choices:
                self._view = self._choices_view(self._choices)
            else:
                choices = self._ready()
                self._show_message("Fitting…")
                self._view = await self.app.helper.call(_JOBS[self._tabs.current], choices)
        except SurvtuiError as error:
            self._show_message(str(error))
        self.on_resize()

    def on_compiling(self) -> None:
        if self.app.helper.is_compiling and not self._view and self._choices:
            self._show_message("Compiling the kernels. This happens once.")

    def _choices_view(self, choices: DataChoices) -> FitView:
        assert self._columns
        shown = {**vars(choices), "file": Path(choices.file).name, "covariates": self._columns.covariates}
        if not choices.event_value and self._columns.event_is_plain:
            shown["event_value"] = "1, true or yes"
        rows = []
        for name, meaning in _SETTINGS.items():
            value = text.listing(shown[name], 50) if isinstance(shown[name], list) else str(shown[name] or "")
            rows.append([name.replace("_", " "), (value[:25] + "…" if len(value) > 26 else value) or "–", meaning])
        example = examples.example_named(choices.file)
        lines = [
            f"{self._columns.rows:,} rows. Enter changes a choice, and v shows the fit.",
            *([f"Source: {example.credit}."] if example else []),
        ]
        return FitView(lines, [["Choice", "Value", ""], *rows])

    def on_resize(self) -> None:
        if not (view := self._view):
            return
        self._text.say("\n".join(view.lines))
        self._chart.display, self._grid.display = view.plot is not None, view.plot is None
        if view.plot:
            self._chart.show(view.plot)
            return
        self._grid.hint = "The model has no covariates."
        self._grid.show_table(view.cells(self.size.width - 6))
        self._grid.focus()

    async def _study(self, job: Callable[[DataChoices], str], suffix: str) -> Editing:
        choices = self._ready()
        name = Path(choices.file.removeprefix(examples.PREFIX)).stem
        return Editing(await self.app.helper.call(job, choices), f"{name}-{suffix}")

    @flow
    async def action_compare(self) -> None:
        editing = await self._study(data_jobs.comparison_study, "comparison")
        if not (self.app.editing and self.app.editing.is_changed):
            self.app.editing = editing
        await self.app.start(editing.study)

    @flow
    async def action_simulate(self) -> None:
        await self.app.edit(await self._study(data_jobs.simulation_study, "simulation"))

    @flow
    async def action_export(self) -> None:
        choices = self._ready()
        names = ("kaplan_meier", "proportional_hazards", f"{choices.model}_coefficients", f"{choices.model}_fit")
        suggestion = Path.cwd() / f"{Path(choices.file.removeprefix(examples.PREFIX)).stem}-fit"
        if to := await self.ask_path(
            "Write the tables to this folder", suggestion, lambda path: [path / f"{name}.csv" for name in names]
        ):
            written = await self.app.helper.call(data_jobs.export, choices, to)
            self.app.tell(f"Wrote {text.listing(path.name for path in written)} to {to}.")
