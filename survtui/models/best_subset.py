"""The support of a given size with the highest partial likelihood.

Around the best fit so far, the likelihood is replaced by its quadratic model on a working set of
promising terms. The best supports of that model are fitted exactly, and this repeats until none
is better.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.models.base import Rows
from survtui.models.cox import cox_problem
from survtui.numerics.partial_likelihood import RESIDUAL, evaluate_at, fit_cox, local_model
from survtui.numerics.subset_search import best_supports

_BEAM = 12
_WHOLE = 24  # up to this many terms, all are in the working set
_SCREENED = 32
_MARGIN = 2.0  # a support is fitted if the quadratic model puts it within this log likelihood of the best
_TOLERANCE = 1e-3  # the last Newton step is taken unchecked, so the likelihood is right to about 1e-7
_NO_COVARIANCE = np.empty((0, 0))


class Subset(NamedTuple):
    terms: tuple[int, ...]
    columns: Array
    beta: Array
    loglik: float


class SubsetSearch:
    def __init__(self, train: Rows, efron: float, forced: Sequence[int]) -> None:
        self._x, self._timeline, self._efron = train.standardised.x, train.outcomes.timeline, efron
        self._starts, self._forced = train.design.starts, list(forced)
        self._widths = np.diff(self._starts)
        self._grouped = len(self._x) != len(self._widths) or bool(train.design.categorical)
        self._fitted: dict[tuple[int, ...], Subset] = {}
        self._models: dict[tuple[int, ...], tuple[Array, tuple[Array, ...], float]] = {}
        self._correlations: dict[int, Array] = {}
        self.smallest = self._fit(tuple(sorted(forced)), np.zeros(len(self._x)))

    def best_of_size(self, size: int, start: Subset) -> Subset:
        """Smaller than asked only when the other terms are constant or collinear."""
        best = start
        while True:
            # The working set can only bring in so many new terms at a time.
            target = min(size, len(best.terms) + _SCREENED // 2)
            better = self._improve(best, target)
            while better is best and len(best.terms) < target - 1:
                target -= 1
                better = self._improve(best, target)
            if better is best:
                return best
            best = better

    def _columns(self, terms: Sequence[int] | Array) -> Array:
        if not self._grouped or not len(terms):
            return np.array(terms, np.int64)
        return np.concatenate([np.arange(self._starts[term], self._starts[term + 1]) for term in terms])

    def _fit(self, terms: tuple[int, ...], guess: Array) -> Subset:
        if terms not in self._fitted:
            columns = self._columns(terms)
            problem = cox_problem(self._x[columns], self._timeline, self._efron)
            beta = guess[columns]
            loglik = fit_cox(problem, beta, np.zeros(len(beta), np.int64), _TOLERANCE, _NO_COVARIANCE)[1]
            self._fitted[terms] = Subset(terms, columns, beta, loglik)
        return self._fitted[terms]

    def _improve(self, current: Subset, size: int) -> Subset:
        if size <= len(self._forced):
            return self.smallest
        if current.terms not in self._models:
            self._models = {current.terms: self._quadratic_model(current)}
        working, model, own_score = self._models[current.terms]
        supports, scores = np.empty((_BEAM, size), np.int64), np.empty(_BEAM)
        depth = int(np.sort(self._widths[working])[-size - 1 :].sum()) if self._grouped else size + 1
        best_supports(model, len(self._forced), depth, np.arange(len(current.terms)), supports, scores)

        guess = np.zeros(len(self._x))
        guess[current.columns] = current.beta
        best = current if len(current.terms) == size else None
        bar = max(scores.max(), own_score if best else 0) - 2 * _MARGIN
        for k in np.argsort(-scores).tolist():
            if scores[k] < max(bar, 0):
                break
            candidate = self._fit(tuple(sorted(working[supports[k]].tolist())), guess)
            if best is None or candidate.loglik > best.loglik + 1e-6:
                best = candidate
                if len(current.terms) != size:
                    break  # the quadratic model at this fit will rank the rest better
        return best or current

    def _quadratic_model(self, current: Subset) -> tuple[Array, tuple[Array, ...], float]:
        """The working set starts with the forced terms, and then the rest of the current ones."""
        kept = self._forced + [term for term in current.terms if term not in self._forced]
        promise = self._promise(current) if len(self._widths) > _WHOLE else np.zeros(len(self._widths))
        promise[kept] = -np.inf
        others = len(promise) - len(kept)
        count = min(others, _SCREENED)
        chosen = np.argpartition(-promise, count - 1)[:count] if count else np.empty(0, np.int64)
        working = np.concatenate([np.array(kept, np.int64), np.sort(chosen)])

        columns = self._columns(working)
        beta = np.zeros(len(self._x))
        beta[current.columns] = current.beta
        beta, slope, hessian = beta[columns], np.zeros(len(columns)), np.zeros((len(columns), len(columns)))
        local_model(cox_problem(self._x[columns], self._timeline, self._efron), beta, slope, hessian)
        hessian += hessian.T - np.diag(hessian.diagonal())
        pull = hessian @ beta
        starts = np.concatenate([[0], np.cumsum(self._widths[working])])
        return working, (hessian, slope + pull, starts, _tags(working)), float(beta @ pull)

    def _promise(self, current: Subset) -> Array:
        """Each term's squared gradient, over the share of its variance that the current columns leave.

        The division lifts a term that is nearly a copy of a current one, which the gradient alone hides.
        """
        x, active = self._x, current.columns.tolist()
        eta = current.beta @ x[current.columns]
        residual = evaluate_at(eta, self._timeline.event, self._timeline.ties, self._efron)[1][RESIDUAL]
        new = [column for column in active if column not in self._correlations]
        products = np.vstack([residual, x[new] / (x.shape[1] - 1)]) @ x.T
        self._correlations.update(zip(new, products[1:]))
        promise = products[0] ** 2
        if active:
            cross = np.array([self._correlations[column] for column in active])
            explained = (np.linalg.inv(cross[:, active] + 1e-9 * np.eye(len(active))) @ cross * cross).sum(axis=0)
            promise /= np.maximum(1 - explained, 1e-4)
        return np.bincount(np.repeat(np.arange(len(self._widths)), self._widths), promise, len(self._widths))


def _tags(terms: Array) -> Array:
    """Well-mixed integers, so that different supports have different sums."""
    mixed = (terms + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(12)).astype(np.int64)
