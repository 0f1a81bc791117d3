"""Counting pairs by rank, for ROC areas and concordance."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import kernel


@kernel
def placements(score: Array, rising: Array, case: Array, out: Array) -> float:
    """For each row, the share of the other class that it is rightly ordered against. Returns the AUC."""
    n, cases = len(score), 0
    for i in range(n):
        cases += case[i]
    per_case, per_control = 1 / cases, 1 / (n - cases)
    start = cases_below = tied_cases = 0
    area = 0.0
    for end in range(1, n + 1):
        tied_cases += case[rising[end - 1]]
        if end < n and score[rising[end]] == score[rising[end - 1]]:
            continue
        controls_beaten = start - cases_below + (end - start - tied_cases) / 2
        as_case, as_control = controls_beaten * per_control, (cases - cases_below - tied_cases / 2) * per_case
        for i in range(start, end):
            out[rising[i]] = as_case if case[rising[i]] else as_control
        area += tied_cases * controls_beaten
        start, cases_below, tied_cases = end, cases_below + tied_cases, 0
    return area / (cases * (n - cases))


@kernel
def placement_variance(values: Array, case: Array) -> tuple[float, float]:
    """The mean and DeLong variance of placements, or of differences between two sets of them."""
    n, cases, total = len(values), 0, 0.0
    for i in range(n):
        cases += case[i]
        total += values[i]
    if min(cases, n - cases) < 2:
        return total / n, math.nan
    mean, per_case, per_control = total / n, 1 / (cases * (cases - 1)), 1 / ((n - cases) * (n - cases - 1))
    variance = 0.0
    for i in range(n):  # both classes have the same mean placement
        variance += (values[i] - mean) ** 2 * (per_case if case[i] else per_control)
    return mean, variance


@kernel
def dense_ranks(score: Array, rising: Array) -> Array:
    ranks, rank = np.empty(len(score), np.int32), 0
    for i in range(len(score)):
        if i and score[rising[i]] != score[rising[i - 1]]:
            rank += 1
        ranks[rising[i]] = rank
    return ranks


@kernel
def count_before(ranks: Array, ties: Array, counted: Array, asking: Array, out: Array) -> None:
    """For each asking row: how many counted rows before it rank lower, rank equal, and there are in all.

    Rows within one run of `ties` are not before each other. Counts sit in a tree of fan-out 16, whose
    nodes each fill one cache line and hold the running totals of their children.
    """
    n, depth = len(ranks), 1
    while 1 << (4 * depth) <= n:
        depth += 1
    starts = np.zeros(depth + 1, np.int64)
    for level in range(depth):
        starts[level + 1] = starts[level] + 16 * ((n >> (4 * level + 4)) + 1)
    tree = np.zeros(starts[depth], np.int32)
    start = run = total = 0
    while start < n:
        end = start + 1
        if run < len(ties) and ties[run, 0] == start:
            end, run = ties[run, 1], run + 1
        for i in range(start, end):
            if asking[i]:
                lower = not_higher = 0
                for level in range(depth):
                    lower += tree[np.uint64(starts[level] + (ranks[i] >> (4 * level)))]
                    not_higher += tree[np.uint64(starts[level] + ((ranks[i] + 1) >> (4 * level)))]
                out[0, i], out[1, i], out[2, i] = lower, not_higher - lower, total
        for i in range(start, end):
            if counted[i]:
                total += 1
                for level in range(depth):
                    place = ranks[i] >> (4 * level)
                    node, child = np.uint64(starts[level] + (place & ~15)), np.int32(place & 15)
                    for k in range(16):
                        tree[node + np.uint64(k)] += np.int32(k) > child
        start = end
