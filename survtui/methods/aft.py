"""Parametric regression on log time: log T = intercept + x beta + scale W."""

import math
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core import baselines
from survtui.core.caching import once
from survtui.core.design import Design
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import INTERCEPT, Context, FitSummary, Likelihood, Mechanism
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.convergence import dropped_error, require_settled
from survtui.methods.curves import CurveFit
from survtui.methods.parametric import CLIMBS, left_out_at_zero, robust_covariance, rows_with_log_time
from survtui.methods.sandwich import needs_sandwich
from survtui.numerics import aft_likelihood as kernels
from survtui.numerics import newton
from survtui.numerics.curves import proportional_curves
from survtui.numerics.linear import linear_predictor
from survtui.study.method_settings import Method
from survtui.text import rounded

_COLLAPSED = 1e6  # the spread of log time over the scale, past which the derivatives are rounding noise
_UNWEIGHTED = np.empty(0)
_PROPORTIONAL = ("weibull", "exponential")
_KERNELS = {
    "weibull": kernels.fit_extreme_value,
    "exponential": kernels.fit_extreme_value,
    "lognormal": kernels.fit_normal,
    "loglogistic": kernels.fit_logistic,
    "gamma": kernels.fit_log_gamma,
}


class AftFit(CurveFit):
    """Its parameters, theta, are (-intercept, -beta, 1) / scale in standardised units, and the gamma's log shape."""

    def __init__(self, train: Rows, law: str) -> None:
        super().__init__(train)
        train.require_identifiable()
        self.law = law
        _, self.centre, self._spread = train.standardised
        data, kept = train.data, rows_with_log_time(train, law)
        x, log_time, event, rows = train.standardised.x, data.log_time, data.timeline.event, data.timeline.order
        if kept is not None:
            x = np.ascontiguousarray(x[:, kept])
            log_time, event, rows = log_time[kept], event[kept], rows[kept]
        self._inverse_scale = last = len(x) + 1  # a position in theta
        z = np.empty((last + 1, len(event)))
        self._mean, self._unit, events, event_log_times = kernels.fill_design(x, log_time, event, z)
        theta, self._states = self._start(z, events)

        weight, mean_weight = _UNWEIGHTED, 1.0
        if data.weight is not None:
            mean_weight = float(data.weight[rows].mean())  # Newton's tolerances suit weights of about 1
            weight = data.weight[rows] / mean_weight
            events, event_log_times = float(weight @ event), float((weight * event) @ log_time)
        self._covariance = np.zeros((len(theta), len(theta)))
        problem = kernels.AftProblem(z, event, weight, events, np.empty((5, len(event))))
        _, value = _KERNELS[law](problem, theta, self._states, self._covariance)
        if data.entry is not None and data.entry.any():
            problem, rows = self._with_entry(problem, rows)
            value = self._climb_with_entry(problem, theta)
        if self._states[-1] == newton.INFINITE or theta[last] > _COLLAPSED:
            collapse = "shape runs to infinity" if law == "gamma" else "scale collapses to 0"
            raise Failure("infinite", f"the {collapse}, so there is no finite fit: the events are too few or alike")
        require_settled(self._states, lambda: [INTERCEPT, *self.design.columns])

        self._theta = theta
        if needs_sandwich(data):
            self._covariance = robust_covariance(self._covariance, self._scores(problem), rows, data)
        self.loglik = mean_weight * (value - events * math.log(self._unit) - event_log_times)
        self.scale = self._unit / float(theta[last])
        self.shape = math.exp(theta[-1]) if law == "gamma" else None
        self.coef = theta[1:last] * -self.scale / self._spread

    def _start(self, z: Array, events: float) -> tuple[Array, Array]:
        last = self._inverse_scale
        size = last + 2 if self.law == "gamma" else last + 1
        theta, states = np.zeros(size), np.zeros(size, np.int64)
        theta[last] = 1.0
        if self.law in ("exponential", "gamma"):
            theta[last], states[last] = self._unit, newton.FIXED
        if self.law == "gamma":
            theta[-1] = min(12, math.log(1 / self._unit + 1 / self._unit**2) - 0.3)
        if self.law in ("weibull", "exponential", "gamma"):  # the intercept that is best when beta = 0
            theta[0] = math.log(events) - kernels.log_sum_exp(z[last], theta[last])
        return theta, states

    def _with_entry(self, problem: kernels.AftProblem, rows: Array) -> tuple[kernels.AftProblem, Array]:
        """With a further column for each late entry, and the row of the data that each column comes from."""
        assert self.trained_on.entry is not None
        entry = self.trained_on.entry[rows]
        late = np.flatnonzero(entry > 0)
        z = np.ascontiguousarray(np.hstack([problem.z, problem.z[:, late]]))
        z[-1, len(rows) :] = (np.log(entry[late]) - self._mean) / self._unit
        weight = problem.weight if len(problem.weight) else np.ones(len(rows))
        event, weight = np.append(problem.event, np.zeros(len(late))), np.append(weight, -weight[late])
        work = np.empty((len(problem.work), len(event)))
        return kernels.AftProblem(z, event, weight, problem.events, work), np.append(rows, rows[late])

    def _climb_with_entry(self, problem: kernels.AftProblem, theta: Array) -> float:
        """From the fit that ignores entry, which is concave, and so has found the columns to drop."""
        if (self._states >= newton.INFINITE).any():
            return math.nan
        before = self._states.copy()
        for _ in range(CLIMBS):
            self._states[:], self._covariance[:] = before, 0
            _, value = _KERNELS[self.law](problem, theta, self._states, self._covariance)
            if (self._states == before).all():
                return value
        if self._states[0] == newton.INFINITE:
            raise Failure("infinite", f"with entry times the {self.law} likelihood has no maximum: try another law")
        return value

    def _scores(self, problem: kernels.AftProblem) -> Array:
        scores, last = problem.z * problem.work[kernels.SLOPE], self._inverse_scale
        scores[last] += problem.event * (problem.weight if len(problem.weight) else 1) / self._theta[last]
        if self.law == "gamma":
            scores = np.vstack([scores, problem.work[kernels.SHAPE_SLOPE]])
        return scores

    @once
    def _location(self) -> float:
        """The linear predictor at the centre of the covariates."""
        return self._mean - self.scale * self._theta[0] - math.log(self.shape or 1)

    @once
    def _baseline(self) -> baselines.Baseline:
        """The law of T at the centre of the covariates."""
        if self.law == "lognormal":
            return baselines.lognormal(self._location, self.scale)
        if self.law == "loglogistic":
            return baselines.loglogistic(1 / self.scale, np.exp(self._location))
        if self.shape:
            return baselines.gamma(self.shape, np.exp(self._location))
        return baselines.weibull(1 / self.scale, np.exp(self._location))

    def risk(self, rows: Rows) -> Array:
        return linear_predictor(rows.x, self.centre, -self.coef)

    def survival(self, rows: Rows, times: Array) -> Array:
        hazard, risk = self._baseline.cumulative_hazard, self.risk(rows)
        if self.law in _PROPORTIONAL:  # which saves a power for each entry
            return proportional_curves(np.exp(risk / self.scale), hazard(times))
        return np.exp(-hazard(np.outer(np.exp(risk), times)))

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return np.log(self._baseline.cumulative_hazard(np.exp(self.risk(rows)) * time).clip(1e-300, 1e300))

    def estimate(self, estimand: Estimand, column: int) -> Estimate:
        if self._states[column + 1] == newton.DROPPED:
            raise dropped_error(self.design.columns[column])
        if estimand.measure == "log_time_ratio":
            return self._coefficients[column + 1]
        return self._log_hazard_ratio(column)

    def _log_hazard_ratio(self, column: int) -> Estimate:
        """-beta / scale is itself a parameter of the fit, so the delta method is already applied."""
        place, spread = column + 1, self._spread[column]
        return Estimate(self._theta[place] / spread, math.sqrt(self._covariance[place, place]) / spread)

    @once
    def _coefficients(self) -> list[Estimate]:
        """The intercept and beta, in the covariates' own units, by the delta method."""
        last, theta = self._inverse_scale, self._theta
        jacobian = np.zeros((last, len(theta)))
        jacobian[:, :last] = -self.scale * np.eye(last)
        jacobian[:, last] = self.scale * theta[:last] / theta[last]
        jacobian[1:] /= self._spread[:, None]
        jacobian[0] -= self.centre @ jacobian[1:]
        if self.shape:
            jacobian[0, -1] = -1
        errors = np.sqrt(((jacobian @ self._covariance) * jacobian).sum(axis=1))
        return list(map(Estimate, [self._location - self.centre @ self.coef, *self.coef], errors))

    def summary(self) -> FitSummary:
        states = dict(zip(self.design.columns, self._states[1:]))
        estimated = {name: column for column, name in enumerate(states) if states[name] == newton.ESTIMATED}
        effects = {name: self._coefficients[column + 1] for name, column in estimated.items()}
        ratio_name, log_ratios = "time_ratio", effects
        if self.law in _PROPORTIONAL:
            ratio_name = "hazard_ratio"
            log_ratios = {name: self._log_hazard_ratio(column) for name, column in estimated.items()}
        figures, details = {"Scale": f"{self.scale:.6g}"}, {"scale": self.scale}
        if self.shape:
            figures = {"Shape": f"{self.shape:.6g}"}
            details["shape"] = self.shape
        left_out, notices = left_out_at_zero(self.trained_on)
        parameters = int(np.count_nonzero(self._states == newton.ESTIMATED))
        return FitSummary(
            rows=len(self.trained_on) - left_out,
            coefficients={INTERCEPT: self._coefficients[0], **effects},
            coefficient_scale="log time",
            log_ratios=log_ratios,
            ratio_name=ratio_name,
            likelihood=Likelihood(self.loglik, False, parameters, len(effects), self._null_loglik),
            dropped=[name for name, state in states.items() if state == newton.DROPPED],
            figures=figures,
            details=details,
            notices=notices,
        )

    def _null_loglik(self) -> float:
        return AftFit(Rows(Design([], {}), self.trained_on), self.law).loglik

    def mechanism(self) -> Mechanism:
        time: dict[str, Any] = {"law": self.law}
        if self.law == "lognormal":
            time |= {"meanlog": rounded(self._location), "sdlog": rounded(self.scale)}
        else:
            if self.law != "exponential":
                time["shape"] = rounded(self.shape or 1 / self.scale)
            time["scale"] = rounded(math.exp(self._location))
        return Mechanism({**time, "effect": "aft"}, self.centre, -self.coef)


def fit(train: Rows, settings: Method, context: Context) -> AftFit:
    return AftFit(train, settings.model)
