"""Cox regression."""

import math
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure
from survtui.methods.base import Context, Fit, Outcomes, Rows, dropped_error, once, require_settled
from survtui.numerics import newton
from survtui.numerics.linear import linear_predictor
from survtui.numerics.partial_likelihood import DENOMINATOR, ETA, WEIGHT, WORK_ROWS, evaluate_at, fit_cox
from survtui.numerics.timeline import Timeline
from survtui.study.catalog import Cox


def efron_weight(ties: str) -> float:
    return 1.0 if ties == "efron" else 0.0


def cox_problem(x: Array, timeline: Timeline, efron: float, ridge: float = 0.0) -> tuple[Any, ...]:
    return (x, timeline.event, timeline.ties, efron, float(ridge), np.zeros((WORK_ROWS, x.shape[1])), np.empty(x.shape))


class ProportionalHazards(Fit):
    """Survival curves from any log relative hazard, with the baseline that matches the handling of ties."""

    efron: float

    def training_risk(self) -> Array:
        """In timeline order."""
        raise NotImplementedError

    @once
    def _baseline(self) -> tuple[Array, Array, float]:
        return baseline_hazard(self.training_risk(), self.trained_on, self.efron)

    def baseline(self, times: Array) -> tuple[Array, float]:
        """The cumulative hazard at these times, and the risk that it belongs to."""
        steps, hazard, reference = self._baseline
        return hazard[np.searchsorted(steps, times, side="right")], reference

    def survival(self, rows: Rows, times: Array) -> Array:
        hazard, reference = self.baseline(times)
        curves = np.outer(-np.exp(np.minimum(self.risk(rows) - reference, 700)), hazard)
        return np.exp(curves, out=curves)

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return self.risk(rows)


def baseline_hazard(risk: Array, outcomes: Outcomes, efron: float) -> tuple[Array, Array, float]:
    timeline = outcomes.timeline
    _, work = evaluate_at(risk, timeline.event, timeline.ties, efron)
    highest = int(risk.argmax())
    reference = work[ETA, highest] - math.log(work[WEIGHT, highest])  # the kernel shifts risks that would overflow
    jumps = (timeline.event / work[DENOMINATOR])[::-1]
    return timeline.time[::-1].copy(), np.concatenate([[0], np.cumsum(jumps)]), reference


class CoxFit(ProportionalHazards):
    """`columns` restricts the fit to those columns of the design."""

    def __init__(self, train: Rows, efron: float, ridge: float = 0.0, columns: Array | None = None) -> None:
        super().__init__(train)
        x, self.centre, spread = train.standardised
        self.columns = range(len(x)) if columns is None else columns.tolist()
        if columns is not None:
            x, spread = x[columns], spread[columns]
        self.efron, self._x, self._spread = efron, x, spread
        self._beta, self.states = np.zeros(len(x)), np.zeros(len(x), np.int64)
        self._covariance = np.zeros((len(x), len(x)))
        problem = cox_problem(x, train.outcomes.timeline, efron, ridge)
        self.loglik_null, self.loglik = fit_cox(problem, self._beta, self.states, newton.PRECISE, self._covariance)
        require_settled(self.states, lambda: [self.design.columns[column] for column in self.columns])
        if ridge:
            self.loglik += ridge * float(self._beta @ self._beta) / 2
        self.coef = self._beta / spread
        if columns is not None:
            self.coef = np.bincount(columns, self.coef, minlength=len(self.centre)).astype(float)

    def risk(self, rows: Rows) -> Array:
        return linear_predictor(rows.x, self.centre, self.coef)

    def training_risk(self) -> Array:
        return linear_predictor(self._x, np.zeros(len(self._x)), self._beta)

    def log_hazard_ratio(self, column: int) -> tuple[float, float]:
        if column not in self.columns:
            raise Failure("not_selected", f"{self.design.columns[column]} was not selected")
        place = self.columns.index(column)
        if self.states[place] == newton.DROPPED:
            raise dropped_error(self.design.columns[column])
        return self.coef[column], math.sqrt(self._covariance[place, place]) / self._spread[place]

    def coefficients(self) -> list[tuple[str, float, float]]:
        estimated = [column for column, state in zip(self.columns, self.states) if state == newton.ESTIMATED]
        return [(self.design.columns[column], *self.log_hazard_ratio(column)) for column in estimated]

    def dropped(self) -> list[str]:
        return [self.design.columns[c] for c, state in zip(self.columns, self.states) if state == newton.DROPPED]


def shared_fit(train: Rows, ties: str, ridge: float) -> CoxFit:
    if (ties, ridge) not in train.shared_fits:
        train.require_identifiable(penalised=ridge > 0)
        train.shared_fits[ties, ridge] = CoxFit(train, efron_weight(ties), ridge)
    return train.shared_fits[ties, ridge]


def fit(train: Rows, settings: Cox, context: Context) -> CoxFit:
    return shared_fit(train, settings.ties, settings.ridge)
