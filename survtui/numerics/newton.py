"""Damped Newton ascent, which tells a maximum from a coefficient that runs to infinity."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import allocating
from survtui.numerics.linear import cholesky, copy, dot, solve

# What became of each parameter. The caller marks those that are FIXED.
ESTIMATED, FIXED, DROPPED, INFINITE, UNSETTLED = range(5)
PRECISE = 3e-8
_COLLINEAR = 1e-10
_MOST_STEPS = 100


def maximiser(evaluate: Callable[[Any, Array, Array, Array], float]) -> Callable[..., tuple[float, float]]:
    """`evaluate(problem, at, gradient, information)` adds to its zeroed outputs and returns the value."""

    @allocating
    def maximise(
        problem: Any, estimate: Array, states: Array, droppable: int, tolerance: float, covariance: Array
    ) -> tuple[float, float]:
        """Improve the estimate in place. Returns the values at the start and at the end."""
        size = len(estimate)
        gradient, step, trial, drift = np.empty(size), np.zeros(size), np.empty(size), np.zeros(size)
        information, factor = np.empty((size, size)), np.empty((size, size))
        free = np.empty(size, np.bool_)
        for j in range(size):
            free[j] = states[j] == ESTIMATED
        first = value = -math.inf
        scale, length, gain, flat_steps, steps, settled = 1.0, 0.0, math.inf, 0, 0, False
        while steps < _MOST_STEPS:
            for j in range(size):
                trial[j], gradient[j] = estimate[j] + length * step[j], 0.0
                for k in range(j + 1):
                    information[j, k] = 0.0
            reached = evaluate(problem, trial, gradient, information)
            trace = 0.0
            for j in range(size):
                trace += information[j, j]
            if not (math.isfinite(reached + trace) and reached >= value - 1e-12 * (1 + abs(value))):
                length /= 2
                if length < 1e-15:
                    break
                continue
            copy(trial, estimate)
            value = reached
            if steps == 0:
                first = value
                for j in range(droppable):
                    scale = max(scale, information[j, j])
                    if not information[j, j] > _COLLINEAR:
                        free[j], states[j] = False, DROPPED
            ridge = 0.0
            while ridge < 1e30:
                weak = cholesky(information, free, ridge, _COLLINEAR * scale if steps == 0 else 0.0, factor)
                if weak < 0:
                    break
                if steps == 0 and weak < droppable:
                    free[weak], states[weak] = False, DROPPED
                else:
                    ridge = max(10 * ridge, 1e-9 * scale)
            copy(gradient, step)
            solve(factor, free, step)
            gain, largest = dot(gradient, step) / 2, 0.0
            for j in range(size):
                share = abs(step[j]) / (1 + abs(estimate[j]))
                largest = max(largest, share)
                if ridge == 0:
                    drift[j] = share
            # Towards an infinite coefficient the gains vanish while the steps stay long.
            flat_steps = flat_steps + 1 if gain < 1e-9 + 1e-12 * scale else 0
            settled = (largest < tolerance and ridge == 0) or (flat_steps > 1 and largest < 1e-4 and ridge == 0)
            if settled or flat_steps > 2 or not math.isfinite(gain):
                break
            length, steps = min(1.0, 10 / largest), steps + 1
        for j in range(size):
            if settled:
                estimate[j] += step[j]
            elif free[j]:
                states[j] = INFINITE if drift[j] > 1e-4 else UNSETTLED
        for j in range(len(covariance) if settled else 0):
            covariance[j, j] = 1.0
            solve(factor, free, covariance[j])
        return first, value + gain if settled else value

    return maximise
