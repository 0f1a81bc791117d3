"""Parametric regression on log time: log T = intercept + x beta + scale W."""

import math
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure, UnfitData
from survtui.methods.base import INTERCEPT, Context, Fit, Rows, dropped_error, once, require_settled
from survtui.numerics import aft_likelihood as kernels
from survtui.numerics import newton
from survtui.numerics.linear import linear_predictor
from survtui.simulate import baselines
from survtui.study.catalog import Method

_COLLAPSED = 1e6  # the spread of log time over the scale, past which the derivatives are rounding noise
_KERNELS = {
    "weibull": kernels.fit_extreme_value,
    "exponential": kernels.fit_extreme_value,
    "lognormal": kernels.fit_normal,
    "loglogistic": kernels.fit_logistic,
    "gamma": kernels.fit_log_gamma,
}


class AftFit(Fit):
    def __init__(self, train: Rows, law: str) -> None:
        super().__init__(train)
        train.require_identifiable()
        self.law, (x, self.centre, self._spread) = law, train.standardised
        log_time, event = train.outcomes.log_time, train.outcomes.timeline.event
        if log_time[-1] == -np.inf:
            kept = np.isfinite(log_time)
            if event[~kept].any():
                raise UnfitData("time_zero", f"an event at time zero has no log time, so {law} cannot fit it")
            x, log_time, event = np.ascontiguousarray(x[:, kept]), log_time[kept], event[kept]
        self.rows_used, last = len(event), len(x) + 1
        z = np.empty((last + 1, len(event)))
        self._mean, self._unit, events, event_log_times = kernels.fill_design(x, log_time, event, z)

        size = last + 1 + (law == "gamma")
        theta, self.states, self._covariance = (np.zeros(size), np.zeros(size, np.int64), np.zeros((size, size)))
        theta[last] = 1.0
        if law in ("exponential", "gamma"):
            theta[last], self.states[last] = self._unit, newton.FIXED
        if law == "gamma":
            theta[-1] = min(12, math.log(1 / self._unit + 1 / self._unit**2) - 0.3)
        if law in ("weibull", "exponential", "gamma"):  # the intercept that is best when beta = 0
            theta[0] = math.log(events) - kernels.log_sum_exp(z[last], theta[last])
        problem = (z, event, events, np.empty((4, len(event))))
        value = _KERNELS[law](problem, theta, self.states, self._covariance)[1]
        if self.states[-1] == newton.INFINITE or theta[last] > _COLLAPSED:
            collapse = "shape runs to infinity" if law == "gamma" else "scale collapses to 0"
            raise Failure("infinite", f"the {collapse}, so there is no finite fit: the events are too few or alike")
        require_settled(self.states, lambda: [INTERCEPT, *self.design.columns])

        self._theta, self._last = theta, last
        self.loglik = value - events * math.log(self._unit) - event_log_times
        self.scale = self._unit / float(theta[last])
        self.shape = math.exp(theta[-1]) if law == "gamma" else None
        self.coef = theta[1:last] * -self.scale / self._spread

    @once
    def location(self) -> float:
        """The linear predictor at the centre of the covariates."""
        return self._mean - self.scale * self._theta[0] - math.log(self.shape or 1)

    def risk(self, rows: Rows) -> Array:
        return linear_predictor(rows.x, self.centre, -self.coef)

    def baseline(self) -> baselines.Baseline:
        """The law of T at the centre of the covariates."""
        if self.law == "lognormal":
            return baselines.lognormal(self.location, self.scale)
        build = {"gamma": baselines.gamma, "loglogistic": baselines.loglogistic}.get(self.law, baselines.weibull)
        return build(self.shape or 1 / self.scale, np.exp(self.location))

    def survival(self, rows: Rows, times: Array) -> Array:
        baseline, risk = self.baseline(), self.risk(rows)
        if self.law in ("weibull", "exponential"):  # these are proportional, which saves a power for each entry
            return np.exp(np.outer(-np.exp(risk / self.scale), baseline.cumulative_hazard(times)))
        return np.exp(-baseline.cumulative_hazard(np.outer(np.exp(risk), times)))

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return np.log(self.baseline().cumulative_hazard(np.exp(self.risk(rows)) * time).clip(1e-300, 1e300))

    def log_hazard_ratio(self, column: int) -> tuple[float, float]:
        """-beta / scale is itself a parameter of the fit, so the delta method is already applied."""
        place, spread = column + 1, self._spread[column]
        if self.states[place] == newton.DROPPED:
            raise dropped_error(self.design.columns[column])
        return self._theta[place] / spread, math.sqrt(self._covariance[place, place]) / spread

    def coefficients(self) -> list[tuple[str, float, float]]:
        last, theta = self._last, self._theta
        jacobian = np.zeros((last, len(theta)))
        jacobian[:, :last] = -self.scale * np.eye(last)
        jacobian[:, last] = self.scale * theta[:last] / theta[last]
        jacobian[1:] /= self._spread[:, None]
        jacobian[0] -= self.centre @ jacobian[1:]
        if self.shape:
            jacobian[0, -1] = -1
        errors = np.sqrt(((jacobian @ self._covariance) * jacobian).sum(axis=1))
        estimates: list[Any] = [self.location - self.centre @ self.coef, *self.coef]
        rows = zip([INTERCEPT, *self.design.columns], estimates, errors)
        return [row for row, state in zip(rows, self.states) if state == newton.ESTIMATED]

    def se_log_scale(self) -> float:
        return math.sqrt(self._covariance[self._last, self._last]) / self._theta[self._last]

    def dropped(self) -> list[str]:
        return [name for name, state in zip(self.design.columns, self.states[1:]) if state == newton.DROPPED]


def fit(train: Rows, settings: Method, context: Context) -> AftFit:
    return AftFit(train, settings.model)
