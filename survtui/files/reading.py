"""Find the table in a CSV, TSV, Excel or Stata file.

The result is a frame of the file's own cells, indexed by the row numbers that an editor or a
spreadsheet shows.
"""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from survtui import limits
from survtui.errors import InputError, explain
from survtui.files.cells import COMMA_NUMBER, MISSING, settle_numbers

_LOOK_AHEAD = 200
_NUMBER_LIKE = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_char_device():
            raise InputError(f"{path} is a device, not a file")
        if path.stat().st_size > limits.DATA_BYTES:
            raise InputError(f"{path}: larger than the limit of {limits.DATA_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(explain(error)) from None


def read_table(content: bytes, name: str) -> pd.DataFrame:
    suffix = Path(name).suffix.lower()
    reader = {".xlsx": _read_excel, ".xlsm": _read_excel, ".dta": _read_stata}.get(suffix, _read_delimited)
    try:
        if suffix in (".xls", ".ods", ".sav", ".rds", ".rdata", ".sas7bdat", ".parquet"):
            raise InputError(f"{suffix} files cannot be read. Save the data as .csv, .xlsx or .dta")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return _tidy(reader(content))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Exception as error:  # each format's library has its own family of errors
        raise InputError(f"{name}: cannot be read as a table ({explain(error)})") from None


def _read_stata(content: bytes) -> pd.DataFrame:
    frame = pd.read_stata(io.BytesIO(content))
    return frame.set_axis(frame.index + 1)


def _read_excel(content: bytes) -> pd.DataFrame:
    sheets = pd.read_excel(io.BytesIO(content), sheet_name=None, header=None, dtype=object, na_filter=False)
    tables = [sheet for sheet in sheets.values() if sheet.shape[0] > 1 and sheet.shape[1] > 1]
    if not tables:
        raise InputError("no sheet holds a table")
    cells = tables[0]
    header = _header_row([[str(cell) for cell in row] for row in cells.head(_LOOK_AHEAD).to_numpy()])
    body = cells.iloc[header + 1 :].replace("", None).infer_objects()
    return settle_numbers(body.set_axis(body.index + 1).set_axis(list(cells.iloc[header]), axis=1))


def _read_delimited(content: bytes) -> pd.DataFrame:
    decoded = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise InputError("is not text in UTF-8, UTF-16 or Windows-1252")
    stream = io.StringIO(str(decoded), newline=None)
    lines = list(islice(stream, _LOOK_AHEAD))
    separator = _separator(lines)
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    header = _header_row(rows)
    names = _column_names(rows, header)
    if stream.getvalue().count("\n") * len(names) > limits.CELLS:
        raise InputError(f"more than the limit of {limits.CELLS:,} cells")

    def parse(**options: Any) -> pd.DataFrame:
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
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            stream.seek(0)
            for row, cells in enumerate(csv.reader(stream, delimiter=separator), 1):
                if row > header and len(cells) > len(names):
                    raise InputError(_too_wide(row, len(cells), len(names))) from None
            raise InputError(f"a quotation mark is never closed ({error})") from None
        return frame.set_axis(frame.index + header + 2).set_axis(names, axis=1)

    frame = parse()
    cells = (str(cell) for _, column in frame.select_dtypes(exclude="number").items() for cell in column.unique())
    if any(COMMA_NUMBER.fullmatch(cell.strip()) for cell in cells):
        frame = parse(dtype=object)  # beside decimal commas, 1.234 may not be what pandas took it for
    return settle_numbers(frame)


def _separator(lines: Sequence[str]) -> str:
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    for separator in "\t;|, ":  # the comma comes late, because it may be the decimal mark
        widths = [len(row) for row in csv.reader(filled, delimiter=separator, skipinitialspace=True)]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            return separator
    raise InputError("holds no table with a time and an event column" if filled else "is empty")


def _header_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row about as wide as the data, so that titles and notes above it are passed over."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    numeric = [sum(bool(_NUMBER_LIKE.fullmatch(cell)) for cell in cells) for cells in filled]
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
    if numeric[header] and _NUMBER_LIKE.fullmatch(filled[header][0]) and 2 * numeric[header] >= width:
        raise InputError(f"row {header + 1} holds numbers where the header with column names should be")
    return header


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


def _tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows, empty columns and row names."""
    frame = frame.dropna(how="all")
    kept: dict[str, pd.Series] = {}
    for position, (heading, column) in enumerate(frame.items(), 1):
        name = " ".join(str(heading).split())
        if not name or name.startswith("Unnamed: "):
            if column.isna().all() or (not kept and column.is_unique):
                continue
            name = f"column {position}"
        if name in kept:
            raise InputError(f'two columns are named "{name}"')
        kept[name] = column
    if frame.empty:
        raise InputError("has no rows of data")
    return pd.DataFrame(kept)
