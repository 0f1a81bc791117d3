"""The Royston-Parmar model."""

from dataclasses import replace

import numpy as np
import pytest
from cohort_cases import CASES, as_rows, cohort, split_in_two
from numpy.testing import assert_allclose
from support import DATA
from test_cohort_parametric import by_age

import survtui
from survtui.core.data import SurvivalData
from survtui.errors import Failure
from survtui.methods.aft import AftFit
from survtui.methods.spline import SplineFit

COVARIATES = ["x1", "x2", "x3"]


def effects(summary):
    return np.array([found[:2] for found in summary.log_ratios.values()])


@pytest.mark.parametrize("name", ["royston_parmar", "royston_parmar_entry"])
def test_it_agrees_with_flexsurv(name):
    case = CASES[name]
    rows, expected = as_rows(cohort(case["data"], COVARIATES)[1]), case["results"]
    fit = SplineFit(rows, 2)
    summary = fit.summary()
    assert_allclose(np.log(summary.details["knots"]), expected["knots"], atol=1e-10)
    assert_allclose([*summary.details["gamma"], *effects(summary)[:, 0]], expected["coef"], atol=1e-4)
    assert_allclose([*summary.details["gamma_se"], *effects(summary)[:, 1]], expected["se"], atol=1e-4)
    assert fit.loglik == pytest.approx(expected["loglik"], abs=1e-6)
    assert_allclose(fit.survival(rows, np.array(case["settings"]["times"]))[0], expected["surv_first_row"], atol=1e-5)


@pytest.mark.parametrize("fields", [(), ("entry",), ("weight",), ("entry", "weight", "cluster")])
def test_without_inner_knots_it_is_weibull_regression(fields):
    rows = as_rows(cohort("all.csv", COVARIATES, fields)[1])
    spline, weibull = SplineFit(rows, 0), AftFit(rows, "weibull")
    assert_allclose(effects(spline.summary()), effects(weibull.summary()), rtol=1e-6)
    assert spline.loglik == pytest.approx(weibull.loglik)


def test_splitting_rows_changes_nothing():
    data = cohort("cluster.csv", COVARIATES, ("cluster",))[1]
    whole, split = SplineFit(as_rows(data), 3), SplineFit(as_rows(split_in_two(data)), 3)
    assert_allclose(effects(split.summary()), effects(whole.summary()), rtol=1e-6)


def test_the_unit_of_time_changes_no_effect():
    data = cohort("plain.csv", COVARIATES)[1]
    rescaled = SplineFit(as_rows(replace(data, time=data.time * 1e9)), 5)
    assert_allclose(rescaled.coef, SplineFit(as_rows(data), 5).coef, rtol=1e-6)


def two_waves(seed, n=60):
    rng = np.random.default_rng(seed)
    time = np.exp(rng.normal(size=n) * 0.2 + 6 * rng.integers(0, 2, n))
    return SurvivalData(time, rng.random(n) < 0.8, rng.normal(size=(1, n)))


@pytest.mark.parametrize("knots", [1, 2, 4, 8])
def test_it_starts_anywhere_and_its_curves_never_rise(knots):
    for seed in range(20):
        rows = as_rows(two_waves(seed))
        curve = SplineFit(rows, knots).survival(rows, np.append(0, np.geomspace(1e-3, 1e5, 500)))[0]
        assert curve[0] == 1
        assert np.diff(curve).max() < 1e-12


def test_hazard_ratios_stand_when_the_hazard_before_entry_is_infinite():
    rows = as_rows(by_age(9))
    fit = SplineFit(rows, 2)
    assert_allclose(effects(fit.summary()), effects(AftFit(rows, "weibull").summary()), atol=0.01)
    with pytest.raises(Failure, match="no survival curves"):
        fit.survival(rows, np.array([70.0]))


def test_too_few_event_times_are_a_failure_with_a_reason():
    data = SurvivalData(np.repeat([1.0, 2, 3], 5), np.ones(15, bool), np.arange(15.0)[None] % 4)
    with pytest.raises(Failure, match="needs events at 4 different times, and there are only 3"):
        SplineFit(as_rows(data), 2)


def test_a_group_without_events_is_named():
    data = cohort("plain.csv", COVARIATES)[1]
    with pytest.raises(Failure, match="coefficient of x2 runs to infinity"):
        SplineFit(as_rows(replace(data, event=data.event & (data.values[1] == 0))), 2)


def test_it_fits_a_file():
    found = survtui.fit(DATA / "models" / "plain.csv", model="spline", covariates=COVARIATES)
    expected = CASES["royston_parmar"]["results"]
    assert found.aic == pytest.approx(2 * (7 - expected["loglik"]))
    assert found.likelihood_ratio[1] < 1e-10
