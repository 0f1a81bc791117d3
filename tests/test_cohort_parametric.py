"""The parametric models with entry times, weights and clusters."""

from dataclasses import replace

import numpy as np
import pytest
from cohort_cases import CASES, as_rows, cohort, split_in_two
from numpy.testing import assert_allclose
from scipy import optimize, stats

from survtui.core.data import SurvivalData
from survtui.errors import Failure
from survtui.methods.aft import AftFit

LAWS = {
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "exponential": lambda shape, scale: stats.expon(scale=scale),
    "lognormal": lambda shape, scale: stats.lognorm(1 / shape, scale=scale),
    "loglogistic": lambda shape, scale: stats.fisk(shape, scale=scale),
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
}


def fitted(data, law):
    """The coefficients with their errors, and the log likelihood."""
    fit = AftFit(as_rows(data), law)
    return np.array([found[:2] for found in fit.summary().coefficients.values()]), fit.loglik


def parameters_of(data, law):
    fit = AftFit(as_rows(data), law)
    coefficients = [found.value for found in fit.summary().coefficients.values()]
    return np.array(coefficients if law == "exponential" else [*coefficients, np.log(fit.shape or 1 / fit.scale)])


def row_logliks(parameters, data, law):
    scale = np.exp(parameters[0] + parameters[1 : len(data.values) + 1] @ data.values)
    times = LAWS[law](np.exp(parameters[-1]), scale)
    return np.where(data.event, times.logpdf(data.time), times.logsf(data.time)) - times.logsf(data.entry)


def by_age(seed, n=600):
    """Gompertz deaths, seen for a few years from an age between 50 and 90."""
    rng = np.random.default_rng(seed)
    entry, x = rng.uniform(50, 90, n), np.array([rng.normal(size=n), rng.integers(0, 2, n)])
    rate = 2e-5 * np.exp(0.1 * entry + [0.4, -0.5] @ x)
    death, end = entry + np.log1p(0.1 * rng.exponential(size=n) / rate) / 0.1, entry + rng.uniform(1, 10, n)
    return SurvivalData(np.minimum(death, end), death < end, x, entry=entry)


def test_weibull_with_entry_is_flexsurvs():
    found, loglik = fitted(cohort("entry.csv", ["x1", "x2", "x3"])[1], "weibull")
    expected = CASES["weibull_entry"]["results"]
    assert_allclose(found.T, [expected["coef"][1:], expected["se"][1:]], rtol=1e-4)
    assert loglik == pytest.approx(expected["loglik"], abs=1e-7)


@pytest.mark.parametrize("law", LAWS)
def test_the_maximum_is_reached_with_age_as_the_time(law):
    data = by_age(1)
    start = [4.4, 0, 0] if law == "exponential" else [4.4, 0, 0, 2]
    with np.errstate(all="ignore"):
        best = optimize.minimize(lambda at: -row_logliks(at, data, law).sum(), start, method="Nelder-Mead", tol=1e-6)
    assert fitted(data, law)[1] == pytest.approx(-best.fun, abs=1e-5)
    assert_allclose(parameters_of(data, law), best.x, atol=1e-3)


@pytest.mark.parametrize("law", LAWS)
def test_splitting_rows_or_entry_at_zero_changes_nothing(law):
    _, data = cohort("plain.csv", ["x1", "x2"])
    expected, loglik = fitted(data, law)
    for same in (replace(data, entry=np.zeros(len(data))), split_in_two(data)):
        assert_allclose(fitted(same, law)[0], expected, rtol=1e-6)
        assert fitted(same, law)[1] == pytest.approx(loglik, rel=1e-10)
    weighted = replace(data, weight=np.ones(len(data)))
    assert_allclose(fitted(weighted, law)[0][:, 0], expected[:, 0])
    assert_allclose(fitted(split_in_two(weighted), law)[0], fitted(weighted, law)[0], rtol=1e-6)


@pytest.mark.parametrize("law", LAWS)
def test_weights_and_clusters_get_the_sandwich(law):
    _, data = cohort("all.csv", ["x1", "x2"], ("entry", "weight", "cluster"))
    data.weight[::7] = 0
    at = parameters_of(data, law)
    steps = 1e-4 * np.eye(len(at))

    def scores(point):
        slopes = [row_logliks(point + step, data, law) - row_logliks(point - step, data, law) for step in steps]
        return np.array([np.bincount(data.cluster, data.weight * slope / 2e-4) for slope in slopes])

    hessian = [(scores(at + step) - scores(at - step)).sum(axis=1) / 2e-4 for step in steps]
    influence = np.linalg.solve(hessian, scores(at))
    assert_allclose(influence.sum(axis=1), 0, atol=1e-6)
    found, loglik = fitted(data, law)
    assert_allclose(found[:, 1], np.linalg.norm(influence, axis=1)[:3], rtol=1e-5)
    assert loglik == pytest.approx(data.weight @ row_logliks(at, data, law))


def test_a_hazard_that_falls_too_fast_for_the_law_has_no_fit():
    rng = np.random.default_rng(2)
    entry = np.exp(rng.uniform(0, 3, 300))
    time = entry * np.exp(rng.exponential(entry / 20))
    with pytest.raises(Failure, match="no maximum"):
        fitted(SurvivalData(time, np.ones(300, bool), np.empty((0, 300)), entry=entry), "weibull")
