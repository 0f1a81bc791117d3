"""Read one complete column as numbers, as levels or as event flags."""

import re
import unicodedata
from typing import TYPE_CHECKING, Any

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.errors import InputError
from survtui.text import listing

if TYPE_CHECKING:
    from pandas import Series

_DRESSED_NUMBER = re.compile(r"[^\w]{0,3}[\d.,]*\d\s?\D{0,6}")  # 45%, (1.5), <0.1, $3, 12 kg
_FEW_LEVELS = 10
_PLAIN_CODINGS = ({"0": False, "1": True}, {"false": False, "true": True}, {"no": False, "yes": True})


def label(cell: object) -> str:
    """A cell as a person would type it: 2, not 2.0."""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return unicodedata.normalize("NFC", " ".join(str(cell).split()))


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float | np.number | np.bool_)


def is_meant_as_numbers(cells: Array, counts: Array) -> bool:
    """From a column's different cells and how often each occurs. Such a column is never read as levels."""
    plain = np.array([_is_number(cell) for cell in cells], bool)
    dressed = sum(isinstance(cell, str) and bool(_DRESSED_NUMBER.fullmatch(cell)) for cell in cells[:1000])
    many_dressed = dressed > _FEW_LEVELS and 2 * (dressed + plain[:1000].sum()) > len(cells[:1000])
    return bool(2 * counts[plain].sum() >= counts.sum() or 2 * plain.sum() > len(cells) or many_dressed)


def numbers(column: "Series") -> Array:
    if column.dtype.kind not in "biuf":
        for row, cell in column.items():
            if not _is_number(cell):
                raise InputError(f'column "{column.name}", row {row}: "{cell}" is not a number')
    values = column.to_numpy(dtype=float)
    if not np.isfinite(values).all():
        raise InputError(f'column "{column.name}", row {column.index[np.isinf(values)][0]}: infinite value')
    return values


def levels_and_codes(column: "Series", force: bool, notices: list[str]) -> tuple[tuple[str, ...], Array] | None:
    """The levels of a categorical column and each row's code, or None for a numeric column."""
    if column.dtype.kind in "biuf" and not force:
        return None
    codes, cells = column.factorize(sort=column.dtype.name == "category")
    if column.dtype.name != "category":
        if not force and is_meant_as_numbers(cells.to_numpy(), np.bincount(codes)):
            return None
        order = sorted(cells, key=lambda cell: (0, cell) if _is_number(cell) else (1, label(cell).casefold()))
    else:
        order = list(cells)
    levels: dict[str, str] = {}
    for cell in order:
        levels.setdefault(label(cell).casefold(), label(cell))
    if len(levels) > limits.LEVELS:
        raise InputError(f'column "{column.name}" has {len(levels):,} levels; the limit is {limits.LEVELS}')
    if len(levels) < len(cells):
        notices.append(f'In column "{column.name}", levels that differ only in letter case are taken as one.')
    position = {folded: code for code, folded in enumerate(levels, 1)}
    return tuple(levels.values()), np.array([position[label(cell).casefold()] for cell in cells], float)[codes]


def event_values(column: "Series") -> list[str]:
    """The different values of an event column."""
    return sorted({label(cell).casefold(): label(cell) for cell in column.dropna().unique()}.values())


def plain_coding(values: list[str]) -> dict[str, bool] | None:
    """How to read values whose meaning is beyond doubt."""
    return next((coding for coding in _PLAIN_CODINGS if {v.casefold() for v in values} <= set(coding)), None)


def event_flags(column: "Series", event_value: object) -> Array:
    codes, cells = column.factorize()
    values = event_values(column)
    found = f'column "{column.name}" holds {listing(values)}'
    folded = [label(cell).casefold() for cell in cells]
    if event_value is None:
        coding = plain_coding(values)
        if coding is None:
            rarest = int(np.bincount(codes).argmin())
            place = f" ({label(cells[rarest])} first in row {column.index[codes == rarest][0]})"
            raise InputError(
                f"{found}{place if len(values) > 2 else ''}. Say which value is the event "
                "(--event-value, or data.event_value in a study)"
            )
        return np.array([coding[value] for value in folded])[codes]
    wanted = label(event_value).casefold().removesuffix(".0")
    if wanted not in folded:
        raise InputError(f'no events: the event value is "{label(event_value)}", but {found}')
    return np.array([value == wanted for value in folded])[codes]
