"""What the helper process does for the Data screen's new patient."""

import numpy as np
import pandas as pd

from survtui import text
from survtui.analysis import charts, predictions
from survtui.analysis.predictions import Predictions
from survtui.analysis.result import FitResult
from survtui.files.labels import label
from survtui.files.new_rows import Input
from survtui.present.views import FitView
from survtui.tui.data_choices import DataChoices, PatientField, read_number


def time_of(result: FitResult, choices: DataChoices) -> float:
    """Until one is chosen, a round time that about half the rows reach."""
    if choices.at:
        return choices.at
    times = result.cohort.data.time
    middle = float(np.median(times[times > 0]))
    if result.cohort.reading.entry in result.cohort.variables:  # rounding down could fall before a typical entry
        return text.rounded(middle, 3)
    power = 10.0 ** np.floor(np.log10(middle))
    return text.rounded(middle // power * power)


def _hint(wanted: Input) -> str:
    if wanted.levels:
        return text.listing(wanted.levels, 8)
    return f"{wanted.low:.4g} to {wanted.high:.4g}"


def fields(result: FitResult, choices: DataChoices) -> list[PatientField]:
    inputs = {each.name: each for each in result.predictor.inputs}
    found = [
        PatientField(name, choices.patient.get(name, each.typical), _hint(each), tuple(each.levels))
        for name, each in inputs.items()
    ]
    entry, entries = result.cohort.reading.entry, result.cohort.data.entry
    if entry and entries is not None and entry not in inputs:
        hint = f"free of the event until then; empty is {0 if result.extrapolates else entries.min():.4g}"
        found.append(PatientField(entry, choices.patient.get(entry, ""), hint, is_optional=True))
    return found


def _filled(result: FitResult, choices: DataChoices) -> list[PatientField]:
    return [field for field in fields(result, choices) if field.value or not field.is_optional]


def time_field(result: FitResult, choices: DataChoices) -> PatientField:
    hint = f"{charts.time_label(result.cohort)}, up to {result.cohort.data.time.max():.6g}"
    return PatientField("At time", label(time_of(result, choices)), hint)


def _cell(field: PatientField) -> object:
    if not field.levels and (number := read_number(field.value)) is not None:
        return number
    return field.value or None


def predicted(result: FitResult, choices: DataChoices) -> Predictions:
    frame = pd.DataFrame({field.name: [_cell(field)] for field in _filled(result, choices)}, index=[1])
    if (origin := result.cohort.reading.origin) and origin not in frame:
        frame[origin] = 0.0  # the form's entry counts from it
    return predictions.predict(result, result.predictor, frame, time_of(result, choices))


def view(result: FitResult, choices: DataChoices) -> FitView:
    found, shown = predicted(result, choices), _filled(result, choices)
    row = found.frame.iloc[0]
    table = [["A new patient" if choices.patient else "A typical patient", ""]]
    span = f"by time {found.at:g}"
    if found.entries[0]:
        span = f"from time {found.entries[0]:g} to {found.at:g}"
    if "incidence" in row:
        table.append([f"Chance of the event {span}", f"{row.incidence:.1%}"])
    else:
        table.append([f"Chance of the event {span}", f"{1 - row.survival:.1%}"])
        table.append(["Chance of none by then (survival)", f"{row.survival:.1%}"])
    lines = [f"For {text.listing((f'{field.name} = {field.value}' for field in shown), 30) or 'anyone'}."]
    if result.cohort.causes:
        competing = f"{result.cohort.reading.event} = {text.listing(result.cohort.causes)}"
        lines.append(f"The chance allows for a competing event coming first ({competing}).")
    if "risk_score" in row:
        table.append(["Risk score", f"{row.risk_score:z.3f}"])
    lines += found.meanings
    if row.note:
        lines.append(f"Take care: {row.note}.")
    lines.append("p changes the patient, and P predicts for the rows of a file.")
    return FitView(lines, table, charts=[result.patient_chart(found)])
