"""Numbers and words that stand for a missing value, such as 999."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.labels import label, spellings
from survtui.files.names import find_column, words
from survtui.text import count

NO_CODE = "none"  # says that outlying numbers are real
_NINES = [10**digits - below for digits in range(2, 10) for below in (1, 2, 3)]  # 99, 98, 97, 999, ...
_REPEATS = [int(digit * length) for digit in "78" for length in range(2, 7)]  # 77, 777, 88, ...
_LARGE_CODES = [9, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, *_NINES, *_REPEATS]
_USUAL_CODES = frozenset([*_LARGE_CODES, *(-code for code in _LARGE_CODES), -1, -7, -8])
_AMOUNT_NAME = re.compile(r"dos[ei]|\b(gy|mg|score)\b")  # of which some subjects really get none


def _declared(frame: pd.DataFrame, reading: Reading) -> tuple[set[str], dict[str, set[str]]]:
    """The codes for every column, and those given as COLUMN=CODE."""
    everywhere: set[str] = set()
    by_column: dict[str, set[str]] = {}
    for entry in reading.missing or ():
        name, _, code = entry.rpartition("=")
        if name.strip("<> "):
            by_column.setdefault(find_column(frame.columns, name), set()).update(spellings(code))
        else:
            everywhere |= spellings(entry)
    return everywhere, by_column


def columns_with_own_codes(frame: pd.DataFrame, reading: Reading) -> list[str]:
    """Those that are named in a COLUMN=CODE."""
    return list(_declared(frame, reading)[1])


def without_codes(frame: pd.DataFrame, reading: Reading, notices: list[str]) -> pd.DataFrame:
    """The frame with the declared codes made blank."""
    everywhere, by_column = _declared(frame, reading)
    if not (everywhere - {NO_CODE} or by_column):
        return frame
    coded = {}
    for name, column in frame.items():
        is_code = _is_any_of(column, (everywhere | by_column.get(name, set())) - {NO_CODE})
        if is_code.any():
            coded[name] = is_code
    if reading.time in coded and reading.time not in by_column and len(coded) > 1:
        times = frame[reading.time]
        is_code = coded[reading.time]
        if times.dtype.kind in "iuf":  # the code for an unknown age may well be somebody's days of follow-up
            is_real = is_code & times.between(times[~is_code].min(), times[~is_code].max())
            coded[reading.time] = is_code & ~is_real
            for code in map(label, times[is_real].unique()):
                notices.append(
                    f'In column "{reading.time}", {code} lies among the other times and is taken as real. '
                    f"If it is not, add {reading.time}={code} to the codes for a missing value."
                )
    blanked = {name: frame[name].mask(is_code).infer_objects() for name, is_code in coded.items()}
    return pd.concat([frame.drop(columns=list(blanked)), pd.DataFrame(blanked, frame.index)], axis=1)[frame.columns]


def _is_any_of(column: pd.Series, codes: set[str]) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column.isin(pd.to_numeric(list(codes), errors="coerce")) & column.notna()
    return column.isin([cell for cell in column.dropna().unique() if spellings(cell) & codes])


def refuse_undeclared_codes(frame: pd.DataFrame, names: Sequence[str], values: Array, reading: Reading) -> None:
    """`values` has a row for each of these columns of the frame."""
    everywhere, by_column = _declared(frame, reading)
    if NO_CODE in everywhere:
        return
    for name, numbers, lowest, highest in zip(names, values, values.min(axis=1), values.max(axis=1)):
        if NO_CODE in by_column.get(name, ()):
            continue
        found = None
        if _is_usual(lowest) or _is_usual(highest):
            found = _outlying_code(numbers)
        if not found and lowest == 0 and not _AMOUNT_NAME.search(words(name)):
            found = _outlying_zero(numbers)
        if found:
            code, low, high = found
            rows = frame.index[numbers == code]
            shown = label(round(code, 2))
            given = ",".join([*(reading.missing or ()), shown if code else f"{name}=0"])
            raise InputError(
                f'column "{name}", row {rows[0]}: {shown} looks like a code for a missing value. It is in '
                f"{count(len(rows), 'row')}, and the other values run from {low:g} to {high:g}. Declare it "
                f"{option('missing', given)}, or give {NO_CODE} in its place if it is real"
            )


def _is_usual(value: float) -> bool:
    return float(f"{value:.7g}") in _USUAL_CODES or value in _USUAL_CODES  # Stata keeps 99.9 in single precision


def _outlying_code(numbers: Array) -> tuple[float, float, float] | None:
    """A usual code that lies apart from the other values, and their range."""
    distinct, totals = np.unique(numbers, return_counts=True)
    ordinary = [value for value in distinct if not _is_usual(value)]
    if len(ordinary) < 2:
        return None
    low, high = ordinary[0], ordinary[-1]
    # Working outwards, a code that is near the rest joins them.
    for code, total in zip(distinct[distinct > high], totals[distinct > high]):
        if code > 0 and _lies_apart(code, total, code - high, high - low):
            return float(code), low, high
        high = code
    for code, total in zip(distinct[distinct < low][::-1], totals[distinct < low][::-1]):
        is_only_negative = low >= 0 and low - code > 1 and len(ordinary) > 5
        if code < 0 and (is_only_negative or _lies_apart(code, total, low - code, high - low)):
            return float(code), low, high
        low = code
    return None


def _outlying_zero(numbers: Array) -> tuple[float, float, float] | None:
    """A few zeros far below many other values, as among ages or weights."""
    others = numbers[numbers > 0]
    if len(others) < 0.85 * len(numbers) or others.min() <= np.ptp(others) / 2 or len(np.unique(others)) < 15:
        return None
    return 0.0, others.min(), others.max()


def _lies_apart(code: float, total: int, gap: float, span: float) -> bool:
    is_heaped = total >= 3 and abs(code) >= 99
    return gap > span or (is_heaped and gap > span / 3)
