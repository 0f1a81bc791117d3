"""Estimators of lifelines, scikit-learn and scikit-survival, behind the `Fit` interface."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods.convergence import dropped_error
from survtui.methods.curves import CurveFit
from survtui.study.catalog import Method
from survtui.study.outside import estimator_class, parameters_of

# Warning filters and NumPy's global seed belong to the process, and a Dask worker has several threads.
_GLOBAL_STATE = threading.RLock()


@contextmanager
def watched(context: Context | None = None) -> Iterator[None]:
    """Outside code runs seeded and silent, and a convergence warning fails the fit."""
    with _GLOBAL_STATE, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if context:
            np.random.seed(context.random().integers(2**32))
        yield
    for warning in caught:
        if "Convergence" in warning.category.__name__:
            raise Failure("not_converged", " ".join(str(warning.message).split())[:200])


class _Estimator(CurveFit):
    """Columns that never vary in the training rows are left out, as in the built-in models."""

    def __init__(self, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        self._varying = np.flatnonzero(np.ptp(train.x, axis=1) != 0)
        options, parameters = dict(settings.model_extra or {}), parameters_of(settings.model)
        if "random_state" in parameters:
            options.setdefault("random_state", int(context.random().integers(2**32)))
        if "n_jobs" in parameters:
            options["n_jobs"] = 1  # the replicates already fill the cores
        with watched(context):
            self.estimator = estimator_class(settings.model)(**options)
            self._train(train)

    def _train(self, train: Rows) -> None:
        raise NotImplementedError

    def _inputs(self, rows: Rows) -> Any:
        return rows.x[self._varying].T

    def _ask(self, method: str, rows: Rows, **options: Any) -> Any:
        with watched():
            return getattr(self.estimator, method)(self._inputs(rows), **options)


class SklearnFit(_Estimator):
    """Like `ann`, it gets standardised inputs and log observed time."""

    def _train(self, train: Rows) -> None:
        if train.data.time.min() <= 0:
            raise UnfitData("time_zero", "a time of zero has no log time")
        _, self._centre, self._spread = train.standardised
        self.estimator.fit(self._inputs(train), np.log(train.data.time))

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

    def _train(self, train: Rows) -> None:
        train.data.require_events()
        frame = self._inputs(train).assign(time=train.data.time, event=train.data.event)
        self.estimator.fit(frame, "time", "event")

    def survival(self, rows: Rows, times: Array) -> Array:
        if type(self.estimator).__name__ == "AalenAdditiveFitter":  # it only predicts at its own event times
            curves = self._ask("predict_survival_function", rows)
            return _steps_at(curves.index.to_numpy(), curves.to_numpy().T.clip(0, 1), times)
        return self._ask("predict_survival_function", rows, times=times).to_numpy().T

    def risk(self, rows: Rows) -> Array:
        if type(self.estimator).__name__ == "CoxPHFitter":
            x, coefficients = self._inputs(rows), self.estimator.params_
            if coefficients.index.nlevels == 1:  # summed by column, so that equal rows get equal risks
                return sum((x[name].to_numpy() * value for name, value in coefficients.items()), np.zeros(len(x)))
        if type(self.estimator).__name__.endswith("AFTFitter"):
            return -np.log(self._ask("predict_median", rows).to_numpy())
        return -self.log_time(rows)

    def estimate(self, estimand: Estimand, column: int) -> Estimate:
        if column not in self._varying:
            raise dropped_error(self.design.columns[column])
        estimates, errors = self.estimator.params_, self.estimator.standard_errors_
        key = f"v{column}" if estimates.index.nlevels == 1 else ("beta_", f"v{column}")
        return Estimate(float(estimates[key]), float(errors[key]))


class SksurvFit(_Estimator):
    def _train(self, train: Rows) -> None:
        outcomes = np.rec.fromarrays([train.data.event, train.data.time], [("event", bool), ("time", float)])
        if hasattr(self.estimator, "fit_baseline_model"):
            self.estimator.fit_baseline_model = True
        self.estimator.fit(self._inputs(train), np.asarray(outcomes))

    def risk(self, rows: Rows) -> Array:
        predicted = np.asarray(self._ask("predict", rows), float)
        return predicted if getattr(self.estimator, "_predict_risk_score", True) else -predicted

    def survival(self, rows: Rows, times: Array) -> Array:
        curves = self._ask("predict_survival_function", rows)
        return _steps_at(curves[0].x, np.array([curve.y for curve in curves]), times)


def _steps_at(steps: Array, curves: Array, times: Array) -> Array:
    return np.hstack([np.ones((len(curves), 1)), curves])[:, np.searchsorted(steps, times, side="right")]


fit_sklearn, fit_lifelines, fit_sksurv = SklearnFit, LifelinesFit, SksurvFit
