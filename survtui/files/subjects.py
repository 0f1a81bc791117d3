"""Subjects who have several rows, each for one interval of their follow-up."""

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import combined_codes
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.columns import group_codes
from survtui.files.identifiers import first_repeat
from survtui.files.labels import label

_ROUNDING = 1e-12  # of times that were worked out twice


def subject_codes(rows: pd.DataFrame, reading: Reading) -> Array | None:
    """None where no subject's follow-up is spread over several rows."""
    if not reading.id or rows[reading.id].is_unique:
        return None
    if reading.entry:
        return group_codes(rows[reading.id])
    if reading.id in reading.cluster_columns():
        return None
    first, second = first_repeat(rows[reading.id])
    raise InputError(
        f'rows {first} and {second} have the same "{reading.id}". Name the column with the time at which each row '
        f"starts {option('entry')}. If each row has a follow-up of its own, make the subjects clusters "
        f"{option('cluster', reading.id)}"
    )


def check_intervals(rows: pd.DataFrame, data: SurvivalData, reading: Reading) -> None:
    """A subject's rows may leave gaps, but never overlap."""
    earlier, later = _successive_rows(data)
    entry = np.zeros(len(data)) if data.entry is None else data.entry

    def place(is_wrong: Array) -> tuple[int, int, str]:
        first = np.flatnonzero(is_wrong)[later[is_wrong].argmin()]
        return earlier[first], later[first], f"{reading.id} {label(rows[reading.id].iloc[later[first]])}"

    overlaps = entry[later] < data.time[earlier] * (1 - _ROUNDING)
    if overlaps.any():
        one, other, subject = place(overlaps)
        raise InputError(
            f"row {rows.index[other]}: the interval from {entry[other]:g} to {data.time[other]:g} overlaps that of "
            f"row {rows.index[one]}, from {entry[one]:g} to {data.time[one]:g}, and both are of {subject}"
        )
    follows_event = (data.event | data.competed)[earlier]
    if follows_event.any() and not reading.cluster_columns():
        one, other, subject = place(follows_event)
        raise InputError(
            f"row {rows.index[other]}: {subject} is still followed after the event in row {rows.index[one]}. "
            f"If events recur, the errors must allow for that {option('cluster', str(reading.id))}"
        )


def _successive_rows(data: SurvivalData) -> tuple[Array, Array]:
    """Pairs of rows of one subject, the second coming next after the first."""
    assert data.subject is not None
    order = np.lexsort((data.time, data.subject))
    is_same = np.diff(data.subject[order]) == 0
    return order[:-1][is_same], order[1:][is_same]


def joined_groups(groupings: list[Array]) -> Array:
    """Whole numbers from 0, equal for rows that are linked through any of the groupings."""
    codes = [combined_codes([grouping]) for grouping in groupings]
    joined = codes[0]
    while True:
        before = joined
        for own in codes:
            lowest = np.full(own.max() + 1, len(own))
            np.minimum.at(lowest, own, joined)
            joined = lowest[own]
        if np.array_equal(joined, before):
            return combined_codes([joined])


def after_first_event(data: SurvivalData) -> Array:
    """Which rows follow an event of their subject."""
    if data.subject is None:
        return np.zeros(len(data), bool)
    first_event = np.full(data.subject.max() + 1, np.inf)
    has_ended = data.event | data.competed
    np.minimum.at(first_event, data.subject[has_ended], data.time[has_ended])
    return data.time > first_event[data.subject]
