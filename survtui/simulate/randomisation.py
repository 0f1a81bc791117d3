"""Assign arms so that their sizes are fixed, overall or in blocks."""

import numpy as np

from survtui.arrays import Array
from survtui.study.laws import Randomised


def assign(law: Randomised, uniform: Array, strata: Array | None) -> Array:
    """True for the rows in arm 1. The arrays are replicates x rows, in order of entry."""
    rows = uniform.shape[1]
    if strata is None and law.block is None:
        ones = round(law.p * rows)
        if ones == 0:
            return np.zeros(uniform.shape, bool)
        return uniform <= np.partition(uniform, ones - 1, axis=1)[:, ones - 1, None]
    if strata is None:
        strata = np.zeros(uniform.shape)
    # Each stratum's rows are put together: in order of entry for blocks, and otherwise in random order.
    order = np.lexsort((strata,) if law.block else (uniform, strata), axis=1)
    place, size = _places(np.take_along_axis(strata, order, axis=1))
    if law.block:
        in_order = _permuted_blocks(np.take_along_axis(uniform, order, axis=1), place % law.block, law)
    else:
        in_order = place < np.rint(law.p * size)
    arms = np.empty(uniform.shape, bool)
    np.put_along_axis(arms, order, in_order, axis=1)
    return arms


def _places(sorted_strata: Array) -> tuple[Array, Array]:
    """Each row's position in its stratum, and that stratum's size."""
    is_first = np.ones(sorted_strata.shape, bool)
    is_first[:, 1:] = sorted_strata[:, 1:] != sorted_strata[:, :-1]
    starts = np.flatnonzero(is_first)
    sizes = np.diff(starts, append=is_first.size)
    place = np.arange(is_first.size) - np.repeat(starts, sizes)
    return place.reshape(is_first.shape), np.repeat(sizes, sizes).reshape(is_first.shape)


def _permuted_blocks(uniform: Array, slot: Array, law: Randomised) -> Array:
    """Each block is an urn that is drawn from without replacement, so a last short block is a random part of one."""
    assert law.block
    chances, arms = uniform.ravel(), np.zeros(uniform.size, bool)
    ones_left = np.full(uniform.size + 1, round(law.p * law.block))
    for position in range(min(law.block, uniform.shape[1])):
        rows = np.flatnonzero(slot == position)
        if position:
            ones_left[rows] = ones_left[rows - 1] - arms[rows - 1]
        arms[rows] = chances[rows] * (law.block - position) < ones_left[rows]
    return arms.reshape(uniform.shape)
