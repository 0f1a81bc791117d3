"""Weighted pairs of a case and a control that is at risk for only some of the cases."""

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import inner, int64, kernel


@inner
def _add(tree: Array, rank: int, weight: float) -> None:
    """To a Fenwick tree, whose first place holds the total."""
    tree[0] += weight
    place = rank + 1
    while place < len(tree):
        tree[place] += weight
        place += place & -place


@inner
def _below(tree: Array, rank: int) -> float:
    total = 0.0
    while rank:
        total += tree[rank]
        rank &= rank - 1
    return total


@kernel
def weigh_pairs(ranks: Array, cases: Array, case_weight: Array, spans: Array, control_weight: Array) -> Array:
    """Row j is a control for `cases[spans[0, j] : spans[1, j]]`, and a pair weighs the product of its rows' weights.

    Returns 2 x 3 x rows: as a case and as a control, the weight of its concordant pairs, its tied pairs, and all.
    """
    n = len(ranks)
    first_change, next_change = np.full(len(cases) + 1, -1), np.empty(2 * n, np.int64)
    for change in range(2 * n):
        if spans[0, change >> 1] < spans[1, change >> 1]:
            position = spans[change & 1, change >> 1]
            next_change[change], first_change[position] = first_change[position], change
    controls, past_cases, sums = np.zeros(n + 1), np.zeros(n + 1), np.zeros((2, 3, n))
    for position in range(len(cases) + 1):
        change = first_change[position]
        while change >= 0:
            row = change >> 1
            rank, entering = int64(ranks[row]), control_weight[row] * (1 - 2 * (change & 1))
            _add(controls, rank, entering)
            not_higher = _below(past_cases, rank + 1)
            sums[1, 0, row] -= entering * (past_cases[0] - not_higher)
            sums[1, 1, row] -= entering * (not_higher - _below(past_cases, rank))
            sums[1, 2, row] -= entering * past_cases[0]
            change = next_change[change]
        if position < len(cases):
            row = cases[position]
            rank, weight = int64(ranks[row]), case_weight[row]
            lower = _below(controls, rank)
            sums[0, 0, row] = weight * lower
            sums[0, 1, row] = weight * (_below(controls, rank + 1) - lower)
            sums[0, 2, row] = weight * controls[0]
            _add(past_cases, rank, weight)
    return sums
