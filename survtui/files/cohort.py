"""Choose a table's time, event and covariates, and keep its complete rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from survtui import limits
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Variables
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.columns import levels_and_codes, numbers
from survtui.files.complete_rows import complete_rows, missing_notice, rows_with_outcome
from survtui.files.default_covariates import default_covariates
from survtui.files.events import event_flags, how_counted
from survtui.files.identifiers import refuse_repeated_subjects
from survtui.files.leaks import Outcome
from survtui.files.missing_codes import refuse_undeclared_codes, without_codes
from survtui.files.names import with_columns_found
from survtui.files.table import Table
from survtui.files.times import follow_up
from survtui.text import listing


@dataclass(frozen=True, eq=False)
class Cohort:
    """A file's complete rows, and where they came from."""

    data: SurvivalData
    variables: Variables
    row_numbers: Array
    reading: Reading  # with every default and guess filled in
    frame: pd.DataFrame  # all the rows and columns, with the codes for a missing value made blank
    notices: tuple[str, ...]


def build_cohort(table: Table, reading: Reading, *, outcomes: bool = True) -> Cohort:
    """Without `outcomes`, the time and event columns are only kept out of the covariates."""
    notices = []
    if len(table.sheets) > 1:
        notices.append(f'Read the sheet "{table.sheet}".')
    reading = with_columns_found(reading, table.frame.columns)
    _check_roles(reading, table.frame, outcomes)
    frame = rows = without_codes(table.frame, reading, notices)
    outcome, used = None, []
    if outcomes:
        rows, outcome = read_outcome(frame, reading, notices)
        used = reading.outcome_columns()

    if reading.covariates is None:
        defaults = default_covariates(rows, reading, outcome)
        names = defaults.safe
        defaults.require_clear()
        notices += defaults.notices()
    else:
        names = list(reading.covariates)
    if len(names) > limits.COVARIATES or len(frame) > limits.ROWS:
        raise InputError(f"more than the limit of {limits.ROWS:,} rows or {limits.COVARIATES:,} covariates")

    flags = outcome.flags if outcome else None
    is_complete = complete_rows(rows[names], flags, are_named=reading.covariates is not None)
    rows = rows[is_complete]
    notices += missing_notice(frame, [*used, *names], len(rows))
    values, variables = _covariate_values(rows, names, reading, notices)
    if outcome:
        data = SurvivalData(outcome.times[is_complete], outcome.flags[is_complete], values)
        notices += how_counted(rows[reading.event], data.event)
    else:
        data = SurvivalData(np.zeros(len(rows)), np.zeros(len(rows), bool), values)
    reading = replace(reading, sheet=table.sheet, covariates=tuple(names))
    return Cohort(data, variables, rows.index.to_numpy(), reading, frame, tuple(notices))


def read_outcome(frame: pd.DataFrame, reading: Reading, notices: list[str]) -> tuple[pd.DataFrame, Outcome]:
    """The rows that have a time and an event, and those."""
    rows = rows_with_outcome(frame, reading)
    refuse_repeated_subjects(rows)
    column = rows[reading.time]
    if reading.origin:
        times = follow_up(column, rows[reading.origin], notices)
    else:
        if reading.time and column.dtype.kind in "iuf":
            refuse_undeclared_codes(rows, [reading.time], numbers(column)[None], reading)
        times = follow_up(column, None, notices)
    return rows, Outcome(times, event_flags(rows[reading.event], reading.event_value))


def _check_roles(reading: Reading, frame: pd.DataFrame, outcomes: bool) -> None:
    for role in ("time", "event"):
        if outcomes and getattr(reading, role) is None:
            raise InputError(f"say which column is the {role} {option(role)}. The columns are {listing(frame.columns)}")
    for first, second in (("time", "event"), ("time", "origin"), ("origin", "event")):
        name = getattr(reading, first)
        if name and name == getattr(reading, second):
            raise InputError(f'column "{name}" cannot be both the {first} and the {second}')
    for name in (reading.time, reading.event):
        if name in (reading.covariates or ()):
            raise InputError(f'column "{name}" is the outcome, so it cannot be a covariate')


def _covariate_values(
    frame: pd.DataFrame, names: list[str], reading: Reading, notices: list[str]
) -> tuple[Array, Variables]:
    variables: Variables = dict.fromkeys(names)
    values = np.empty((len(names), len(frame)))
    as_levels = set(reading.categorical or ())
    for position, name in enumerate(names):
        coded = levels_and_codes(frame[name], name in as_levels, notices)
        if coded:
            variables[name], values[position] = coded
        else:
            values[position] = numbers(frame[name])
    refuse_undeclared_codes(frame, names, values, reading)  # a level's code never lies apart
    return values, variables
