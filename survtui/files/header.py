"""Find the row of column names among titles and notes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from survtui.errors import InputError
from survtui.files.cells import MISSING
from survtui.files.labels import label
from survtui.text import listing

LOOK_AHEAD = 200  # rows
NUMBER_LIKE = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")


def names_among(cells: Sequence[str], wanted: Collection[str]) -> int:
    """How many of the wanted column names these cells have."""
    return len({label(cell).casefold() for cell in cells} & {name.casefold() for name in wanted})


def header_row(rows: Sequence[Sequence[str]], wanted: Collection[str] = ()) -> int:
    """The first row about as wide as the data, so that titles and notes above it are passed over.

    Where the names are known, it is the first with the most of them, and the table may be of any shape.
    """
    if wanted:
        matches = [names_among(row, wanted) for row in rows]
        if not any(matches):
            raise InputError(f"has none of the columns {listing(wanted)}")
        return matches.index(max(matches))
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    numeric = [sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in cells) for cells in filled]
    data_widths = Counter(len(cells) for cells, numbers in zip(filled, numeric) if numbers and len(cells) > 1)
    if not data_widths:
        raise InputError("has no rows of data")
    width = max(data_widths, key=lambda size: (data_widths[size], size))
    wide = [
        index for index, cells in enumerate(filled) if len(cells) >= max(2, width - 1) and not cells[0].startswith("# ")
    ]
    header = wide[0]
    for later in wide[1:]:
        is_names = not numeric[later] and not any(cell.casefold() in MISSING for cell in filled[later])
        if not is_names or len(filled[later]) <= len(filled[header]):
            break
        header = later
    if numeric[header] and NUMBER_LIKE.fullmatch(filled[header][0]) and 2 * numeric[header] >= width:
        raise InputError(f"row {header + 1} holds numbers where the header with column names should be")
    return header
