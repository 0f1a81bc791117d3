"""Rows in order of falling time, so that every risk set is a prefix."""

from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import kernel

NEAR_TIE = 2.0**-26


class Timeline(NamedTuple):
    order: Array  # the original position of each row
    time: Array  # with near ties merged
    event: Array  # 1.0 or 0.0; among equal times the events come last
    ties: Array  # start and end of each run of two or more events at one time


def make_timeline(time: Array, event: Array) -> Timeline:
    n = len(time)
    order, merged, flags, ties = (np.empty(n, np.int64), np.empty(n), np.empty(n), np.empty((n // 2, 2), np.int64))
    runs = _arrange(time, event, time.argsort(), order, merged, flags, ties)
    return Timeline(order, merged, flags, ties[:runs])


@kernel
def _arrange(time: Array, event: Array, rising: Array, order: Array, merged: Array, flags: Array, ties: Array) -> int:
    n = len(time)
    for i in range(n):
        row = np.uint64(rising[n - 1 - i])
        order[i], merged[i], flags[i] = row, time[row], event[row]
    start = runs = 0
    for end in range(1, n + 1):
        if end < n and merged[end - 1] - merged[end] <= NEAR_TIE * merged[end - 1]:
            continue
        if end - start > 1:
            first_event = start
            for i in range(start, end):
                merged[i] = merged[end - 1]
                if flags[i] == 0:
                    order[i], order[first_event] = order[first_event], order[i]
                    flags[i], flags[first_event] = flags[first_event], 0.0
                    first_event += 1
            if end - first_event > 1:
                ties[runs, 0], ties[runs, 1] = first_event, end
                runs += 1
        start = end
    return runs
