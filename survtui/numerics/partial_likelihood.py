"""The Cox partial likelihood over any risk sets: with entry times, strata and weights, or Fine and Gray's."""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import inner, int64, kernel
from survtui.numerics.linear import add_gram, add_products, combine
from survtui.numerics.newton import maximiser
from survtui.numerics.risk_sets import RiskSets, sum_at_risk, sum_while_at_risk

# The rows of the work array.
ETA, WEIGHT, DENOMINATOR, EXPECTED, SQUARED, RESIDUAL, WORK_ROWS = range(7)
HIGHEST_ETA = 320.0  # the square of a denominator must not overflow
_LOST_IN_ROUNDING = 1e-12  # a difference this small beside what was subtracted has no digits left


class CoxProblem(NamedTuple):
    """What the kernels are given, with the rows in the order of the risk sets."""

    x: Array
    sets: RiskSets
    efron: float
    ridge: float
    work: Array
    spare: Array  # one longer than the rows
    sums: Array  # room for the risk sets' sums of each column


def cox_problem(x: Array, sets: RiskSets, efron: float, ridge: float = 0.0) -> CoxProblem:
    rows = x.shape[1]
    return CoxProblem(x, sets, efron, float(ridge), np.zeros((WORK_ROWS, rows)), np.zeros(rows + 1), np.empty(x.shape))


@inner
def log_likelihood(sets: RiskSets, efron: float, work: Array, spare: Array) -> float:
    """From work[ETA], fill in the other rows. work[RESIDUAL] is the gradient with respect to eta."""
    eta, weight, denominator = work[ETA], work[WEIGHT], work[DENOMINATOR]
    expected, squared, residual = work[EXPECTED], work[SQUARED], work[RESIDUAL]
    event, share, n, too_high = sets.event, sets.share, len(eta), 0
    for i in range(n):
        too_high += eta[i] > HIGHEST_ETA
    shift = 0.0
    for i in range(n if too_high else 0):
        shift = max(shift, eta[i] - HIGHEST_ETA)
    for i in range(n):
        weight[i] = exp(eta[i] - shift)
    for i in range(len(sets.weight)):
        weight[i] *= sets.weight[i]
    for i in range(n):
        denominator[i] = weight[i]
    sum_at_risk(sets, efron, work[DENOMINATOR : DENOMINATOR + 1], spare)
    for i in range(len(sets.last_absent)):
        if denominator[i] < _LOST_IN_ROUNDING * spare[sets.last_absent[i]]:
            denominator[i] = 1e-300

    value, underflows = 0.0, 0
    for i in range(n):
        inverse = 1 / denominator[i]
        expected[i] = share[i] * inverse
        squared[i] = expected[i] * inverse
        value += event[i] * (eta[i] - shift) - share[i] * log(denominator[i])
        underflows += expected[i] > 1e150
    sum_while_at_risk(sets, efron, expected, spare)
    for i in range(n):
        expected[i] *= weight[i]
        residual[i] = event[i] - expected[i]
    return -math.inf if underflows else value


@inner
def add_information(problem: CoxProblem, out: Array) -> None:
    """After `log_likelihood`, add the negative Hessian's lower triangle. This uses up the work array."""
    x, work, sums = problem.x, problem.work, problem.sums
    weight, squared, scratch = work[WEIGHT], work[SQUARED], work[ETA]
    add_gram(x, work[EXPECTED], scratch, out)
    for j in range(len(x)):
        row, weighted = x[j], sums[j]
        for i in range(len(weight)):
            weighted[i] = weight[i] * row[i]
    sum_at_risk(problem.sets, problem.efron, sums, problem.spare)
    for i in range(len(squared)):
        squared[i] = -squared[i]
    add_gram(sums, squared, scratch, out)


@inner
def derivatives(problem: CoxProblem, beta: Array, gradient: Array, information: Array) -> float:
    x, work, ridge = problem.x, problem.work, problem.ridge
    if len(x):
        combine(x, beta, work[ETA])
    value = log_likelihood(problem.sets, problem.efron, work, problem.spare)
    add_products(x, int64(0), work[RESIDUAL], gradient)
    add_information(problem, information)
    for j in range(len(x)):
        value -= ridge * beta[j] * beta[j] / 2
        gradient[j] -= ridge * beta[j]
        information[j, j] += ridge
    return value


maximise = maximiser(derivatives)


@kernel
def fit_cox(
    problem: CoxProblem, beta: Array, states: Array, tolerance: float, covariance: Array
) -> tuple[float, float]:
    return maximise(problem, beta, states, len(beta), tolerance, covariance)


@kernel
def evaluate_at(eta: Array, sets: RiskSets, efron: float) -> tuple[float, Array]:
    """The log partial likelihood of a linear predictor, and the work array."""
    work = np.empty((WORK_ROWS, len(eta)))
    for i in range(len(eta)):
        work[ETA, i] = eta[i]
    return log_likelihood(sets, efron, work, np.zeros(len(eta) + 1)), work


@kernel
def local_model(problem: CoxProblem, beta: Array, gradient: Array, information: Array) -> float:
    return derivatives(problem, beta, gradient, information)


@kernel
def log_likelihoods(x: Array, betas: Array, sets: RiskSets, efron: float) -> Array:
    """At each row of `betas`."""
    count, rows = len(betas), x.shape[1]
    values, work, spare = np.empty(count), np.zeros((WORK_ROWS, rows)), np.zeros(rows + 1)
    for k in range(count):
        combine(x, betas[k], work[ETA])
        values[k] = log_likelihood(sets, efron, work, spare)
    return values
