"""Where a noisy curve rises through 0, from a quadratic that is fitted to points near there."""

from typing import NamedTuple

import numpy as np

from survtui.arrays import Z_95, Array

_GRID = np.linspace(-1, 1, 801)
_ROUNDING = 1e-9  # so that a curve without noise can cross at its first or last point


class Crossing(NamedTuple):
    """A limit is None where the 95% interval runs past the points."""

    root: float
    lower: float | None
    upper: float | None
    slope: float


def crossing_of(x: Array, y: Array, replicates: Array, spread: float) -> Crossing | None:
    """Each `y` is a mean of replicates with this spread. None if the fit does not rise through 0 among the points.

    Weights come from the counts alone, since a share's own error would favour the readings nearest to 0 or 1.
    """
    middle, half_width = (x.max() + x.min()) / 2, np.ptp(x) / 2
    terms = min(3, len(x))
    design, on_grid = np.vander((x - middle) / half_width, terms), np.vander(_GRID, terms)
    inverse = np.linalg.pinv(design.T * replicates @ design)
    fitted = on_grid @ inverse @ (design.T * replicates @ y)
    fitted[abs(fitted) < _ROUNDING * np.ptp(y)] = 0
    errors = spread * np.sqrt((on_grid @ inverse * on_grid).sum(axis=1))
    places = middle + half_width * _GRID

    rises = np.flatnonzero((fitted[:-1] <= 0) & (fitted[1:] >= 0) & (np.diff(fitted) > 0))
    if not len(rises):
        return None
    before = rises[0]
    slope = (fitted[before + 1] - fitted[before]) / (places[1] - places[0])
    root = places[before] - fitted[before] / slope
    if not spread:
        return Crossing(root, root, root, slope)
    below = places[(places < root) & (fitted < -Z_95 * errors)]
    above = places[(places > root) & (fitted > Z_95 * errors)]
    return Crossing(root, max(below, default=None), min(above, default=None), slope)
