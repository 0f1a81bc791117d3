"""What the Data screen makes from a fit: files, and studies."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from survtui import text
from survtui.files import examples
from survtui.report import places
from survtui.tui.data_choices import DataChoices
from survtui.tui.data_dialogs import DATA_SUFFIXES, OpenFile
from survtui.tui.deferred import data_jobs
from survtui.tui.editing import Editing
from survtui.tui.screens.page import AppScreen


def _stem(choices: DataChoices) -> str:
    return Path(choices.file.removeprefix(examples.PREFIX)).stem


async def predictions(screen: AppScreen, choices: DataChoices) -> None:
    async def check(file: str) -> None:
        await screen.app.helper.call(data_jobs.check_new_rows, choices, file)

    if not (file := await screen.ask(OpenFile("Predict for the rows of this file", DATA_SUFFIXES, {}, check))):
        return
    suggestion = Path.cwd() / f"{Path(file).stem}-predictions.csv"
    if to := await screen.ask_path("Write the predictions to", suggestion, lambda path: [path]):
        notices = await screen.app.helper.call(data_jobs.write_predictions, choices, file, to)
        screen.app.tell(" ".join([f"Wrote {to}.", *notices]))


async def _report(screen: AppScreen, choices: DataChoices) -> None:
    suggestion = Path.cwd() / f"{_stem(choices)}-report.html"
    if to := await screen.ask_path("Write the report, as .html, .md or .tex", suggestion, places.files_of):
        screen.app.tell("Writing the report…")
        await screen.app.helper.call(data_jobs.report, choices, to)
        screen.app.tell(f"Wrote {to}")


async def _tables(screen: AppScreen, choices: DataChoices) -> None:
    curves = "aalen_johansen" if choices.reading.competing else "kaplan_meier"
    names = (curves, "proportional_hazards", f"{choices.model}_coefficients", f"{choices.model}_fit")
    question, suggestion = "Write the tables to this folder", Path.cwd() / f"{_stem(choices)}-fit"
    if to := await screen.ask_path(question, suggestion, lambda path: [path / f"{name}.csv" for name in names]):
        written = await screen.app.helper.call(data_jobs.export, choices, to)
        screen.app.tell(f"Wrote {text.listing(path.name for path in written)} to {to}.")


async def _comparison(screen: AppScreen, choices: DataChoices) -> None:
    app = screen.app
    study_text, notices = await app.helper.call(data_jobs.comparison_study, choices)
    editing = Editing(study_text, f"{_stem(choices)}-comparison")
    if not (app.editing and app.editing.is_changed):
        app.editing = editing
    await app.start(editing.study)
    if notices:
        app.tell(" ".join(notices))


async def _simulation(screen: AppScreen, choices: DataChoices) -> None:
    study_text = await screen.app.helper.call(data_jobs.simulation_study, choices)
    await screen.app.edit(Editing(study_text, f"{_stem(choices)}-simulation"))


MAKERS: dict[str, Callable[[AppScreen, DataChoices], Awaitable[None]]] = {
    "report": _report,
    "tables": _tables,
    "comparison": _comparison,
    "simulation": _simulation,
}
