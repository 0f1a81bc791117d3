"""Weighted regression of a yes-or-no outcome, with the logistic or the complementary log-log link."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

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


@scalar
def _logistic(eta: float, outcome: float) -> tuple[float, float, float]:
    odds = exp(-abs(eta))  # of the less likely outcome
    lesser = odds / (1 + odds)
    chance = 1 - lesser if eta > 0 else lesser
    return outcome * eta - max(eta, 0.0) - log(1 + odds), outcome - chance, lesser * (1 - lesser)


def _maximiser(link: Callable[[float, float], tuple[float, float, float]]) -> Callable[..., tuple[float, float]]:
    @inner
    def derivatives(problem: BinaryProblem, beta: Array, gradient: Array, information: Array) -> float:
        x, outcome, weight, work = problem
        eta, slope, curvature = work[0], work[1], work[2]
        combine(x, beta, eta)
        value = 0.0
        for i in range(len(eta)):
            term, own_slope, own_curvature = link(eta[i], outcome[i])
            value += weight[i] * term
            slope[i], curvature[i] = weight[i] * own_slope, weight[i] * own_curvature
        add_products(x, int64(0), slope, gradient)
        add_gram(x, curvature, eta, information)
        return value if math.isfinite(value) else -math.inf

    return maximiser(derivatives)


_maximise_complementary_log_log = _maximiser(_complementary_log_log)
_maximise_logistic = _maximiser(_logistic)


@kernel
def fit_logistic(problem: BinaryProblem, beta: Array, states: Array) -> tuple[float, float]:
    return _maximise_logistic(problem, beta, states, len(beta), PRECISE, np.empty((0, 0)))


@kernel
def fit_complementary_log_log(
    problem: BinaryProblem, beta: Array, states: Array, covariance: Array
) -> tuple[float, float]:
    return _maximise_complementary_log_log(problem, beta, states, len(beta), PRECISE, covariance)
