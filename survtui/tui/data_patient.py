"""What the helper process does for the Data screen's new patient."""

from contextlib import suppress

import numpy as np
import pandas as pd

from survtui import text
from survtui.analysis import charts, predictions
from survtui.analysis.predictions import Predictions
from survtui.analysis.result import FitResult
from survtui.files.labels import label
from survtui.files.new_rows import Input
from survtui.present.views import FitView
from survtui.tui.data_choices import DataChoices, PatientField


def time_of(result: FitResult, choices: DataChoices) -> float:
    """Until one is chosen, a round time that about half the rows reach."""
    if choices.at:
        return choices.at
    times = result.cohort.data.time
    middle = float(np.median(times[times > 0]))
    power = 10.0 ** np.floor(np.log10(middle))
    return text.rounded(middle // power * power)


def _hint(wanted: Input) -> str:
    if wanted.levels:
        return text.listing(wanted.levels, 8)
    return f"{wanted.low:.4g} to {wanted.high:.4g}"


def fields(result: FitResult, choices: DataChoices) -> list[PatientField]:
    inputs = {each.name: each for each in result.predictor.inputs}
    return [
        PatientField(name, choices.patient.get(name, each.typical), _hint(each), tuple(each.levels))
        for name, each in inputs.items()
    ]


def time_field(result: FitResult, choices: DataChoices) -> PatientField:
    hint = f"{charts.time_label(result.cohort)}, up to {result.cohort.data.time.max():.6g}"
    return PatientField("At time", label(time_of(result, choices)), hint)


def _cell(field: PatientField) -> object:
    if not field.levels:
        with suppress(ValueError):
            return float(field.value)
    return field.value or None


def predicted(result: FitResult, choices: DataChoices) -> Predictions:
    frame = pd.DataFrame({field.name: [_cell(field)] for field in fields(result, choices)}, index=[1])
    return predictions.predict(result, result.predictor, frame, time_of(result, choices))


def view(result: FitResult, choices: DataChoices) -> FitView:
    found, shown = predicted(result, choices), fields(result, choices)
    row = found.frame.iloc[0]
    table = [["A new patient" if choices.patient else "A typical patient", ""]]
    if "incidence" in row:
        table.append([f"Chance of the event by time {found.at:g}", f"{row.incidence:.1%}"])
    else:
        table.append([f"Chance of the event by time {found.at:g}", f"{1 - row.survival:.1%}"])
        table.append(["Chance of none by then (survival)", f"{row.survival:.1%}"])
    lines = [f"For {text.listing((f'{field.name} = {field.value}' for field in shown), 30) or 'anyone'}."]
    if result.cohort.causes:
        competing = f"{result.cohort.reading.event} = {text.listing(result.cohort.causes)}"
        lines.append(f"The chance allows for a competing event coming first ({competing}).")
    if "risk" in row:
        table.append(["Risk score", f"{row.risk:z.3f}"])
        lines.append(found.risk_meaning)
    if row.note:
        lines.append(f"Take care: {row.note}.")
    lines += predictions.time_notices(result, found.at)
    lines.append("p changes the patient, and P predicts for the rows of a file.")
    return FitView(lines, table, charts=[result.patient_chart(found)])
