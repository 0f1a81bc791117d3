"""Evenly spread points in place of random ones, for averaging over a population without Monte Carlo error.

They are a rank-1 lattice, whose generating vector is built a component at a time (Nuyens and Cools, 2006).
"""

from functools import cache

import numpy as np

from survtui.arrays import Array
from survtui.simulate.draws import Draws

FINE, COARSE = 65_537, 4_001  # primes, and 3 generates the multiplicative group of each
_PRIMITIVE_ROOT = 3


class _GeneratingVector:
    def __init__(self, points: int) -> None:
        self._powers = np.ones(1, np.int64)
        while len(self._powers) < points - 1:
            step = pow(_PRIMITIVE_ROOT, len(self._powers), points)
            self._powers = np.concatenate([self._powers, self._powers * step % points])
        # A component and its negative are equally good, so half of the powers are enough.
        self._powers = self._powers[: (points - 1) // 2]
        share = self._powers / points
        self._kernel = 2 * np.pi**2 * (share**2 - share + 1 / 6)
        self._spectrum = np.fft.rfft(self._kernel)
        self._product = np.ones(len(self._powers))
        self._exponents: list[int] = []

    def component(self, dimension: int) -> int:
        while len(self._exponents) <= dimension:
            # With points and candidates both ordered as powers of the root, all the errors are one correlation.
            errors = np.fft.irfft(self._spectrum * np.fft.rfft(self._product).conj()).round(7)
            errors[self._exponents[-len(errors) // 2 :]] = np.inf
            best = int(errors.argmin())
            self._exponents.append(best)
            self._product *= 1 + np.roll(self._kernel, -best) / (4 + len(self._exponents))
        return int(self._powers[self._exponents[dimension]])


_generating_vector = cache(_GeneratingVector)


class Lattice(Draws):
    """A batch of one, with `points` rows. Each row of numbers that is asked for is the next dimension."""

    def __init__(self, points: int) -> None:
        self._points, self._dimension = points, 0

    def __len__(self) -> int:
        return 1

    def fill_uniform(self, out: Array) -> Array:
        index = np.arange(self._points)
        for row in np.atleast_2d(out[0]):
            component = _generating_vector(self._points).component(self._dimension)
            # The shift keeps the first point from lying in the far corner of every dimension at once.
            shift = int(self._points * (self._dimension * 0.6180339887 % 1))
            row[:] = ((index * component + shift) % self._points + 0.5) / self._points
            self._dimension += 1
        return out

    def fill_normal(self, out: Array) -> Array:
        from scipy.special import ndtri

        return ndtri(self.fill_uniform(out), out=out)

    def integers(self, below: int, rows: int) -> Array:
        return (self.uniform(rows) * below).astype(int)
