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
from survtui.files.new_rows import entries_of, with_columns_of, without_summaries
from survtui.numerics.timeline import NEAR_TIE
from survtui.present.views import FitView

_MOST_NOTICES = 5
_MEASURES = ("risk_score", "survival", "incidence")


@dataclass
class Predictions:
    """`frame` has any identifier, `risk_score`, any `entry`, `time`, `survival` or `incidence`, and `note`."""

    frame: pd.DataFrame
    identifiers: list[str]
    given: pd.DataFrame  # the cells that the model read
    entries: Array  # the times at which the rows are known to be free of the event, or 0
    at: float | None
    notices: list[str]
    meanings: list[str]  # of the risk score, and of the start

    def as_records(self) -> list[dict[str, Any]]:
        frame = self.frame.reset_index().astype(object)
        frame["row"] = [row if isinstance(row, int) else label(row) for row in frame["row"]]
        return frame.where(frame.notna(), None).to_dict("records")

    def _table(self, first_columns: list[list[str]]) -> list[list[str]]:
        columns = list(first_columns)
        if "entry" in self.frame:
            columns.append(["from", *map(text.number, self.entries)])
        for name in filter(self.frame.__contains__, _MEASURES):
            title = "risk score" if name == "risk_score" else f"{name} at {self.at:g}"
            columns.append([title, *("–" if np.isnan(value) else f"{value:z.4f}" for value in self.frame[name])])
        if self.frame.note.any():
            columns.append(["note", *self.frame.note])
        return list(map(list, zip(*columns)))

    def unnamed_table(self, with_inputs: bool) -> list[list[str]]:
        """For a report, which gets passed around: it tells the rows by their numbers alone."""
        inputs = _as_columns(self.given.drop(columns=self.identifiers, errors="ignore")) if with_inputs else []
        return self._table([["row", *map(str, _row_numbers(self.given))], *inputs])

    def view(self) -> FitView:
        names = [["row", *map(label, self.frame.index)], *_as_columns(self.frame[self.identifiers])]
        return FitView(["Predictions for the new rows.", *self.meanings], self._table(names))


def _as_columns(frame: pd.DataFrame) -> list[list[str]]:
    return [[str(name), *map(_cell_text, cells)] for name, cells in frame.items()]


def _row_numbers(frame: pd.DataFrame) -> pd.Index:
    """A data frame's index may hold names or record numbers."""
    if frame.index.name is None and frame.index.dtype.kind in "iu":
        return frame.index
    return pd.RangeIndex(1, len(frame) + 1)


def _cell_text(cell: Any) -> str:
    return "" if pd.isna(cell) else label(cell)


def predict(result: Fitted, predictor: Predictor, frame: pd.DataFrame, at: float | None) -> Predictions:
    notices: list[str] = []
    frame = without_summaries(result.cohort, frame, notices)
    names = list(dict.fromkeys(each.name for each in predictor.inputs))
    given = with_columns_of(result.cohort, frame, names)[names]
    values, notes = predictor.read(given)
    is_usable = np.isfinite(values).all(axis=0)
    own_entries = None if at is None else _entries_before(at, result, frame, notes)
    entries = np.zeros(len(frame)) if own_entries is None else own_entries
    if at is not None:
        is_usable &= entries < at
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
        found.loc[is_usable, "risk_score"] = risk
    if own_entries is not None:
        found["entry"] = entries
    if at is not None:
        found["time"] = at
        last_times = np.full(len(frame), np.inf)
        last_times[is_usable] = predictor.last_times(values[:, is_usable])
        is_late = last_times < at * (1 - NEAR_TIE)
        notes.append(np.full(len(frame), "", object))
        notes[-1][is_late] = [f"follow-up ends at {last:g}" for last in last_times[is_late]]
        if not result.extrapolates:
            _require_followed(result, at, last_times[is_usable].max())
            is_usable &= ~is_late
        heights = predictor.heights_after(values[:, is_usable], entries[is_usable], np.array([at]))[:, 0]
        if predictor.is_of_incidence:
            found.loc[is_usable, "incidence"] = 1 - heights
        else:
            found.loc[is_usable, "survival"] = heights
        is_gone = np.flatnonzero(is_usable)[np.isnan(heights)]
        notes[-1][is_gone], is_usable[is_gone] = "the curve has reached 0 before this entry", False
    elif risk is None:
        raise InputError("this model gives no risk score, so say at which time to predict (--at)")
    found["note"] = _joined(notes)
    notices += _notices(found.note.set_axis(_row_numbers(frame)), is_usable)
    meanings = [] if risk is None else [_risk_meaning(result)]
    if at is None:
        notices.append("For the chance of the event by some time, give that time (--at).")
    else:
        meanings += _start_meaning(result, at, own_entries is not None)
    return Predictions(found, identifiers, given, entries, at, notices, meanings)


def _entries_before(at: float, result: Fitted, frame: pd.DataFrame, notes: list[Array]) -> Array | None:
    """The rows' own entry times, if they have any. Notes on them are added to `notes`."""
    if not (found := entries_of(result.cohort, frame)):
        return None
    entries, own_notes = found
    is_late = entries >= at
    own_notes[is_late] = [f"entry at {entry:g} is not before time {at:g}" for entry in entries[is_late]]
    notes.append(own_notes)
    return entries


def _joined(notes: list[Array]) -> list[str]:
    return ["; ".join(dict.fromkeys(filter(None, own))) for own in zip(*notes)]


def _require_followed(result: Fitted, at: float, last: float) -> None:
    if last < at * (1 - NEAR_TIE):
        raise InputError(
            f"time {at:g} (--at) is past the end of follow-up, at {last:g}, and {result.model} says nothing beyond it"
        )


def _notices(all_notes: pd.Series, is_usable: Array) -> list[str]:
    notices = []
    doubts = (("no prediction", ~is_usable), ("a prediction beyond the data", is_usable & (all_notes != "")))
    for outcome, rows in doubts:
        notes = all_notes[rows]
        if len(notes):
            places = text.listing((f"row {row} ({note})" for row, note in notes.items()), _MOST_NOTICES)
            notices.append(f"There is {outcome} for {text.count(len(notes), 'new row')}: {places}.")
    return notices


def _start_meaning(result: Fitted, at: float, has_entries: bool) -> list[str]:
    entry, name = result.cohort.data.entry, result.cohort.reading.entry
    if entry is None:
        return []
    if at <= entry.min() and not result.extrapolates:
        raise InputError(f"time {at:g} (--at) is before anyone is at risk, from {entry.min():g}")
    if has_entries:
        return [f'Each chance is for someone who is free of the event at their own entry ("{name}").']
    start = f"The chances run from time {entry.min():g}, the first entry."
    if result.extrapolates and entry.min() > 0:
        start = f"The chances run from time 0, and up to the first entry at {entry.min():g} they rest on the law alone."
    return [f'{start} To start from a patient\'s own entry, give "{name}".']


def _risk_meaning(result: Fitted) -> str:
    if result.described.importance or not result.described.log_ratios:
        return "A higher risk score means an earlier event."
    if result.described.coefficient_scale == "log time":
        return "The risk score is minus the log time ratio against an average row."
    return f"The risk score is the log {result.ratio_name} against an average row."
