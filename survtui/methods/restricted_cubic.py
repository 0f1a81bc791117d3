"""Cubic splines that are straight lines beyond their first and last knots."""

import numpy as np

from survtui.arrays import Array


def basis(points: Array, knots: Array) -> Array:
    """Functions x points: the point itself, and then one function for each inner knot."""
    beyond = np.maximum(points - knots[:, None], 0)
    return np.vstack([points, _restricted(beyond * beyond * beyond, knots)])


def basis_slopes(points: Array, knots: Array) -> Array:
    """The derivatives of `basis`."""
    beyond = np.maximum(points - knots[:, None], 0)
    return np.vstack([np.ones(len(points)), _restricted(3 * beyond * beyond, knots)])


def _restricted(powers: Array, knots: Array) -> Array:
    share = (knots[-1] - knots[1:-1, None]) / (knots[-1] - knots[0])
    return powers[1:-1] - share * powers[0] - (1 - share) * powers[-1]


def peaks(coefficients: Array, knots: Array) -> Array:
    """The points between the knots at which a spline turns from rising to falling."""
    starts, widths = knots[:-1], np.diff(knots)
    points = np.concatenate([starts, starts + widths / 2, knots[1:]])
    left, middle, right = (coefficients @ basis_slopes(points, knots)).reshape(3, -1)
    # Over each piece the slope is a s^2 + b s + left, with s from 0 to 1.
    a, b = 2 * (left + right) - 4 * middle, 4 * middle - 3 * left - right
    with np.errstate(divide="ignore", invalid="ignore"):
        share = 2 * left / (np.sqrt(b * b - 4 * a * left) - b)
    return (starts + share * widths)[(share >= 0) & (share <= 1)]
