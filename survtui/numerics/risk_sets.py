"""Who is at risk at each event, and sums over them, in time linear in the rows.

Rows are in order of stratum and then of falling time, so a risk set is a running sum within its stratum, less the
rows that had not yet entered, plus those that linger after a competing event. Under Efron's rule the k-th of d tied
events leaves out k / d of those events.
"""

from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import inner, kernel
from survtui.numerics.linear import prefix_sums
from survtui.numerics.timeline import NEAR_TIE, Timeline

_NO_NUMBERS = np.empty(0)
_NO_POSITIONS = np.empty(0, np.int64)


class RiskSets(NamedTuple):
    """Arrays that the data do not need are empty."""

    event: Array  # an event's weight, and otherwise 0
    share: Array  # the same, but averaged over tied events
    ties: Array  # start and end of each run of two or more events at one time
    weight: Array = _NO_NUMBERS
    carry: Array = _NO_NUMBERS  # 0 where nobody before this row is at risk with it, and otherwise 1
    by_entry: Array = _NO_POSITIONS  # the rows in order of falling entry, within each stratum
    last_absent: Array = _NO_POSITIONS  # in `by_entry`, the last row not yet entered at this row's time; -1 for none
    followed: Array = _NO_NUMBERS  # the chance of being uncensored just before this row's time
    lingering: Array = _NO_NUMBERS  # 1 / followed for a competing event, and otherwise 0


def by_stratum(order: Array, stratum: Array) -> Array:
    """The rows of `order`, with each stratum together and still in that order."""
    if stratum.max() >= len(stratum):
        stratum = np.unique(stratum, return_inverse=True)[1]
    return _counting_sort(order, stratum.astype(np.int64, copy=False))


@kernel
def _counting_sort(order: Array, codes: Array) -> Array:
    places = np.zeros(len(codes) + 1, np.int64)
    for code in codes:
        places[code + 1] += 1
    for code in range(len(codes)):
        places[code + 1] += places[code]
    result = np.empty(len(order), np.int64)
    for row in order:
        result[places[codes[row]]] = row
        places[codes[row]] += 1
    return result


def make_risk_sets(
    timeline: Timeline, order: Array, stratum: Array | None, entry: Array | None, weight: Array | None
) -> RiskSets:
    """`order` is the timeline's, or that `by_stratum`."""
    time, event, ties = timeline.time, timeline.event, timeline.ties
    carry, by_entry, last_absent = _NO_NUMBERS, _NO_POSITIONS, _NO_POSITIONS
    if stratum is not None:
        place = np.empty(len(order), np.int64)
        place[timeline.order] = np.arange(len(order))
        time, event, stratum = time[place[order]], event[place[order]], stratum[order]
        carry = np.concatenate([[0.0], stratum[1:] == stratum[:-1]])
        ties = _tied_events(time, event, carry)
    if entry is not None:
        # A row is at risk at its own exit, however short it is.
        entry = np.minimum(entry[order], time * (1 - 2 * NEAR_TIE))
        entry[entry == 0] = -1  # whoever is there from the start is at risk at time 0 too
        by_entry = (-entry).argsort()
        if stratum is None:
            carry = np.ones(len(order))
        else:
            by_entry = by_stratum(by_entry, stratum)
        last_absent = _find_absent(time, entry, by_entry, carry)
    if weight is None:
        return RiskSets(event, event, ties, _NO_NUMBERS, carry, by_entry, last_absent)
    weight = weight[order]
    share = event * weight
    average_ties(share[None], ties)
    return RiskSets(event * weight, share, ties, weight, carry, by_entry, last_absent)


@kernel
def _tied_events(time: Array, event: Array, carry: Array) -> Array:
    ties, runs, start = np.empty((len(time) // 2, 2), np.int64), 0, 0
    for end in range(1, len(time) + 1):
        if end < len(time) and event[end - 1] and carry[end] and time[end] == time[start]:
            continue
        if end - start > 1:
            ties[runs, 0], ties[runs, 1] = start, end
            runs += 1
        start = end
    return ties[:runs]


@kernel
def _find_absent(time: Array, entry: Array, by_entry: Array, carry: Array) -> Array:
    """This also restarts the sums wherever nobody is left, which keeps rounding errors from crossing the gap."""
    last_absent = np.empty(len(time), np.int64)
    start = absent = 0
    for i in range(len(time)):
        if not carry[i]:
            absent = i
        while absent < i and entry[by_entry[absent]] >= time[i] * (1 - NEAR_TIE):
            absent += 1
        if absent == i:
            start, carry[i] = i, 0.0
        last_absent[i] = absent - 1 if absent > start else -1
    return last_absent


@kernel
def average_ties(values: Array, ties: Array) -> None:
    """In each row of `values`, give tied events their mean."""
    for row in values:
        for run in range(len(ties)):
            lo, hi = ties[run, 0], ties[run, 1]
            total = 0.0
            for i in range(lo, hi):
                total += row[i]
            for i in range(lo, hi):
                row[i] = total / (hi - lo)


@inner
def _carries(sets: RiskSets, row: int) -> bool:
    return row > 0 and (len(sets.carry) == 0 or sets.carry[row] != 0)


@inner
def _share_out_ties(sets: RiskSets, efron: float, running: Array) -> None:
    for run in range(len(sets.ties) - 1, -1, -1):  # backwards, so that the sum before the run is still in place
        lo, hi = sets.ties[run, 0], sets.ties[run, 1]
        at_risk = running[hi - 1]
        fall = efron * (at_risk - (running[lo - 1] if _carries(sets, lo) else 0.0)) / (hi - lo)
        for k in range(hi - lo):
            running[lo + k] = at_risk - k * fall


@inner
def sum_at_risk(sets: RiskSets, efron: float, values: Array, spare: Array) -> None:
    """Replace each row of `values` by its sum over the risk set of each event.

    With entry times, `spare` is left with the running sums that were subtracted, indexed by `last_absent`.
    """
    carry, by_entry, last_absent, n = sets.carry, sets.by_entry, sets.last_absent, values.shape[1]
    if not len(carry):
        prefix_sums(values, values)
    for j in range(len(values)):
        row, total = values[j], 0.0
        for i in range(len(by_entry)):
            total = total * carry[i] + row[np.uint64(by_entry[i])]
            spare[i] = total
        for i in range(len(sets.lingering) - 1, -1, -1):
            spare[i] = total
            total += row[i] * sets.lingering[i]
        total = 0.0
        for i in range(len(carry)):
            total = total * carry[i] + row[i]
            row[i] = total
        _share_out_ties(sets, efron, row)
        spare[n] = 0.0  # what position -1 reads
        for i in range(len(last_absent)):
            row[i] -= spare[last_absent[i]]
        for i in range(len(sets.lingering)):
            row[i] += spare[i] * sets.followed[i]


@inner
def sum_while_at_risk(sets: RiskSets, efron: float, values: Array, spare: Array) -> None:
    """Replace a value for each event by each row's sum over the events at which it is at risk."""
    carry, by_entry, last_absent, n = sets.carry, sets.by_entry, sets.last_absent, len(values)
    for i in range(len(by_entry)):
        spare[i] = 0.0
    for i in range(len(last_absent)):
        spare[last_absent[i]] += values[i]
    total = 0.0
    for i in range(len(sets.lingering)):
        spare[i] = total
        total += values[i] * sets.followed[i]

    for run in range(len(sets.ties)):  # move each tied event's share to the two ends of its run
        lo, hi = sets.ties[run, 0], sets.ties[run, 1]
        whole = before = 0.0
        for k in range(hi - lo):
            whole += values[lo + k]
            before += values[lo + k] * k
            values[lo + k] = 0.0
        before *= efron / (hi - lo)
        values[hi - 1] = whole - before
        if _carries(sets, lo):
            values[lo - 1] += before
    total = 0.0
    if len(carry):
        for i in range(n - 1, -1, -1):
            total += values[np.uint64(i)]
            values[np.uint64(i)] = total
            total *= carry[np.uint64(i)]
    else:
        for i in range(n - 1, -1, -1):
            total += values[np.uint64(i)]
            values[np.uint64(i)] = total

    total = 0.0
    for i in range(len(by_entry) - 1, -1, -1):
        total += spare[np.uint64(i)]
        values[np.uint64(by_entry[i])] -= total
        total *= carry[np.uint64(i)]
    for i in range(len(sets.lingering)):
        values[i] += spare[i] * sets.lingering[i]


@kernel
def totals_at_risk(sets: RiskSets, efron: float, values: Array) -> Array:
    """`sum_at_risk` for Python. It returns `values`."""
    sum_at_risk(sets, efron, values, np.empty(values.shape[1] + 1))
    return values


@kernel
def totals_while_at_risk(sets: RiskSets, efron: float, values: Array) -> Array:
    """`sum_while_at_risk` of each row, for Python. It returns `values`."""
    spare = np.zeros(values.shape[1] + 1)
    for row in values:
        sum_while_at_risk(sets, efron, row, spare)
    return values
