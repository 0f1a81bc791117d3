"""Rows that are no subjects: totals under a table, and rows that were pasted twice."""

import re

import numpy as np
import pandas as pd

from survtui.text import count

_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|totale|sum|summe|gesamt|mean|average|avg|median|mittelwert|moyenne|sd|std ?dev|"
    r"min(imum)?|max(imum)?|count)( ?\(.*\))?:?",
    re.IGNORECASE,
)
_MOST_SUMMARIES = 10
_FEWEST_ROWS = 5  # below which a row may be the sum of the others, or repeat them, by chance


def without_summaries(frame: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    """The frame without the last rows, where they sum up the others."""
    end = len(frame)
    while end > max(_FEWEST_ROWS, len(frame) - _MOST_SUMMARIES) and _sums_up(frame.iloc[:end]):
        end -= 1
        notices.append(f"Left out row {frame.index[end]}: it sums up the rows above it.")
    if end == len(frame):
        return frame
    return frame.iloc[:end].infer_objects()


def summary_word(frame: pd.DataFrame) -> tuple[str, str] | None:
    """The column and the cell with which the last row starts, if that is a word such as "Total"."""
    last = frame.iloc[-1, :50].dropna()
    if len(last) and _SUMMARY.fullmatch(str(last.iloc[0])) and not _is_level(frame[last.index[0]]):
        return last.index[0], last.iloc[0]
    return None


def _sums_up(frame: pd.DataFrame) -> bool:
    """Of the last row. Its first cells are enough to tell."""
    if summary_word(frame):
        return True
    last = frame.iloc[-1, :50].dropna()
    sums = 0
    for name in last.index:
        if frame[name].dtype.kind in "iuf":
            above = frame[name].iloc[:-1]
            sums += bool(last[name] > above.max() and np.isclose(last[name], above.sum(), rtol=1e-4))
    return sums >= 2


def _is_level(column: pd.Series) -> bool:
    """As "total" is beside "partial", in a column of a few words."""
    others = column.iloc[:-1].dropna()
    few = others.unique()
    return (
        len(few) <= min(10, len(others) // 2)
        and len(others) > len(column) // 2
        and all(isinstance(cell, str) for cell in few)
    )


def repeats_notice(rows: pd.DataFrame, time: str) -> list[str]:
    """Where the times are coarse, or in a single place, rows may well be alike by chance."""
    if 3 * rows[time].nunique() < len(rows) or rows[time].duplicated().sum() < _FEWEST_ROWS:
        return []
    is_repeat = rows.iloc[:, :50].assign(**{time: rows[time]}).duplicated()
    if is_repeat.rolling(_FEWEST_ROWS).sum().max() < _FEWEST_ROWS and is_repeat.mean() < 0.4:
        return []
    return [
        f"{count(int(is_repeat.sum()), 'row')} repeat earlier ones, from row {is_repeat.idxmax()}. "
        "They are counted as further subjects, so delete them if they were pasted twice."
    ]
