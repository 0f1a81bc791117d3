"""Limited-memory BFGS in single precision."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import allocating, inner, int64
from survtui.numerics.lanes import f32
from survtui.numerics.linear import copy, dot

_MEMORY = 10
_WINDOW = 5


@inner
def _add_multiple(factor: Any, source: Array, target: Array) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@inner
def _descent_direction(gradient: Array, moves: Array, turns: Array, notes: Array, stored: int, out: Array) -> None:
    """The two-loop recursion. notes[0] holds 1 / (move . turn), and notes[1] is scratch."""
    for i in range(len(out)):
        out[i] = -gradient[i]
    oldest = max(0, stored - _MEMORY)
    for age in range(stored - 1, oldest - 1, -1):
        k = age % _MEMORY
        notes[1, k] = notes[0, k] * dot(moves[k], out)
        _add_multiple(-notes[1, k], turns[k], out)
    k = (stored - 1) % _MEMORY
    scale = f32(1 / (notes[0, k] * dot(turns[k], turns[k])) if stored else 1 / math.sqrt(dot(out, out) + 1e-30))
    for i in range(len(out)):
        out[i] *= scale
    for age in range(oldest, stored):
        k = age % _MEMORY
        _add_multiple(notes[1, k] - notes[0, k] * dot(turns[k], out), moves[k], out)


def minimiser(evaluate: Callable[[Any, Array, Array], float]) -> Callable[..., float]:
    """`evaluate(problem, at, gradient)` fills the gradient and returns the loss."""

    @allocating
    def minimise(problem: Any, weights: Array, most_steps: int, tolerance: float) -> float:
        """Stops early once five steps together have lowered the loss by less than `tolerance` of it."""
        size = len(weights)
        vectors, notes = np.zeros((4, size), f32), np.zeros((2, _MEMORY), f32)
        moves, turns = np.zeros((_MEMORY, size), f32), np.zeros((_MEMORY, size), f32)
        gradient, trial, trial_gradient, direction = vectors[0], vectors[1], vectors[2], vectors[3]
        history = np.zeros(_WINDOW)
        loss, length, slope, steps, stored = math.inf, 0.0, 0.0, 0, int64(0)
        while True:
            copy(weights, trial)
            _add_multiple(f32(length), direction, trial)
            reached = evaluate(problem, trial, trial_gradient)
            if not reached < loss + 1e-4 * length * slope:
                fitted = -slope * length / (2 * (reached - loss - slope * length))  # a parabola's minimum
                length *= min(0.5, fitted) if fitted > 0.1 else 0.1
                if not (-slope * length > 1e-8 * abs(loss) and length > 1e-12):
                    return loss
                continue
            if steps:
                k = stored % _MEMORY
                curvature = length * (dot(direction, trial_gradient) - slope)
                if curvature > 1e-20:
                    for i in range(size):
                        moves[k, i], turns[k, i] = trial[i] - weights[i], trial_gradient[i] - gradient[i]
                    notes[0, k] = 1 / curvature
                    stored += 1
            copy(trial, weights)
            copy(trial_gradient, gradient)
            loss = reached
            if steps == most_steps or (steps >= _WINDOW and history[steps % _WINDOW] - loss < tolerance * loss):
                return loss
            history[steps % _WINDOW] = loss
            _descent_direction(gradient, moves, turns, notes, stored, direction)
            length, slope, steps = 1.0, min(0.0, float(dot(direction, gradient))), steps + 1

    return minimise
