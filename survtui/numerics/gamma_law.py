"""The log-gamma error law, for a block of rows at a time so that the incomplete gamma function vectorises."""

import math

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import inner

TERM_ROWS = 7  # the log density or log survival, its slope, its negative curvature, and four to work in


@inner
def _lower_series(x: Array, shape: float, total: Array) -> None:
    """1 + x / (shape + 1) + x² / ((shape + 1) (shape + 2)) + ..., as far as the largest x needs."""
    largest = 0.0
    for i in range(len(x)):
        largest = max(largest, x[i])
        total[i] = 1.0
    term, whole, count = 1.0, 1.0, 0
    while term > 1e-17 * whole:
        count += 1
        term *= largest / (shape + count)
        whole += term
    for k in range(count + count % 2, 0, -2):
        later, earlier = 1 / (shape + k), 1 / (shape + k - 1)
        for i in range(len(x)):
            total[i] = 1 + x[i] * earlier * (1 + x[i] * later * total[i])


@inner
def _far_hazard(x: float, shape: float) -> float:
    """Legendre's continued fraction, by Lentz's method."""
    hazard = forward = base = x + 1 - shape
    backward, change, index = 0.0, 0.0, 0
    while abs(change - 1) > 1e-15 and index < 100_000:
        index += 1
        base += 2
        backward = 1 / (base + index * (shape - index) * backward)
        forward = base + index * (shape - index) / forward
        change = forward * backward
        hazard *= change
    return hazard


@inner
def log_gamma_terms(residual: Array, censored: Array, log_shape: float, out: Array) -> None:
    """`censored` lists positions. The regression is on the mean, which is nearly orthogonal to the shape."""
    n, shape = len(residual), math.exp(log_shape)
    value, slope, curvature = out[0], out[1], out[2]
    log_gamma = math.lgamma(shape)
    for i in range(n):  # as for an event
        u = residual[i] + log_shape
        x = exp(u)
        value[i], slope[i], curvature[i] = shape * u - x - log_gamma, shape - x, x

    far = shape + 1.5 + 3 * math.sqrt(shape)  # below it, the lower tail's series leaves the upper tail 12 digits
    near_x, log_survival, hazard, series, count = out[3], out[4], out[5], out[6], 0
    for i in censored:
        near_x[count], log_survival[count] = curvature[i] if curvature[i] < far else 0.0, value[i]
        count += 1
    _lower_series(near_x[:count], shape, series)
    for k in range(count):
        density = exp(log_survival[k])
        survival = 1 - density * series[k] / shape
        log_survival[k], hazard[k] = log(survival), density / survival
    for k in range(count):
        i = censored[k]
        if not near_x[k]:
            hazard[k] = _far_hazard(curvature[i], shape)
            log_survival[k] = value[i] - log(hazard[k])
        value[i], slope[i], curvature[i] = log_survival[k], -hazard[k], hazard[k] * (slope[i] + hazard[k])
