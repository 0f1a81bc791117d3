"""Read the event column."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.choices import option
from survtui.files.labels import label, spellings
from survtui.files.names import words
from survtui.text import listing

_PLAIN_CODINGS = (("0", "1"), ("false", "true"), ("no", "yes"))
# Under these names 1 often marks the rows without the event.
_REVERSED_NAME = re.compile(
    r"c[e]?ns|zens|alive|living|surviv|vital|free\b|\b(lives?|lost|ltfu|no|not|non|active|ongoing|retained|lebt|vivant|viv[oa])\b"
)
_ONE_IS_THE_EVENT = re.compile(r"\b(1 (if )?(dead|died|death|deceased|event|fail|relapse)|0 (if )?(alive|cens))")


def event_values(column: pd.Series) -> list[str]:
    """The different values of an event column."""
    return sorted({label(cell).casefold(): label(cell) for cell in column.dropna().unique()}.values())


def event_counts(column: pd.Series) -> dict[str, int]:
    """The rows of each of those values."""
    totals: Counter[str] = Counter()
    for cell, total in column.value_counts().items():
        totals[label(cell).casefold()] += int(total)
    return {value: totals[value.casefold()] for value in event_values(column)}


def _plain_event(column: pd.Series) -> str | None:
    """The value that says yes, in a column that says only yes or no."""
    values = {value.casefold() for value in event_values(column)}
    for no, yes in _PLAIN_CODINGS:
        if values <= {no, yes}:
            return yes
    return None


def is_plain(column: pd.Series) -> bool:
    """Whether its name and its values leave no doubt about which rows are events."""
    return _plain_event(column) is not None and not _REVERSED_NAME.search(words(column.name))


def refuse_reversed_description(column: pd.Series, description: str) -> None:
    """A variable label, such as "Alive at last contact", can say what a name such as status does not."""
    spoken = words(description)
    if _plain_event(column) and _REVERSED_NAME.search(spoken) and not _ONE_IS_THE_EVENT.search(spoken):
        raise InputError(
            f'column "{column.name}" is described as "{description}", so {_plain_event(column)} may mean that there '
            f"was no event. Say which value is the event {option('event_value')}"
        )


def event_flags(column: pd.Series, event_value: tuple[str, ...] | None) -> Array:
    codes, cells = column.factorize()
    values = event_values(column)
    found = f'column "{column.name}" holds {listing(values)}'
    wanted: set[str] = set()
    if event_value:
        present = set().union(*map(spellings, cells))
        for value in event_value:
            if not spellings(value) & present:
                raise InputError(f'no events have the event value "{value}": {found}')
            wanted |= spellings(value)
    elif is_plain(column):
        wanted = spellings(_plain_event(column))
    else:
        if len(values) > 2:
            rarest = int(np.bincount(codes).argmin())
            found += f" ({label(cells[rarest])} first in row {column.index[codes == rarest][0]})"
        elif _plain_event(column):
            found += f", and by its name {_plain_event(column)} may mean that there was no event"
        advice = f"Say which value is the event {option('event_value')}"
        if len(values) > 2:
            advice += f", and any that compete with it {option('competing')}"
        totals = listing(f"{value} has {total:,}" for value, total in event_counts(column).items())
        raise InputError(f"{found}. {advice}. Of the rows, {totals}")
    return np.array([bool(spellings(cell) & wanted) for cell in cells])[codes]


def cause_codes(column: pd.Series, event_value: tuple[str, ...] | None, competing: tuple[str, ...]) -> Array:
    """0 for censoring, 1 for the event, and 2, 3, ... for the competing values."""
    codes = np.zeros(len(column), np.int64)
    for code, value in enumerate(competing, 2):
        rows = event_flags(column, (value,))
        if codes[rows].any():
            raise InputError(f'the competing value "{value}" is given twice {option("competing")}')
        codes[rows] = code
    if event_value:
        is_event = event_flags(column, event_value)
        if codes[is_event].any():
            both = event_values(column[is_event & (codes > 0)])[0]
            raise InputError(f'"{both}" cannot be both the event and a competing one {option("competing")}')
        codes[is_event] = 1
    elif not codes.all():
        others = codes == 0
        codes[others] = event_flags(column[others], None)
    return codes


def how_counted(column: pd.Series, flags: Array, competed: Array) -> list[str]:
    """A notice, if the column has more than two values, or labels for its codes, or some of them compete."""
    if len(event_values(column)) <= 2 and not competed.any() and column.dtype.name != "category":
        return []

    def tally(rows: Array) -> str:
        totals = column[rows].value_counts()
        return listing(f"{label(value)} ({total:,})" for value, total in totals.items() if total) or "none"

    notice = f'In column "{column.name}", counted as events: {tally(flags)}.'
    if competed.any():
        notice += f" Counted as competing: {tally(competed)}."
    return [f"{notice} Counted as censored: {tally(~flags & ~competed)}."]
