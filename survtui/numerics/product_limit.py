"""Product-limit curves with entry times, weights and a competing event, and each row's influence on them.

Positions count steps: position j is the state of a curve after j of them.
"""

from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import kernel
from survtui.numerics.timeline import NEAR_TIE

# How a row ends. One that leaves first is no longer at risk at its own time.
CENSORED, EVENT, COMPETED, LEAVES_FIRST = range(4)
# The rows of a table of steps. Its column 0 is the start, before any step.
TIME, AT_RISK, EVENTS, COMPETING, EVENT_FREE, INCIDENCE = range(6)


class Steps(NamedTuple):
    """A curve, and the part that each row plays in it."""

    table: Array
    spans: Array  # 2 x rows: a row is at risk at the steps after its first position, up to and including its second
    ending: Array
    weight: Array


@kernel
def tabulate(order: Array, time: Array, entry: Array, ending: Array, weight: Array) -> tuple[Array, Array, float]:
    """The table and spans of `Steps`, and the last time. `order` and `time` are a timeline's; `entry` may be empty."""
    n = len(order)
    found, spans = np.zeros((3, n + 2)), np.zeros((2, n), np.int64)
    steps, last_time, end = 0, -1.0, n
    while end > 0:
        start = end - 1
        while start > 0 and time[start - 1] == time[start]:
            start -= 1
        events = competing = 0.0
        for i in range(start, end):
            row = order[i]
            events += weight[row] * (ending[row] == EVENT)
            competing += weight[row] * (ending[row] == COMPETED)
            if weight[row] > 0:
                last_time = time[i]
        found[0, steps + 1], found[1, steps + 1], found[2, steps + 1] = time[start], events, competing
        is_step = events + competing > 0
        steps += is_step
        for i in range(start, end):
            spans[1, order[i]] = steps - (is_step and ending[order[i]] == LEAVES_FIRST)
        end = start

    # Survivors are also counted, so that the weight of an empty risk set is exactly 0.
    survivors, heads = np.zeros(steps + 1), np.zeros(steps + 1, np.int64)
    for row in range(n):
        if not weight[row] > 0:
            continue
        survived = spans[1, row] - (ending[row] == EVENT or ending[row] == COMPETED)
        if len(entry):
            limit, low, size = entry[row] * (1 + NEAR_TIE), 0, survived + 1
            while size > 1:
                half = size >> 1
                low += half * (found[0, low + half] <= limit)
                size -= half
            spans[0, row] = low
            survivors[low] -= weight[row]
            heads[low] -= 1
        survivors[survived] += weight[row]
        heads[survived] += 1
    table = np.zeros((6, steps + 1))
    remaining, count = 0.0, 0
    for k in range(steps, 0, -1):
        count += heads[k]
        remaining = max(remaining + survivors[k], 0.0) if count else 0.0
        table[TIME, k], table[EVENTS, k], table[COMPETING, k] = found[0, k], found[1, k], found[2, k]
        table[AT_RISK, k] = remaining + (found[1, k] + found[2, k])
    table[EVENT_FREE, 0] = 1.0
    for k in range(1, steps + 1):
        before, at_risk = table[EVENT_FREE, k - 1], table[AT_RISK, k]
        table[EVENT_FREE, k] = before * max(1 - (table[EVENTS, k] + table[COMPETING, k]) / at_risk, 0.0)
        table[INCIDENCE, k] = table[INCIDENCE, k - 1] + before * table[EVENTS, k] / at_risk
    return table, spans, last_time


@kernel
def expected_gain(
    table: Array, spans: Array, ending: Array, weight: Array, end: float, gains: tuple[float, ...], influence: Array
) -> tuple[float, float]:
    """The mean of what a subject gains: at the event, at `end` if still event-free, and for each unit of time so.

    Returns it with Greenwood's variance, and fills in its derivative by the log of each row's weight.
    """
    at_event, at_end, per_time = gains
    last = 0
    while last + 1 < table.shape[1] and table[TIME, last + 1] <= end * (1 + NEAR_TIE):
        last += 1
    by_event, by_competing, expected_after = np.zeros(last + 1), np.zeros(last + 1), np.zeros(last + 1)
    ahead, variance = at_end + per_time * max(end - table[TIME, last], 0.0), 0.0
    for k in range(last, 0, -1):
        events, competing, at_risk = table[EVENTS, k], table[COMPETING, k], table[AT_RISK, k]
        share = table[EVENT_FREE, k - 1] / at_risk
        by_event[k], by_competing[k] = share * (at_event - ahead), -share * ahead
        expected = (by_event[k] * events + by_competing[k] * competing) / at_risk
        expected_after[k - 1] = expected_after[k] + expected
        variance += events * (by_event[k] - expected) ** 2 + competing * (by_competing[k] - expected) ** 2
        variance += (at_risk - events - competing) * expected**2
        ahead += (at_event * events - ahead * (events + competing)) / at_risk
        ahead += per_time * (table[TIME, k] - table[TIME, k - 1])
    for row in range(len(influence)):
        leaves = spans[1, row]
        own = expected_after[min(leaves, last)] - expected_after[min(spans[0, row], last)]
        if leaves <= last:
            own += by_event[leaves] * (ending[row] == EVENT) + by_competing[leaves] * (ending[row] == COMPETED)
        influence[row] = weight[row] * own
    return ahead, variance


@kernel
def incidence_variances(table: Array, spans: Array, ending: Array, weight: Array, unit: Array) -> Array:
    """The infinitesimal jackknife's variance of the incidence at every position, with rows summed by `unit`.

    A unit's influence is a + b x incidence + (its weight at risk) x drift, and those three numbers change only
    when one of its rows enters or leaves. So the sums of their products over units are kept up to date.
    """
    positions, n = table.shape[1], len(unit)
    first_change, next_change = np.full(positions, -1), np.empty(2 * n, np.int64)
    for change in range(2 * n):
        position = spans[change & 1, change >> 1]
        next_change[change], first_change[position] = first_change[position], change
    states, products, variances = np.zeros((unit.max() + 1, 3)), np.zeros((3, 3)), np.zeros(positions)
    expected_a = expected_b = event_jump = jump_a = jump_b = 0.0
    for k in range(positions):
        incidence = table[INCIDENCE, k]
        if k:
            at_risk, ended = table[AT_RISK, k], table[EVENTS, k] + table[COMPETING, k]
            jump_b = -1 / (at_risk - ended) if at_risk > ended else 0.0
            event_jump, jump_a = table[EVENT_FREE, k - 1] / at_risk, -incidence * jump_b
            expected_a += (event_jump * table[EVENTS, k] + jump_a * ended) / at_risk
            expected_b += jump_b * ended / at_risk
        change = first_change[k]
        while change >= 0:
            row = change >> 1
            own, a, b, entering = unit[row], expected_a, expected_b, 1.0
            if change & 1:
                has_ended = ending[row] == EVENT or ending[row] == COMPETED
                a = jump_a * has_ended + event_jump * (ending[row] == EVENT) - expected_a
                b, entering = jump_b * has_ended - expected_b, -1.0
            old = (states[own, 0], states[own, 1], states[own, 2])
            new = (old[0] + weight[row] * a, old[1] + weight[row] * b, old[2] + weight[row] * entering)
            for i in range(3):
                states[own, i] = new[i]
                for j in range(3):
                    products[i, j] += new[i] * new[j] - old[i] * old[j]
            change = next_change[change]
        basis, total = (1.0, incidence, -expected_a - incidence * expected_b), 0.0
        for i in range(3):
            for j in range(3):
                total += basis[i] * basis[j] * products[i, j]
        variances[k] = max(total, 0.0)
    return variances
