"""Weighted regression of a yes-or-no outcome, with the complementary log-log link."""

import math
from typing import NamedTuple

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import inner, int64, kernel, scalar
from survtui.numerics.linear import add_gram, add_products, combine
from survtui.numerics.newton import PRECISE, maximiser


class BinaryProblem(NamedTuple):
    """What the kernel is given."""

    x: Array  # with a row of ones for the intercept
    outcome: Array  # 1.0 or 0.0
    weight: Array
    work: Array  # rows for the linear predictor, the slope and the curvature


@scalar
def _complementary_log_log(eta: float, outcome: float) -> tuple[float, float, float]:
    """A row's log likelihood, its slope and its negative curvature."""
    hazard = exp(eta if eta < 300 else 300.0)
    survival = exp(-hazard)
    chance = hazard * (1 - hazard * (1 / 2 - hazard / 6)) if hazard < 1e-4 else 1 - survival
    slope = hazard * survival / chance
    if outcome:
        return log(chance), slope, slope * (hazard + slope - 1)
    return -hazard, -hazard, hazard


@inner
def _derivatives(problem: BinaryProblem, beta: Array, gradient: Array, information: Array) -> float:
    x, outcome, weight, work = problem
    eta, slope, curvature = work[0], work[1], work[2]
    combine(x, beta, eta)
    value = 0.0
    for i in range(len(eta)):
        term, own_slope, own_curvature = _complementary_log_log(eta[i], outcome[i])
        value += weight[i] * term
        slope[i], curvature[i] = weight[i] * own_slope, weight[i] * own_curvature
    add_products(x, int64(0), slope, gradient)
    add_gram(x, curvature, eta, information)
    return value if math.isfinite(value) else -math.inf


_maximise = maximiser(_derivatives)


@kernel
def fit_complementary_log_log(
    problem: BinaryProblem, beta: Array, states: Array, covariance: Array
) -> tuple[float, float]:
    return _maximise(problem, beta, states, len(beta), PRECISE, covariance)
