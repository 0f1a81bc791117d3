"""The support of a given size with the highest partial likelihood.

Around the best fit so far, the likelihood is replaced by its quadratic model on a working set of
promising terms. The best supports of that model are fitted exactly, and this repeats until none
is better. Two correlated terms of opposite effect look useless one at a time, so such pairs are
looked for separately.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.methods.screening import Screen
from survtui.numerics.partial_likelihood import RESIDUAL, cox_problem, evaluate_at, fit_cox, local_model
from survtui.numerics.subset_search import best_supports

_BEAM = 16
_SCREENED = 32  # terms in the working set beside the current ones
_MARGIN = 2.5  # a support is fitted if the quadratic model puts it within this log likelihood of the best
_TOLERANCE = 1e-3  # the last Newton step is taken unchecked, so the likelihood is right to about 1e-7
_NO_COVARIANCE = np.empty((0, 0))


class Subset(NamedTuple):
    terms: tuple[int, ...]
    columns: Array
    beta: Array
    loglik: float


class _Quadratic(NamedTuple):
    around: tuple[int, ...]
    working: Array  # the forced terms, the rest of the current ones, and then the promising ones
    model: tuple[Array, ...]
    own_score: float
    seeds: Array  # supports to exchange from: the current one, and it with half of a pair put in


class SubsetSearch:
    def __init__(self, train: Rows, efron: float, forced: Sequence[int]) -> None:
        self._x, self._sets, self._efron = train.standardised.x, train.data.risk_sets, efron
        self._starts, self._forced = train.design.starts, list(forced)
        self._widths = np.diff(self._starts)
        self._grouped = bool(train.design.categorical)
        self._term_of = np.repeat(np.arange(len(self._widths)), self._widths)
        self._fitted: dict[tuple[int, ...], Subset] = {}
        self._quadratic: _Quadratic | None = None
        self._screen = Screen(self._x)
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
            problem = cox_problem(self._x[columns], self._sets, self._efron)
            beta = guess[columns]
            loglik = fit_cox(problem, beta, np.zeros(len(beta), np.int64), _TOLERANCE, _NO_COVARIANCE)[1]
            self._fitted[terms] = Subset(terms, columns, beta, loglik)
        return self._fitted[terms]

    def _improve(self, current: Subset, size: int) -> Subset:
        if size <= len(self._forced) or not len(self._x):
            return self.smallest
        guess = np.zeros(len(self._x))
        guess[current.columns] = current.beta
        if not self._quadratic or self._quadratic.around != current.terms:
            self._quadratic = self._quadratic_model(current, guess)
        _, working, model, own_score, seeds = self._quadratic
        supports, scores = np.empty((_BEAM, size), np.int64), np.empty(_BEAM)
        depth = int(np.sort(self._widths[working])[-size - 1 :].sum()) if self._grouped else size + 1
        best_supports(model, len(self._forced), depth, seeds, supports, scores)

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

    def _quadratic_model(self, current: Subset, beta: Array) -> _Quadratic:
        kept = self._forced + [term for term in current.terms if term not in self._forced]
        eta = current.beta @ self._x[current.columns]
        residual = evaluate_at(eta, self._sets, self._efron)[1][RESIDUAL]
        promise, pairs = self._screen.promise(residual, current.columns.tolist())
        if self._grouped:
            promise = np.bincount(self._term_of, promise, len(self._widths))
            pairs = self._term_of[pairs]
        promise[pairs], promise[kept] = np.inf, -np.inf
        count = min(len(promise) - len(kept), _SCREENED)
        chosen = np.sort(np.argpartition(-promise, count - 1)[:count]) if count else np.empty(0, np.int64)
        working = np.concatenate([np.array(kept, np.int64), chosen])

        columns = self._columns(working)
        beta = beta[columns]
        slope = np.zeros(len(columns))
        hessian = np.zeros((len(columns), len(columns)))
        local_model(cox_problem(self._x[columns], self._sets, self._efron), beta, slope, hessian)
        hessian += hessian.T - np.diag(hessian.diagonal())
        pull = hessian @ beta
        starts = np.concatenate([[0], np.cumsum(self._widths[working])])

        seeds = [list(range(len(kept)))]
        if len(pairs) and len(kept) >= len(self._forced) + 2:
            strength = np.bincount(self._term_of[columns], beta**2, len(self._widths))[kept[len(self._forced) :]]
            weakest = len(self._forced) + int(strength.argmin())
            for term in set(pairs[:, 0].tolist()) - set(kept):
                seeds.append([*seeds[0][:weakest], working.tolist().index(term), *seeds[0][weakest + 1 :]])
        model = (hessian, slope + pull, starts, _tags(working))
        return _Quadratic(current.terms, working, model, float(beta @ pull), np.array(seeds, np.int64))


def _tags(terms: Array) -> Array:
    """Well-mixed integers, so that different supports have different sums."""
    mixed = (terms + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(12)).astype(np.int64)
