"""The numbers of one fit to a user's data."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from survtui.core.estimates import Estimate, p_of
from survtui.core.fits import FitSummary, Ranks, TestsHazards
from survtui.core.rows import Rows
from survtui.errors import Failure, InputError
from survtui.evaluate.concordance import Concordance, concordance
from survtui.files.cohort import Cohort
from survtui.study.catalog import MODELS


@dataclass
class Fitted:
    model: str
    cohort: Cohort = field(repr=False)
    rows: Rows = field(repr=False)
    fitted: Any = field(repr=False)  # a Fit that summarises itself
    notices: list[str]
    table: pd.DataFrame = field(repr=False)  # every column of the data, for grouping

    @cached_property
    def described(self) -> FitSummary:
        return self.fitted.summary()

    @property
    def n(self) -> int:
        return self.described.rows

    @property
    def events(self) -> int:
        return self.rows.data.events

    @property
    def uses_covariates(self) -> bool:
        return MODELS[self.model].uses_covariates

    @property
    def loglik(self) -> float | None:
        likelihood = self.described.likelihood
        return float(likelihood.value) if likelihood else None

    @property
    def aic(self) -> float | None:
        likelihood = self.described.likelihood
        return 2 * (likelihood.parameters - likelihood.value) if likelihood else None

    @property
    def scale(self) -> float | None:
        return self.described.details.get("scale")

    @property
    def selected(self) -> list[str] | None:
        if self.fitted.kept_terms is None:
            return None
        return [self.rows.design.terms[index].name for index in self.fitted.kept_terms]

    @cached_property
    def coef(self) -> dict[str, float]:
        return {term: float(found.value) for term, found in self.described.coefficients.items()}

    @cached_property
    def se(self) -> dict[str, float]:
        return {term: float(found.se) for term, found in self.described.coefficients.items()}

    @cached_property
    def ranking(self) -> Concordance | None:
        """Harrell's C on the rows that were fitted."""
        if not (self.uses_covariates and isinstance(self.fitted, Ranks)):
            return None
        try:
            return concordance(self.fitted.risk(self.rows), self.rows.data.timeline)
        except Failure:
            return None

    @property
    def concordance(self) -> float | None:
        return self.ranking.value if self.ranking else None

    @cached_property
    def likelihood_ratio(self) -> tuple[float, float]:
        """The statistic and its p-value, against the model with no covariates."""
        from scipy.special import chdtrc

        likelihood = self.described.likelihood
        if not likelihood or not likelihood.effects:
            return math.nan, math.nan
        statistic = max(0, 2 * (likelihood.value - likelihood.null()))
        return statistic, float(chdtrc(likelihood.effects, statistic))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each term. `lower` and `upper` are the 95% limits of the ratio."""
        described = self.described
        terms = list(described.coefficients)
        own = _as_arrays(list(described.coefficients.values()))
        log_ratios = _as_arrays([described.log_ratios.get(term, Estimate()) for term in terms])
        z = own.value / own.se
        with np.errstate(over="ignore"):
            table = {
                "coef": own.value,
                "se": own.se,
                "coef_lower": own.lower,
                "coef_upper": own.upper,
                described.ratio_name: np.exp(log_ratios.value),
                "lower": np.exp(log_ratios.lower),
                "upper": np.exp(log_ratios.upper),
                "z": z,
                "p": np.where(np.isnan(own.p), p_of(z), own.p),
            }
        return pd.DataFrame(table, index=pd.Index(terms, name="term"))

    @property
    def can_test_hazards(self) -> bool:
        return isinstance(self.fitted, TestsHazards) and bool(self.coef)

    def proportional_hazards(self) -> pd.DataFrame:
        """For each term, the test that its effect is constant in time."""
        if not self.can_test_hazards:
            raise InputError("the proportional-hazards test needs a Cox model with at least one covariate")
        return pd.DataFrame.from_dict(self.fitted.hazards_test(self.rows), orient="index").rename_axis("term")

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"model": self.model, "n": self.n, "events": self.events, "loglik": self.loglik}
        result |= {"coef": self.coef, "se": self.se, "concordance": self.concordance, "notices": self.notices}
        result |= self.described.details
        if self.selected is not None:
            result["selected"] = self.selected
        return result


def _as_arrays(estimates: list[Estimate]) -> Estimate:
    return Estimate(*np.array(estimates, float).reshape(-1, len(Estimate._fields)).T).with_interval()
