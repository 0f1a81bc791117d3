"""Two arms' events and numbers at risk, for a whole batch of replicates, and what is read off them.

A row is one integer: its time's bits, which sort as the time does, with the event and the arm in the two lowest.
So one sort of plain integers puts a replicate in order.
"""

from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import kernel
from survtui.numerics.timeline import NEAR_TIE

ABSENT = -1  # the arm of a row that takes no part
_LAST_KEY = np.iinfo(np.int64).max
_NEAR_TIE_BITS = int(NEAR_TIE * 2**52)


class RiskTable(NamedTuple):
    """Each replicate has an entry for each time with an event, and they fill the start of the last axis."""

    entries: Array  # how many each replicate has
    time: Array
    at_risk: Array  # replicates x arms x entries
    events: Array
    last_time: Array  # replicates x arms; -1 for an arm with no rows


def risk_table(time: Array, event: Array, arm: Array) -> RiskTable:
    """All three are replicates x rows."""
    replicates, rows = time.shape
    keys = np.empty((replicates, rows), np.int64)
    _pack(np.ascontiguousarray(time).view(np.int64), event, arm, keys)
    keys.sort(axis=1)
    counts = np.empty((2, replicates, 2, rows))
    last_time = np.full((replicates, 2), -1.0)
    table = RiskTable(np.empty(replicates, np.int64), np.empty((replicates, rows)), counts[0], counts[1], last_time)
    _tabulate(keys, keys.view(np.float64), table)
    return table


@kernel
def _pack(time_bits: Array, event: Array, arm: Array, keys: Array) -> None:
    for r in range(len(keys)):
        for i in range(keys.shape[1]):
            key = (time_bits[r, i] & (_LAST_KEY - 3)) | (2 * event[r, i]) | (arm[r, i] & 1)
            keys[r, i] = _LAST_KEY if arm[r, i] == ABSENT else key


@kernel
def _tabulate(keys: Array, times: Array, table: RiskTable) -> None:
    for r in range(len(keys)):
        own, at_risk, events, entry_time = keys[r], table.at_risk[r], table.events[r], table.time[r]
        rows = treated = 0
        for i in range(len(own)):
            rows += own[i] != _LAST_KEY
            treated += (own[i] & 1) * (own[i] != _LAST_KEY)
        for i in range(rows - 1, -1, -1):
            if table.last_time[r, own[i] & 1] < 0:
                table.last_time[r, own[i] & 1] = times[r, i]
                if table.last_time[r, 1 - (own[i] & 1)] >= 0:
                    break
        entry = start = deaths = treated_deaths = treated_leaving = 0
        for i in range(rows):
            is_event, is_treated = (own[i] >> 1) & 1, own[i] & 1
            deaths += is_event
            treated_deaths += is_event & is_treated
            treated_leaving += is_treated
            if i + 1 < rows and own[i + 1] - own[i] <= _NEAR_TIE_BITS:
                continue
            # Written whether or not there was an event, and kept only if there was: a branch would be mispredicted.
            place = np.uint64(entry)
            entry_time[place] = times[r, np.uint64(start)]
            at_risk[0, place], at_risk[1, place] = rows - start - treated, treated
            events[0, place], events[1, place] = deaths - treated_deaths, treated_deaths
            entry += deaths > 0
            start, treated = i + 1, treated - treated_leaving
            deaths = treated_deaths = treated_leaving = 0
        table.entries[r] = entry


@kernel
def curve_summaries(table: RiskTable, end: float, out: Array) -> None:
    """Fill 4 x replicates x arms: Kaplan-Meier survival at `end`, the area up to it, and the variance of each."""
    limit = end * (1 + NEAR_TIE)
    for r in range(len(table.entries)):
        for arm in range(2):
            time, at_risk, events = table.time[r], table.at_risk[r, arm], table.events[r, arm]
            survival, area, previous = 1.0, 0.0, 0.0
            # Sums of w, w A and w A², w being Greenwood's term and A the area so far.
            plain = linear = squared = 0.0
            for k in range(table.entries[r]):
                if time[k] > limit:
                    break
                area += survival * (time[k] - previous)
                previous = time[k]
                remaining = at_risk[k] - events[k]
                term = events[k] / (at_risk[k] * remaining) if remaining else 0.0
                plain, linear, squared = plain + term, linear + term * area, squared + term * area * area
                survival *= remaining / at_risk[k] if at_risk[k] else 1.0
            area += survival * max(0.0, end - previous)
            out[0, r, arm], out[1, r, arm] = survival, area
            out[2, r, arm] = survival * survival * plain
            out[3, r, arm] = max(0.0, area * area * plain - 2 * area * linear + squared)
