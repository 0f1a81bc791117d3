"""Choose a table's time, event and covariates, and keep its complete rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from survtui import limits
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Variables
from survtui.core.features import NO_FEATURES, Feature
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.columns import group_codes, levels_and_codes, numbers
from survtui.files.complete_rows import complete_rows, missing_notice
from survtui.files.default_covariates import default_covariates
from survtui.files.events import how_counted, refuse_reversed_description
from survtui.files.missing_codes import refuse_undeclared_codes, without_codes
from survtui.files.names import with_columns_found
from survtui.files.outcome import read_outcome
from survtui.files.stray_rows import repeats_notice, without_summaries
from survtui.files.subjects import joined_groups
from survtui.files.table import Table
from survtui.text import listing

_FEATURE_OF_FIELD = {
    "entry": Feature.ENTRY,
    "cause": Feature.COMPETING,
    "subject": Feature.CHANGING,
    "stratum": Feature.STRATA,
    "weight": Feature.WEIGHTS,
    "cluster": Feature.CLUSTERS,
}


@dataclass(frozen=True, eq=False)
class Cohort:
    """A file's complete rows, and where they came from."""

    data: SurvivalData
    variables: Variables
    row_numbers: Array
    reading: Reading  # with every default and guess filled in
    frame: pd.DataFrame  # all the rows and columns, with the codes for a missing value made blank
    notices: tuple[str, ...]

    @property
    def hidden(self) -> frozenset[str]:
        """The variables that were read for some method, and are no default terms."""
        return frozenset(self.variables) - set(self.reading.covariates or ())

    @cached_property
    def units(self) -> Array | None:
        """Equal for rows that share a subject or a cluster, so that resampling can keep them together."""
        groupings = [codes for codes in (self.data.subject, self.data.cluster) if codes is not None]
        for name, values in zip(self.variables, self.data.values):
            if name in self.reading.of_methods.clusters:
                groupings.append(values)
        return joined_groups(groupings) if groupings else None

    @property
    def causes(self) -> tuple[str, ...]:
        """The values of the event column that compete, whose codes are 2, 3, ..."""
        if self.data.cause is None:
            return ()
        return self.reading.competing or ()

    @property
    def features(self) -> Feature:
        features = NO_FEATURES
        for field, feature in _FEATURE_OF_FIELD.items():
            if getattr(self.data, field) is not None:
                features |= feature
        return features


def build_cohort(table: Table, reading: Reading, *, outcomes: bool = True) -> Cohort:
    """Without `outcomes`, the time and event columns are only kept out of the covariates."""
    notices = []
    if len(table.sheets) > 1:
        notices.append(f'Read the sheet "{table.sheet}".')
    reading = with_columns_found(reading, table.frame.columns)
    _check_roles(reading, table.frame, outcomes)
    frame = rows = without_codes(without_summaries(table.frame, notices), reading, notices)
    outcome, used = None, []
    if outcomes:
        if reading.event in table.descriptions and not reading.event_value:
            refuse_reversed_description(frame[reading.event], table.descriptions[reading.event])
        rows, outcome = read_outcome(frame, reading, notices)
        notices += repeats_notice(rows, str(reading.time))
        used = [*reading.outcome_columns(), *reading.design_columns()]

    are_named = reading.covariates is not None
    if reading.covariates is None:
        defaults = default_covariates(rows, reading, outcome)
        names = defaults.safe
        defaults.require_clear()
        notices += defaults.notices()
    else:
        names = list(reading.covariates)
    reading = replace(reading, sheet=table.sheet, covariates=tuple(names))
    names = list(dict.fromkeys([*names, *reading.of_methods.names()]))
    if len(names) > limits.COVARIATES or len(frame) > limits.ROWS:
        raise InputError(f"more than the limit of {limits.ROWS:,} rows or {limits.COVARIATES:,} covariates")

    flags = None if outcome is None else outcome.event
    is_complete = complete_rows(rows[names], flags, are_named)
    rows = rows[is_complete]
    notices += missing_notice(frame[list(dict.fromkeys([*used, *names]))])
    values, variables = _covariate_values(rows, names, reading, notices)
    if outcome is not None:
        data = replace(outcome.take(is_complete), values=values)
        notices += how_counted(rows[reading.event], data.event, data.competed)
    else:
        data = SurvivalData(np.zeros(len(rows)), np.zeros(len(rows), bool), values)
    return Cohort(data, variables, rows.index.to_numpy(), reading, frame, tuple(notices))


def _check_roles(reading: Reading, frame: pd.DataFrame, outcomes: bool) -> None:
    for role in ("time", "event"):
        if outcomes and getattr(reading, role) is None:
            raise InputError(f"say which column is the {role} {option(role)}. The columns are {listing(frame.columns)}")
    roles: dict[str, str] = {}
    for role in ("time", "origin", "event", "entry", "weights"):
        if name := getattr(reading, role):
            if name in roles:
                raise InputError(f'column "{name}" cannot be both the {roles[name]} and the {role}')
            roles[name] = role
    for role, names in (("id", [reading.id]), ("strata", reading.strata or ()), ("cluster", [reading.cluster])):
        for name in names:
            if name and name in (reading.time, reading.event):
                raise InputError(f'column "{name}" cannot be both the {roles[name]} and the {role}')
    for name in (reading.time, reading.event):
        if name in (reading.covariates or ()):
            raise InputError(f'column "{name}" is the outcome, so it cannot be a covariate')


def _covariate_values(
    frame: pd.DataFrame, names: list[str], reading: Reading, notices: list[str]
) -> tuple[Array, Variables]:
    variables: Variables = dict.fromkeys(names)
    values = np.empty((len(names), len(frame)))
    as_levels = set(reading.categorical or ())
    of_methods = reading.of_methods
    only_labels = {*of_methods.strata, *of_methods.clusters} - {*(reading.covariates or ()), *of_methods.others}
    for position, name in enumerate(names):
        if name in only_labels and frame[name].nunique() > limits.LEVELS:
            values[position] = group_codes(frame[name])
            continue
        coded = levels_and_codes(frame[name], name in as_levels, notices)
        if coded:
            variables[name], values[position] = coded
        else:
            values[position] = numbers(frame[name])
    refuse_undeclared_codes(frame, names, values, reading)  # a level's code never lies apart
    return values, variables
