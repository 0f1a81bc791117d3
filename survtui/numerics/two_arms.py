"""Two arms' events and numbers at risk, for a whole batch of replicates, and what is read off them.

A row is one integer: its time's bits, which sort as the time does, with the event and the arm in the two lowest.
So one sort of plain integers puts a replicate in order.
"""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import inner, int64, kernel
from survtui.numerics.linear import dot
from survtui.numerics.timeline import NEAR_TIE

ABSENT = -1  # the arm of a row that takes no part
_LAST_KEY = np.iinfo(np.int64).max
_NEAR_TIE_BITS = int(NEAR_TIE * 2**52)


class RiskTable(NamedTuple):
    """Each replicate has an entry for each time with an event, stratum after stratum, at the start of the last axis."""

    entries: Array  # how many each replicate has
    time: Array
    at_risk: Array  # replicates x arms x entries
    events: Array
    starts_stratum: Array
    last_time: Array  # replicates x arms; -1 for an arm with no rows


def risk_table(time: Array, event: Array, arm: Array, stratum: Array | None) -> RiskTable:
    """All are replicates x rows. A row with a negative time takes no part."""
    replicates, rows = time.shape
    keys = np.empty((replicates, rows), np.int64)
    _pack(np.ascontiguousarray(time).view(np.int64), event, arm, keys)
    if stratum is None:
        keys.sort(axis=1)
        stratum = np.empty((replicates, 0), np.int64)
    else:
        keys, stratum = _sorted_within_strata(keys, stratum)
    table = RiskTable(
        entries=np.empty(replicates, np.int64),
        time=np.empty((replicates, rows + 1)),
        at_risk=np.empty((replicates, 2, rows + 1)),
        events=np.empty((replicates, 2, rows + 1)),
        starts_stratum=np.zeros((replicates, rows + 1), bool),
        last_time=np.full((replicates, 2), -1.0),
    )
    _tabulate(keys, keys.view(np.float64), stratum, table)
    return table


def _sorted_within_strata(keys: Array, stratum: Array) -> tuple[Array, Array]:
    """Several times as quick as `lexsort`, because NumPy sorts small integers by radix."""
    starts = np.arange(len(keys))[:, None] * keys.shape[1]
    order = keys.argsort(axis=1) + starts
    codes = stratum.astype(np.min_scalar_type(stratum.max())).take(order)
    order = order.take(codes.argsort(axis=1, kind="stable") + starts)
    return keys.take(order), stratum.take(order)


@kernel
def _pack(time_bits: Array, event: Array, arm: Array, keys: Array) -> None:
    for r in range(len(keys)):
        own_bits, own_event, own_arm, own_keys = time_bits[r], event[r], arm[r], keys[r]
        for i in range(len(own_keys)):
            key = (own_bits[i] & ~3) | (2 * own_event[i]) | (own_arm[i] & 1)
            own_keys[i] = _LAST_KEY if (own_arm[i] == ABSENT) | (own_bits[i] < 0) else key


@kernel
def _tabulate(keys: Array, times: Array, stratum: Array, table: RiskTable) -> None:
    for r in range(len(keys)):
        start, entries = 0, int64(0)
        while start < keys.shape[1]:
            end = start + 1 if stratum.shape[1] else keys.shape[1]
            while end < stratum.shape[1] and stratum[r, end] == stratum[r, start]:
                end += 1
            present = end
            while present > start and keys[r, present - 1] == _LAST_KEY:
                present -= 1
            table.starts_stratum[r, entries] = True
            entries = _add_stratum(keys[r][start:present], times[r][start:present], table, r, entries)
            start = end
        table.entries[r] = entries


@inner
def _add_stratum(keys: Array, times: Array, table: RiskTable, r: int, entries: int) -> int:
    """Returns the number of entries after it."""
    rows, treated = len(keys), 0
    for i in range(rows):
        treated += keys[i] & 1
    for arm in range(2):
        for i in range(rows - 1, -1, -1):
            if keys[i] & 1 == arm:
                table.last_time[r, arm] = max(table.last_time[r, arm], times[i])
                break
    entry_time, control_at_risk, treated_at_risk = table.time[r], table.at_risk[r, 0], table.at_risk[r, 1]
    control_events, treated_events = table.events[r, 0], table.events[r, 1]
    first = deaths = treated_deaths = treated_leaving = 0
    for i in range(rows):
        is_event, is_treated = (keys[i] >> 1) & 1, keys[i] & 1
        deaths += is_event
        treated_deaths += is_event & is_treated
        treated_leaving += is_treated
        if i + 1 < rows and keys[np.uint64(i + 1)] - keys[i] <= _NEAR_TIE_BITS:
            continue
        # Written whether or not there was an event, and kept only if there was: a branch would be mispredicted.
        place = np.uint64(entries)
        entry_time[place] = times[np.uint64(first)]
        control_at_risk[place], treated_at_risk[place] = rows - first - treated, treated
        control_events[place], treated_events[place] = deaths - treated_deaths, treated_deaths
        entries += deaths > 0
        first, treated = i + 1, treated - treated_leaving
        deaths = treated_deaths = treated_leaving = 0
    return entries


@inner
def _survival_before(table: RiskTable, r: int, frozen_from: float, out: Array) -> None:
    """The pooled Kaplan-Meier curve of each entry's stratum, just before its time or before `frozen_from`."""
    survival, limit = 1.0, frozen_from * (1 - NEAR_TIE)
    for k in range(len(out)):
        if table.starts_stratum[r, k]:
            survival = 1.0
        out[k] = survival
        if table.time[r, k] < limit:
            survival *= 1 - (table.events[r, 0, k] + table.events[r, 1, k]) / (
                table.at_risk[r, 0, k] + table.at_risk[r, 1, k]
            )


@inner
def _multiply_by_power(base: Array, power: float, out: Array) -> None:
    if power == 1:
        for k in range(len(out)):
            out[k] *= base[k]
    elif power == -1:
        for k in range(len(out)):
            out[k] /= base[k]
    elif power:
        for k in range(len(out)):
            out[k] *= exp(power * log(base[k])) if base[k] > 0 else 0.0


@kernel
def weighted_scores(table: RiskTable, pairs: Array, modest: float, scores: Array, covariance: Array) -> None:
    """Log-rank scores, positive when arm 1 has fewer events than expected, for each (rho, gamma) of `pairs`.

    With `modest`, the weight is instead 1 / S up to that time. The variance is hypergeometric.
    """
    work, weights = np.empty((4, table.time.shape[1])), np.empty((len(pairs), table.time.shape[1]))
    is_weighted = modest > 0 or pairs.any()
    for r in range(len(scores)):
        n = table.entries[r]
        shortfall, variance, survival, failure = work[0][:n], work[1][:n], work[2][:n], work[3][:n]
        control, treated = table.at_risk[r, 0], table.at_risk[r, 1]
        control_events, treated_events = table.events[r, 0], table.events[r, 1]
        for k in range(n):
            at_risk, events = control[k] + treated[k], control_events[k] + treated_events[k]
            share = treated[k] / at_risk
            shortfall[k] = events * share - treated_events[k]
            variance[k] = events * share * (1 - share) * (at_risk - events) / max(at_risk - 1, 1.0)
        if is_weighted:
            _survival_before(table, r, modest if modest else math.inf, survival)
            for k in range(n):
                failure[k] = 1 - survival[k]
        for j in range(len(pairs)):
            own = weights[j][:n]
            for k in range(n):
                own[k] = 1.0
            _multiply_by_power(survival, -1.0 if modest else pairs[j, 0], own)
            _multiply_by_power(failure, pairs[j, 1], own)
            scores[r, j] = dot(own, shortfall)
            for i in range(j + 1):
                other, total = weights[i], 0.0
                for k in range(n):
                    total += own[k] * other[k] * variance[k]
                covariance[r, i, j] = covariance[r, j, i] = total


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
