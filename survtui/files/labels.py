"""Cells as people read and type them."""

import math
import unicodedata
from decimal import Decimal
from numbers import Integral, Real


class Labelled(str):
    """A value label of Stata or SPSS, which remembers the code that it stands for."""

    code: object


def label(cell: object) -> str:
    """A cell as a person would type it: 2, not 2.0."""
    if isinstance(cell, Real | Decimal) and not isinstance(cell, Integral) and float(cell).is_integer():
        return str(math.floor(cell))
    return unicodedata.normalize("NFC", " ".join(str(cell).split()))


def spellings(cell: object) -> set[str]:
    """A value that the user gives means a cell when they share one of these."""
    if isinstance(cell, Labelled):
        return spellings(str(cell)) | spellings(cell.code)
    try:
        return {label(float(label(cell)))}
    except ValueError:
        return {label(cell).casefold()}
