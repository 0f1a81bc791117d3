"""The numbers of one fit."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from survtui.arrays import Z_95
from survtui.core.design import Design
from survtui.errors import Failure
from survtui.evaluate.concordance import Concordance, concordance
from survtui.files.cohort import Cohort
from survtui.methods.aft import AftFit
from survtui.methods.base import Rows
from survtui.methods.cox import CoxFit
from survtui.methods.kaplan_meier import Curve


@dataclass
class Estimates:
    model: str
    cohort: Cohort = field(repr=False)
    rows: Rows = field(repr=False)
    fitted: CoxFit | AftFit | None = field(repr=False)
    notices: list[str]
    table: pd.DataFrame = field(repr=False)  # every column of the data, for grouping

    @property
    def n(self) -> int:
        return self.fitted.rows_used if isinstance(self.fitted, AftFit) else len(self.cohort.time)

    @property
    def events(self) -> int:
        return self.rows.outcomes.events

    @property
    def loglik(self) -> float | None:
        return float(self.fitted.loglik) if self.fitted else None

    @property
    def scale(self) -> float | None:
        return self.fitted.scale if isinstance(self.fitted, AftFit) else None

    @property
    def selected(self) -> list[str] | None:
        if not self.fitted or self.fitted.kept_terms is None:
            return None
        return [self.rows.design.terms[index].name for index in self.fitted.kept_terms]

    @cached_property
    def _coefficients(self) -> list[tuple[str, float, float]]:
        return self.fitted.coefficients() if self.fitted else []

    @cached_property
    def coef(self) -> dict[str, float]:
        return {term: float(value) for term, value, _ in self._coefficients}

    @cached_property
    def se(self) -> dict[str, float]:
        return {term: float(error) for term, _, error in self._coefficients}

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.rows.outcomes)

    @cached_property
    def ranking(self) -> Concordance | None:
        """Harrell's C on the rows that were fitted."""
        if not self.fitted:
            return None
        outcomes, risk = self.rows.outcomes, self.fitted.risk(self.rows)
        try:
            return concordance(risk, outcomes.timeline)
        except Failure:
            return None

    @property
    def concordance(self) -> float | None:
        return self.ranking and self.ranking.value

    @property
    def degrees_of_freedom(self) -> int:
        """Of the likelihood-ratio test."""
        return len(self._coefficients) - isinstance(self.fitted, AftFit)

    @property
    def aic(self) -> float | None:
        has_free_shape = isinstance(self.fitted, AftFit) and self.model != "exponential"
        return -2 * self.fitted.loglik + 2 * (len(self._coefficients) + has_free_shape) if self.fitted else None

    @cached_property
    def likelihood_ratio(self) -> tuple[float, float]:
        """The statistic and its p-value, against the model with no covariates."""
        from scipy.special import chdtrc

        if not self.fitted or not self.degrees_of_freedom:
            return math.nan, math.nan
        if isinstance(self.fitted, CoxFit):
            null = self.fitted.loglik_null
        else:
            null = AftFit(Rows(Design([], {}), self.rows.values[:0], self.rows.outcomes), self.model).loglik
        statistic = max(0, 2 * (self.fitted.loglik - null))
        return statistic, float(chdtrc(self.degrees_of_freedom, statistic))

    @property
    def ratio_name(self) -> str:
        return "time_ratio" if self.model in ("lognormal", "loglogistic", "gamma") else "hazard_ratio"

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each term. `lower` and `upper` are the 95% limits of the ratio."""
        terms, coef, se = list(self.coef), np.array([*self.coef.values()]), np.array([*self.se.values()])
        log_ratio, ratio_se = coef.copy(), se.copy()
        if isinstance(self.fitted, AftFit):
            log_ratio[0] = math.nan
            if self.ratio_name == "hazard_ratio":
                position = {name: index for index, name in enumerate(self.rows.design.columns)}
                for row, term in enumerate(terms[1:], 1):
                    log_ratio[row], ratio_se[row] = self.fitted.log_hazard_ratio(position[term])
        with np.errstate(over="ignore"):
            table = {
                "coef": coef,
                "se": se,
                "coef_lower": coef - Z_95 * se,
                "coef_upper": coef + Z_95 * se,
                self.ratio_name: np.exp(log_ratio),
                "lower": np.exp(log_ratio - Z_95 * ratio_se),
                "upper": np.exp(log_ratio + Z_95 * ratio_se),
                "z": coef / se,
                "p": [math.erfc(abs(z) / math.sqrt(2)) for z in coef / se],
            }
        return pd.DataFrame(table, index=pd.Index(terms, name="term"))

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"model": self.model, "n": self.n, "events": self.events, "loglik": self.loglik}
        result |= {"coef": self.coef, "se": self.se, "concordance": self.concordance, "notices": self.notices}
        if isinstance(self.fitted, AftFit):
            result |= {"scale": self.scale, **({"shape": self.fitted.shape} if self.fitted.shape else {})}
        if self.selected is not None:
            result["selected"] = self.selected
        if not self.fitted:
            result |= {"median": self.curve.median(), "surv_last": float(self.curve.at(math.inf))}
        return result
