"""A fit's predictions for new rows, with a note wherever there is none or it deserves doubt."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from survtui import text
from survtui.analysis.fitted import Fitted
from survtui.analysis.predictors import Predictor
from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.identifiers import names_a_subject
from survtui.files.labels import label
from survtui.files.new_rows import with_columns_of
from survtui.numerics.timeline import NEAR_TIE
from survtui.present.views import FitView

_MOST_NOTICES = 5


@dataclass
class Predictions:
    """`frame` has any identifier, `risk`, `survival` or `incidence`, and `note`."""

    frame: pd.DataFrame
    given: pd.DataFrame  # the cells that the model read
    at: float | None
    notices: list[str]
    risk_meaning: str  # empty where there is no risk score

    @property
    def measures(self) -> list[str]:
        return [name for name in ("risk", "survival", "incidence") if name in self.frame]

    def as_records(self) -> list[dict[str, Any]]:
        frame = self.frame.reset_index().astype(object)
        frame["row"] = [row if isinstance(row, int) else label(row) for row in frame["row"]]
        return frame.where(frame.notna(), None).to_dict("records")

    def table(self, with_inputs: bool = False) -> list[list[str]]:
        titles = {"risk": "risk score"} | {name: f"{name} at {self.at or 0:g}" for name in ("survival", "incidence")}
        columns = [["row", *map(label, self.frame.index)]]
        for name in self.frame.columns.drop([*self.measures, "note"]):
            columns.append([name, *map(_cell_text, self.frame[name])])
        if with_inputs:
            columns += [[str(name), *map(_cell_text, cells)] for name, cells in self.given.items()]
        for name in self.measures:
            columns.append([titles[name], *("–" if np.isnan(value) else f"{value:z.4f}" for value in self.frame[name])])
        if self.frame.note.any():
            columns.append(["note", *self.frame.note])
        return list(map(list, zip(*columns)))

    def view(self) -> FitView:
        return FitView(["Predictions for the new rows.", *filter(None, [self.risk_meaning])], self.table())


def _cell_text(cell: Any) -> str:
    return "" if pd.isna(cell) else label(cell)


def predict(result: Fitted, predictor: Predictor, frame: pd.DataFrame, at: float | None) -> Predictions:
    names = list(dict.fromkeys(each.name for each in predictor.inputs))
    given = with_columns_of(result.cohort, frame, names)[names]
    values, notes = predictor.read(given)
    is_usable = np.isfinite(values).all(axis=0)
    problems = np.full(len(frame), "", object)
    problems[is_usable] = predictor.problems(values[:, is_usable])
    is_usable &= problems == ""
    notes.append(problems)
    if not is_usable.any():
        reason = _joined(notes)[0]
        raise InputError(reason if len(frame) == 1 else f"no row can be predicted. In row {frame.index[0]}, {reason}")

    identifiers = [name for name in frame if names_a_subject(name) or name == result.cohort.reading.id]
    found = frame[identifiers].map(_cell_text).rename_axis("row")
    if (risk := predictor.risk(values[:, is_usable])) is not None:
        found.loc[is_usable, "risk"] = risk
    if at is not None:
        last_times = np.full(len(frame), np.inf)
        last_times[is_usable] = predictor.last_times(values[:, is_usable])
        is_late = last_times < at * (1 - NEAR_TIE)
        notes.append(np.full(len(frame), "", object))
        notes[-1][is_late] = [f"follow-up ends at {last:g}" for last in last_times[is_late]]
        if not result.extrapolates:
            _require_followed(result, at, last_times[is_usable].max())
            is_usable &= ~is_late
        heights = predictor.heights(values[:, is_usable], np.array([at]))[:, 0]
        if predictor.is_of_incidence:
            found.loc[is_usable, "incidence"] = 1 - heights
        else:
            found.loc[is_usable, "survival"] = heights
    elif risk is None:
        raise InputError("this model gives no risk score, so say at which time to predict (--at)")
    found["note"] = _joined(notes)
    notices = _notices(found, is_usable) + time_notices(result, at)
    return Predictions(found, given, at, notices, "" if risk is None else _risk_meaning(result))


def _joined(notes: list[Array]) -> list[str]:
    return ["; ".join(dict.fromkeys(filter(None, own))) for own in zip(*notes)]


def _require_followed(result: Fitted, at: float, last: float) -> None:
    if last < at * (1 - NEAR_TIE):
        raise InputError(
            f"time {at:g} (--at) is past the end of follow-up, at {last:g}, and {result.model} says nothing beyond it"
        )


def _notices(found: pd.DataFrame, is_usable: Array) -> list[str]:
    notices = []
    doubts = (("no prediction", ~is_usable), ("a prediction beyond the data", is_usable & (found.note != "")))
    for outcome, rows in doubts:
        notes = found.note[rows]
        if len(notes):
            places = text.listing((f"row {row} ({note})" for row, note in notes.items()), _MOST_NOTICES)
            notices.append(f"There is {outcome} for {text.count(len(notes), 'new row')}: {places}.")
    return notices


def time_notices(result: Fitted, at: float | None) -> list[str]:
    if at is None:
        return ["For the chance of the event by some time, give that time (--at)."]
    entry = result.cohort.data.entry
    if entry is None or entry.min() == 0:
        return []
    if result.extrapolates:
        return [f"Nobody was at risk before time {entry.min():g}, so up to then the predictions rest on the law alone."]
    if at <= entry.min():
        raise InputError(f"time {at:g} (--at) is before anyone is at risk, from {entry.min():g}")
    return [f"The predictions are for someone who is free of the event at time {entry.min():g}, the first entry."]


def _risk_meaning(result: Fitted) -> str:
    if result.described.importance or not result.described.log_ratios:
        return "A higher risk score means an earlier event."
    if result.described.coefficient_scale == "log time":
        return "The risk score is minus the log time ratio against an average row."
    ratio = result.described.ratio_name.replace("_", " ")
    return f"The risk score is the log {ratio} against an average row."
