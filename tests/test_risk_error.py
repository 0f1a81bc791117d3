"""The error in the predicted log hazard."""

import numpy as np
import pytest
from cohort_cases import as_rows
from support import replicate_values, study

from survtui.engine.preview import draw, source_of
from survtui.methods.aft import AftFit

METHODS = {name: {"model": name} for name in ("weibull", "truth", "kaplan_meier")}


def scored(time):
    made = study({"time": time, "methods": METHODS, "evaluate": {"metrics": ["risk_error"], "horizon": 0.5}})
    sample = draw(source_of(made, 1), 1)
    train, test = (sample.data.take(part) for part in sample.splits[0])
    values = replicate_values(made, 1)
    return {name: values[f"{name} risk_error"][0] for name in METHODS}, train, test


@pytest.mark.parametrize(("effect", "factor"), [("ph", 1), ("aft", 2)])
def test_it_is_the_variance_of_the_error_in_the_log_hazard(effect, factor):
    found, train, test = scored({"law": "weibull", "shape": 2, "scale": 1, "effect": effect, "risk": "0.7*x - 0.5*z"})
    true, fit = factor * np.array([0.7, -0.5]) @ test.values, AftFit(as_rows(train), "weibull")
    assert found["weibull"] == pytest.approx(np.var(-fit.coef / fit.scale @ test.values - true))
    assert found["kaplan_meier"] == pytest.approx(np.var(true))
    assert found["truth"] == 0


def test_it_is_exact_where_the_true_survival_rounds_to_0_or_1():
    found, _, test = scored({"law": "exponential", "rate": 1, "effect": "ph", "risk": "8*x"})
    assert found["kaplan_meier"] == pytest.approx(np.var(8 * test.values[0]))


def test_with_a_frailty_it_is_the_hazard_given_the_covariates_alone():
    found, _, test = scored({"law": "exponential", "rate": 1, "effect": "ph", "risk": "x", "frailty": 2})
    assert found["kaplan_meier"] == pytest.approx(np.var(np.log(np.log1p(2 * 0.5 * np.exp(test.values[0])))))
