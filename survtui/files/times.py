"""Read the follow-up time: a number, a time difference, or the days between two dates."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.choices import option
from survtui.files.columns import is_number, numbers
from survtui.files.labels import label
from survtui.files.names import words

_DAY = pd.Timedelta(days=1)
_DIFFERENCE = re.compile(r"-?[\d.]+ days?,?( \+?[\d:.]+)?")  # as pandas and R write one
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_LIKE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d|(\d\d?[-/.]\d\d?[-/.]|\d\d?\W?{_MONTH}\W?|{_MONTH} \d\d?,? )\d\d).*", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?([ T].*)?")
_DATE_PARTS = re.compile(r"\d+|[^\W\d]+")
_ORDERS = ("%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d")
_CLOCKS = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_PACKED = ("%Y%m%d", "%d%m%Y", "%m%d%Y")
_SHORT = ("%Y%m", "%y%m%d", "%d%m%y", "%m%d%y")
_YEAR = 365 * _DAY
_YEARS = (1900, 2100)
_EXCEL_DAYS = (29_221, 51_136)  # 1980 to 2040


def follow_up(column: pd.Series, origin: pd.Series | None, notices: list[str]) -> Array:
    """From complete columns."""
    if origin is not None:
        times = _between(origin, column, notices)
    elif _is_difference(column.iloc[0]):
        times = _days(column)
        notices.append(f'The time is column "{column.name}", in days.')
    elif holds_dates(column) or _counts_from_an_epoch(column):
        raise InputError(
            f'column "{column.name}", row {column.index[0]}: this looks like a date, not a length '
            f"of time. Name the column with the date on which follow-up starts {option('origin')}"
        )
    else:
        times = numbers(column)
    if times.min() < 0:
        first = int(np.argmax(times < 0))
        problem = f'column "{column.name}", row {column.index[first]}: negative time {times[first]:g}'
        if origin is not None:
            problem += f', because it comes before "{origin.name}"'
        raise InputError(problem)
    return times


def entry_times(column: pd.Series, origin: pd.Series | None) -> Array:
    """From complete columns. Beside an origin that is a date, plain numbers are the days since then."""
    if origin is not None and holds_dates(origin) and not holds_dates(column):
        origin = None
    return follow_up(column, origin, [])


def holds_dates(column: pd.Series) -> bool:
    """As dates, as text, or as numbers such as 20140316."""
    if column.dtype.kind in "iuf":
        return bool(_packed_formats(column))
    cells = column.dropna().head(20)
    dates = sum(isinstance(cell, date) or bool(_DATE_LIKE.fullmatch(str(cell))) for cell in cells)
    return 2 * dates > len(cells)


def _packed_formats(column: pd.Series) -> dict[str, pd.Series]:
    """The dates that numbers spell, under each format that suits them all."""
    values = column.to_numpy(float)
    values = values[~np.isnan(values)]
    if not len(values) or values.min() < 1e6 or values.max() >= 1e8 or (values % 1).any():
        return {}
    texts = pd.Series(values).map("{:08.0f}".format)
    readings = {form: pd.to_datetime(texts, format=form, errors="coerce") for form in _PACKED}
    return {form: dates for form, dates in readings.items() if dates.dt.year.between(*_YEARS).all()}


def _counts_from_an_epoch(column: pd.Series) -> bool:
    """Calendar years, months such as 201403, or the day numbers that a spreadsheet keeps for dates."""
    if column.dtype.kind not in "iuf" or (column % 1).any():
        return False
    if {"date", "dt"} & set(words(column.name).split()) and column.min() > 1000:
        return True
    are_months = (column // 100).between(*_YEARS).all() and (column % 100).between(1, 12).all()
    return len(column) >= 10 and (are_months or column.between(*_YEARS).all() or column.between(*_EXCEL_DAYS).all())


def _is_difference(cell: object) -> bool:
    return isinstance(cell, timedelta) or bool(_DIFFERENCE.fullmatch(str(cell)))


def _days(column: pd.Series) -> Array:
    if column.dtype.kind != "m":
        _require(column, column.map(_is_difference), "a number of days")
    days = pd.to_timedelta(column, errors="coerce") / _DAY
    _require(column, days.notna(), "a number of days")
    return days.to_numpy(float)


def _require(column: pd.Series, is_right: pd.Series, wanted: str) -> None:
    wrong = column[~is_right.to_numpy(bool)]
    if len(wrong):
        raise InputError(f'column "{column.name}", row {wrong.index[0]}: "{label(wrong.iloc[0])}" is not {wanted}')


def _between(origin: pd.Series, end: pd.Series, notices: list[str]) -> Array:
    if not (holds_dates(origin) or holds_dates(end)):
        if _are_short_dates(pd.concat([origin, end])):
            raise InputError(
                f'column "{end.name}", row {end.index[0]}: {label(end.iloc[0])} looks like a date of six digits, '
                "which could be read in several ways. Write dates as 2014-03-16"
            )
        notices.append(f'The time is "{end.name}" minus "{origin.name}".')
        return numbers(end) - numbers(origin)
    both = pd.concat([origin.astype(object), end.astype(object)], ignore_index=True)
    codes, cells = both.factorize()
    readings = [dates[codes] for dates in _readings(pd.Series(cells, dtype=object))]
    for column, is_date in zip((origin, end), np.split(~np.isnat(readings[0]), 2)):
        _require(column, pd.Series(is_date), "a date like the others. Write dates as 2014-03-16")
    for other in readings[1:]:
        differs = other != readings[0]
        if differs.any():
            column = (origin, end)[int(differs.argmax()) // len(end)]
            row = int(differs.argmax()) % len(end)
            raise InputError(
                f'column "{column.name}", row {column.index[row]}: the date {label(column.iloc[row])} could have '
                "the day or the month first. Write dates as 2014-03-16"
            )
    notices.append(f'The time is the days from "{origin.name}" to "{end.name}".')
    starts, ends = np.split(readings[0], 2)
    _refuse_placeholder(origin, starts)
    _refuse_placeholder(end, ends)
    return (ends - starts) / np.timedelta64(1, "D")


def _are_short_dates(cells: pd.Series) -> bool:
    """As 201403, 140316 or 160314 are. Other numbers of that size would not all have a month in the same place."""
    if cells.dtype.kind not in "iuf" or (cells % 1).any() or not 1e4 < cells.max() < 1e6 or cells.nunique() < 6:
        return False
    texts = cells.drop_duplicates().map("{:06.0f}".format)
    return any(pd.to_datetime(texts, format=form, errors="coerce").notna().all() for form in _SHORT)


def _refuse_placeholder(column: pd.Series, dates: Array) -> None:
    """The first or last day of a year, far from every other date, stands for "unknown" or "not yet"."""
    distinct = pd.DatetimeIndex(np.unique(dates))
    if len(distinct) < 3:
        return
    for extreme, others in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        gap = abs(others - extreme).min()
        is_far = gap > max(10 * _YEAR, others[-1] - others[0]) or (extreme.year == _YEARS[0] and gap > _YEAR)
        if is_far and (extreme.is_year_start or extreme.is_year_end):
            rows = column[dates == extreme]
            shown = label(rows.iloc[0])
            raise InputError(
                f'column "{column.name}", row {rows.index[0]}: {shown} looks like a stand-in for a date, since the '
                f"others run from {others[0]:%Y} to {others[-1]:%Y}. A censored row needs the date on which it was "
                f"last seen. Declare a date that is unknown {option('missing', shown)}"
            )


def _readings(cells: pd.Series) -> list[Array]:
    """The dates under each order of day and month that explains the most cells. NaT stands for the rest."""
    texts = cells.map(label)
    is_packed = cells.map(is_number).astype(bool)
    is_clear = cells.map(lambda cell: isinstance(cell, date)).astype(bool) | texts.str.fullmatch(_YEAR_FIRST)
    clear = _parsed(texts[is_clear], "ISO8601")
    spaced = texts[~is_clear & ~is_packed].map(lambda text: " ".join(_DATE_PARTS.findall(text)))
    packed = [_parsed(texts[is_packed].str.zfill(8), form) for form in _PACKED]
    written = [_in_order(spaced, order) for order in _ORDERS]
    return [
        pd.concat([clear, numbered, worded]).sort_index().to_numpy("datetime64[us]")
        for numbered in _most_complete(packed)
        for worded in _most_complete(written)
    ]


def _parsed(texts: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    return dates.where(dates.dt.year.between(*_YEARS))


def _in_order(texts: pd.Series, order: str) -> pd.Series:
    """With a year of two or four digits, and perhaps a time of day."""
    dates = pd.Series(pd.NaT, texts.index, "datetime64[ns]")
    for year in ("%Y", "%y"):
        for clock in _CLOCKS:
            dates = dates.fillna(_parsed(texts[dates.isna()], f"{order} {year}{clock}"))
    return dates


def _most_complete(readings: list[pd.Series]) -> list[pd.Series]:
    most = max(dates.count() for dates in readings)
    return [dates for dates in readings if dates.count() == most]
