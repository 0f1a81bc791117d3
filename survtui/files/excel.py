"""Choose and read the sheet of a workbook that holds the data."""

import io
from collections.abc import Collection
from contextlib import suppress

import pandas as pd

from survtui.errors import InputError
from survtui.files.cells import settle_numbers
from survtui.files.choices import Reading, option
from survtui.files.header import LOOK_AHEAD, header_row, names_among
from survtui.files.names import with_columns_found
from survtui.files.table import Table, tidy
from survtui.text import listing, unknown


class SheetNeeded(InputError):
    """More than one sheet could hold the data."""

    def __init__(self, sheets: tuple[str, ...]) -> None:
        super().__init__(sheets)
        self.sheets = sheets

    def __str__(self) -> str:
        return f"the sheets {listing(self.sheets)} each hold a table. Say which to read {option('sheet')}"


def read_excel(content: bytes, reading: Reading, wanted: Collection[str] = ()) -> Table:
    with pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as workbook:
        sheets = tuple(sheet.title for sheet in workbook.book.worksheets)
        if reading.sheet:
            name = _sheet_named(reading.sheet, sheets)
        elif wanted:
            name = _sheet_with_columns(workbook, wanted)
        else:
            name = _sheet_with_data(workbook, reading)
        try:
            return Table(tidy(settle_numbers(_body(workbook, name, wanted=wanted))), name, sheets)
        except InputError as error:
            raise InputError(f'sheet "{name}": {error}') from None


def _sheet_named(name: str, sheets: tuple[str, ...]) -> str:
    for sheet in sheets:
        if sheet.casefold().split() == name.casefold().split():
            return sheet
    raise InputError(unknown("sheet", name, sheets))


def _body(workbook: pd.ExcelFile, sheet: str, rows: int | None = None, wanted: Collection[str] = ()) -> pd.DataFrame:
    cells = workbook.parse(sheet, header=None, dtype=object, na_filter=False, nrows=rows)
    header = header_row([[str(cell) for cell in row] for row in cells.head(LOOK_AHEAD).to_numpy()], wanted)
    body = cells.iloc[header + 1 :].replace("", None).infer_objects()
    return body.set_axis(body.index + 1).set_axis(list(cells.iloc[header]), axis=1)


def _visible_sheets(workbook: pd.ExcelFile) -> list[str]:
    return [sheet.title for sheet in workbook.book.worksheets if sheet.sheet_state == "visible"]


def _sheet_with_columns(workbook: pd.ExcelFile, wanted: Collection[str]) -> str:
    matches = {}
    for sheet in _visible_sheets(workbook):
        with suppress(InputError):
            matches[sheet] = names_among(_body(workbook, sheet, LOOK_AHEAD, wanted).columns, wanted)
    best = [sheet for sheet in matches if matches[sheet] == max(matches.values())]
    if not best:
        raise InputError(f"no visible sheet has any of the columns {listing(wanted)}")
    if len(best) > 1:
        raise InputError(f"the sheets {listing(best)} each have these columns. Save the right one by itself")
    return best[0]


def _sheet_with_data(workbook: pd.ExcelFile, reading: Reading) -> str:
    """The one visible sheet that has the time and event columns, or else the one that has a table."""
    visible = _visible_sheets(workbook)
    if len(visible) == 1:
        return visible[0]
    with_table, with_outcome = [], []
    for sheet in visible:
        try:
            names = [" ".join(str(name).split()) for name in _body(workbook, sheet, LOOK_AHEAD).columns]
            with_table.append(sheet)
            found = with_columns_found(reading, names)
        except InputError:
            continue
        if found.time and found.event:
            with_outcome.append(sheet)
    candidates = with_outcome or with_table
    if not candidates:
        raise InputError("no visible sheet holds a table")
    if len(candidates) > 1:
        raise SheetNeeded(tuple(candidates))
    return candidates[0]
