"""A fit's numbers as `survtui fit --json` prints them. JSON has no NaN, so None stands for one."""

import math
from typing import Any

from survtui.analysis import usage
from survtui.analysis.fitted import Fitted
from survtui.core.fits import ChiSquaredTest


def of_fit(result: Fitted) -> dict[str, Any]:
    """`lower` and `upper` are the 95% limits of the coefficients."""
    found: dict[str, Any] = {"model": result.model, "n": result.n, "events": result.events, "loglik": result.loglik}
    found |= {"coef": result.coef, "se": _finite_or_none(result.se)}
    for key in ("lower", "upper"):
        found[key] = _finite_or_none(result.summary[f"coef_{key}"].to_dict())
    found |= {"concordance": result.concordance, "notices": result.notices}
    if result.tests_hazards:
        found["ph_test"] = {term: of_test(test) for term, test in result.hazards_tests.items()}
    found |= usage.as_dict(result.cohort) | result.described.details
    if result.conditions:
        found["conditions"] = result.conditions
    if result.importance:
        found["importance"] = result.importance
    if result.selected is not None:
        found["selected"] = result.selected
    return found


def of_test(test: ChiSquaredTest) -> dict[str, Any]:
    if not test.df:
        return {"chisq": None, "df": 0, "p": None}
    return {"chisq": test.chi_squared, "df": test.df, "p": test.p}


def _finite_or_none(by_term: dict[Any, float]) -> dict[str, float | None]:
    return {term: value if math.isfinite(value) else None for term, value in by_term.items()}
