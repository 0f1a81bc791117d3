"""Turn cells that hold numbers as text into numbers, under one decimal mark for the whole file."""

import math
import re
import string
from collections.abc import Collection
from typing import Any

import pandas as pd

from survtui.errors import InputError

_DASHES = {"-", "–", "—"}
_SPREADSHEET_ERRORS = {"#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
_STATA_AND_SAS = {f".{letter}" for letter in ["", "_", *string.ascii_lowercase]}
MISSING = {"", "na", "n/a", "nan", "nat", "<na>", "null", "?"} | _DASHES | _SPREADSHEET_ERRORS | _STATA_AND_SAS
COMMA_NUMBER = re.compile(r"[-+−]?[\d.' \u00a0\u202f]*,[\d.,]*\d([eE][-+]?\d+)?")
_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE | re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{group}' \u00a0\u202f]\d{{3}})+([{mark}]\d*)?")
    for mark, group in ((".", ","), (",", "."))
}
_ASCII = str.maketrans("−０１２３４５６７８９．，＋－", "-0123456789.,+-")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # one thousand, or one and a bit


def settle_numbers(frame: pd.DataFrame, expects_commas: bool = False) -> pd.DataFrame:
    """Cells become floats, stripped text or NaN. A column may end up with both numbers and text."""
    texts = {
        position: {cell: cell.strip().translate(_ASCII) for cell in column.unique() if isinstance(cell, str)}
        for position, (_, column) in enumerate(frame.items())
        if column.dtype == object or isinstance(column.dtype, pd.StringDtype)
    }
    mark = _decimal_mark(frame, texts, expects_commas)
    frame = frame.copy(deep=False)
    for position, cells in texts.items():
        missing = _missing_marks(cells.values())
        values = {cell: _value(text, mark, cell, missing) for cell, text in cells.items()}
        if {str(value).casefold() for value in values.values()} <= {"true", "false", "nan"}:
            values = {
                cell: value.casefold() == "true" if isinstance(value, str) else value for cell, value in values.items()
            }
        settled = [values[cell] if isinstance(cell, str) else cell for cell in frame.iloc[:, position]]
        frame.isetitem(position, pd.Series(settled, index=frame.index))
    return frame


def _parse(text: str, mark: str) -> float | None:
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-+\d{mark}]", "", text)
    elif mark == "," and "." in text:
        return None
    text = text.replace(mark, ".")
    return float(text) if _PLAIN.fullmatch(text) else None


def _missing_marks(texts: Collection[str]) -> set[str]:
    """A dash is a level beside a plus. A dash or "null" is also one beside a single word, such as "present"."""
    others = {text.casefold() for text in texts} - MISSING
    if any(text.startswith("+") and not text[-1].isdigit() for text in others):
        return MISSING - _DASHES
    if others - {"0"} and all(re.fullmatch(r"0|\d\+", text) for text in others):  # grades such as 1+ and 2+
        return MISSING - _DASHES
    if len(others) == 1 and others.pop().isalpha():
        return MISSING - _DASHES - {"null"}
    return MISSING


def _value(text: str, mark: str, original: str, missing: set[str]) -> Any:
    if text.casefold() in missing:
        return math.nan
    number = _parse(text, mark)
    return original.strip() if number is None else number


def _decimal_mark(frame: pd.DataFrame, texts: dict[int, dict[str, str]], expects_commas: bool) -> str:
    """The mark that the file's unambiguous numbers use."""
    seen: dict[str, tuple[int, str]] = {}
    for position, cells in texts.items():
        marked = {cell: text for cell, text in cells.items() if "," in text or "." in text}
        if not marked or 2 * sum(text.lstrip("+-.,")[:1].isdigit() for text in cells.values()) < len(cells):
            continue
        if _reads_as_thousands(cells.values()):
            seen.setdefault("thousands", (position, next(iter(marked))))
        for cell, text in marked.items():
            marks = [mark for mark in ".," if _parse(text, mark) is not None]
            if _EITHER.fullmatch(text):
                seen.setdefault(f"either{text[-4]}", (position, cell))
            elif len(marks) == 1:
                seen.setdefault(marks[0], (position, cell))
                if "." in text and "," in text:
                    seen.setdefault("grouped", (position, cell))

    def place(kind: str) -> str:
        position, cell = seen[kind]
        column = frame.iloc[:, position]
        return f'"{cell.strip()}" (column "{column.name}", row {column.index[column == cell][0]})'

    if "," in seen and "." in seen:
        raise InputError(f"mixes decimal marks: {place(',')} and {place('.')}. Use one of them throughout")
    doubts: dict[str, str | None]  # and what would settle each
    if "," in seen:
        mark, doubts = ",", {"either.": "grouped"}
    else:
        mark, doubts = ".", {"either,": ".", "thousands": None}
        if expects_commas:
            doubts["either."] = "."
    for doubt, settled_by in doubts.items():
        if doubt in seen and settled_by not in seen:
            raise InputError(
                f"{place(doubt)} could have a decimal mark or a thousands separator. "
                "Save the file with commas between cells, decimal points and no thousands separators"
            )
    return mark


def _reads_as_thousands(texts: Collection[str]) -> bool:
    """As in 458 and 1.540: every point has three digits after it, and the largest number has no point."""
    pointed, whole = [], []
    for text in texts:
        if _EITHER.fullmatch(text) and "." in text:
            pointed.append(abs(float(text)))
        elif _PLAIN.fullmatch(text):
            if "." in text:
                return False
            whole.append(abs(float(text)))
    return bool(pointed and whole) and max(pointed) < max(whole) < 1000
