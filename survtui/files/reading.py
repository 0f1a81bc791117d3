"""Find the table in a file or a data frame."""

import os
import warnings
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from survtui import limits
from survtui.errors import InputError, explain
from survtui.files import examples, labelled, run_copy
from survtui.files.cells import settle_numbers
from survtui.files.choices import Reading
from survtui.files.delimited import read_delimited
from survtui.files.excel import SheetNeeded, read_excel
from survtui.files.identifiers import names_a_subject
from survtui.files.labels import label
from survtui.files.table import Table, tidy

_EXCEL = (".xlsx", ".xlsm")
_UNREADABLE = (".xls", ".ods", ".rds", ".rdata", ".rda", ".parquet")
_NO_SHEETS = "only an Excel workbook has sheets to choose from"


def open_table(source: str | os.PathLike[str], reading: Reading, wanted: Collection[str] = ()) -> Table:
    """From a path, or the name of an example."""
    source = os.fspath(source)
    path = examples.locate(source)
    name = source if examples.example_named(source) else str(path)
    return read_table(read_bytes(path), name, reading, wanted)


def table_of(data: object, reading: Reading, wanted: Collection[str] = ()) -> Table:
    if isinstance(data, pd.DataFrame):
        return table_of_frame(data, reading)
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"the data must be a pandas data frame or the path of a file, not a {type(data).__name__}")
    return open_table(data, reading, wanted)


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_char_device():
            raise InputError(f"{path} is a device, not a file")
        if path.stat().st_size > limits.DATA_BYTES:
            raise InputError(f"{path}: larger than the limit of {limits.DATA_BYTES:,} bytes")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(explain(error)) from None


def read_table(content: bytes, name: str, reading: Reading, wanted: Collection[str] = ()) -> Table:
    """The name's ending says what the format is. `wanted` are the columns to look for, in a file with no outcome."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return _read_format(content, Path(name).suffix.lower(), reading, wanted)
    except SheetNeeded:
        raise
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Exception as error:  # each format's library has its own family of errors
        raise InputError(f"{name}: cannot be read as a table ({explain(error)})") from None


def _read_format(content: bytes, suffix: str, reading: Reading, wanted: Collection[str]) -> Table:
    if run_copy.is_copy(content):
        return run_copy.read_copy(content, reading.sheet)
    if suffix in _UNREADABLE:
        raise InputError(f"{suffix} files cannot be read. Save the data as .csv or .xlsx")
    if suffix in _EXCEL:
        return read_excel(content, reading, wanted)
    if reading.sheet:
        raise InputError(_NO_SHEETS)
    if suffix in labelled.READERS:
        return labelled.read_labelled(content, suffix)
    return Table(tidy(read_delimited(content, wanted)))


def table_of_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    """Messages name a row by its index if that tells the rows apart, and otherwise by its position."""
    if reading.sheet:
        raise InputError(_NO_SHEETS)
    if frame.empty:
        raise InputError("the data frame has no rows")
    frame = frame.set_axis([label(name) for name in frame.columns], axis=1)
    if frame.columns.has_duplicates:
        raise InputError(f'two columns are named "{frame.columns[frame.columns.duplicated()][0]}"')
    if frame.index.nlevels > 1 or frame.index.has_duplicates or frame.index.hasnans:
        subjects = [name for name in frame.index.names if names_a_subject(str(name)) and name not in frame.columns]
        frame = frame.reset_index(subjects).reset_index(drop=True)
    try:
        return Table(settle_numbers(frame))
    except TypeError as error:
        raise InputError(f"each cell of the data frame must hold one value ({error})") from None
