"""Estimators of lifelines, scikit-learn and scikit-survival, behind the `Fit` interface."""

from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import UnfitData
from survtui.methods.convergence import dropped_error
from survtui.methods.curves import CurveFit
from survtui.methods.watching import watched
from survtui.study.outside import OutsideMethod, sksurv_outcomes


class _Estimator(CurveFit):
    """Columns that never vary in the training rows are left out, as in the built-in models."""

    def __init__(self, train: Rows, settings: OutsideMethod, context: Context) -> None:
        super().__init__(train)
        self._varying = np.flatnonzero(np.ptp(train.x, axis=1) != 0)
        arguments, options = self._training_data(train), self._options(settings)
        seed = int(context.random().integers(2**32))
        with watched(context):
            self.estimator = settings.new_estimator(seed, **options)
            self.estimator.fit(*arguments)

    def _training_data(self, train: Rows) -> tuple[Any, ...]:
        """The arguments of the estimator's `fit`."""
        raise NotImplementedError

    def _options(self, settings: OutsideMethod) -> dict[str, Any]:
        """Settings that are put in the library's own terms."""
        return {}

    def _inputs(self, rows: Rows) -> Any:
        return rows.x[self._varying].T

    def _ask(self, method: str, rows: Rows, **options: Any) -> Any:
        inputs = self._inputs(rows)
        with watched():
            return getattr(self.estimator, method)(inputs, **options)


class SklearnFit(_Estimator):
    """Like `ann`, it gets standardised inputs and log observed time."""

    def _training_data(self, train: Rows) -> tuple[Any, ...]:
        if train.data.time.min() <= 0:
            raise UnfitData("time_zero", "a time of zero has no log time")
        _, self._centre, self._spread = train.standardised
        return self._inputs(train), np.log(train.data.time)

    def _inputs(self, rows: Rows) -> Array:
        return ((rows.x.T - self._centre) / self._spread)[:, self._varying]

    def log_time(self, rows: Rows) -> Array:
        return np.ravel(self._ask("predict", rows)).astype(float)

    def risk(self, rows: Rows) -> Array:
        return -self.log_time(rows)


class LifelinesFit(_Estimator):
    def _inputs(self, rows: Rows) -> Any:
        import pandas as pd

        # lifelines builds formulas from column names and evaluates them, so it never sees a user's names.
        return pd.DataFrame(super()._inputs(rows), columns=[f"v{column}" for column in self._varying])

    def _training_data(self, train: Rows) -> tuple[Any, ...]:
        train.data.require_events()
        return self._inputs(train).assign(time=train.data.time, event=train.data.event), "time", "event"

    def _options(self, settings: OutsideMethod) -> dict[str, Any]:
        self._strata: list[int] = []
        for term, start, end in zip(self.design.terms, self.design.starts, self.design.starts[1:]):
            if term.name in settings.stratifying_terms():
                self._strata += [column for column in self._varying.tolist() if start <= column < end]
        if not settings.stratifying_terms():
            return {}
        return {"strata": [f"v{column}" for column in self._strata] or None}

    def survival(self, rows: Rows, times: Array) -> Array:
        if type(self.estimator).__name__ == "AalenAdditiveFitter":  # it only predicts at its own event times
            curves = self._ask("predict_survival_function", rows)
            return _steps_at(curves.index.to_numpy(), curves.to_numpy().T.clip(0, 1), times)
        # With strata, the subjects come back grouped by stratum, and are joined on their times.
        distinct, places = np.unique(times, return_inverse=True)
        curves = self._ask("predict_survival_function", rows, times=distinct)
        return curves.sort_index(axis=1).to_numpy().T[:, places]

    def risk(self, rows: Rows) -> Array:
        if type(self.estimator).__name__ == "CoxPHFitter" and not self._strata:  # strata differ in their baselines too
            x, coefficients = self._inputs(rows), self.estimator.params_
            if coefficients.index.nlevels == 1:  # summed by column, so that equal rows get equal risks
                return sum((x[name].to_numpy() * value for name, value in coefficients.items()), np.zeros(len(x)))
        if type(self.estimator).__name__.endswith("AFTFitter"):
            return -np.log(self._ask("predict_median", rows).to_numpy())
        return -self.log_time(rows)

    def estimate(self, estimand: Estimand, column: int) -> Estimate:
        if column not in self._varying:
            raise dropped_error(self.design.columns[column])
        with watched():
            estimates, errors = self.estimator.params_, self.estimator.standard_errors_
            key = f"v{column}" if estimates.index.nlevels == 1 else ("beta_", f"v{column}")
            return Estimate(float(estimates[key]), float(errors[key]))


class SksurvFit(_Estimator):
    def _training_data(self, train: Rows) -> tuple[Any, ...]:
        return self._inputs(train), sksurv_outcomes(train.data.time, train.data.event)

    def risk(self, rows: Rows) -> Array:
        predicted = np.asarray(self._ask("predict", rows), float)
        return predicted if getattr(self.estimator, "_predict_risk_score", True) else -predicted

    def survival(self, rows: Rows, times: Array) -> Array:
        curves = self._ask("predict_survival_function", rows)
        return _steps_at(curves[0].x, np.array([curve.y for curve in curves]), times)


def _steps_at(steps: Array, curves: Array, times: Array) -> Array:
    return np.hstack([np.ones((len(curves), 1)), curves])[:, np.searchsorted(steps, times, side="right")]


fit_sklearn, fit_lifelines, fit_sksurv = SklearnFit, LifelinesFit, SksurvFit
