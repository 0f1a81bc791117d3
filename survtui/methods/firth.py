"""Cox regression with Firth's correction, and its profile intervals and tests."""

import math
from dataclasses import replace

import numpy as np

from survtui.core.estimates import Estimate, p_of
from survtui.core.fits import FitSummary
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods.cox import CoxFit
from survtui.methods.sandwich import needs_sandwich
from survtui.numerics import newton
from survtui.numerics.firth_likelihood import fit_firth, profile
from survtui.numerics.partial_likelihood import CoxProblem, cox_problem, evaluate_at, fit_cox
from survtui.study.method_settings import FIRTH_NEEDS_PLAIN_ROWS

_NOTICE = (
    "With Firth's correction, intervals, z and p come from the profile of the penalised likelihood. "
    "The log likelihood that is shown has no penalty."
)


class FirthFit(CoxFit):
    """Its coefficients are finite even where the partial likelihood has no maximum."""

    def __init__(self, train: Rows, efron: float) -> None:
        if needs_sandwich(train.data):
            raise UnfitData("unsupported", FIRTH_NEEDS_PLAIN_ROWS)
        train.require_identifiable()
        self._profiled: dict[int, Estimate] = {}
        super().__init__(train, efron)
        self.is_penalised = True

    def _maximise(self, problem: CoxProblem) -> tuple[float, float]:
        # One plain step finds the collinear columns, with which the penalty would be minus infinity.
        null, _ = fit_cox(problem, self._beta.copy(), self._states, math.inf, self._inverse_information)
        self._kept = np.flatnonzero(self._states == newton.ESTIMATED)
        if not len(self._kept):
            return null, null
        self._problem = cox_problem(self._x[self._kept], self.risk_sets, self.efron)
        beta = np.zeros(len(self._kept))
        self._peak, self._kept_covariance = fit_firth(self._problem, beta)
        if math.isnan(self._peak):
            self._states[self._kept] = newton.UNSETTLED
        self._beta[self._kept] = beta
        self._inverse_information[np.ix_(self._kept, self._kept)] = self._kept_covariance
        return null, evaluate_at(self.training_risk(), self.risk_sets, self.efron)[0]

    def summary(self) -> FitSummary:
        plain = super().summary()
        assert plain.likelihood
        return replace(
            plain,
            likelihood=plain.likelihood._replace(effects=0),  # away from its maximum it gives no test of the model
            notices=[_NOTICE],
        )

    def log_hazard_ratio(self, column: int) -> Estimate:
        if column not in self._profiled:
            self._profiled[column] = self._with_profile(super().log_hazard_ratio(column), column)
        return self._profiled[column]

    def _with_profile(self, wald: Estimate, column: int) -> Estimate:
        place, spread = int(self._kept.searchsorted(column)), self._spread[column]
        lower, upper, ratio = profile(self._problem, self._beta[self._kept], self._peak, self._kept_covariance, place)
        if np.isnan([lower, upper, ratio]).any():
            raise Failure("not_converged", f"the profile likelihood of {self.design.columns[column]} did not converge")
        return wald._replace(lower=lower / spread, upper=upper / spread, p=float(p_of(math.sqrt(max(ratio, 0)))))
