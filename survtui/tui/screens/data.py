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
from survtui.files.choices import Reading, split_values, texts_of
from survtui.present.views import FitView
from survtui.tui.data_choices import Columns, DataChoices
from survtui.tui.data_models import ModelSetting, listed_settings, model_choices
from survtui.tui.deferred import data_jobs
from survtui.tui.dialogs import Pick, PickFile, Prompt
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
_CHOICES = {
    "file": "The data",
    "time": "Time to event or censoring",
    "event": "Whether the event happened",
    "event_value": "The values that mark an event",
    "covariates": "What the model is given",
    "categorical": "Numbers to be read as levels",
    "origin": "The start, if time is a date",
    "missing": "Codes for a missing value",
    "sheet": "The sheet of a workbook",
    "group": "One curve for each value",
    "model": "The model to fit",
}
_RARER_CHOICES = {
    "competing": "Event values of other causes",
    "entry": "When a row starts to be at risk",
    "id": "The subject, if one has several rows",
    "strata": "Compare rows only within these",
    "weights": "How much each row counts",
    "cluster": "Rows that are not independent",
}
_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"}
_NO_FILE = "Press o to open a CSV, Excel, Stata, SPSS or SAS file, or an example."
_MISSING_HELP = "Put commas between codes: 999, or age=999 for one column. none says that outlying numbers are real."
_NONE = "(none)"
_VALUE_WIDTH = 26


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
        assert self._columns
        return self._columns.needed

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
        self._columns = await self.app.helper.call(data_jobs.columns, choices.file, choices.reading)
        self._choices = replace(choices, reading=self._columns.reading)

    async def _ask_what_is_missing(self) -> None:
        while missing := self._missing():
            self.show_tab("Columns")
            if not await self._change(missing):
                return

    def _dialog(self, name: str) -> Pick | Prompt:
        choices, columns = self._choices, self._columns
        assert choices and columns
        reading = choices.reading
        question = f"{name.capitalize()}: {(_CHOICES | _RARER_CHOICES)[name].lower()}"

        def columns_but(*taken: str | None) -> dict[str, str]:
            return {column: kind for column, kind in columns.described.items() if column not in taken}

        match name:
            case "time":
                return Pick(question, columns.described, reading.time or "")
            case "event":
                return Pick(question, columns_but(reading.time), reading.event or "")
            case "event_value":
                values = dict.fromkeys(columns.event_values, "")
                chosen = reading.event_value or ()
                if len(values) > 2:
                    return Pick(f"Which values of {reading.event} mark an event?", values, ticked=chosen)
                return Pick(f"Which value of {reading.event} marks an event?", values, "".join(chosen))
            case "competing":
                others = [value for value in columns.event_values if value not in (reading.event_value or ())]
                return Pick(question, dict.fromkeys(others, ""), ticked=reading.competing or ())
            case "origin" | "entry" | "id" | "weights" | "cluster":
                offered = {_NONE: "", **columns_but(reading.time, reading.event)}
                return Pick(question, offered, getattr(reading, name) or "")
            case "strata":
                return Pick(question, columns_but(reading.time, reading.event), ticked=reading.strata or ())
            case "missing":
                return Prompt(f"{question}\n{_MISSING_HELP}", ", ".join(reading.missing or ()), split_values)
            case "sheet":
                if not columns.sheets:
                    raise InputError("Only an Excel workbook has sheets.")
                return Pick(question, dict.fromkeys(columns.sheets, ""), columns.sheet or "")
            case "covariates":
                return Pick(question, columns_but(reading.time, reading.event), ticked=columns.covariates)
            case "categorical":
                in_model = {column: columns.described[column] for column in columns.covariates}
                return Pick(question, in_model, ticked=reading.categorical or ())
            case "group":
                return Pick(question, {_NONE: "", **columns_but(reading.time, reading.event)}, choices.group or "")
        return Pick(question, model_choices(), choices.model)

    async def _change(self, name: str) -> bool:
        """Ask for one choice. False if the user cancelled."""
        answer = await self.ask(self._dialog(name))
        if answer is None or not self._choices:
            return False
        if name == "model":
            self._choices = replace(self._choices, model=answer)
        elif name == "group":
            self._choices = replace(self._choices, group=None if answer == _NONE else answer)
        else:
            await self._adopt(replace(self._choices, reading=_with_answer(self._choices.reading, name, answer)))
        return True

    async def _change_setting(self, choices: DataChoices, setting: ModelSetting) -> None:
        answer = await self.ask(setting.dialog(choices))
        if answer is not None:
            self._choices = setting.applied(choices, answer)
            self.show_tab("Columns")

    @flow
    async def action_change(self, name: str = "") -> None:
        if not name and self._tabs.current != "Columns":
            return
        if not self._choices:
            self.action_open()
            return
        rows: list[str | ModelSetting] = [*_CHOICES, *listed_settings(self._choices.model), *_RARER_CHOICES]
        row = name or rows[self._grid.cursor]
        if isinstance(row, ModelSetting):
            await self._change_setting(self._choices, row)
        elif row == "file":
            self.action_open()
        elif await self._change(row):
            await self._ask_what_is_missing()
            if row == "group" and self._tabs.current != "Columns":
                self.show_tab("Curve")
            else:
                self.show_tab(self._tabs.current)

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
        reading = replace(choices.reading, sheet=self._columns.sheet, covariates=tuple(self._columns.covariates))
        shown = {"file": Path(choices.file).name, "group": choices.group, "model": choices.model}
        for name, value in reading.choices().items():
            shown[name] = text.listing(value, 50) if isinstance(value, tuple) else value
        if not reading.event_value and not self._missing():
            shown["event_value"] = "1, true or yes"
        rows = [_row(name, shown[name], meaning) for name, meaning in _CHOICES.items()]
        for setting in listed_settings(choices.model):
            meaning = (setting.info.description or "").removesuffix(".")
            if setting.model != choices.model:
                meaning = f"Sparse view: {meaning}"
            rows.append(_row(setting.name, setting.shown(choices), meaning))
        rows += [_row(name, shown[name], meaning) for name, meaning in _RARER_CHOICES.items()]
        lines = [f"{self._columns.rows:,} rows. Enter changes a choice, and v shows the fit."]
        if example := examples.example_named(choices.file):
            lines.append(f"Source: {example.credit}.")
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

    @flow
    async def action_compare(self) -> None:
        choices = self._ready()
        study_text, notices = await self.app.helper.call(data_jobs.comparison_study, choices)
        editing = Editing(study_text, f"{_stem(choices)}-comparison")
        if not (self.app.editing and self.app.editing.is_changed):
            self.app.editing = editing
        await self.app.start(editing.study)
        if notices:
            self.app.tell(" ".join(notices))

    @flow
    async def action_simulate(self) -> None:
        choices = self._ready()
        study_text = await self.app.helper.call(data_jobs.simulation_study, choices)
        await self.app.edit(Editing(study_text, f"{_stem(choices)}-simulation"))

    @flow
    async def action_export(self) -> None:
        choices = self._ready()
        curves = "aalen_johansen" if choices.reading.competing else "kaplan_meier"
        names = (curves, "proportional_hazards", f"{choices.model}_coefficients", f"{choices.model}_fit")
        suggestion = Path.cwd() / f"{_stem(choices)}-fit"
        question = "Write the tables to this folder"
        if to := await self.ask_path(question, suggestion, lambda path: [path / f"{name}.csv" for name in names]):
            written = await self.app.helper.call(data_jobs.export, choices, to)
            self.app.tell(f"Wrote {text.listing(path.name for path in written)} to {to}.")


def _with_answer(reading: Reading, name: str, answer: Any) -> Reading:
    if name == "sheet":
        return Reading(sheet=answer)  # another sheet has other columns
    if answer == _NONE:
        answer = None
    if name in ("time", "event", "entry", "id", "strata", "weights", "cluster") and answer and reading.covariates:
        taken = texts_of(name, answer)
        reading = replace(reading, covariates=tuple(column for column in reading.covariates if column not in taken))
    if name == "event":
        reading = replace(reading, event_value=None, competing=None)
    return Reading.of(**{**reading.choices(), name: answer})


def _row(name: str, value: str | None, meaning: str) -> list[str]:
    value = value or "–"
    if len(value) > _VALUE_WIDTH:
        value = value[: _VALUE_WIDTH - 1] + "…"
    return [name.replace("_", " "), value, meaning]


def _stem(choices: DataChoices) -> str:
    return Path(choices.file.removeprefix(examples.PREFIX)).stem
