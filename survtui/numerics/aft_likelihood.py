"""The accelerated failure time likelihood, with the error law as a parameter.

The rows of `z` are ones, the covariates and log time, and the residual is theta @ z. So theta is
(-beta, 1) / sigma, in which the Weibull, log-normal and log-logistic likelihoods are concave.
A law gives a row's log density or log survival, its slope, and its negative curvature.
Dividing by the survival to an entry time is the same as a row censored at that time, with a negative weight.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.gamma_law import TERM_ROWS, log_gamma_terms
from survtui.numerics.jit import allocating, inner, int64, kernel, scalar
from survtui.numerics.linear import add_gram, add_products, combine
from survtui.numerics.newton import PRECISE, maximiser

_Terms = tuple[float, float, float]
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_SHAPE_STEP = 3e-4
_BLOCK = 512
_LARGEST_LOG_SHAPE = 16.0
SLOPE, SHAPE_SLOPE = 1, 4  # the rows of `work` that a fit leaves its weighted scores in


class AftProblem(NamedTuple):
    """What the kernels are given."""

    z: Array
    event: Array
    weight: Array  # empty if every row counts once
    events: float  # weighted
    work: Array  # rows for the residual, slope, curvature, mixed derivative and slope in the log shape


@scalar
def _extreme_value(u: float, event: float) -> _Terms:
    hazard = exp(u)
    return event * u - hazard, event - hazard, hazard


@scalar
def _logistic(u: float, event: float) -> _Terms:
    small = exp(-abs(u))
    below = (1.0 if u > 0 else small) / (1 + small)
    log_survival = -(u if u > 0 else 0.0) - log(1 + small)
    return (event * u + (1 + event) * log_survival, event - (1 + event) * below, (1 + event) * small / (1 + small) ** 2)


@scalar
def _normal(u: float, event: float) -> _Terms:
    log_density = -u * u / 2 - _LOG_ROOT_TWO_PI
    if event:
        return log_density, -u, 1.0
    if u < 30:
        survival = math.erfc(u / math.sqrt(2.0)) / 2
        hazard = exp(log_density) / survival
        return log(survival), -hazard, hazard * (hazard - u)
    excess = 1 / (u + 2 / (u + 3 / (u + 4 / (u + 5 / u))))  # Laplace's fraction for the hazard, less u
    return log_density - log(u + excess), -u - excess, (u + excess) * excess


@inner
def _add_regression(problem: AftProblem, theta: Array, gradient: Array, information: Array) -> float:
    """From the rows' slopes and curvatures to theta's, with the Jacobian of the scale."""
    z, _, _, events, work = problem
    last = len(z) - 1
    add_products(z, int64(0), work[1], gradient)
    add_gram(z, work[2], work[0], information)
    gradient[last] += events / theta[last]
    information[last, last] += events / theta[last] ** 2
    return events * math.log(theta[last]) if theta[last] > 0 else -math.inf


@inner
def _weigh(weight: Array, terms: Array, slope: Array, curvature: Array) -> float:
    value = 0.0
    for i in range(len(weight)):
        value += weight[i] * terms[i]
        slope[i] *= weight[i]
        curvature[i] *= weight[i]
    return value


def _with_free_scale(law: Callable[[float, float], _Terms]) -> Callable[..., float]:
    @inner
    def derivatives(problem: AftProblem, theta: Array, gradient: Array, information: Array) -> float:
        z, event, weight, _, work = problem
        residual, slope, curvature = work[0], work[1], work[2]
        combine(z, theta, residual)
        value = 0.0
        for i in range(len(event)):
            term, slope[i], curvature[i] = law(residual[i], event[i])
            residual[i] = term
            value += term
        if len(weight):
            value = _weigh(weight, residual, slope, curvature)
        return value + _add_regression(problem, theta, gradient, information)

    return derivatives


@allocating
def _with_free_shape(problem: AftProblem, theta: Array, gradient: Array, information: Array) -> float:
    """The gamma model. Its last parameter is log shape, whose derivatives are central differences."""
    z, event, weight, _, work = problem
    residual, slope, curvature, mixed, shape_slope = work[0], work[1], work[2], work[3], work[SHAPE_SLOPE]
    last, h = len(z), _SHAPE_STEP
    if abs(theta[last]) > _LARGEST_LOG_SHAPE:
        return -math.inf
    combine(z, theta, residual)
    terms, censored, value = np.empty((3, TERM_ROWS, _BLOCK)), np.empty(_BLOCK, np.uint64), 0.0
    below, at, above = terms[0], terms[1], terms[2]
    for start in range(0, len(event), _BLOCK):
        end = min(start + _BLOCK, len(event))
        count = 0
        for k in range(end - start):
            censored[count] = k
            count += event[start + k] == 0
        for side in range(3):
            log_gamma_terms(residual[start:end], censored[:count], theta[last] + (side - 1) * h, terms[side])
        for k in range(end - start):
            i = start + k
            own = weight[i] if len(weight) else 1.0
            value += own * at[0, k]
            slope[i], curvature[i] = own * at[1, k], own * at[2, k]
            shape_slope[i] = own * (above[0, k] - below[0, k]) / (2 * h)
            mixed[i] = own * (below[1, k] - above[1, k]) / (2 * h)
            gradient[last] += shape_slope[i]
            information[last, last] += own * (2 * at[0, k] - above[0, k] - below[0, k]) / (h * h)
    add_products(z, int64(0), mixed, information[last])
    return value + _add_regression(problem, theta, gradient, information)


_maximise_extreme_value = maximiser(_with_free_scale(_extreme_value))
_maximise_normal = maximiser(_with_free_scale(_normal))
_maximise_logistic = maximiser(_with_free_scale(_logistic))
_maximise_log_gamma = maximiser(_with_free_shape)


@inner
def _droppable(problem: AftProblem) -> int:
    """With entry times the information can be indefinite, which is then no sign of a collinear column."""
    if len(problem.weight) and problem.weight[-1] < 0:
        return 0
    return len(problem.z) - 1


# One kernel for each law, so that a study compiles only those that it uses.
@kernel
def fit_extreme_value(problem: AftProblem, theta: Array, states: Array, covariance: Array) -> tuple[float, float]:
    return _maximise_extreme_value(problem, theta, states, _droppable(problem), PRECISE, covariance)


@kernel
def fit_normal(problem: AftProblem, theta: Array, states: Array, covariance: Array) -> tuple[float, float]:
    return _maximise_normal(problem, theta, states, _droppable(problem), PRECISE, covariance)


@kernel
def fit_logistic(problem: AftProblem, theta: Array, states: Array, covariance: Array) -> tuple[float, float]:
    return _maximise_logistic(problem, theta, states, _droppable(problem), PRECISE, covariance)


@kernel
def fit_log_gamma(problem: AftProblem, theta: Array, states: Array, covariance: Array) -> tuple[float, float]:
    return _maximise_log_gamma(problem, theta, states, _droppable(problem), PRECISE, covariance)


@kernel
def fill_design(x: Array, log_time: Array, event: Array, z: Array) -> tuple[float, float, float, float]:
    """Fill `z`, with log time standardised. Returns its mean and spread, and the events and their sum of it."""
    n, y = len(log_time), z[len(z) - 1]
    total = squares = events = event_total = 0.0
    for i in range(n):
        total += log_time[i] - log_time[0]
        events += event[i]
        event_total += event[i] * log_time[i]
    mean = log_time[0] + total / n
    for i in range(n):
        squares += (log_time[i] - mean) ** 2
    spread = math.sqrt(squares / n) if squares > 0 else 1.0
    for i in range(n):
        z[0, i], y[i] = 1.0, (log_time[i] - mean) / spread
    for j in range(len(x)):
        for i in range(n):
            z[j + 1, i] = x[j, i]
    return mean, spread, events, event_total


@kernel
def log_sum_exp(falling: Array, factor: float) -> float:
    total = 0.0
    for i in range(len(falling)):
        total += exp(factor * (falling[i] - falling[0]))
    return factor * falling[0] + math.log(total)
