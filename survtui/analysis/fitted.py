"""The numbers of one fit to a user's data."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from survtui.analysis import term_meanings
from survtui.analysis.terms import written_names
from survtui.core.chi_squared import chi_squared_p
from survtui.core.design import Term
from survtui.core.episodes import episodes
from survtui.core.estimates import Estimate, p_of, size_of_z
from survtui.core.fits import ChiSquaredTest, Context, FitSummary, Likelihood, Ranks, TestsHazards
from survtui.core.rows import Rows
from survtui.errors import Failure, InputError
from survtui.evaluate.concordance import Concordance, cohort_concordance
from survtui.files.cohort import Cohort
from survtui.methods.sandwich import needs_sandwich
from survtui.study.catalog import MODELS
from survtui.study.method_settings import Method

DEFAULT_SEED = 1  # of a model that draws random numbers, so that a fit can be repeated


def fit_rows(rows: Rows, method: Method, seed: int) -> Any:
    return MODELS[method.model].load()(rows, method, Context(lambda: np.random.default_rng(seed)))


@dataclass
class Fitted:
    model: str
    cohort: Cohort = field(repr=False)
    rows: Rows = field(repr=False)
    fitted: Any = field(repr=False)  # a Fit that summarises itself
    notices: list[str]
    method: Method = field(repr=False)
    terms: tuple[str, ...] = ()  # as they were written
    seed: int = DEFAULT_SEED
    group: str | None = None
    at: float | None = None
    ph_test: bool = True  # whether the test of proportional hazards is wanted
    source: str | None = None  # the file's name

    @cached_property
    def described(self) -> FitSummary:
        return self.fitted.summary()

    @property
    def n(self) -> int:
        if self.rows.design.changes_with_time:  # which splits the rows
            return len(self.cohort.data)
        return self.described.rows

    @property
    def events(self) -> int:
        return self.rows.data.events

    @property
    def uses_covariates(self) -> bool:
        return MODELS[self.model].uses_covariates

    @property
    def has_intervals(self) -> bool:
        return MODELS[self.model].has_intervals

    @property
    def has_forest(self) -> bool:
        return self.has_intervals and bool(self.described.log_ratios)

    @property
    def extrapolates(self) -> bool:
        """A model with a law of time has a curve beyond the follow-up."""
        likelihood = self.described.likelihood
        return likelihood is not None and not likelihood.is_partial

    @cached_property
    def of_other_causes(self) -> dict[str, "Fitted"]:
        """The same model, fitted to each competing cause that these rows have."""
        fits: dict[str, Fitted] = {}
        for code, value in enumerate(self.cohort.causes, 2):
            cohort = replace(self.cohort, data=self.cohort.data.for_cause(code))
            if not cohort.data.events:
                continue
            try:
                rows = episodes(self.rows.design, cohort.data)
                fitted = fit_rows(rows, self.method, self.seed)
                fits[value] = Fitted(self.model, cohort, rows, fitted, [], self.method)
            except Failure as failure:
                problem = f'the competing cause "{value}" needs a fit too, and has none: {failure}'
                raise InputError(f"{problem}. To predict, fine_gray needs no such fit") from None
        return fits

    @property
    def loglik(self) -> float | None:
        likelihood = self.described.likelihood
        return float(likelihood.value) if likelihood else None

    @property
    def _proper_likelihood(self) -> Likelihood | None:
        """Where errors must be robust, differences of log likelihoods have no chi-squared law."""
        if needs_sandwich(self.cohort.data) or self.is_of_incidence:
            return None
        return self.described.likelihood

    @property
    def ratio_name(self) -> str:
        """In words."""
        return self.described.ratio_name.replace("_", " ")

    @property
    def is_of_incidence(self) -> bool:
        return self.described.ratio_name == "subdistribution_hazard_ratio"

    @property
    def aic(self) -> float | None:
        likelihood = self._proper_likelihood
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
    def estimated_terms(self) -> list[Term]:
        return [term for term in self.rows.design.terms if any(name in self.coef for name in term.columns())]

    @cached_property
    def conditions(self) -> dict[str, str]:
        """For each coefficient that holds only somewhere, because of an interaction: where."""
        return term_meanings.conditions(self.estimated_terms, self.cohort.variables)

    def name_of(self, coefficient: str) -> str:
        return ", ".join(filter(None, [coefficient, self.conditions.get(coefficient)]))

    @cached_property
    def term_notes(self) -> list[str]:
        """What must be known to read the ratios."""
        if not (self.terms and self.coef):
            return []
        return term_meanings.notes(self.terms, self.estimated_terms, self.cohort)

    @cached_property
    def ranking(self) -> Concordance | None:
        """Harrell's C on the rows that were fitted."""
        if self.rows.design.changes_with_time:
            return None
        if not (self.uses_covariates and isinstance(self.fitted, Ranks)) or self.described.out_of_bag_c is not None:
            return None
        try:
            return cohort_concordance(self.fitted.risk(self.rows), self.rows.data, self.is_of_incidence)
        except Failure:
            return None

    @property
    def concordance(self) -> float | None:
        return self.ranking.value if self.ranking else self.described.out_of_bag_c

    @property
    def importance(self) -> dict[str, float]:
        """For a forest, how far the out-of-bag C falls when each term is shuffled. The largest comes first."""
        return self.described.importance

    @cached_property
    def likelihood_ratio(self) -> tuple[float, float]:
        """The statistic and its p-value, against the model with no covariates."""
        likelihood = self._proper_likelihood
        if not likelihood or not likelihood.effects:
            return math.nan, math.nan
        statistic = max(0, 2 * (likelihood.value - likelihood.null()))
        return statistic, chi_squared_p(statistic, likelihood.effects)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each term. `lower` and `upper` are the 95% limits of the ratio."""
        described = self.described
        terms = list(described.coefficients)
        own = _as_arrays(list(described.coefficients.values()))
        log_ratios = _as_arrays([described.log_ratios.get(term, Estimate()) for term in terms])
        z, has_own_p = own.value / own.se, ~np.isnan(own.p)
        z[has_own_p] = np.copysign(list(map(size_of_z, own.p[has_own_p])), own.value[has_own_p])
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
                "p": np.where(has_own_p, own.p, p_of(z)),
            }
        if self.conditions:
            table["condition"] = [self.conditions.get(term, "") for term in terms]
        return pd.DataFrame(table, index=pd.Index(terms, name="term"))

    @property
    def can_test_hazards(self) -> bool:
        if needs_sandwich(self.cohort.data) or self.rows.design.changes_with_time:
            return False
        return isinstance(self.fitted, TestsHazards) and 0 < len(self.coef) < self.events

    @property
    def tests_hazards(self) -> bool:
        """Whether the printout, the JSON, the tables and the report have that test."""
        return self.ph_test and self.can_test_hazards

    def require_hazards_test(self) -> None:
        if not self.can_test_hazards:
            raise InputError(
                "the proportional-hazards test needs a Cox model with a covariate, and more events than coefficients. "
                "It cannot allow for weights, clusters or terms in t"
            )

    @property
    def tested_as(self) -> list[str]:
        """For each term of the design, the name of its test. The levels of an interaction share one."""
        return written_names(self.terms, self.rows.design, self.cohort.variables)

    @cached_property
    def hazards_tests(self) -> dict[str, ChiSquaredTest]:
        self.require_hazards_test()
        return self.fitted.hazards_test(self.tested_as)

    def proportional_hazards(self) -> pd.DataFrame:
        """For each term, and for all together as `global`, the test that the effect is constant in time."""
        tests = self.hazards_tests
        return pd.DataFrame(tests.values(), index=pd.Index(tests, name="term"))


def _as_arrays(estimates: list[Estimate]) -> Estimate:
    return Estimate(*np.array(estimates, float).reshape(-1, len(Estimate._fields)).T).with_interval()
