"""The lasso's penalties, its fits along them, and their cross-validation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.methods.cox import CoxFit
from survtui.methods.folds import held_out_costs, training_parts
from survtui.numerics.lasso_path import fit_path
from survtui.numerics.partial_likelihood import RESIDUAL, evaluate_at

_PENALTIES, _MOST_PENALTIES = 100, 400
_STILL_FALLING = 0.01  # of the total deviance, from one penalty to the next
_LEAST_L1 = 1e-3  # no penalty empties a pure ridge model, so its path starts where this one's would
_PATH_TOLERANCE = 3e-4  # of a score, as a share of the largest at the start
_FINAL_TOLERANCE = 1e-9


class LassoPath(NamedTuple):
    betas: Array  # penalties x standardised columns
    logliks: Array  # NaN where the fit did not settle


class DevianceCurve(NamedTuple):
    """The cross-validated deviance for each row, by penalty. It is infinite where a fold has no fit."""

    deviance: Array
    se: Array

    def best(self) -> int:
        return int(self.deviance.argmin())

    def simplest_within_one_se(self) -> int:
        return int(np.argmax(self.deviance <= self.deviance[self.best()] + self.se[self.best()]))


def _total_weight(rows: Rows) -> float:
    if rows.data.weight is None:
        return float(len(rows))
    return float(rows.data.weight.sum())


class Lasso:
    """An elastic net for some training rows, with the `forced` columns unpenalised."""

    def __init__(self, train: Rows, efron: float, l1: float, forced: Array) -> None:
        self._train, self._efron, self._l1, self._forced = train, efron, l1, forced
        steepest = self._steepest_score()
        self._tolerance = max(_PATH_TOLERANCE * steepest, _FINAL_TOLERANCE)
        smallest_share = 0.05 if len(train.x) > len(train) else 0.01
        largest = steepest / max(l1, _LEAST_L1)
        self._ladder = largest * smallest_share ** (np.arange(_MOST_PENALTIES) / (_PENALTIES - 1))
        self.penalties = self._ladder[:_PENALTIES]

    def _scale(self, rows: Rows) -> Array:
        """Each standardised column's weighted SD with divisor rows, or 0 if it is forced."""
        x, weight = rows.standardised.x, rows.data.risk_sets.weight
        if len(weight):
            share = weight / weight.sum()
            scale = np.sqrt(np.square(x - (x @ share)[:, None]) @ share)
            scale[scale < 1e-8] = 1  # a constant column has no score, so any penalty keeps it out
        else:
            scale = np.full(len(x), np.sqrt(1 - 1 / max(len(rows), 2)))
        scale[self._forced] = 0
        return scale

    def _steepest_score(self) -> float:
        """Of the penalised columns, in the model that has none of them."""
        train, risk = self._train, np.zeros(len(self._train))
        if len(self._forced):
            risk = CoxFit(train, self._efron, columns=self._forced).training_risk()
        _, work = evaluate_at(risk, train.data.risk_sets, self._efron)
        scores = np.abs(train.standardised.x @ work[RESIDUAL]) / _total_weight(train)
        scale = self._scale(train)
        return float(np.max(scores[scale > 0] / scale[scale > 0], initial=_FINAL_TOLERANCE))

    def _fit(self, rows: Rows, penalties: Array, tolerances: Array) -> LassoPath:
        x = rows.standardised.x.copy()
        sets = rows.data.risk_sets
        total = _total_weight(rows)
        return LassoPath(*fit_path(x, self._scale(rows), sets, self._efron, total, self._l1, penalties, tolerances))

    def path(self, rows: Rows) -> LassoPath:
        """At each of the penalties, precisely enough to compare them."""
        return self._fit(rows, self.penalties, np.full(len(self.penalties), self._tolerance))

    def at(self, penalty: float) -> tuple[Array, float]:
        """The precise coefficients and log likelihood of the training rows at any penalty."""
        penalties = np.append(self.penalties[self.penalties > penalty], penalty)
        tolerances = np.append(np.full(len(penalties) - 1, self._tolerance), _FINAL_TOLERANCE)
        betas, logliks = self._fit(self._train, penalties, tolerances)
        beta = betas[-1]
        beta[np.abs(beta) < 10 * _FINAL_TOLERANCE] = 0  # a column on the point of entering has not been selected
        return beta, float(logliks[-1])

    def tune(self, folds: int, random: Callable[[], np.random.Generator]) -> DevianceCurve:
        """Cross-validate, and lengthen the path while its end is still the best place, as it often is for a ridge."""
        while True:
            curve = self._cross_validate(folds, random())
            if curve.best() < len(self.penalties) - 1 or len(self.penalties) == _MOST_PENALTIES:
                return curve
            if (curve.deviance[-2] - curve.deviance[-1]) * len(self._train) < _STILL_FALLING:
                return curve
            self.penalties = self._ladder[: 2 * len(self.penalties)]

    def _cross_validate(self, folds: int, random: np.random.Generator) -> DevianceCurve:
        costs, held_out = [], []
        for part in training_parts(self._train, folds, random):
            betas, logliks = self.path(part)
            used = np.flatnonzero(betas.any(axis=0))
            costs.append(held_out_costs(self._train, part, self._efron, used, betas[:, used], logliks))
            held_out.append(_total_weight(self._train) - _total_weight(part))
        is_known = np.isfinite(costs).all(axis=0)
        weights = np.maximum(held_out, 1e-12 * sum(held_out))
        by_fold = 2 * np.where(is_known, costs, 0) / weights[:, None]
        mean = np.average(by_fold, axis=0, weights=weights)
        variance = np.average((by_fold - mean) ** 2, axis=0, weights=weights)
        return DevianceCurve(np.where(is_known, mean, np.inf), np.sqrt(variance / (len(costs) - 1)))
