"""Best subsets of a quadratic model, by beam search and single swaps.

Maximising b @ beta - beta @ H @ beta / 2 over a support is least squares, so a support grows one
Cholesky row at a time. A state holds, for every column, what is left of b and of the diagonal of H
after the support is projected out, and then those rows. Columns enter by group.
"""

import math

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import allocating, inner, int64, kernel
from survtui.numerics.linear import copy

_SLOPE, _CURVATURE, _FIRST_ROW = 0, 1, 2
_SPENT = 1e-9


@inner
def _extend(hessian: Array, first: int, end: int, state: Array, used: int) -> float:
    """Add the columns first..end-1 to a state with `used` rows. Returns twice the gain."""
    slope, curvature, gain = state[_SLOPE], state[_CURVATURE], 0.0
    for column in range(first, end):
        row = state[used]
        copy(hessian[column], row)
        for k in range(_FIRST_ROW, used):
            earlier, share = state[k], state[k, column]
            for j in range(len(row)):
                row[j] -= share * earlier[j]
        is_new = curvature[column] > _SPENT * hessian[column, column]
        scale = 1 / math.sqrt(curvature[column]) if is_new else 0.0
        pull = slope[column] * scale
        for j in range(len(row)):
            row[j] *= scale
            slope[j] -= pull * row[j]
            curvature[j] -= row[j] * row[j]
        gain += pull * pull
        used += 1
    return gain


@inner
def _gains(hessian: Array, starts: Array, state: Array, used: int, saved: Array, out: Array) -> None:
    """Twice the gain of adding each group; -1 for one that adds nothing new."""
    for group in range(len(out)):
        first, end = starts[group], starts[group + 1]
        is_new = False
        for column in range(first, end):
            is_new |= state[_CURVATURE, column] > _SPENT * hessian[column, column]
        if not is_new:
            out[group] = -1.0
        elif end - first == 1:
            out[group] = state[_SLOPE, first] ** 2 / state[_CURVATURE, first]
        else:
            copy(state[_SLOPE], saved[_SLOPE])
            copy(state[_CURVATURE], saved[_CURVATURE])
            out[group] = _extend(hessian, first, end, state, used)
            copy(saved[_SLOPE], state[_SLOPE])
            copy(saved[_CURVATURE], state[_CURVATURE])


@inner
def _offer(score: float, key: int, scores: Array, keys: Array) -> int:
    """Make room in a list of the best, unless the support is there already. Returns its place, or -1."""
    worst = 0
    for k in range(len(scores)):
        if keys[k] == key:
            return -1
        if scores[k] < scores[worst]:
            worst = k
    if not score > scores[worst]:
        return -1
    scores[worst], keys[worst] = score, key
    return worst


@inner
def _lowest(scores: Array) -> float:
    lowest = math.inf
    for k in range(len(scores)):
        lowest = min(lowest, scores[k])
    return lowest


@inner
def _start(hessian: Array, slope: Array, state: Array) -> None:
    for j in range(len(slope)):
        state[_SLOPE, j], state[_CURVATURE, j] = slope[j], hessian[j, j]


@allocating
def _beam(model: tuple[Array, ...], forced: int, depth: int, supports: Array, scores: Array, keys: Array) -> None:
    hessian, slope, starts, tags = model
    width, size = supports.shape
    states = np.empty((2, width, depth, len(slope)))
    members, used = np.zeros((2, width, size), np.int64), np.zeros((2, width), np.int64)
    parents, additions = np.zeros(width, np.int64), np.zeros(width, np.int64)
    old_scores, old_keys = np.empty(width), np.empty(width, np.int64)
    gains, saved = np.empty(len(tags)), np.empty((2, len(slope)))
    _start(hessian, slope, states[0, 0])
    used[0, 0], scores[0], keys[0] = _FIRST_ROW, 0.0, 0
    for level in range(size):
        old, new = level % 2, 1 - level % 2
        for k in range(width):
            old_scores[k], old_keys[k], scores[k], keys[k] = scores[k], keys[k], -1.0, 0
        bar = -1.0
        for k in range(width):
            if old_scores[k] < 0:
                continue
            _gains(hessian, starts, states[old, k], used[old, k], saved, gains)
            for group in range(len(tags)):
                if group != level if level < forced else gains[group] < 0:
                    continue
                score = old_scores[k] + max(gains[group], 0.0)
                if score > bar:
                    place = _offer(score, old_keys[k] + tags[group], scores, keys)
                    if place >= 0:
                        parents[place], additions[place] = k, group
                        bar = _lowest(scores)
        for k in range(width):
            if scores[k] < 0:
                continue
            parent, group = parents[k], additions[k]
            for row in range(used[old, parent]):
                copy(states[old, parent, row], states[new, k, row])
            _extend(hessian, starts[group], starts[group + 1], states[new, k], used[old, parent])
            used[new, k] = used[old, parent] + starts[group + 1] - starts[group]
            for position in range(level):
                members[new, k, position] = supports[k, position] = members[old, parent, position]
            members[new, k, level] = supports[k, level] = group


@allocating
def _swaps(
    model: tuple[Array, ...], forced: int, depth: int, base: Array, supports: Array, scores: Array, keys: Array
) -> None:
    """Offer every support that is one exchange away from `base`."""
    hessian, slope, starts, tags = model
    state, gains, saved = np.empty((depth, len(slope))), np.empty(len(tags)), np.empty((2, len(slope)))
    for leaving in range(forced, len(base)):
        _start(hessian, slope, state)
        used, score, key = int64(_FIRST_ROW), 0.0, int64(0)
        for position in range(len(base)):
            if position != leaving:
                group = base[position]
                score += _extend(hessian, starts[group], starts[group + 1], state, used)
                used, key = used + starts[group + 1] - starts[group], key + tags[group]
        _gains(hessian, starts, state, used, saved, gains)
        bar = _lowest(scores)
        for group in range(len(tags)):
            if gains[group] >= 0 and score + gains[group] > bar:
                place = _offer(score + gains[group], key + tags[group], scores, keys)
                if place >= 0:
                    for position in range(len(base)):
                        supports[place, position] = group if position == leaving else base[position]
                    bar = _lowest(scores)


@kernel
def best_supports(
    model: tuple[Array, ...], forced: int, depth: int, seeds: Array, supports: Array, scores: Array
) -> None:
    """Fill `supports` with the best found and `scores` with twice their gain, or -1 where there is none.

    The first `forced` groups are in every support. `tags` are random integers, whose sum names a support.
    """
    keys, base = np.zeros(len(scores), np.int64), np.empty(supports.shape[1], np.int64)
    for k in range(len(scores)):
        scores[k] = -1.0
    _beam(model, forced, depth + _FIRST_ROW, supports, scores, keys)
    for k in range(len(seeds) if seeds.shape[1] == len(base) else 0):
        _swaps(model, forced, depth + _FIRST_ROW, seeds[k], supports, scores, keys)
    explored = -1.0
    while True:
        best = 0
        for k in range(len(scores)):
            best = k if scores[k] > scores[best] else best
        if scores[best] <= explored:
            return
        explored = scores[best]
        for position in range(len(base)):
            base[position] = supports[best, position]
        _swaps(model, forced, depth + _FIRST_ROW, base, supports, scores, keys)
