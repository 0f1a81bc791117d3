"""Survival curves under proportional hazards, and squared errors, each in one pass."""

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import kernel


def proportional_curves(relative: Array, hazard: Array) -> Array:
    """Rows x times, from each row's relative hazard and the cumulative baseline hazard at each time."""
    curves = np.empty((len(relative), len(hazard)))
    _fill_curves(relative, hazard, curves, curves.reshape(-1))
    return curves


@kernel
def _fill_curves(relative: Array, hazard: Array, curves: Array, flat: Array) -> None:
    for i in range(len(relative)):
        for k in range(len(hazard)):
            curves[i, k] = -relative[i] * hazard[k]
    for i in range(len(flat)):  # one long loop fills the vector registers, as a row's few times do not
        flat[i] = exp(flat[i])


@kernel
def squared_distance(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += (first[i] - second[i]) ** 2
    return total


@kernel
def squared_distance_from_log(log_time: Array, time: Array) -> float:
    """It is NaN if a time is 0."""
    total, zeros = 0.0, 0
    for i in range(len(time)):
        total += (log_time[i] - log(time[i])) ** 2
        zeros += time[i] == 0
    return np.nan if zeros else total


@kernel
def variance_of_difference(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] - second[i]
    mean, squares = total / len(first), 0.0
    for i in range(len(first)):
        squares += (first[i] - second[i] - mean) ** 2
    return squares / len(first)
