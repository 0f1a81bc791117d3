"""Choose a table's time, event and covariates, and keep its complete rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from survtui import limits
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Variables
from survtui.errors import InputError
from survtui.files.columns import event_flags, is_meant_as_numbers, levels_and_codes, numbers
from survtui.text import count, listing, unknown

_ROLE_NAMES = {
    "time": ("time", "duration", "futime", "survtime", "survival_time", "follow_up", "followup", "t"),
    "event": ("event", "status", "dead", "death", "died", "observed", "e"),
}
_IDENTIFIER = re.compile(r"(.*[ _.]|patient|subject|pat|record|row)?id|rownames?|index", re.IGNORECASE)
_SAMPLE_EXTRAS = ("latent_time", "split")  # written by `survtui sample`; the first gives the outcome away


@dataclass(frozen=True, eq=False)
class Cohort:
    """A file's complete rows, and where they came from."""

    data: SurvivalData
    variables: Variables
    row_numbers: Array
    time_column: str | None
    event_column: str | None
    notices: tuple[str, ...]


def guess_column(frame: pd.DataFrame, role: str) -> str | None:
    """The one column whose name says that it is the time, or the event."""
    by_folded = {str(name).casefold().replace(" ", "_"): str(name) for name in frame.columns}
    if role in by_folded:
        return by_folded[role]
    found = [by_folded[name] for name in _ROLE_NAMES[role] if name in by_folded]
    return found[0] if len(found) == 1 else None


def find_column(frame: pd.DataFrame, name: str) -> str:
    if name in frame.columns:
        return name
    alike = [column for column in frame.columns if column.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise InputError(unknown("column", name, frame.columns))
    return str(alike[0])


def default_covariates(frame: pd.DataFrame, taken: Sequence[str | None]) -> tuple[list[str], list[str]]:
    """Every other column that can be a covariate, and notices about those that cannot."""
    chosen, notices = [], []
    numeric = set(frame.select_dtypes(["number", "bool"]).columns)
    for name in frame.columns:
        if name in taken:
            continue
        column, reason = frame[name], None
        if name in _SAMPLE_EXTRAS and all(extra in frame.columns for extra in _SAMPLE_EXTRAS):
            reason = "it describes the simulation, not the subject"
        elif _IDENTIFIER.fullmatch(name) and column.is_unique:
            reason = "it is an identifier"
        elif pd.isna(column.iloc[0]) and column.isna().all():
            reason = "it is empty"
        elif name not in numeric:
            cells = column.value_counts()
            too_many = len(cells) > min(limits.LEVELS, max(10, len(column) // 3))
            if too_many and not is_meant_as_numbers(cells.index.to_numpy(), cells.to_numpy()):
                reason = f"it has {len(cells):,} different texts or dates"
        if reason:
            notices.append(f'Left out column "{name}": {reason}.')
        else:
            chosen.append(name)
    return chosen, notices


def build_cohort(
    frame: pd.DataFrame,
    *,
    time: str | None = None,
    event: str | None = None,
    event_value: object = None,
    covariates: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    outcomes: bool = True,
) -> Cohort:
    """Without `outcomes`, the time and event columns are only kept out of the covariates."""
    time = find_column(frame, time) if time else guess_column(frame, "time")
    event = find_column(frame, event) if event else guess_column(frame, "event")
    for role, column in (("time", time), ("event", event)):
        if outcomes and column is None:
            raise InputError(
                f"say which column is the {role} (--{role}, or data.{role} in a study). "
                f"The columns are {listing(frame.columns)}"
            )
    if time and time == event:
        raise InputError(f'column "{time}" cannot be both the time and the event')
    notices: list[str] = []
    if covariates is None:
        names, notices = default_covariates(frame, (time, event))
    else:
        names = list(dict.fromkeys(find_column(frame, name) for name in covariates))
    if clash := {time, event}.intersection(names):
        raise InputError(f'column "{clash.pop()}" is the outcome, so it cannot be a covariate')
    if len(names) > limits.COVARIATES or len(frame) > limits.ROWS:
        raise InputError(f"more than the limit of {limits.ROWS:,} rows or {limits.COVARIATES:,} covariates")

    frame = _complete_rows(frame, [time, event, *names] if outcomes and time and event else names, notices)
    as_levels = {find_column(frame, name) for name in categorical}
    values, variables = _covariate_values(frame, names, as_levels, notices)
    times, flags = np.zeros(len(frame)), np.zeros(len(frame), bool)
    if outcomes and event:
        times, flags = _times(frame[time]), event_flags(frame[event], event_value)
        if event_value is None and "cens" in event.casefold():
            notices.append(f'In column "{event}", 1, true or yes is taken as the event, not as censoring.')
    return Cohort(SurvivalData(times, flags, values), variables, frame.index.to_numpy(), time, event, tuple(notices))


def _complete_rows(frame: pd.DataFrame, used: list[str], notices: list[str]) -> pd.DataFrame:
    missing = (frame if len(used) == frame.shape[1] else frame[used]).isna()
    incomplete = missing.to_numpy().any(axis=1)
    if not incomplete.any():
        return frame
    by_column = listing(f"{name}: {total:,}" for name, total in missing.sum().items() if total)
    if incomplete.all():
        raise InputError(f"every row has a missing value ({by_column}). Choose fewer covariates")
    notices.append(f"Left out {count(int(incomplete.sum()), 'row')} with missing values ({by_column}).")
    return frame[~incomplete]


def _covariate_values(
    frame: pd.DataFrame, names: list[str], as_levels: set[str], notices: list[str]
) -> tuple[Array, Variables]:
    variables: Variables = dict.fromkeys(names)
    values = np.empty((len(names), len(frame)))
    for position, name in enumerate(names):
        coded = levels_and_codes(frame[name], name in as_levels, notices)
        if coded:
            variables[name], values[position] = coded
        else:
            values[position] = numbers(frame[name])
    return values, variables


def _times(column: pd.Series) -> Array:
    times = numbers(column)
    if times.min() < 0:
        first = int(np.argmax(times < 0))
        raise InputError(f'column "{column.name}", row {column.index[first]}: negative time {times[first]:g}')
    return times
