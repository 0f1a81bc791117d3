"""The Cox partial likelihood, for rows in timeline order.

With C the running sum of exp(eta), the k-th of d events tied in rows lo..hi-1 has the denominator
(1 - f) C[hi-1] + f C[lo-1], where f = k / d for Efron and 0 for Breslow. Everything else follows
from that, in time linear in the rows.
"""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import inner, int64, kernel
from survtui.numerics.linear import add_gram, add_products, combine, prefix_sums
from survtui.numerics.newton import maximiser
from survtui.numerics.timeline import Timeline

# The rows of the work array.
ETA, WEIGHT, DENOMINATOR, EXPECTED, SQUARED, RESIDUAL, WORK_ROWS = range(7)
_HIGHEST_ETA = 320.0  # the square of a denominator must not overflow


class CoxProblem(NamedTuple):
    """What the kernels are given, with the rows in timeline order."""

    x: Array
    event: Array
    ties: Array
    efron: float
    ridge: float
    work: Array
    sums: Array  # room for the running sums of each column


def cox_problem(x: Array, timeline: Timeline, efron: float, ridge: float = 0.0) -> CoxProblem:
    work = np.zeros((WORK_ROWS, x.shape[1]))
    return CoxProblem(x, timeline.event, timeline.ties, efron, float(ridge), work, np.empty(x.shape))


@inner
def log_likelihood(event: Array, ties: Array, efron: float, work: Array) -> float:
    """From work[ETA], fill in the other rows. work[RESIDUAL] is the gradient with respect to eta."""
    eta, weight, denominator = work[ETA], work[WEIGHT], work[DENOMINATOR]
    expected, squared, residual = work[EXPECTED], work[SQUARED], work[RESIDUAL]
    n, too_high = len(event), 0
    for i in range(n):
        too_high += eta[i] > _HIGHEST_ETA
    shift = 0.0
    for i in range(n if too_high else 0):
        shift = max(shift, eta[i] - _HIGHEST_ETA)
    for i in range(n):
        weight[i] = exp(eta[i] - shift)
    total = 0.0
    for i in range(n):
        total += weight[i]
        denominator[i] = total
    for run in range(len(ties) - 1, -1, -1):  # backwards, so that C[lo-1] is still in place
        lo, hi = ties[run, 0], ties[run, 1]
        at_risk = denominator[hi - 1]
        fall = efron * (at_risk - (denominator[lo - 1] if lo else 0.0)) / (hi - lo)
        for k in range(hi - lo):
            denominator[lo + k] = at_risk - k * fall

    value, underflows = 0.0, 0
    for i in range(n):
        expected[i] = event[i] / denominator[i]
        squared[i] = expected[i] * expected[i]
        value += event[i] * (eta[i] - shift - log(denominator[i]))
        underflows += expected[i] > 1e150
    for run in range(len(ties)):  # move each tied event's share to the two ends of its run
        lo, hi = ties[run, 0], ties[run, 1]
        for shares in (expected, squared):
            whole = before = 0.0
            for k in range(hi - lo):
                whole += shares[lo + k]
                before += shares[lo + k] * k
                shares[lo + k] = 0.0
            before *= efron / (hi - lo)
            shares[hi - 1] = whole - before
            if lo:
                shares[lo - 1] += before
    total = 0.0
    for i in range(n - 1, -1, -1):
        total += expected[np.uint64(i)]
        expected[np.uint64(i)] = total
    for i in range(n):
        expected[i] *= weight[i]
        residual[i] = event[i] - expected[i]
    return -math.inf if underflows else value


@inner
def add_information(x: Array, ties: Array, efron: float, work: Array, sums: Array, out: Array) -> None:
    """After `log_likelihood`, add the negative Hessian's lower triangle. This uses up `work`."""
    weight, squared, scratch = work[WEIGHT], work[SQUARED], work[ETA]
    add_gram(x, work[EXPECTED], scratch, out)
    for j in range(len(x)):
        row, weighted = x[j], sums[j]
        for i in range(len(weight)):
            weighted[i] = weight[i] * row[i]
    prefix_sums(sums[: len(x)], sums)
    for i in range(len(squared)):
        squared[i] = -squared[i]
    add_gram(sums[: len(x)], squared, scratch, out)
    if not efron:
        return
    # ((1-f) a + f b)^2 = (1-f) a^2 + f b^2 - f (1-f) (a-b)^2, and the last part is still to be added.
    for run in range(len(ties)):
        lo, hi = ties[run, 0], ties[run, 1]
        squared[run] = 0.0
        for k in range(1, hi - lo):
            squared[run] += k * (hi - lo - k) / ((hi - lo) * work[DENOMINATOR, lo + k]) ** 2
    for j in range(len(x)):
        for run in range(len(ties)):  # entry `run` lies before every entry that later runs read
            lo, hi = ties[run, 0], ties[run, 1]
            sums[j, run] = sums[j, hi - 1] - (sums[j, lo - 1] if lo else 0.0)
    add_gram(sums[: len(x)], squared[: len(ties)], scratch, out)


@inner
def derivatives(problem: CoxProblem, beta: Array, gradient: Array, information: Array) -> float:
    x, event, ties, efron, ridge, work, sums = problem
    if len(x):
        combine(x, beta, work[ETA])
    value = log_likelihood(event, ties, efron, work)
    add_products(x, int64(0), work[RESIDUAL], gradient)
    add_information(x, ties, efron, work, sums, information)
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
def evaluate_at(eta: Array, event: Array, ties: Array, efron: float) -> tuple[float, Array]:
    """The log partial likelihood of a linear predictor, and the work array."""
    work = np.empty((WORK_ROWS, len(eta)))
    for i in range(len(eta)):
        work[ETA, i] = eta[i]
    return log_likelihood(event, ties, efron, work), work


@kernel
def local_model(problem: CoxProblem, beta: Array, gradient: Array, information: Array) -> float:
    return derivatives(problem, beta, gradient, information)
