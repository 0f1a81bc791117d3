"""Cox regression."""

import math
from collections.abc import Sequence

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.estimates import NOT_SELECTED, Estimand, Estimate
from survtui.core.fits import ChiSquaredTest, Context, FitSummary, Likelihood, Mechanism
from survtui.core.rows import Rows
from survtui.methods.convergence import dropped_error, require_settled
from survtui.methods.hazards_test import HazardsTest
from survtui.methods.proportional import ProportionalHazards, efron_weight
from survtui.methods.residuals import Residuals
from survtui.methods.sandwich import independent_units, needs_sandwich, summed_by_unit
from survtui.numerics import newton
from survtui.numerics.linear import linear_predictor
from survtui.numerics.partial_likelihood import CoxProblem, cox_problem, fit_cox
from survtui.numerics.risk_sets import RiskSets
from survtui.study.method_settings import Cox


class PartialLikelihoodFit(ProportionalHazards):
    """A linear model over any risk sets. `columns` restricts it to those columns of the design."""

    def __init__(
        self, train: Rows, sets: RiskSets, efron: float, ridge: float = 0.0, columns: Array | None = None
    ) -> None:
        super().__init__(train)
        x, self.centre, spread = train.standardised
        self.columns: range | list[int] = range(len(x))
        if columns is not None:
            self.columns = columns.tolist()
            x = x[columns]
            spread = spread[columns]
        self.risk_sets = sets
        self.efron = efron
        self.is_penalised = ridge > 0
        self._x, self._spread = x, spread
        self._beta = np.zeros(len(x))
        self._states = np.zeros(len(x), np.int64)
        self._inverse_information = np.zeros((len(x), len(x)))

        self.loglik_null, self.loglik = self._maximise(cox_problem(x, sets, efron, ridge))
        require_settled(self._states, lambda: [self.design.columns[column] for column in self.columns], self._remedy())
        if ridge:
            self.loglik += ridge * float(self._beta @ self._beta) / 2
        self.coef = self._beta / spread
        if columns is not None:
            self.coef = np.bincount(columns, self.coef, minlength=len(self.centre)).astype(float)

    def _maximise(self, problem: CoxProblem) -> tuple[float, float]:
        """Fill in the coefficients, their states and their covariance. Returns the null and final log likelihoods."""
        return fit_cox(problem, self._beta, self._states, newton.PRECISE, self._inverse_information)

    def _remedy(self) -> str:
        """The end of the message about an infinite coefficient."""
        return ""

    def risk(self, rows: Rows) -> Array:
        return linear_predictor(rows.x, self.centre, self.coef)

    def training_risk(self) -> Array:
        return linear_predictor(self._x, np.zeros(len(self._x)), self._beta)

    def _needs_sandwich(self) -> bool:
        return needs_sandwich(self.trained_on)

    def _influence(self, residuals: Residuals) -> Array:
        """Of each row on the score."""
        return residuals.of_rows()

    @once
    def _covariance(self) -> Array:
        if not self._needs_sandwich():
            return self._inverse_information
        influence = self._influence(Residuals(self._x, self.training_risk(), self.risk_sets, self.efron))
        units = independent_units(self.trained_on)
        if units is not None:
            influence = summed_by_unit(influence, units[self.trained_on.order])
        return self._inverse_information @ (influence @ influence.T) @ self._inverse_information

    def estimate(self, estimand: Estimand, column: int) -> Estimate:
        if column not in self.columns:
            return NOT_SELECTED
        return self.log_hazard_ratio(column)

    def log_hazard_ratio(self, column: int) -> Estimate:
        place = self.columns.index(column)
        if self._states[place] == newton.DROPPED:
            raise dropped_error(self.design.columns[column])
        return Estimate(self.coef[column], math.sqrt(self._covariance[place, place]) / self._spread[place])

    def _columns_in(self, wanted_state: int) -> list[int]:
        return [column for column, state in zip(self.columns, self._states) if state == wanted_state]

    def _summary(self, scale: str, ratio_name: str) -> FitSummary:
        names = self.design.columns
        coefficients = {names[column]: self.log_hazard_ratio(column) for column in self._columns_in(newton.ESTIMATED)}
        size = len(coefficients)
        return FitSummary(
            rows=len(self.trained_on),
            coefficients=coefficients,
            coefficient_scale=scale,
            log_ratios=coefficients,
            ratio_name=ratio_name,
            likelihood=Likelihood(self.loglik, True, size, size, lambda: self.loglik_null),
            is_penalised=self.is_penalised,
            dropped=[names[column] for column in self._columns_in(newton.DROPPED)],
        )


class CoxFit(PartialLikelihoodFit):
    def __init__(self, train: Rows, efron: float, ridge: float = 0.0, columns: Array | None = None) -> None:
        super().__init__(train, train.data.risk_sets, efron, ridge, columns)

    def _remedy(self) -> str:
        if self._needs_sandwich():
            return ""
        return ", or use cox with firth = true"

    def summary(self) -> FitSummary:
        return self._summary("log hazard", "hazard_ratio")

    def hazards_test(self, names: Sequence[str] = ()) -> dict[str, ChiSquaredTest]:
        x = self._x[self._states == newton.ESTIMATED]
        test = HazardsTest(Residuals(x, self.training_risk(), self.risk_sets, self.efron), self.trained_on)
        terms = np.searchsorted(self.design.starts, self._columns_in(newton.ESTIMATED), side="right") - 1
        of_columns = np.array(names or [term.name for term in self.design.terms], object)[terms]
        tests = {name: test.of(np.flatnonzero(of_columns == name)) for name in dict.fromkeys(of_columns)}
        if "global" in tests:  # a covariate of that name
            tests["`global`"] = tests.pop("global")
        return {**tests, "global": test.of(np.arange(len(terms)))}

    def mechanism(self) -> Mechanism:
        return Mechanism(self.piecewise_baseline(), self.centre, self.coef)


def shared_fit(train: Rows, ties: str, ridge: float) -> CoxFit:
    """Fitted once for all the methods that need it."""
    if (ties, ridge) not in train.shared_fits:
        train.require_identifiable(penalised=ridge > 0)
        train.shared_fits[ties, ridge] = CoxFit(train, efron_weight(ties), ridge)
    return train.shared_fits[ties, ridge]


def fit(train: Rows, settings: Cox, context: Context) -> CoxFit:
    if settings.firth:
        from survtui.methods.firth import FirthFit  # it builds on this file

        return FirthFit(train, efron_weight(settings.ties))
    return shared_fit(train, settings.ties, settings.ridge)
