"""Read text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import math
from collections.abc import Collection, Sequence
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from survtui import limits
from survtui.errors import InputError
from survtui.files.cells import COMMA_NUMBER, settle_numbers
from survtui.files.header import LOOK_AHEAD, NUMBER_LIKE, header_row, names_among

_SEPARATORS = "\t;|, "  # the comma comes late, because it may be the decimal mark
_FEWEST_LINES = 20
_ENOUGH_CHARACTERS = 1_000_000


def read_delimited(content: bytes, wanted: Collection[str] = ()) -> pd.DataFrame:
    csv.field_size_limit(limits.DATA_BYTES)  # under the wrong separator, a whole line is one field
    stream = io.StringIO(_decoded(content), newline=None)
    lines = _first_lines(stream)
    separator = _separator_around(wanted, lines) if wanted else _separator(lines)
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    header = header_row(rows, wanted)
    names = _column_names(rows, header)
    if stream.getvalue().count("\n") * len(names) > limits.CELLS:
        raise InputError(f"more than the limit of {limits.CELLS:,} cells")

    frame = _parse(stream, separator, header, names)
    has_decimal_commas = False
    for _, column in frame.select_dtypes(exclude="number").items():
        cells = [cell for cell in column.unique() if isinstance(cell, str)]
        _refuse_swallowed_rows(column, cells, separator, len(names))
        has_decimal_commas |= any(COMMA_NUMBER.fullmatch(cell.strip()) for cell in cells)
    expects_commas = separator == ";"
    if has_decimal_commas or _may_have_thousands(frame, expects_commas):
        frame = _parse(stream, separator, header, names, dtype=object)  # 1.234 may not be what pandas took it for
    return settle_numbers(frame, expects_commas)


def _decoded(content: bytes) -> str:
    # The library's measure of mess would refuse text with many accents, or prefer Windows-1252 to valid UTF-8.
    matches = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    if not matches:
        raise InputError("is not text in UTF-8, UTF-16 or Windows-1252")
    return str(max(matches, key=lambda match: match.multi_byte_usage))


def _first_lines(stream: io.StringIO) -> list[str]:
    lines = []
    for line in stream:
        lines.append(line)
        if len(lines) == LOOK_AHEAD or (len(lines) >= _FEWEST_LINES and stream.tell() > _ENOUGH_CHARACTERS):
            break
    return lines


def _parse(stream: io.StringIO, separator: str, header: int, names: list[str], **options: Any) -> pd.DataFrame:
    stream.seek(0)
    try:
        frame = pd.read_csv(
            stream,
            sep=separator,
            skiprows=header + 1,
            names=range(len(names)),
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=["", "NA", "."],
            float_precision="round_trip",
            **options,
        )
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        stream.seek(0)
        for row, cells in enumerate(csv.reader(stream, delimiter=separator, skipinitialspace=True), 1):
            if row > header and len(cells) > len(names):
                raise InputError(_too_wide(row, len(cells), len(names))) from None
        raise InputError(f"row {row}: a quotation mark is never closed. Remove it") from None
    return frame.set_axis(frame.index + header + 2).set_axis(names, axis=1)


def _refuse_swallowed_rows(column: pd.Series, cells: list[str], separator: str, width: int) -> None:
    """A note may run over several lines, but not lines that look like rows."""
    for cell in cells:
        if "\n" not in cell or cell.count(separator) < width - 1:
            continue
        if any(NUMBER_LIKE.fullmatch(piece) for piece in cell.replace("\n", separator).split(separator)):
            raise InputError(
                f'column "{column.name}", row {column.index[column == cell][0]}: a quotation mark opens here and '
                "swallows the rows below it. Remove it"
            )


def _may_have_thousands(frame: pd.DataFrame, expects_commas: bool) -> bool:
    """Whether some column's values are those that 1.540 beside 458 would give."""
    sizes = np.abs(frame.select_dtypes("floating").to_numpy(float, na_value=0))
    is_whole = sizes == sizes.round()
    could_be_grouped = (sizes > 1) & (sizes < 1000) & (sizes == sizes.round(3))
    suspect = (is_whole | could_be_grouped).all(axis=0) & ~is_whole.all(axis=0)
    if not expects_commas:
        suspect &= sizes.max(axis=0, where=is_whole, initial=0) > sizes.max(axis=0, where=~is_whole, initial=0)
    return bool(suspect.any())


def _separator(lines: Sequence[str]) -> str:
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    for separator in _SEPARATORS:
        widths = [len(row) for row in csv.reader(filled, delimiter=separator, skipinitialspace=True)]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            return separator
    raise InputError("holds no table with a time and an event column" if filled else "is empty")


def _separator_around(wanted: Collection[str], lines: Sequence[str]) -> str:
    """The one that sets apart the most of these names."""

    def most_names(separator: str) -> int:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return max((names_among(row, wanted) for row in rows), default=0)

    return max(_SEPARATORS, key=most_names)


def _column_names(rows: Sequence[Sequence[str]], header: int) -> list[str]:
    names = list(rows[header])
    body = [(row, cells) for row, cells in enumerate(rows, 1) if row > header + 1 and "".join(cells).strip()]
    one_wider = all(len(cells) == len(names) + 1 for _, cells in body) and any(cells[-1] for _, cells in body)
    if one_wider and len({cells[0] for _, cells in body}) == len(body):
        names.insert(0, "")  # R's write.table leaves the row names out of the header
    for row, cells in body:
        if "".join(cells[len(names) :]).strip():
            raise InputError(_too_wide(row, len(cells), len(names)))
    return names + [""] * (max((len(cells) for _, cells in body), default=0) - len(names))


def _too_wide(row: int, cells: int, names: int) -> str:
    return f"row {row} has {cells} cells but the header has {names}. Is a comma or separator unquoted?"
