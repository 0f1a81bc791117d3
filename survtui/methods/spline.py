"""Royston and Parmar's model: log H(t) is a restricted cubic spline in log t, plus x beta."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.design import Design
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import INTERCEPT, Context, FitSummary, Likelihood
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods.convergence import dropped_error, require_settled
from survtui.methods.curves import CurveFit
from survtui.methods.parametric import CLIMBS, left_out_at_zero, robust_covariance, rows_with_log_time
from survtui.methods.restricted_cubic import basis, basis_slopes, peaks
from survtui.methods.sandwich import needs_sandwich
from survtui.numerics import newton
from survtui.numerics.curves import proportional_curves
from survtui.numerics.linear import linear_predictor
from survtui.numerics.spline_likelihood import SplineProblem, fit_spline
from survtui.study.method_settings import Spline
from survtui.text import count

_NO_BASELINE = "the spline's hazard before the first entries runs to infinity, so it has no survival curves"


def _knots(event_log_times: Array, inner: int) -> Array:
    """Tied times can put several quantiles at one point, which is then one knot."""
    distinct = len(np.unique(event_log_times))
    if distinct < inner + 2:
        needs = f"a spline with {count(inner, 'inner knot')} needs events at {inner + 2} different times"
        raise UnfitData("no_events", f"{needs}, and there are only {distinct}")
    return np.unique(np.quantile(event_log_times, np.linspace(0, 1, inner + 2)))


class SplineFit(CurveFit):
    """Its parameters, theta, belong to the intercept, the standardised covariates and the whitened basis."""

    def __init__(self, train: Rows, inner_knots: int) -> None:
        super().__init__(train)
        train.require_identifiable()
        data, kept = train.data, rows_with_log_time(train, "spline")
        x, self._centre, self._spread = train.standardised
        log_time, event, rows = data.log_time, data.timeline.event, data.timeline.order
        if kept is not None:
            x, log_time, event, rows = x[:, kept], log_time[kept], event[kept], rows[kept]
        is_event = event > 0
        self._asked_knots = inner_knots
        self.knots = _knots(log_time[is_event], inner_knots)
        self._first_of_time = len(x) + 1  # a position in theta
        self._whiten_on(log_time[is_event])

        weight, mean_weight = np.ones(len(rows)), 1.0
        if data.weight is not None:
            mean_weight = float(data.weight[rows].mean())  # Newton's tolerances suit weights of about 1
            weight = data.weight[rows] / mean_weight
        z = np.vstack([np.ones(len(rows)), x, self._whitened(log_time)])
        slopes = self._whitening @ basis_slopes(log_time[is_event], self.knots)
        problem = SplineProblem(
            np.ascontiguousarray(z), event, weight, slopes, weight[is_event], np.empty((3, len(rows)))
        )
        self._theta = self._start(problem)
        self._states = np.full(len(z), newton.ESTIMATED)
        self._covariance = np.zeros((len(z), len(z)))
        _, value = fit_spline(problem, self._theta, self._states, self._first_of_time, self._covariance)
        self._require_settled()
        if data.entry is not None and data.entry.any():
            problem, rows = self._with_entry(problem, rows)
            value = self._climb_with_entry(problem)

        if needs_sandwich(data):
            self._covariance = robust_covariance(self._covariance, self._scores(problem), rows, data)
        self.loglik = mean_weight * (value - float(problem.event_weight @ log_time[is_event]))
        self.coef = self._theta[1 : self._first_of_time] / self._spread

    def _whiten_on(self, log_time: Array) -> None:
        """The plain basis is nearly collinear. The first whitened function is still log time, standardised."""
        functions = basis(log_time, self.knots)
        self._basis_mean = functions.mean(axis=1)
        triangle = np.linalg.qr(functions.T - self._basis_mean, mode="r")
        triangle *= np.sign(np.diag(triangle))[:, None] / math.sqrt(len(log_time))
        self._whitening = np.linalg.inv(triangle).T

    def _whitened(self, log_time: Array) -> Array:
        return self._whitening @ (basis(log_time, self.knots) - self._basis_mean[:, None])

    def _start(self, problem: SplineProblem) -> Array:
        """A Weibull law, whose hazard is positive everywhere, with as many events expected as there are."""
        theta, log_time = np.zeros(len(problem.z)), problem.z[self._first_of_time]
        slope = 1 / max(1.0, float(log_time.std()), float(log_time.max()) / 3)
        theta[self._first_of_time] = slope
        theta[0] = math.log(problem.event_weight.sum() / (problem.weight @ np.exp(slope * log_time)))
        return theta

    def _require_settled(self) -> None:
        if (self._states[self._first_of_time :] == newton.INFINITE).any():
            raise Failure("infinite", "the spline runs to infinity, so there is no finite fit: try fewer knots")
        require_settled(self._states, lambda: [INTERCEPT, *self.design.columns])

    def _with_entry(self, problem: SplineProblem, rows: Array) -> tuple[SplineProblem, Array]:
        """With a further column for each late entry, and the row of the data that each column comes from."""
        assert self.trained_on.entry is not None
        entry = self.trained_on.entry[rows]
        late = np.flatnonzero(entry > 0)
        at_entry = np.vstack([problem.z[: self._first_of_time, late], self._whitened(np.log(entry[late]))])
        extended = problem._replace(
            z=np.ascontiguousarray(np.hstack([problem.z, at_entry])),
            event=np.append(problem.event, np.zeros(len(late))),
            weight=np.append(problem.weight, -problem.weight[late]),
            work=np.empty((3, len(rows) + len(late))),
        )
        return extended, np.append(rows, rows[late])

    def _climb_with_entry(self, problem: SplineProblem) -> float:
        """From the fit that ignores entry, which is concave, and so has found the columns to drop."""
        before = self._states.copy()
        for climb in range(2 * CLIMBS):
            if climb == CLIMBS and self._states[0] == newton.INFINITE:
                # Nobody is seen early on, so H there can run to infinity while the later hazard and beta settle.
                before[0] = newton.FIXED
            self._states[:], self._covariance[:] = before, 0
            _, value = fit_spline(problem, self._theta, self._states, 0, self._covariance)
            if (self._states == before).all():
                return value
        raise Failure("infinite", "with entry times the spline's likelihood has no maximum: try fewer knots, or cox")

    @property
    def _has_baseline(self) -> bool:
        return bool(self._states[0] == newton.ESTIMATED)

    def _scores(self, problem: SplineProblem) -> Array:
        scores = problem.z * problem.weight * (problem.event - np.exp(self._theta @ problem.z))
        slope = self._theta[self._first_of_time :] @ problem.slopes
        scores[self._first_of_time :, problem.event > 0] += problem.slopes * problem.event_weight / slope
        return scores

    def _spline(self, log_time: Array) -> Array:
        return self._theta[0] + self._theta[self._first_of_time :] @ self._whitened(log_time)

    @once
    def _peaks(self) -> Array:
        return peaks(self._theta[self._first_of_time :] @ self._whitening, self.knots)

    def _log_baseline(self, times: Array) -> Array:
        """The likelihood keeps the spline rising only at the events. Where it dips between them, H stays level."""
        if not self._has_baseline:
            raise Failure("infinite", _NO_BASELINE)
        is_positive = times > 0
        log_time = np.log(np.where(is_positive, times, 1))
        values = self._spline(log_time)
        for peak in self._peaks:
            values = np.where(log_time > peak, np.maximum(values, self._spline(np.array([peak]))), values)
        return np.where(is_positive, values, -np.inf)

    def risk(self, rows: Rows) -> Array:
        return linear_predictor(rows.x, self._centre, self.coef)

    def survival(self, rows: Rows, times: Array) -> Array:
        relative = np.exp(np.minimum(self.risk(rows), 350))
        return proportional_curves(relative, np.exp(np.minimum(self._log_baseline(times), 350)))

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return self.risk(rows)

    def estimate(self, estimand: Estimand, column: int) -> Estimate:
        if self._states[column + 1] == newton.DROPPED:
            raise dropped_error(self.design.columns[column])
        return self._log_hazard_ratio(column)

    def _log_hazard_ratio(self, column: int) -> Estimate:
        return Estimate(self.coef[column], math.sqrt(self._covariance[column + 1, column + 1]) / self._spread[column])

    def _plain_spline(self) -> tuple[Array, Array]:
        """The intercept and the coefficients of the plain basis, with every covariate at 0, and their errors."""
        first = self._first_of_time
        jacobian = np.zeros((len(self.knots), len(self._theta)))
        jacobian[0] = np.concatenate([[1], -self._centre / self._spread, -self._whitening @ self._basis_mean])
        jacobian[1:, first:] = self._whitening.T
        return jacobian @ self._theta, np.sqrt(((jacobian @ self._covariance) * jacobian).sum(axis=1))

    def summary(self) -> FitSummary:
        states = dict(zip(self.design.columns, self._states[1:]))
        effects = {
            name: self._log_hazard_ratio(column)
            for column, name in enumerate(states)
            if states[name] == newton.ESTIMATED
        }
        left_out, notices = left_out_at_zero(self.trained_on)
        if len(self.knots) - 2 < self._asked_knots:
            notices.append(f"Tied event times leave room for {count(len(self.knots) - 2, 'inner knot')}.")
        times = np.exp(self.knots)
        details = {"knots": times.tolist()}
        if self._has_baseline:
            details["gamma"], details["gamma_se"] = (part.tolist() for part in self._plain_spline())
        else:
            notices.append(f"{_NO_BASELINE.capitalize()}. The hazard ratios stand.")
        return FitSummary(
            rows=len(self.trained_on) - left_out,
            coefficients=effects,
            log_ratios=effects,
            likelihood=Likelihood(self.loglik, False, len(effects) + len(times), len(effects), self._null_loglik),
            dropped=[name for name, state in states.items() if state == newton.DROPPED],
            figures={"Knots at times": " ".join(f"{time:.4g}" for time in times)},
            details=details,
            notices=notices,
        )

    def _null_loglik(self) -> float:
        return SplineFit(Rows(Design([], {}), self.trained_on), self._asked_knots).loglik


def fit(train: Rows, settings: Spline, context: Context) -> SplineFit:
    return SplineFit(train, settings.knots)
