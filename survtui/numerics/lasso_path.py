"""The elastic net on the partial likelihood, along a falling sequence of penalties.

Each fit starts from the line through the last two, and uses only the columns that the strong rule lets in. The rest
are then checked. Steps are proximal gradient steps of Barzilai and Borwein's length, which need no Hessian.
"""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import allocating, inner, int64, kernel
from survtui.numerics.linear import add_products, combine, copy
from survtui.numerics.partial_likelihood import ETA, RESIDUAL, WORK_ROWS, log_likelihood
from survtui.numerics.risk_sets import RiskSets

# The rows of the table that has a number for each column.
_COLUMN, _SCALE, _BETA, _EARLIER, _SCORE, _TRIAL, _TRIAL_SCORE, _TABLE_ROWS = range(8)
_MOST_STEPS = 50_000
_MEMORY = 10  # a step has only to beat the worst of this many


class _Problem(NamedTuple):
    x: Array  # the columns in play come first
    table: Array  # in the same order
    sets: RiskSets
    efron: float
    total_weight: float
    work: Array
    spare: Array


@inner
def _score(problem: _Problem, x: Array, out: Array) -> None:
    """The gradient of the mean log likelihood where it was last evaluated."""
    for j in range(len(x)):
        out[j] = 0.0
    add_products(x, int64(0), problem.work[RESIDUAL], out)
    for j in range(len(x)):
        out[j] /= problem.total_weight


@inner
def _evaluate(problem: _Problem, beta: Array, lasso: float, ridge: float, score: Array) -> tuple[float, float]:
    """The log likelihood and the cost. The score includes the ridge."""
    x, scale = problem.x[: len(beta)], problem.table[_SCALE]
    combine(x, beta, problem.work[ETA])
    loglik = log_likelihood(problem.sets, problem.efron, problem.work, problem.spare)
    _score(problem, x, score)
    cost = -loglik / problem.total_weight
    for j in range(len(beta)):
        size = scale[j] * beta[j]
        cost += lasso * abs(size) + ridge * size * size / 2
        score[j] -= ridge * scale[j] * size
    return loglik, cost


@inner
def _is_optimal(beta: Array, score: Array, scale: Array, lasso: float, tolerance: float) -> bool:
    for j in range(len(beta)):
        if beta[j] == 0:
            miss = abs(score[j]) - lasso * scale[j]
        else:
            miss = abs(score[j] - math.copysign(lasso * scale[j], beta[j]))
        if not miss <= tolerance:
            return False
    return True


@inner
def _descend(problem: _Problem, size: int, lasso: float, ridge: float, tolerance: float, recent: Array) -> float:
    """Fit the first `size` columns. Returns the log likelihood, or NaN if they do not settle."""
    table = problem.table
    beta, score, scale = table[_BETA][:size], table[_SCORE][:size], table[_SCALE]
    trial, trial_score = table[_TRIAL][:size], table[_TRIAL_SCORE][:size]
    loglik, cost = _evaluate(problem, beta, lasso, ridge, score)
    for k in range(_MEMORY):
        recent[k] = cost
    length, taken = 1 / (1 + ridge), 0
    for _ in range(_MOST_STEPS):
        if not (math.isfinite(loglik) and length > 1e-14):
            break
        if _is_optimal(beta, score, scale, lasso, tolerance):
            return loglik
        moved = 0.0
        for j in range(size):
            free = beta[j] + length * score[j]
            trial[j] = math.copysign(max(abs(free) - length * lasso * scale[j], 0.0), free)
            moved += (trial[j] - beta[j]) ** 2
        reached, cost = _evaluate(problem, trial, lasso, ridge, trial_score)
        worst = recent[0]
        for k in range(_MEMORY):
            worst = max(worst, recent[k])
        if not cost <= worst - 1e-4 * moved / length + 1e-13 * (1 + abs(worst)):
            length /= 4
            continue
        bend = turned = 0.0
        for j in range(size):
            bend += (trial[j] - beta[j]) * (score[j] - trial_score[j])
            if trial[j] != beta[j]:
                turned += (score[j] - trial_score[j]) ** 2
        if bend > 0:  # the long and the short form take turns
            length = min(moved / bend if taken % 2 else bend / turned, 1e8)
        copy(trial, beta)
        copy(trial_score, score)
        loglik, recent[taken % _MEMORY] = reached, cost
        taken += 1
    return math.nan


@inner
def _admit(problem: _Problem, size: int, threshold: float) -> int:
    """Bring into play the columns that are unpenalised or whose score passes the threshold. Returns the new size."""
    x, table = problem.x, problem.table
    for j in range(size, len(x)):
        if table[_SCALE, j] == 0 or abs(table[_SCORE, j]) > threshold * table[_SCALE, j]:
            for i in range(x.shape[1]):
                x[size, i], x[j, i] = x[j, i], x[size, i]
            for k in range(len(table)):
                table[k, size], table[k, j] = table[k, j], table[k, size]
            size += 1
    return size


@inner
def _extrapolate(beta: Array, earlier: Array) -> None:
    for j in range(len(beta)):
        ahead = 2 * beta[j] - earlier[j]
        earlier[j] = beta[j]
        beta[j] = ahead if ahead * beta[j] > 0 else 0.0


@allocating
def _start(x: Array, scale: Array, sets: RiskSets, efron: float, total_weight: float) -> _Problem:
    columns, rows = x.shape
    table, work = np.zeros((_TABLE_ROWS, columns)), np.zeros((WORK_ROWS, rows))
    for j in range(columns):
        table[_COLUMN, j], table[_SCALE, j] = j, scale[j]
    return _Problem(x, table, sets, efron, total_weight, work, np.zeros(rows + 1))


@kernel
def fit_path(
    x: Array,
    scale: Array,
    sets: RiskSets,
    efron: float,
    total_weight: float,
    l1: float,
    penalties: Array,
    tolerances: Array,
) -> tuple[Array, Array]:
    """Coefficients (penalties x columns) and log likelihoods, which are NaN from the first fit that does not settle.

    Each coefficient is multiplied by its `scale` in the penalty. The rows of `x` are left shuffled.
    """
    problem = _start(x, scale, sets, efron, total_weight)
    table, recent = problem.table, np.empty(_MEMORY)
    betas, logliks = np.zeros((len(penalties), len(x))), np.full(len(penalties), math.nan)
    size = max(1, _admit(problem, int64(0), math.inf))
    for step in range(len(penalties)):
        lasso, ridge = l1 * penalties[step], (1 - l1) * penalties[step]
        if step:
            size = _admit(problem, size, 2 * lasso - l1 * penalties[step - 1])
            if step == 1:
                copy(table[_BETA], table[_EARLIER])
            _extrapolate(table[_BETA][:size], table[_EARLIER])
        fitted = 0
        while fitted < size:
            logliks[step] = _descend(problem, size, lasso, ridge, tolerances[step], recent)
            if math.isnan(logliks[step]):
                return betas, logliks
            _score(problem, x[size:], table[_SCORE][size:])
            fitted, size = size, _admit(problem, size, lasso + tolerances[step])
        for j in range(size):
            betas[step, int(table[_COLUMN, j])] = table[_BETA, j]
    return betas, logliks
