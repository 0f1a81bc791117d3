"""Group-sequential bounds, by integrating the density of the z statistics that have not yet crossed."""

import math

import numpy as np
from numpy.polynomial import legendre

from survtui.arrays import Array
from survtui.numerics.elementary import exp
from survtui.numerics.jit import allocating, inner, kernel

_NODES, _WEIGHTS = legendre.leggauss(8)
_LOWEST_Z, _HIGHEST_Z = -5.5, 9.0
_CLOSEST = 0.995  # the highest ratio of two looks' information, since the grid must resolve the step between them
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@allocating
def _grid(bound: float, two_sided: bool, spread: float) -> tuple[Array, Array]:
    """Nodes and weights over the z that do not cross, close enough for a normal density of that spread."""
    high = min(bound, _HIGHEST_Z)
    low = -high if two_sided else _LOWEST_Z
    panels = int((high - low) / (4 * spread)) + 1
    half = (high - low) / panels / 2
    nodes, weights = np.empty(panels * len(_NODES)), np.empty(panels * len(_NODES))
    for i in range(len(nodes)):
        nodes[i] = low + half * (2 * (i // len(_NODES)) + 1 + _NODES[i % len(_NODES)])
        weights[i] = half * _WEIGHTS[i % len(_NODES)]
    return nodes, weights


@inner
def _density(z: float, nodes: Array, masses: Array, link: float) -> float:
    """Of the next statistic, whose correlation with the last is `link`."""
    precision, total = 1 / (1 - link * link), 0.0
    for i in range(len(nodes)):
        total += masses[i] * exp(-0.5 * precision * (z - link * nodes[i]) ** 2)
    return total * math.sqrt(precision) / _ROOT_TWO_PI


@inner
def _solve(nodes: Array, masses: Array, link: float, alpha: float) -> float:
    """The bound that the next statistic crosses with chance alpha. The log of that chance is concave."""
    scale = 1 / math.sqrt(2 * (1 - link * link))
    low, high, bound = 0.0, 40.0, math.sqrt(-2 * math.log(alpha))
    for _ in range(60):
        chance = 0.0
        for i in range(len(nodes)):
            chance += masses[i] * math.erfc(scale * (bound - link * nodes[i])) / 2
        if chance > alpha:
            low = bound
        else:
            high = bound
        step = math.log(chance / alpha) * chance / _density(bound, nodes, masses, link) if chance > 0 else math.nan
        if abs(step) < 1e-7:
            return bound + step
        bound = bound + step if low < bound + step < high else (low + high) / 2
    return bound


@allocating
def _next_bound(information: Array, bounds: Array, alpha: float, two_sided: bool) -> float:
    nodes, masses = np.zeros(1), np.ones(1)  # the statistic before any look
    link, last = 0.0, len(information) - 1
    for look in range(last):
        if math.isnan(bounds[look]):
            continue
        following = look + 1
        while following < last and math.isnan(bounds[following]):
            following += 1
        next_link = math.sqrt(min(_CLOSEST, information[look] / information[following]))
        spread = math.sqrt(1 - max(link, next_link) ** 2)
        next_nodes, next_masses = _grid(bounds[look], two_sided, spread)
        for i in range(len(next_nodes)):
            next_masses[i] *= _density(next_nodes[i], nodes, masses, link)
        nodes, masses, link = next_nodes, next_masses, next_link
    return _solve(nodes, masses, link, alpha)


@kernel
def next_bounds(information: Array, bounds: Array, alpha: Array, two_sided: bool) -> None:
    """Fill the last column of `bounds`, so that each replicate first crosses upwards there with its chance `alpha`.

    `information` and `bounds` are replicates x looks so far. A look that was not held has the bound NaN,
    and an `alpha` of NaN gives that.
    """
    last, known = bounds.shape[1] - 1, -1
    for r in range(len(bounds)):
        if math.isnan(alpha[r]):
            bounds[r, last] = math.nan
            continue
        is_same = known >= 0 and alpha[r] == alpha[known] and information[r, last] == information[known, last]
        for look in range(last if is_same else 0):
            both_skipped = math.isnan(bounds[r, look]) and math.isnan(bounds[known, look])
            both_equal = bounds[r, look] == bounds[known, look] and information[r, look] == information[known, look]
            is_same = is_same and (both_skipped or both_equal)
        if is_same:
            bounds[r, last] = bounds[known, last]
        elif alpha[r] > 1e-300:
            bounds[r, last] = _next_bound(information[r], bounds[r], alpha[r], two_sided)
        else:
            bounds[r, last] = math.inf
        known = r
