"""The chance that the largest of a few positively correlated normal statistics passes a value.

All of them load on their first principal component, so given the other components that chance is a normal tail. Those
others are summed over on a grid, which is finer for the components that matter more. Nothing is random.
"""

import math

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import exp
from survtui.numerics.jit import kernel

_NEGLIGIBLE_LOADING = 0.002
_REACH = 4.3  # standard deviations around the points that contribute most


@kernel
def largest_normal_tail(loadings: Array, z: Array, two_sided: bool, out: Array) -> None:
    """`loadings` are replicates x statistics x components, the first component's positive and the largest."""
    statistics, components = loadings.shape[1:]
    steps, counts, index = np.zeros(components), np.zeros(components, np.int64), np.zeros(components, np.int64)
    for r in range(len(z)):
        own, farthest = loadings[r], 0.0
        for c in range(1, components):
            size = 0.0
            for j in range(statistics):
                size = max(size, abs(own[j, c]))
            # The largest statistic changes along a component, which bends the integrand by about z x size.
            steps[c] = min(1.4, 0.33 / math.sqrt(size * max(1.0, abs(z[r])) + 1e-9))
            counts[c] = int((_REACH + abs(z[r]) * size) / steps[c]) if size > _NEGLIGIBLE_LOADING else 0
            index[c] = -counts[c]
            farthest = max(farthest, abs(z[r]) * size)
        total = whole = 0.0
        while True:
            radius = 0.0
            for c in range(1, components):
                radius += (steps[c] * (index[c] + 0.5 * (counts[c] > 0))) ** 2
            if radius < (_REACH + farthest) ** 2:
                upper, lower = math.inf, -math.inf
                for j in range(statistics):
                    rest = 0.0
                    for c in range(1, components):
                        rest += own[j, c] * steps[c] * (index[c] + 0.5 * (counts[c] > 0))
                    upper, lower = min(upper, (z[r] - rest) / own[j, 0]), max(lower, (-z[r] - rest) / own[j, 0])
                chance = math.erfc(upper / math.sqrt(2.0)) / 2
                if two_sided:
                    chance = min(1.0, chance + math.erfc(-lower / math.sqrt(2.0)) / 2)
                weight = exp(-radius / 2)
                total, whole = total + weight * chance, whole + weight
            c = 1
            while c < components and index[c] >= counts[c] - 1:
                index[c] = -counts[c]
                c += 1
            if c == components:
                break
            index[c] += 1
        out[r] = total / whole
