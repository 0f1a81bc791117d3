"""Find the columns that give the outcome away."""

import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.files.choices import option
from survtui.files.names import words

_AFTERWARDS_NAME = re.compile(
    r"(.* )?(death|died|dead|deceased|dod|alive|censor(ed|ing)?|cnsr|follow ?up|futime|exit|vital status"
    r"|last (seen|contact|visit|known|fu)|surv(ival)? ?(time|days|months|years|status)"
    r"|(os|pfs|dfs|rfs|efs|dss) (time|days|months|years|status|event))( .*)?"
)
_ENTRY_NAME = re.compile(r"t? ?start( time)?|entry( time)?|enter|t0|time ?0")
_MOST_ROWS = 5_000  # are looked at
_FEWEST_ROWS = 20  # below which a covariate may match the outcome by chance
_FEWEST_ALIKE = 5
_MOST_PAIRED = 500  # columns
_SAME = 0.9999  # a correlation that only rounding keeps from 1


class Outcome(NamedTuple):
    """Of each row of a frame."""

    times: Array
    flags: Array


class Leaks(NamedTuple):
    """For each such column, what it does."""

    certain: dict[str, str]
    possible: dict[str, str]


@np.errstate(all="ignore")
def find_leaks(frame: pd.DataFrame, outcome: Outcome) -> Leaks:
    leaks = Leaks({}, {})
    rows = np.argsort(outcome.times, kind="stable")[:: 1 + len(frame) // _MOST_ROWS]
    by_time = Outcome(outcome.times[rows], outcome.flags[rows])
    measured = {}
    for name, column in frame.iloc[rows].items():
        is_numeric = column.dtype.kind in "biuf"
        if is_numeric:
            values = column.to_numpy(float)
        else:
            values = pd.Series(column.factorize()[0]).replace(-1, np.nan).to_numpy(float)
        known = np.isfinite(values)
        own = values[known], Outcome(by_time.times[known], by_time.flags[known])
        if copy := _copy_of(*own, is_numeric):
            leaks.certain[name] = f"it restates the {copy}"
        elif doubt := _doubt_by_name(name, *own) or _doubt_by_values(*own):
            leaks.possible[name] = doubt
        if is_numeric and frame.shape[1] <= _MOST_PAIRED and name not in leaks.certain and known.mean() > 0.5:
            measured[name] = np.where(known, values, values[known].mean())
    if len(measured) >= 2 and len(rows) >= _FEWEST_ROWS:
        for later, earlier in _pairs_that_differ_by(by_time.times, measured):
            leaks.possible[later] = f'minus "{earlier}" is close to the time'
    return leaks


def _correlation(first: Array, second: Array) -> float:
    """Its size. A constant gives NaN, which passes no threshold."""
    first, second = first - first.sum() / len(first), second - second.sum() / len(second)
    return abs(first @ second) / math.sqrt((first @ first) * (second @ second))


def _copy_of(values: Array, outcome: Outcome, is_numeric: bool) -> str | None:
    times, flags = outcome
    if len(values) < _FEWEST_ROWS / 2:
        return None
    if is_numeric and _correlation(values, times) > _SAME:
        return "time"
    if is_numeric and times[0] > 0 and _correlation(values, np.log(times)) > _SAME:
        return "time"
    if len(values) >= _FEWEST_ROWS and _gives_away(values, flags):
        return "event"
    return None


def _gives_away(values: Array, flags: Array) -> bool:
    """One kind of row has a few values that the other kind never has, as "alive" among causes of death."""
    for own, others in ((values[flags], values[~flags]), (values[~flags], values[flags])):
        if len(others) < _FEWEST_ALIKE or len(own) < _FEWEST_ALIKE:
            return False
        distinct = set(own.tolist())
        if len(distinct) <= min(5, len(own) // _FEWEST_ALIKE) and distinct.isdisjoint(others.tolist()):
            return True
    return False


def _doubt_by_name(name: str, values: Array, outcome: Outcome) -> str | None:
    spoken = words(name)
    if _AFTERWARDS_NAME.fullmatch(spoken):
        return "is named like something that is known only after follow-up"
    if looks_like_entry(name, values, outcome.times):
        return f"looks like the time at which each row starts to be at risk {option('entry', name)}"
    return None


def names_an_entry(name: str) -> bool:
    return bool(_ENTRY_NAME.fullmatch(words(name)))


def looks_like_entry(name: str, values: Array, times: Array) -> bool:
    return bool(names_an_entry(name) and values.any() and (values <= times).all())


def _doubt_by_values(values: Array, outcome: Outcome) -> str | None:
    """The rows are in order of time."""
    times, flags = outcome
    if len(values) < _FEWEST_ROWS:
        return None
    if _correlation(values, flags.astype(float)) > 0.95 and _FEWEST_ALIKE <= flags.sum() <= len(flags) - _FEWEST_ALIKE:
        return "is nearly the same as the event"
    is_same = values == times
    if is_same.sum() > 0.3 * len(times) and len(pd.unique(times[is_same])) > 10:
        return "equals the time in many rows"
    if _correlation(values, times) > 0.99 or _is_rounded_time(values):
        return "follows the time almost exactly"
    return None


def _is_rounded_time(values: Array) -> bool:
    """It moves one way only, in steps, as whole years of follow-up do."""
    steps = values[1:] - values[:-1]
    if not ((steps >= 0).all() or (steps <= 0).all()):
        return False
    totals = np.unique(values, return_counts=True)[1]
    return len(totals) <= len(values) / 2 and len(values) - totals.max() >= _FEWEST_ALIKE


def _pairs_that_differ_by(times: Array, columns: dict[str, Array]) -> list[tuple[str, str]]:
    """Such as the years, or the ages, at the end of follow-up and at its start."""
    names, values = list(columns), np.array(list(columns.values()))
    covariance = np.cov(values, times)
    variance, with_time = covariance.diagonal()[:-1], covariance[-1, :-1]
    of_difference = variance[:, None] + variance - 2 * covariance[:-1, :-1]
    together = (with_time[:, None] - with_time) / np.sqrt(of_difference * covariance[-1, -1])  # a correlation
    alone = with_time**2 / (variance * covariance[-1, -1])  # and the square of one
    pairs = []
    for later, earlier in np.argwhere(together > 0.8):
        needs_both = 1 - together[later, earlier] ** 2 < 0.7 * (1 - max(alone[later], alone[earlier]))
        if needs_both and (values[later] >= values[earlier]).mean() > 0.95:
            pairs.append((names[later], names[earlier]))
    return pairs
