"""The likelihood of a model whose log cumulative hazard is linear in its parameters.

The rows of `z` are ones, the covariates and functions of log time, and log H is theta @ z. Without entry times the
likelihood is concave. An entry time is a further column, censored at that time, with a negative weight.
"""

import math
from typing import NamedTuple

from survtui.arrays import Array
from survtui.numerics.elementary import exp, log
from survtui.numerics.jit import inner, int64, kernel
from survtui.numerics.linear import add_gram, add_products, combine
from survtui.numerics.newton import PRECISE, maximiser


class SplineProblem(NamedTuple):
    z: Array
    event: Array
    weight: Array
    slopes: Array  # of the functions of log time, at each event
    event_weight: Array
    work: Array  # three rows as long as those of `z`


@inner
def _derivatives(problem: SplineProblem, theta: Array, gradient: Array, information: Array) -> float:
    z, event, weight, slopes, event_weight, work = problem
    linear, score, curvature = work[0], work[1], work[2]
    combine(z, theta, linear)
    value = 0.0
    for i in range(len(event)):
        hazard = weight[i] * exp(linear[i])
        value += weight[i] * event[i] * linear[i] - hazard
        score[i], curvature[i] = weight[i] * event[i] - hazard, hazard
    add_products(z, int64(0), score, gradient)
    add_gram(z, curvature, linear, information)

    first, events = len(z) - len(slopes), len(event_weight)
    combine(slopes, theta[first:], linear[:events])
    falling = 0
    for i in range(events):
        falling += not linear[i] > 0
        value += event_weight[i] * log(linear[i])
        score[i] = event_weight[i] / linear[i]
        curvature[i] = score[i] / linear[i]
    if falling:
        return -math.inf
    add_products(slopes, int64(0), score[:events], gradient[first:])
    add_gram(slopes, curvature[:events], linear, information[first:, first:])
    return value


_maximise = maximiser(_derivatives)


@kernel
def fit_spline(
    problem: SplineProblem, theta: Array, states: Array, droppable: int, covariance: Array
) -> tuple[float, float]:
    return _maximise(problem, theta, states, droppable, PRECISE, covariance)
