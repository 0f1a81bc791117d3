"""A network with one hidden layer, with the loss as a parameter.

The weights are one row (bias first) for each hidden unit, then the output's. A hidden unit is
gain x logistic(gain x input) - (gain - 1): the logistic function at gain 1, and tanh at gain 2.
`decay` holds each weight's penalty.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import f32, logistic
from survtui.numerics.jit import allocating, inner, int64, kernel
from survtui.numerics.linear import add_products, combine
from survtui.numerics.partial_likelihood import ETA, RESIDUAL, WORK_ROWS, log_likelihood
from survtui.numerics.quasi_newton import minimiser

LOGISTIC, TANH = 1.0, 2.0
_LANES = 64  # rows are padded and aligned, so that no loop has a scalar remainder or a split load


@allocating
def _layers(x: Array, hidden: int) -> tuple[Array, Array, Array]:
    """The inputs and the hidden units, each under a row that is 1 for real rows, and three spare rows."""
    rows, width = len(x) + hidden + 5, -(-x.shape[1] // _LANES) * _LANES
    buffer = np.zeros(rows * width + 16, f32)
    skip = (16 - np.int64(buffer.ctypes.data) // 4 % 16) % 16
    table = buffer[skip : skip + rows * width].reshape((rows, width))
    inputs, units = table[: len(x) + 1], table[len(x) + 1 : rows - 3]
    for i in range(x.shape[1]):
        inputs[0, i] = units[0, i] = 1
    for j in range(len(x)):
        for i in range(x.shape[1]):
            inputs[j + 1, i] = x[j, i]
    return inputs, units, table[rows - 3 :]


@inner
def _forward(inputs: Array, units: Array, gain: Any, weights: Array, output: Array) -> None:
    for h in range(1, len(units)):
        unit = units[h]
        combine(inputs, weights[(h - 1) * len(inputs) :], unit)
        for i in range(len(unit)):
            unit[i] = gain * logistic(gain * unit[i]) - (gain - f32(1))
    combine(units, weights[(len(units) - 1) * len(inputs) :], output)


def _penalised(loss: Callable[[Any, Array, Array], float], activation: float) -> Callable[..., float]:
    """`loss(outcome, real, output)` returns the loss and overwrites the output with its gradient."""

    @inner
    def evaluate(problem: Any, weights: Array, gradient: Array) -> float:
        (inputs, units, spare), outcome, decay = problem
        output, back, top = spare[0], spare[1], (len(units) - 1) * len(inputs)
        _forward(inputs, units, f32(activation), weights, output)
        value = loss(outcome, inputs[0], output)
        for k in range(len(weights)):
            value += decay[k] * weights[k] * weights[k]
            gradient[k] = f32(2) * decay[k] * weights[k]
        add_products(units, int64(0), output, gradient[top:])
        for h in range(1, len(units)):
            unit, outgoing = units[h], weights[top + h]
            for i in range(len(unit)):
                back[i] = output[i] * outgoing * (unit[i] + f32(activation - 1)) * (f32(1) - unit[i])
            add_products(inputs, int64(0), back, gradient[(h - 1) * len(inputs) :])
        return value

    return evaluate


@inner
def _squared_error(target: Array, real: Array, output: Array) -> float:
    total = 0.0
    for start in range(0, len(output), 4096):  # single precision is enough for the sum of a block
        block, wanted, counted = output[start : start + 4096], target[start:], real[start:]
        part = f32(0)
        for i in range(len(block)):
            fitted = logistic(block[i])
            error = (fitted - wanted[i]) * counted[i]
            part += error * error
            block[i] = f32(2) * error * fitted * (f32(1) - fitted)
        total += part
    return total


@inner
def _cox_loss(outcome: Any, real: Array, output: Array) -> float:
    sets, efron, work, spare = outcome
    event = sets.event
    for i in range(len(event)):
        work[ETA, i] = output[i]
    value = log_likelihood(sets, efron, work, spare)
    for i in range(len(event)):
        output[i] = -work[RESIDUAL, i]
    for i in range(len(event), len(output)):
        output[i] = 0
    return -value


_minimise_squared_error = minimiser(_penalised(_squared_error, LOGISTIC))
_minimise_cox_loss = minimiser(_penalised(_cox_loss, TANH))


@kernel
def train_on_target(
    x: Array, target: Array, hidden: int, weights: Array, decay: Array, steps: int, tolerance: float
) -> float:
    layers = _layers(x, hidden)
    padded = layers[2][2]
    for i in range(len(target)):
        padded[i] = target[i]
    return _minimise_squared_error((layers, padded, decay), weights, steps, tolerance)


@kernel
def train_on_survival(
    x: Array, outcome: Any, hidden: int, weights: Array, decay: Array, steps: int, tolerance: float
) -> float:
    sets, efron = outcome
    loss_inputs = (sets, efron, np.empty((WORK_ROWS, x.shape[1])), np.zeros(x.shape[1] + 1))
    return _minimise_cox_loss((_layers(x, hidden), loss_inputs, decay), weights, steps, tolerance)


@kernel
def network_output(x: Array, centre: Array, spread: Array, hidden: int, gain: float, weights: Array) -> Array:
    """The output unit's input, for covariates in their own units."""
    inputs, units, spare = _layers(x, hidden)
    for j in range(len(x)):
        for i in range(x.shape[1]):
            inputs[j + 1, i] = (x[j, i] - centre[j]) / spread[j]
    _forward(inputs, units, f32(gain), weights, spare[0])
    out = np.empty(x.shape[1])
    for i in range(len(out)):
        out[i] = spare[0, i]
    return out
