"""Cox regression with the lasso or the elastic net."""

import math
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import Chart, Context, FitSummary
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods.lasso_tuning import DevianceCurve, Lasso
from survtui.methods.proportional import ProportionalHazards, efron_weight
from survtui.numerics.linear import linear_predictor
from survtui.study.method_settings import LassoCox

_DRAWN_COLUMNS = 6
_NOTICE = (
    "The lasso shrinks its coefficients, so they have no standard errors, intervals or p-values. "
    "Its concordance on these rows flatters it: cross-validate it for an honest one."
)


class LassoFit(ProportionalHazards):
    """Its coefficients are shrunk, so they have no standard errors, intervals or tests."""

    def __init__(self, train: Rows, settings: LassoCox, context: Context) -> None:
        super().__init__(train)
        self.risk_sets, self.efron = train.data.risk_sets, efron_weight(settings.ties)
        self._train = train
        term_of_column = np.repeat(np.arange(len(self.design.terms)), np.diff(self.design.starts))
        is_forced = np.array([term.name in settings.force for term in self.design.terms])[term_of_column]
        self._lasso = Lasso(train, self.efron, float(settings.l1), np.flatnonzero(is_forced))
        self.curve: DevianceCurve | None = None
        if isinstance(settings.penalty, str):
            self.curve = self._lasso.tune(settings.folds, context.random)
            chosen = self.curve.best() if settings.penalty == "cv" else self.curve.simplest_within_one_se()
            self.penalty = float(self._lasso.penalties[chosen])
        else:
            self.penalty = settings.penalty
        beta, self.loglik = self._lasso.at(self.penalty)
        if math.isnan(self.loglik):
            raise Failure("not_converged", f"the fit did not converge at penalty {self.penalty:.3g}: try a larger one")
        self._beta, self.coef = beta, beta / train.standardised.spread
        self._kept_columns = np.flatnonzero((beta != 0) | is_forced)
        self.kept_terms = tuple(np.unique(term_of_column[self._kept_columns]).tolist())

    def risk(self, rows: Rows) -> Array:
        return linear_predictor(rows.x, self._train.standardised.centre, self.coef)

    def training_risk(self) -> Array:
        return linear_predictor(self._train.standardised.x, np.zeros(len(self._beta)), self._beta)

    def estimate(self, estimand: Estimand, column: int) -> Estimate:
        return Estimate(self.coef[column])

    def summary(self) -> FitSummary:
        coefficients = {self.design.columns[column]: Estimate(self.coef[column]) for column in self._kept_columns}
        path = self._path_details()
        return FitSummary(
            rows=len(self.trained_on),
            coefficients=coefficients,
            log_ratios=coefficients,
            is_penalised=True,
            figures={"Penalty": f"{self.penalty:.4g} (log10 {math.log10(self.penalty):.2f})"},
            details={"penalty": self.penalty, "path": path},
            charts=self._charts(path),
            notices=[_NOTICE],
        )

    def _charts(self, path: dict[str, Any]) -> list[Chart]:
        if not path["coef"]:
            return []
        x, x_label = np.log10(path["penalty"]), "log10 penalty"
        spread = dict(zip(self.design.columns, self._train.standardised.spread))
        by_entry = sorted(path["coef"], key=lambda name: np.flatnonzero(path["coef"][name])[0])
        lines = {name: spread[name] * np.array(path["coef"][name]) for name in by_entry[:_DRAWN_COLUMNS]}
        title = "Path of the standardised coefficients, by log10 penalty"
        if len(lines) < len(by_entry):
            title += f": the first {len(lines)} to enter"
        charts = [Chart(title, x_label, x, lines)]
        if self.curve is not None:
            title = "Cross-validated deviance, by log10 penalty, with one standard error dotted"
            charts.append(
                Chart(title, x_label, x, {"deviance": np.array(path["cv_deviance"])}, np.array(path["cv_se"]))
            )
        return charts

    def _path_details(self) -> dict[str, Any]:
        """For the penalties at which every fit settled, and the columns that ever enter."""
        betas, logliks = self._lasso.path(self._train)
        is_known = np.isfinite(logliks)
        if self.curve is not None:
            is_known &= np.isfinite(self.curve.deviance)
        coefs = betas[is_known] / self._train.standardised.spread
        details = {
            "penalty": self._lasso.penalties[is_known].tolist(),
            "nonzero": np.count_nonzero(coefs, axis=1).tolist(),
            "coef": {name: own.tolist() for name, own in zip(self.design.columns, coefs.T) if own.any()},
        }
        if self.curve is not None:
            details["cv_deviance"] = self.curve.deviance[is_known].tolist()
            details["cv_se"] = self.curve.se[is_known].tolist()
        return details


def fit(train: Rows, settings: LassoCox, context: Context) -> LassoFit:
    train.data.require_events()
    if not len(train.x):
        raise UnfitData("no_terms", "the lasso needs at least one covariate")
    return LassoFit(train, settings, context)
