"""What a search has read of a stat at the values of a setting, and what it concludes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

SOLUTION_HEADINGS = ("setting", "value", "lower", "upper", "achieved", "mcse")


class Reading(NamedTuple):
    value: float  # of the setting
    est: float
    mcse: float
    replicates: int  # that did not fail


class Solution(NamedTuple):
    """A limit is None where the interval runs past the range that was searched."""

    value: float | None
    lower: float | None = None
    upper: float | None = None
    problem: str = ""  # why there is no value


def by_value(readings: Iterable[Reading]) -> dict[float, Reading]:
    """Independent readings pooled into one for each value, in rising order."""
    groups: dict[float, list[Reading]] = {}
    for reading in sorted(readings):
        groups.setdefault(reading.value, []).append(reading)
    pooled = {}
    for value, group in groups.items():
        total = sum(each.replicates for each in group)
        est = sum(each.est * each.replicates for each in group) / total
        mcse = math.hypot(*(each.mcse * each.replicates for each in group)) / total
        pooled[value] = Reading(value, est, mcse, total)
    return pooled


def spread_of(readings: list[Reading]) -> float:
    """The pooled standard deviation of one replicate."""
    squares = sum((each.mcse * each.replicates) ** 2 for each in readings)
    return math.sqrt(squares / sum(each.replicates for each in readings))
