"""A network with one hidden layer, with the loss as a parameter.

The weights are one row (bias first) for each hidden unit, then the output's. A hidden unit is
gain x logistic(gain x input) - (gain - 1): the logistic function at gain 1, and tanh at gain 2.
`decay` holds each weight's penalty.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import allocating, inner, kernel
from survtui.numerics.lanes import LANES, f32, filled, load, logistic, store, total
from survtui.numerics.partial_likelihood import ETA, RESIDUAL, WORK_ROWS, log_likelihood
from survtui.numerics.quasi_newton import minimiser

LOGISTIC, TANH = 1.0, 2.0
_OUTPUT, _BACK, _TARGET = range(3)  # the spare rows
_BLOCK = 16 * LANES  # rows that stay in the nearest cache, and whose sums single precision can hold


@allocating
def _layers(x: Array, hidden: int) -> tuple[Array, Array, Array]:
    """The inputs, under a row that is 1 for real rows; the hidden units; and three spare rows. All are padded."""
    rows, width = len(x) + hidden + 4, -(-x.shape[1] // LANES) * LANES
    buffer = np.zeros(rows * width + 16, f32)
    skip = (16 - np.int64(buffer.ctypes.data) // 4 % 16) % 16  # so that no load straddles two cache lines
    table = buffer[skip : skip + rows * width].reshape((rows, width))
    inputs, units = table[: len(x) + 1], table[len(x) + 1 : rows - 3]
    for i in range(x.shape[1]):
        inputs[0, i] = 1
    for j in range(len(x)):
        for i in range(x.shape[1]):
            inputs[j + 1, i] = x[j, i]
    return inputs, units, table[rows - 3 :]


@inner
def _forward(inputs: Array, units: Array, spare: Array, gain: float, weights: Array) -> None:
    size = len(inputs)
    outgoing = weights[len(units) * size :]
    for i in range(0, inputs.shape[1], LANES):
        output = filled(outgoing[0])
        for h in range(len(units)):
            incoming = weights[h * size :]
            unit = filled(incoming[0])
            for j in range(1, size):
                unit += incoming[np.uint64(j)] * load(inputs, j, i)
            if gain == LOGISTIC:
                unit = logistic(unit)
            else:
                unit = gain * logistic(gain * unit) - (gain - 1)
            store(units, h, i, unit)
            output += outgoing[h + 1] * unit
        store(spare, _OUTPUT, i, output)


@inner
def _backward(inputs: Array, units: Array, spare: Array, gain: float, weights: Array, gradient: Array) -> None:
    """From the loss's gradient in the output, add that in the weights."""
    size, top = len(inputs), len(units) * len(inputs)
    for start in range(0, inputs.shape[1], _BLOCK):
        block = range(start, min(start + _BLOCK, inputs.shape[1]), LANES)
        of_bias = filled(0)
        for i in block:
            of_bias += load(spare, _OUTPUT, i)
        gradient[top] += total(of_bias)
        for h in range(len(units)):
            of_outgoing, outgoing = filled(0), weights[top + 1 + h]
            for i in block:
                slope, unit = load(spare, _OUTPUT, i), load(units, h, i)
                of_outgoing += slope * unit
                store(spare, _BACK, i, slope * (unit + (gain - 1)) * (1 - unit))
            gradient[top + 1 + h] += total(of_outgoing)
            for j in range(0, size, 2):  # two inputs share each load
                first = second = filled(0)
                for i in block:
                    back = load(spare, _BACK, i)
                    first += back * load(inputs, j, i)
                    second += back * load(inputs, min(j + 1, size - 1), i)
                gradient[h * size + j] += outgoing * total(first)
                if j + 1 < size:
                    gradient[h * size + j + 1] += outgoing * total(second)


def _penalised(loss: Callable[[Any, Array, Array], float], activation: float) -> Callable[..., float]:
    """`loss(outcome, inputs, spare)` returns the loss and overwrites the output with its gradient."""

    @inner
    def evaluate(problem: Any, weights: Array, gradient: Array) -> float:
        (inputs, units, spare), outcome, decay = problem
        _forward(inputs, units, spare, activation, weights)
        penalty = f32(0)
        for k in range(len(weights)):
            penalty += decay[k] * weights[k] * weights[k]
            gradient[k] = f32(2) * decay[k] * weights[k]
        value = loss(outcome, inputs, spare) + penalty
        _backward(inputs, units, spare, activation, weights, gradient)
        return value

    return evaluate


@inner
def _squared_error(outcome: None, inputs: Array, spare: Array) -> float:
    value = 0.0
    for start in range(0, spare.shape[1], _BLOCK):
        squares = filled(0)
        for i in range(start, min(start + _BLOCK, spare.shape[1]), LANES):
            fitted = logistic(load(spare, _OUTPUT, i))
            error = (fitted - load(spare, _TARGET, i)) * load(inputs, 0, i)
            squares += error * error
            store(spare, _OUTPUT, i, 2 * error * fitted * (1 - fitted))
        value += total(squares)
    return value


@inner
def _cox_loss(outcome: Any, inputs: Array, layer_spare: Array) -> float:
    sets, efron, work, spare = outcome
    rows, output = len(sets.event), layer_spare[_OUTPUT]
    for i in range(rows):
        work[ETA, i] = output[i]
    value = log_likelihood(sets, efron, work, spare)
    for i in range(rows):
        output[i] = -work[RESIDUAL, i]
    for i in range(rows, len(output)):
        output[i] = 0
    return -value


_minimise_squared_error = minimiser(_penalised(_squared_error, LOGISTIC))
_minimise_cox_loss = minimiser(_penalised(_cox_loss, TANH))


@kernel
def train_on_target(
    x: Array, target: Array, hidden: int, weights: Array, decay: Array, steps: int, tolerance: float
) -> float:
    layers = _layers(x, hidden)
    padded = layers[2][_TARGET]
    for i in range(len(target)):
        padded[i] = target[i]
    return _minimise_squared_error((layers, None, decay), weights, steps, tolerance)


@kernel
def train_on_survival(
    x: Array, outcome: Any, hidden: int, weights: Array, decay: Array, steps: int, tolerance: float
) -> float:
    sets, efron = outcome
    loss_inputs = (sets, efron, np.empty((WORK_ROWS, x.shape[1])), np.zeros(x.shape[1] + 1))
    return _minimise_cox_loss((_layers(x, hidden), loss_inputs, decay), weights, steps, tolerance)


def network_output(x: Array, centre: Array, spread: Array, hidden: int, gain: float, weights: Array) -> Array:
    """The output unit's input, for covariates in their own units."""
    out = np.empty(x.shape[1])
    _fill_output(x, centre, spread, hidden, gain, weights, out)
    return out


@kernel
def _fill_output(x: Array, centre: Array, spread: Array, hidden: int, gain: float, weights: Array, out: Array) -> None:
    inputs, units, spare = _layers(x, hidden)
    for j in range(len(x)):
        for i in range(x.shape[1]):
            inputs[j + 1, i] = (x[j, i] - centre[j]) / spread[j]
    _forward(inputs, units, spare, gain, weights)
    for i in range(len(out)):
        out[i] = spare[_OUTPUT, i]
