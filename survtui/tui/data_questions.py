"""The Data screen's choices: how each is listed and asked for, and what an answer changes."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from survtui import text
from survtui.core.expressions import quote_name
from survtui.editing.toml_text import split_commas
from survtui.errors import InputError
from survtui.files import examples
from survtui.files.choices import Reading, split_values, texts_of
from survtui.files.labels import label
from survtui.present.fit_charts import TableChart
from survtui.present.views import FitView
from survtui.tui.data_choices import Columns, DataChoices, read_number
from survtui.tui.data_dialogs import Attempt, ExtendText, PickValues, counted
from survtui.tui.data_models import ModelSetting, listed_settings, model_choices
from survtui.tui.dialogs import Pick, Prompt

_CHOICES = {
    "file": "The data",
    "time": "Time or date of the event or censoring",
    "origin": "The start, if time is a date",
    "event": "Whether the event happened",
    "event_value": "The values that mark an event",
    "competing": "Event values of other causes",
    "covariates": "What the model is given",
    "terms": "Transformations and interactions",
    "categorical": "Numbers to be read as levels",
    "missing": "Codes for a missing value",
    "sheet": "The sheet of a workbook",
    "group": "One curve for each value",
    "at": "The time for estimates and predictions",
    "model": "The model to fit",
}
_RARER_CHOICES = {
    "entry": "When a row starts to be at risk",
    "id": "The subject, if one has several rows",
    "strata": "Compare rows only within these",
    "weights": "How much each row counts",
    "cluster": "Rows that are not independent",
}
_MISSING_HELP = "Put commas between codes: 999, or age=999 for one column. none says that outlying numbers are real."
_TERMS_QUESTION = (
    "The model's terms, with commas between them\n"
    "Such as log(bili), age^2 or age > 65.\n"
    "An interaction takes three: age, sex, age * sex.\n"
    "Ctrl+U and Enter go back to the plain covariates."
)
_NONE = "(none)"


def listed(choices: DataChoices) -> list[str | ModelSetting]:
    return [*_CHOICES, *listed_settings(choices.model), *_RARER_CHOICES]


def other_event_values(columns: Columns) -> dict[str, int]:
    events = columns.reading.event_value or ()
    return {value: rows for value, rows in columns.event_values.items() if value not in events}


def read_time(typed: str) -> float:
    time = read_number(typed)
    if time is None or not 0 < time < math.inf:
        raise InputError(f'the time must be a number above 0, not "{typed}"')
    return time


def _checked_time(typed: str) -> str:
    if typed:
        read_time(typed)
    return typed


def terms_dialog(choices: DataChoices, columns: Columns, attempt: Attempt) -> ExtendText:
    terms = choices.terms or map(quote_name, columns.covariates)
    return ExtendText(_TERMS_QUESTION, "".join(f"{term}, " for term in terms), attempt)


def dialog(name: str, choices: DataChoices, columns: Columns) -> Pick | Prompt:
    reading = choices.reading
    question = f"{name.capitalize()}: {(_CHOICES | _RARER_CHOICES)[name].lower()}"

    def columns_but(*taken: str | None) -> dict[str, str]:
        return {column: kind for column, kind in columns.described.items() if column not in taken}

    def among(names: list[str], *taken: str | None) -> dict[str, str]:
        """Or any column, where none of these is left."""
        return {name: columns.described[name] for name in names if name not in taken} or columns_but(*taken)

    others = columns_but(reading.time, reading.event)
    match name:
        case "time":
            return Pick(question, among(columns.possible_times), reading.time or "")
        case "origin" if columns.needed == "origin":
            starts = among(columns.possible_times, reading.time, reading.event)
            dates_first = sorted(starts.items(), key=lambda item: not item[1].startswith("dates"))
            return Pick(f"Origin: the date from which follow-up runs to {reading.time}", dict(dates_first))
        case "event":
            return Pick(question, among(columns.possible_events, reading.time, reading.origin), reading.event or "")
        case "event_value":
            chosen = reading.event_value or ()
            if len(columns.event_values) > 2:
                question = f"Which values of {reading.event} mark an event?"
                return PickValues(question, columns.event_values, chosen, is_needed=True)
            question = f"Which value of {reading.event} marks an event?"
            return Pick(question, counted(columns.event_values), "".join(chosen))
        case "competing":
            question = f"Which values of {reading.event} are competing events? The rest are censored."
            return PickValues(question, other_event_values(columns), reading.competing or (), is_needed=False)
        case "origin" | "entry" | "id" | "weights" | "cluster":
            return Pick(question, {_NONE: "", **others}, getattr(reading, name) or "")
        case "strata":
            return Pick(question, others, ticked=reading.strata or ())
        case "missing":
            return Prompt(f"{question}\n{_MISSING_HELP}", ", ".join(reading.missing or ()), split_values)
        case "sheet":
            if not columns.sheets:
                raise InputError("Only an Excel workbook has sheets.")
            return Pick(question, dict.fromkeys(columns.sheets, ""), columns.sheet or "")
        case "covariates":
            return Pick(question, others, ticked=columns.covariates)
        case "categorical":
            in_model = others if choices.terms else {column: columns.described[column] for column in columns.covariates}
            return Pick(question, in_model, ticked=reading.categorical or ())
        case "group":
            return Pick(question, {_NONE: "", **others}, choices.group or "")
        case "at":
            return Prompt(question, label(choices.at or ""), _checked_time)
    return Pick(question, model_choices(), choices.model)


def answered(choices: DataChoices, name: str, answer: Any) -> DataChoices:
    if answer == _NONE:
        answer = None
    match name:
        case "model" | "group":
            return replace(choices, **{name: answer})
        case "at":
            return replace(choices, at=read_time(answer) if answer else None)
        case "terms":
            return replace(choices, terms=tuple(split_commas(answer)))
        case "sheet":  # another sheet has other columns
            return DataChoices(choices.file, Reading(sheet=answer), model=choices.model, settings=choices.settings)
        case "covariates":
            choices = replace(choices, terms=())
    return replace(choices, reading=_with_answer(choices.reading, name, answer))


def _with_answer(reading: Reading, name: str, answer: Any) -> Reading:
    if name in ("time", "event", "entry", "id", "strata", "weights", "cluster") and answer and reading.covariates:
        taken = texts_of(name, answer)
        reading = replace(reading, covariates=tuple(column for column in reading.covariates if column not in taken))
    if name == "event":
        reading = replace(reading, event_value=None, competing=None)
    if name == "event_value" and reading.competing:
        events = texts_of(name, answer)
        reading = replace(reading, competing=tuple(value for value in reading.competing if value not in events))
    return Reading.of(**{**reading.choices(), name: answer})


def _values(choices: DataChoices, columns: Columns) -> dict[str, str | None]:
    reading = replace(choices.reading, sheet=columns.sheet, covariates=tuple(columns.covariates))
    shown = {"file": Path(choices.file).name, "group": choices.group, "model": choices.model}
    shown |= {"terms": ", ".join(choices.terms), "at": label(choices.at or "")}
    for name, value in reading.choices().items():
        shown[name] = text.listing(value, 50) if isinstance(value, tuple) else value
    for name in ("event_value", "competing"):
        values = getattr(reading, name) or ()
        shown[name] = text.listing(f"{value} ({columns.event_values.get(value, 0):,})" for value in values)
    if not reading.event_value and not columns.needed:
        shown["event_value"] = "1, true or yes"
    if choices.terms:
        shown["covariates"] = "those of the terms"
    return shown


def view(choices: DataChoices, columns: Columns, width: int) -> FitView:
    shown, longest, table = _values(choices, columns), max(24, width - 90), [["Choice", "Value", ""]]
    for row in listed(choices):
        if isinstance(row, ModelSetting):
            name, value, meaning = row.name, row.shown(choices), (row.info.description or "").removesuffix(".")
            if row.model != choices.model:
                meaning = f"Sparse view: {meaning}"
        else:
            name, value, meaning = row, shown[row] or "", (_CHOICES | _RARER_CHOICES)[row]
        if len(value) > longest:
            value = value[: longest - 1] + "…"
        table.append([name.replace("_", " "), value or "–", meaning])
    lines = [f"{text.count(columns.rows, 'row')}. Enter changes a choice, r shows the rows, and v the fit."]
    if example := examples.example_named(choices.file):
        lines.append(f"Source: {example.credit}.")
    described = TableChart([["Column", "Holds"], *map(list, columns.described.items())])
    return FitView(lines, table, extras=[described])
