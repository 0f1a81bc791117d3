"""The partial likelihood plus half the log determinant of its information, and the profiles of that."""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Z_95, Array
from survtui.numerics.jit import allocating, inner, int64, kernel
from survtui.numerics.linear import add_products, cholesky, combine, copy, dot, solve
from survtui.numerics.newton import ESTIMATED, FIXED, PRECISE, maximiser
from survtui.numerics.partial_likelihood import DENOMINATOR, EXPECTED, SQUARED, WEIGHT, CoxProblem, derivatives
from survtui.numerics.risk_sets import sum_at_risk, sum_while_at_risk

# Rows with a number for each row of the data, and for each column.
_PRODUCT, _DISTANCE, _MEAN_DISTANCE, _PULL, _BY_ROW = range(5)
_AT, _SCORE, _PENALTY_SCORE, _MOVE, _PLAIN_TURN, _TURN, _BY_COLUMN = range(7)
_MOST_STEPS = 60


class _Problem(NamedTuple):
    cox: CoxProblem
    every: Array  # True for each column
    factor: Array
    inverse: Array  # of the information, where it was last evaluated
    by_row: Array
    by_column: Array


@allocating
def _start(cox: CoxProblem) -> _Problem:
    columns, rows = cox.x.shape
    factor, inverse = np.zeros((columns, columns)), np.zeros((columns, columns))
    by_column = np.zeros((_BY_COLUMN, columns))
    by_column[_AT, 0] = math.nan  # there is no last point yet
    return _Problem(cox, np.ones(columns, np.bool_), factor, inverse, np.zeros((_BY_ROW, rows)), by_column)


@inner
def _find_pull(problem: _Problem) -> None:
    """Fill in the pull: the penalty's gradient with respect to eta.

    It is half the covariance, over each risk set, with the squared Mahalanobis distance from that set's mean.
    Expanding the square leaves only running sums, so the time is linear in the rows.
    """
    cox, by_row = problem.cox, problem.by_row
    product, distance, mean_distance, pull = by_row[_PRODUCT], by_row[_DISTANCE], by_row[_MEAN_DISTANCE], by_row[_PULL]
    weight, expected, denominator = cox.work[WEIGHT], cox.work[EXPECTED], cox.work[DENOMINATOR]
    minus_squared, n = cox.work[SQUARED], len(pull)
    for i in range(n):
        distance[i] = mean_distance[i] = pull[i] = 0.0
    for j in range(len(cox.x)):
        column, sums = cox.x[j], cox.sums[j]
        combine(cox.x, problem.inverse[j], product)
        for i in range(n):
            distance[i] += product[i] * column[i]
        combine(cox.sums, problem.inverse[j], product)
        for i in range(n):
            product[i] *= minus_squared[i]
            mean_distance[i] -= product[i] * sums[i]
        sum_while_at_risk(cox.sets, cox.efron, product, cox.spare)
        for i in range(n):
            pull[i] += product[i] * column[i]
    for i in range(n):
        product[i] = weight[i] * distance[i]
    sum_at_risk(cox.sets, cox.efron, by_row[_PRODUCT : _PRODUCT + 1], cox.spare)
    for i in range(n):
        product[i] = mean_distance[i] / denominator[i] + minus_squared[i] * product[i] / 2
    sum_while_at_risk(cox.sets, cox.efron, product, cox.spare)
    for i in range(n):
        pull[i] = weight[i] * (pull[i] + product[i]) + expected[i] * distance[i] / 2


@inner
def _add_secant(move: Array, plain_turn: Array, turn: Array, information: Array) -> None:
    """A BFGS update for the penalty's own curvature, without which Newton's steps zigzag when events are few.

    `turn` comes in as the fall in the penalty's gradient over the move.
    """
    for j in range(len(move)):
        plain_turn[j] = 0.0
        for k in range(len(move)):
            plain_turn[j] += information[max(j, k), min(j, k)] * move[k]
        turn[j] += plain_turn[j]
    plain_bend, bend = dot(move, plain_turn), dot(move, turn)
    if plain_bend > 1e-18 and 0.05 * plain_bend < bend < 20 * plain_bend:
        for j in range(len(move)):
            for k in range(j + 1):
                information[j, k] += turn[j] * turn[k] / bend - plain_turn[j] * plain_turn[k] / plain_bend


@inner
def _derivatives(problem: _Problem, beta: Array, gradient: Array, information: Array) -> float:
    value = derivatives(problem.cox, beta, gradient, information)
    if not math.isfinite(value) or cholesky(information, problem.every, 0.0, 0.0, problem.factor) >= 0:
        return -math.inf
    last = problem.by_column
    for j in range(len(beta)):
        value += math.log(problem.factor[j, j])
        for k in range(len(beta)):
            problem.inverse[j, k] = j == k
        solve(problem.factor, problem.every, problem.inverse[j])
        last[_TURN, j], last[_PENALTY_SCORE, j] = last[_PENALTY_SCORE, j], 0.0
    _find_pull(problem)
    add_products(problem.cox.x, int64(0), problem.by_row[_PULL], last[_PENALTY_SCORE])
    for j in range(len(beta)):
        gradient[j] += last[_PENALTY_SCORE, j]
        last[_TURN, j] -= last[_PENALTY_SCORE, j]
        last[_MOVE, j] = beta[j] - last[_AT, j]
        last[_AT, j], last[_SCORE, j] = beta[j], gradient[j]
    _add_secant(last[_MOVE], last[_PLAIN_TURN], last[_TURN], information)
    return value


_maximise = maximiser(_derivatives)


@allocating
def _climb(problem: _Problem, beta: Array, fixed: int, tolerance: float) -> float:
    """The maximum over every coefficient but the fixed one, or NaN."""
    states = np.zeros(len(beta), np.int64)
    if fixed >= 0:
        states[fixed] = FIXED
    value = _maximise(problem, beta, states, int64(0), tolerance, np.empty((0, 0)))[1]
    for state in states:
        if state not in (ESTIMATED, FIXED):
            return math.nan
    return value if math.isfinite(value) else math.nan


@kernel
def fit_firth(cox: CoxProblem, beta: Array) -> tuple[float, Array]:
    """Improve beta in place. Returns the maximum, or NaN, and the inverse of the plain information there."""
    problem, size = _start(cox), len(beta)
    value = _climb(problem, beta, int64(-1), PRECISE)
    _derivatives(problem, beta, np.zeros(size), np.zeros((size, size)))
    return value, problem.inverse


@allocating
def _profile_at(problem: _Problem, beta: Array, covariance: Array, column: int, point: float) -> float:
    """Move one coefficient to the point, and the others to their best."""
    shift, smallest = (point - beta[column]) / covariance[column, column], 1.0
    for j in range(len(beta)):
        beta[j] += shift * covariance[column, j]
        smallest = min(smallest, covariance[j, j])
    tolerance = 2e-3 * math.sqrt(smallest)  # the value's error goes with the square of this
    value = _climb(problem, beta, column, tolerance)
    if math.isnan(value):
        for j in range(len(beta)):
            beta[j] = point * (j == column)
        value = _climb(problem, beta, column, tolerance)
    return value


@allocating
def _limit(problem: _Problem, best: Array, peak: float, covariance: Array, column: int, side: float) -> float:
    """By Newton's method on the root of twice the fall from the peak, which is nearly straight, within a bracket."""
    beta, se = best.copy(), math.sqrt(covariance[column, column])
    inside, outside, reach = 0.0, math.inf, Z_95 * se
    has_crossed = False
    for _ in range(_MOST_STEPS):
        value = _profile_at(problem, beta, covariance, column, best[column] + side * reach)
        if math.isnan(value):
            copy(best, beta)
            outside, reach = reach, (inside + reach) / 2
            continue
        root = math.sqrt(2 * max(peak - value, 1e-12))
        step = (Z_95 - root) * root / (-side * problem.by_column[_SCORE, column])
        if abs(Z_95 - root) < 1e-3 and abs(step) < 2e-3 * se:
            return best[column] + side * (reach + step)
        if root < Z_95:
            inside = reach
        else:
            outside, has_crossed = reach, True
        if inside < reach + step < min(outside, 3 * reach):
            reach += step
        else:
            reach = min((inside + outside) / 2, 3 * reach)
    if inside > 0 and not has_crossed:  # the profile is still too high where the arithmetic gives out
        return side * math.inf
    return math.nan


@kernel
def profile(cox: CoxProblem, best: Array, peak: float, covariance: Array, column: int) -> tuple[float, float, float]:
    """One coefficient's 95% limits, and the likelihood ratio statistic for its being 0. NaN for any not found."""
    problem = _start(cox)
    lower = _limit(problem, best, peak, covariance, column, -1.0)
    upper = _limit(problem, best, peak, covariance, column, 1.0)
    return lower, upper, 2 * (peak - _profile_at(problem, best.copy(), covariance, column, 0.0))
