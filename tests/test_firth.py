"""Firth's correction: against coxphf, and against its definition."""

from dataclasses import replace

import numpy as np
import pytest
from cohort_cases import CASES, as_rows, cohort, split_in_two
from scipy import stats
from scipy.optimize import minimize
from scipy.stats import chi2

import survtui
from survtui.core.data import SurvivalData
from survtui.errors import Failure, StudyError
from survtui.methods import cox
from survtui.numerics.partial_likelihood import cox_problem, local_model
from survtui.study.method_settings import Cox

COVARIATES = ["x1", "x2", "x3"]


def fitted(data, **settings):
    return cox.fit(as_rows(data), Cox(model="cox", firth=True, **settings), None)


def answers(fit):
    return np.array([[e.value, e.se, e.lower, e.upper, e.p] for e in fit.summary().coefficients.values()]).T


@pytest.mark.parametrize("name", ["firth_plain", "firth_monotone"])
def test_it_agrees_with_coxphf(name):
    case = CASES[name]
    wanted = [case["results"][key] for key in ("coef", "se", "profile_lower", "profile_upper", "profile_p")]
    np.testing.assert_allclose(answers(fitted(cohort(case["data"], COVARIATES)[1])), wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_it_maximises_and_profiles_its_likelihood_with_entry_and_strata(ties):
    data = cohort("all.csv", COVARIATES)[1].take(np.arange(45))
    data = replace(data, time=np.ceil(data.time), stratum=np.arange(45) % 2)
    problem = cox_problem(np.ascontiguousarray(data.values[:, data.order]), data.risk_sets, float(ties == "efron"))

    def cost(beta):
        information = np.zeros((3, 3))
        value = local_model(problem, beta, np.zeros(3), information)
        return -value - np.log(np.linalg.eigvalsh(information)).sum() / 2

    def lowest(function, size):
        return minimize(function, np.zeros(size), method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12})

    def ratio(point):
        return 2 * (lowest(lambda others: cost(np.insert(others, 1, point)), 2).fun - best.fun)

    best = lowest(cost, 3)
    value, _, lower, upper, p = answers(fitted(data, ties=ties))
    np.testing.assert_allclose(value, best.x, atol=1e-5)
    np.testing.assert_allclose(chi2.sf([ratio(lower[1]), ratio(upper[1]), ratio(0)], 1), [0.05, 0.05, p[1]], atol=1e-5)


def test_it_has_an_answer_with_very_few_events():
    rng = np.random.default_rng(0)
    for events in np.tile([3, 5, 8], 100):
        values = np.vstack([np.arange(40) < 4, rng.normal(size=(2, 40))])
        time = rng.exponential(size=40) * np.exp(-values.sum(axis=0))
        value, _, lower, upper, p = answers(fitted(SurvivalData(time, time <= np.sort(time)[events - 1], values)))
        assert (lower < value).all() and (value < upper).all()
        np.testing.assert_array_equal(p < 0.05, (lower > 0) | (upper < 0))


def test_split_rows_and_a_collinear_column_change_nothing():
    data = cohort("monotone.csv", COVARIATES)[1]
    copied = fitted(replace(data, values=data.values[[0, 0, 1, 2]]))
    assert copied.summary().dropped == ["x2"]
    for fit in (copied, fitted(split_in_two(data))):
        np.testing.assert_allclose(answers(fit), answers(fitted(data)), atol=1e-6)


def test_an_infinite_coefficient_suggests_it():
    with pytest.raises(Failure, match=r"x2 runs to infinity.*firth = true"):
        cox.fit(as_rows(cohort("monotone.csv", COVARIATES)[1]), Cox(model="cox"), None)


@pytest.mark.parametrize("field", ["weight", "cluster"])
def test_it_is_refused_where_its_intervals_would_be_wrong(field):
    data = cohort("plain.csv", COVARIATES)[1]
    with pytest.raises(Failure, match="weights or clusters"):
        fitted(replace(data, **{field: 1 + np.arange(len(data)) % 7}))


def test_it_is_refused_with_a_ridge():
    with pytest.raises(StudyError, match="firth or ridge"):
        Cox(model="cox", firth=True, ridge=1).check()


def test_the_z_in_the_table_goes_with_the_profile_p():
    table = survtui.fit("example:rossi", firth=True).summary
    np.testing.assert_allclose(2 * stats.norm.sf(abs(table.z)), table.p, rtol=1e-9)
    assert (np.sign(table.z) == np.sign(table.coef)).all()
