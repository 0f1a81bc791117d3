"""Read the rows that a model is to predict for, in the terms of the cohort that it was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.cohort import Cohort
from survtui.files.columns import is_number
from survtui.files.labels import label, spellings
from survtui.files.missing_codes import columns_with_own_codes, without_codes
from survtui.files.names import find_column
from survtui.files.stray_rows import summary_word
from survtui.files.times import entry_times, holds_dates
from survtui.text import listing


@dataclass(frozen=True)
class Input:
    """A column that a prediction needs, and what the cohort has in it."""

    name: str
    typical: str  # the median, or the commonest level
    levels: dict[str, set[str]] = field(default_factory=dict)  # each with its spellings
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def of_levels(cls, column: pd.Series, codes: Array) -> "Input":
        """`codes` number the rows' levels from 1."""
        cells = pd.DataFrame({"cell": column.to_numpy(object), "code": codes}).drop_duplicates()
        levels = {}
        for _, own in cells.groupby("code").cell:
            levels[label(own.iloc[0])] = set().union(*map(spellings, own))
        commonest = int(np.bincount(codes.astype(int)).argmax())
        return cls(str(column.name), list(levels)[commonest - 1], levels)

    @classmethod
    def of_numbers(cls, name: str, values: Array) -> "Input":
        median = float(np.quantile(values, 0.5, method="lower"))
        return cls(name, label(float(f"{median:.4g}")), low=float(values.min()), high=float(values.max()))

    def read(self, cell: Any) -> float:
        """The number, or the level's code."""
        if pd.isna(cell):
            raise InputError(f"{self.name} is missing")
        if self.levels:
            return self._code_of(cell)
        cell = getattr(cell, "code", cell)  # behind a value label
        if not is_number(cell) or not np.isfinite(float(cell)):
            raise InputError(f'{self.name} is "{label(cell)}", not a number')
        return float(cell)

    def _code_of(self, cell: Any) -> float:
        names = list(self.levels)
        if label(cell) in names:
            return names.index(label(cell)) + 1
        # A label says more than its code, which another file may use for something else.
        for wanted in (spellings(str(cell)), spellings(cell)):
            alike = [code for code, own in enumerate(self.levels.values(), 1) if own & wanted]
            if len(alike) == 1:
                return alike[0]
        raise InputError(f'{self.name} is "{label(cell)}", and the fitted rows have only {listing(names, 8)}')


def covariate_input(cohort: Cohort, name: str) -> Input:
    values = cohort.data.values[list(cohort.variables).index(name)]
    if cohort.variables[name]:
        return Input.of_levels(cohort.frame[name].loc[cohort.row_numbers], values)
    return Input.of_numbers(name, values)


def label_input(cohort: Cohort, name: str) -> Input:
    """For a column whose values only tell rows apart, as those of strata do."""
    column = cohort.frame[name].loc[cohort.row_numbers]
    return Input.of_levels(column, column.factorize(sort=column.dtype != object)[0] + 1)


def with_columns_of(cohort: Cohort, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """These columns, spelt as in the cohort, and with its codes for a missing value made blank."""
    found, lacking = {}, []
    for name in names:
        try:
            found[name] = frame[find_column(frame.columns, name)]
        except InputError:
            lacking.append(f'"{name}"')
    if lacking:
        raise InputError(f"the model needs {listing(lacking)}, and the new rows have only {listing(frame.columns)}")
    coded = columns_with_own_codes(cohort.frame, cohort.reading)
    wanted = pd.DataFrame(found, frame.index).reindex(columns=list(dict.fromkeys([*names, *coded])))
    return without_codes(wanted, cohort.reading, [])


def without_summaries(cohort: Cohort, frame: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    """Without last rows such as "Mean". A few new rows cannot show whether the word is a level, but the cohort can."""
    while len(frame) > 1 and (found := summary_word(frame)):
        name, word = found
        if _has_column(cohort.frame, name):
            cells = cohort.frame[find_column(cohort.frame.columns, name)].dropna().unique()
            if word.casefold() in {label(cell).casefold() for cell in cells}:
                break
        notices.append(f'Left out the new row that starts with "{word}": it sums up the rows above it.')
        frame = frame.iloc[:-1].infer_objects()
    return frame


def _has_column(frame: pd.DataFrame, name: str) -> bool:
    return name.casefold() in {column.casefold() for column in frame.columns}


def entries_of(cohort: Cohort, frame: pd.DataFrame) -> tuple[Array, Array] | None:
    """Each new row's entry time and a note about it. None unless both the fit and the new rows have that column."""
    name, origin, data = cohort.reading.entry, cohort.reading.origin, cohort.data
    if not name or data.entry is None or not _has_column(frame, name):
        return None
    column = with_columns_of(cohort, frame, [name])[name]
    if origin and (holds_dates(column) or not holds_dates(cohort.frame[origin])):
        both = with_columns_of(cohort, frame, [name, origin])[[name, origin]].dropna()
        times = entry_times(both[name], both[origin]) if len(both) else np.empty(0)
        column = pd.Series(times, both.index, float).reindex(frame.index)
        name = f"{name} since {origin}"
    entries, notes = values_of(column, Input(name, "", low=float(data.entry.min()), high=float(data.time.max())))
    notes[entries < 0] = f"{name} is negative"
    return np.where(entries < 0, np.nan, entries), notes


def values_of(column: pd.Series, wanted: Input) -> tuple[Array, Array]:
    """Each row's value and a note about it. The value is NaN where the cell cannot be used."""
    positions, cells = column.factorize(use_na_sentinel=False)
    values, notes = np.full(len(cells), np.nan), np.full(len(cells), "", object)
    if column.dtype.kind in "iuf" and not wanted.levels:  # then only the odd cell needs reading by itself
        values = np.nan_to_num(cells.to_numpy(float, na_value=np.nan), nan=np.nan, posinf=np.nan, neginf=np.nan)
    for index in np.flatnonzero(np.isnan(values)).tolist():
        try:
            values[index] = wanted.read(cells[index])
        except InputError as error:
            notes[index] = str(error)
    for index in np.flatnonzero((values < wanted.low) | (values > wanted.high)).tolist():
        notes[index] = f"{wanted.name} is {values[index]:g}, outside the fitted {wanted.low:g} to {wanted.high:g}"
    return values[positions], notes[positions]
