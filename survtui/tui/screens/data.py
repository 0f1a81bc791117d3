"""The user's own file: the choices about it, and the views of its fit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from textual.binding import Binding
from textual.widget import Widget

from survtui.errors import InputError, SurvtuiError
from survtui.files import examples
from survtui.present.views import FitView
from survtui.tui import data_outputs, data_questions
from survtui.tui.data_choices import Columns, DataChoices
from survtui.tui.data_dialogs import DATA_SUFFIXES, OpenFile, PatientForm
from survtui.tui.data_models import ModelSetting
from survtui.tui.data_panels import FitPanels
from survtui.tui.deferred import data_jobs
from survtui.tui.flow import flow
from survtui.tui.screens.page import Page
from survtui.tui.widgets.tabs import Tabs

_JOBS: dict[str, Callable[[DataChoices], FitView]] = {
    "Summary": data_jobs.summary,
    "Curve": data_jobs.curve,
    "Forest": data_jobs.forest,
    "Sparse": data_jobs.dense_and_sparse,
    "PH test": data_jobs.hazards_test,
    "At time": data_jobs.at_time,
    "Predict": data_jobs.patient,
}
_VIEWS_THAT_SHOW = {"group": ("Curve", "At time"), "at": ("At time", "Predict")}  # a change leads to the first
_NO_FILE = "Press o to open a CSV, Excel, Stata, SPSS or SAS file, or an example."


class DataPage(Page):
    NAME = "Data"
    HELP = (
        "Columns holds the choices: Enter changes the one under the cursor. Rows shows how the file was read, and the "
        "other views show the fit. Rows with a missing value are left out, and text columns are categorical."
    )
    BINDINGS = [
        Binding("o", "open", "Open", tooltip="Open a data file or an example"),
        Binding("v", "view(1)", "View", tooltip="Show the next view"),
        Binding("V", "view(-1)", "Previous view", show=False),
        Binding("r", "show('Rows')", "Rows", show=False, tooltip="Show the file's rows, and what each counts as"),
        Binding("escape", "show('Columns')", "Columns", show=False, tooltip="Go back to the choices"),
        Binding("enter", "change", "Change", show=False, tooltip="Change the choice under the cursor"),
        Binding("m", "change('model')", "Model", tooltip="Choose the model"),
        Binding("t", "change('terms')", "Terms", tooltip="Transform covariates, or add interactions"),
        Binding("g", "change('group')", "Group", show=False, tooltip="Draw a curve for each value of a column"),
        Binding("a", "change('at')", "At time", show=False, tooltip="Choose the time for estimates and predictions"),
        Binding("p", "predict", "Predict", tooltip="Predict for a new patient"),
        Binding("P", "predict_file", "Predict for a file", show=False, tooltip="Predict for the rows of another file"),
        Binding("w", "make('report')", "Report", tooltip="Write a report of the fit, as HTML, Markdown or LaTeX"),
        Binding("c", "make('comparison')", "Compare", show=False, tooltip="Cross-validate several models"),
        Binding("s", "make('simulation')", "Simulate", show=False, tooltip="Design a simulation from the fitted model"),
        Binding("e", "make('tables')", "Export", show=False, tooltip="Write the tables as CSV"),
    ]

    def parts(self) -> Iterator[Widget]:
        self._tabs, self._panels = Tabs(["Rows", "Columns", *_JOBS], "Columns", id="views"), FitPanels()
        self._choices: DataChoices | None = None
        self._columns: Columns | None = None
        yield from (self._tabs, self._panels)

    def update_view(self) -> None:
        if file := self.app.data_file:
            self.app.data_file = None
            self._open_named(file)
        elif not self._choices:
            self.show_tab("Columns")

    def _opened(self) -> tuple[DataChoices, Columns]:
        if not (self._choices and self._columns):
            raise InputError(_NO_FILE)
        return self._choices, self._columns

    def _ready(self) -> DataChoices:
        choices, columns = self._opened()
        if columns.needed:
            raise InputError(f"Choose the {columns.needed.replace('_', ' ')} first, under Columns.")
        return choices

    @flow
    async def action_open(self) -> None:
        extras = {examples.PREFIX + name: example.description for name, example in examples.EXAMPLES.items()}
        if await self.ask(OpenFile("Open a data file or an example", DATA_SUFFIXES, extras, self._read)):
            await self._start()

    @flow
    async def _open_named(self, file: str) -> None:
        self._panels.show_message(f"Reading {file}…")
        try:
            await self._read(file)
        except SurvtuiError as error:
            self._panels.show_message(f"{error}\n{_NO_FILE}")
        else:
            await self._start()

    async def _read(self, file: str) -> None:
        await self._adopt(DataChoices(file))
        self.show_subject(Path(file).name)

    async def _start(self) -> None:
        await self._ask_what_is_missing()
        self.show_tab("Columns" if self._opened()[1].needed else "Summary")

    async def _adopt(self, choices: DataChoices) -> None:
        self._columns = await self.app.helper.call(data_jobs.columns, choices.file, choices.reading)
        self._choices = replace(choices, reading=self._columns.reading)

    async def _ask_what_is_missing(self) -> None:
        while missing := self._opened()[1].needed:
            self.show_tab("Columns")
            if not await self._change(missing):
                return

    async def _change(self, name: str) -> bool:
        """Ask for one choice. False if the user cancelled."""
        choices, columns = self._opened()

        async def try_terms(typed: str) -> None:
            await self.app.helper.call(data_jobs.check_terms, data_questions.answered(choices, name, typed))

        if name == "terms":
            answer = await self.ask(data_questions.terms_dialog(self._ready(), columns, try_terms))
        else:
            answer = await self.ask(data_questions.dialog(name, choices, columns))
        if answer is None:
            return False
        changed = data_questions.answered(choices, name, answer)
        if changed.reading == choices.reading:
            self._choices = changed
        else:
            await self._adopt(changed)
        if name == "event_value" and len(data_questions.other_event_values(self._opened()[1])) > 1:
            await self._change("competing")
        return True

    @flow
    async def action_change(self, name: str = "") -> None:
        if not self._choices:
            self.action_open()
            return
        choices, shown = self._choices, self._tabs.current
        if not name and shown != "Columns":
            if shown == "Predict":
                self.action_predict()
            return
        row = name or data_questions.listed(choices)[self._panels.grid.cursor]
        if isinstance(row, ModelSetting):
            if (answer := await self.ask(row.dialog(choices))) is not None:
                self._choices = row.applied(choices, answer)
                self.show_tab(shown)
        elif row == "file":
            self.action_open()
        elif await self._change(row):
            await self._ask_what_is_missing()
            shown, showing = self._tabs.current, _VIEWS_THAT_SHOW.get(row)
            self.show_tab(showing[0] if showing and shown not in ("Columns", *showing) else shown)

    def on_grid_chosen(self) -> None:
        self.action_change()

    def action_view(self, steps: int) -> None:
        self.show_tab(self._tabs.after(steps))

    def action_show(self, view: str) -> None:
        self.show_tab(view)

    def show_tab(self, name: str) -> None:
        if name != self._tabs.current:
            self._panels.grid.cursor = 0
        self._tabs.current = name
        self._tabs.redraw()
        self.work_on(self._fill)

    async def _fill(self) -> None:
        name = self._tabs.current
        try:
            choices, columns = self._opened()
            if name == "Columns":
                view = data_questions.view(choices, columns, self.size.width)
            elif name == "Rows":
                self._panels.show_message("Reading…")
                view = await self.app.helper.call(data_jobs.rows, choices)
            else:
                self._panels.show_message("Fitting…")
                view = await self.app.helper.call(_JOBS[name], self._ready())
        except SurvtuiError as error:
            message = str(error).removesuffix(".") + "."
            if self._choices:
                message += " Esc goes back to Columns, where the choices are changed."
            self._panels.show_message(message)
        else:
            self._panels.show(view)

    def on_resize(self) -> None:
        if self._choices and self._tabs.current == "Columns":  # whose values are cut to the width
            self.show_tab("Columns")

    def on_compiling(self) -> None:
        if self.app.helper.is_compiling and not self._panels.view and self._choices:
            self._panels.show_message("Compiling the kernels. This happens once.")

    @flow
    async def action_predict(self) -> None:
        choices = self._ready()
        fields = await self.app.helper.call(data_jobs.patient_fields, choices)

        async def predict(typed: list[str]) -> None:
            patient = {field.name: value for field, value in zip(fields[:-1], typed)}
            changed = replace(choices, patient=choices.patient | patient, at=data_questions.read_time(typed[-1]))
            await self.app.helper.call(data_jobs.patient, changed)
            self._choices = changed

        if await self.ask(PatientForm(fields, predict)):
            self.show_tab("Predict")

    @flow
    async def action_predict_file(self) -> None:
        if self._ready().at or await self._change("at"):
            await data_outputs.predictions(self, self._ready())

    @flow
    async def action_make(self, output: str) -> None:
        await data_outputs.MAKERS[output](self, self._ready())
