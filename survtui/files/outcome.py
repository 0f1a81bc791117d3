"""Read everything about a file's rows but their covariates: times, events, subjects, strata, weights and clusters."""

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import combined_codes
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.columns import group_codes, numbers
from survtui.files.complete_rows import rows_with_outcome
from survtui.files.events import cause_codes, event_flags
from survtui.files.identifiers import names_a_subject, refuse_repeated_subjects
from survtui.files.leaks import looks_like_entry, names_an_entry
from survtui.files.missing_codes import refuse_undeclared_codes
from survtui.files.subjects import check_intervals, subject_codes
from survtui.files.times import entry_times, follow_up
from survtui.text import count


def read_outcome(frame: pd.DataFrame, reading: Reading, notices: list[str]) -> tuple[pd.DataFrame, SurvivalData]:
    """The rows that have an outcome, and their data with no covariates."""
    rows = _with_roles_filled(rows_with_outcome(frame, reading), reading)
    refuse_repeated_subjects(rows, reading)
    time = _times(rows, reading, notices)
    data = SurvivalData(time, np.zeros(len(rows), bool), np.empty((0, len(rows))))
    if reading.competing:
        data.cause = cause_codes(rows[reading.event], reading.event_value, reading.competing)
        data.event = data.cause == 1
    else:
        data.event = event_flags(rows[reading.event], reading.event_value)
    if reading.entry:
        data.entry = _entries(rows, reading, time)
    else:
        _question_unused_entry(rows, reading, time, notices)
    if reading.strata:
        data.stratum = combined_codes([group_codes(rows[name]) for name in reading.strata])
    if reading.cluster:
        data.cluster = _clusters(rows[reading.cluster])
    data.subject = subject_codes(rows, reading)
    if data.subject is not None:
        check_intervals(rows, data, reading)
    if not reading.weights:
        return rows, data
    data.weight = _weights(rows[reading.weights])
    counts = data.weight > 0
    if not counts.all():
        notices.append(f'Left out {count(int((~counts).sum()), "row")} whose weight in "{reading.weights}" is 0.')
    return rows[counts], data.take(counts)


def _with_roles_filled(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    for name in reading.design_columns():
        is_blank = rows[name].isna()
        if is_blank.mean() > 0.5:
            raise InputError(f'column "{name}" is blank in most rows, first in row {is_blank.idxmax()}. Fill it in')
        rows = rows[~is_blank]
    return rows


def _times(rows: pd.DataFrame, reading: Reading, notices: list[str]) -> Array:
    column = rows[reading.time]
    if reading.origin:
        return follow_up(column, rows[reading.origin], notices)
    if reading.time and column.dtype.kind in "iuf":
        refuse_undeclared_codes(rows, [reading.time], numbers(column)[None], reading)
    return follow_up(column, None, notices)


def _entries(rows: pd.DataFrame, reading: Reading, time: Array) -> Array | None:
    """None if everyone is at risk from the start."""
    entry = entry_times(rows[reading.entry], rows[reading.origin] if reading.origin else None)
    is_empty = time <= entry
    if is_empty.any():
        first = int(is_empty.argmax())
        raise InputError(
            f'row {rows.index[first]}: the exit at {time[first]:g} ("{reading.time}") is not after the entry at '
            f'{entry[first]:g} ("{reading.entry}"). Both count from the same origin {option("entry")}'
        )
    return entry if entry.any() else None


def _question_unused_entry(rows: pd.DataFrame, reading: Reading, time: Array, notices: list[str]) -> None:
    """Beside several rows for each subject, such a column can only be the start of each interval."""
    for name in filter(names_an_entry, rows.columns):
        is_candidate = name != reading.origin and rows[name].dtype.kind in "iuf"
        if not (is_candidate and looks_like_entry(name, rows[name].to_numpy(float), time)):
            continue
        doubt = f'"{name}" looks like the time at which each row starts to be at risk {option("entry", name)}'
        joining = [reading.id, *filter(names_a_subject, reading.cluster_columns())]
        if any(other and not rows[other].is_unique for other in joining):
            raise InputError(f"subjects have several rows, and column {doubt}")
        notices.append(f"Every row is taken as at risk from time 0, but column {doubt}.")


def _clusters(column: pd.Series) -> Array:
    codes = group_codes(column)
    if not codes.any():
        raise InputError(f'column "{column.name}" has one value, and robust errors need several clusters')
    return codes


def _weights(column: pd.Series) -> Array:
    values = numbers(column)
    if values.min() < 0:
        first = int(np.argmax(values < 0))
        raise InputError(f'column "{column.name}", row {column.index[first]}: negative weight {values[first]:g}')
    if not values.any():
        raise InputError(f'column "{column.name}": every weight is 0')
    return values
