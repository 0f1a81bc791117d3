"""The lasso: against glmnet, and by its conditions for a minimum."""

import json
from dataclasses import replace

import numpy as np
import pytest
from cohort_cases import CASES, as_rows, cohort, split_in_two

import survtui
from survtui.core.data import SurvivalData
from survtui.core.fits import Context
from survtui.errors import Failure
from survtui.methods import lasso
from survtui.methods.folds import training_parts
from survtui.numerics.partial_likelihood import RESIDUAL, evaluate_at
from survtui.study.method_settings import LassoCox

DATA = cohort("penalized.csv", [f"x{j}" for j in range(1, 13)])[1]
GLMNET = [name for name, case in CASES.items() if case["kind"] == "glmnet" and case["settings"]["standardize"]]


def fitted(data, seed=0, **settings):
    context = Context(lambda: np.random.default_rng(seed))
    return lasso.fit(as_rows(data), LassoCox(model="lasso_cox", **settings), context)


def likelihood(data, coef):
    return evaluate_at((coef @ data.values)[data.order], data.risk_sets, 1.0)


@pytest.mark.parametrize("name", GLMNET)
def test_it_agrees_with_glmnet(name):
    settings, wanted = CASES[name]["settings"], CASES[name]["results"]
    for penalty, coef in zip(settings["lambda"], wanted["coef"]):
        fit = fitted(DATA, penalty=penalty, l1=settings["alpha"], ties=settings["ties"])
        np.testing.assert_allclose(fit.coef, coef, atol=1e-6)
        assert fit.kept_terms == tuple(np.flatnonzero(coef))
    penalties = fit.summary().details["path"]["penalty"]
    np.testing.assert_allclose(penalties, wanted["lambda_max"] * np.geomspace(1, 0.01, 100))


@pytest.mark.parametrize(("columns", "shared", "l1"), [(300, 0, 1), (300, 2, 0.5), (20, 30, 1), (20, 1, 0)])
def test_it_finds_the_minimum_with_entry_strata_weights_and_a_forced_term(columns, shared, l1):
    rng, rows = np.random.default_rng(1), 90
    x = rng.normal(size=(columns, rows)) + shared * rng.normal(size=rows)
    time, weight = np.ceil(20 * rng.exponential(size=rows) * np.exp(x[1] - x[2])), rng.uniform(0.5, 3, rows)
    data = SurvivalData(time, rng.random(rows) < 0.8, x, entry=time * rng.uniform(0, 0.5, rows), weight=weight)
    data.stratum = np.arange(rows) % 2
    coef = fitted(data, penalty=0.02, l1=l1, force=["x5"]).coef
    spread = np.sqrt(np.diag(np.cov(x, aweights=weight, ddof=0)))
    score = x[:, data.order] @ likelihood(data, coef)[1][RESIDUAL] / weight.sum() / spread
    penalty = 0.02 * (np.arange(columns) != 4)
    score -= penalty * (1 - l1) * coef * spread
    assert coef[4] != 0 and (np.abs(score) <= l1 * penalty + 1e-7).all()
    np.testing.assert_allclose(score[coef != 0], (l1 * penalty * np.sign(coef))[coef != 0], atol=1e-7)


def test_the_curve_is_the_cross_validated_partial_likelihood():
    fit = fitted(DATA, folds=4)
    path = fit.summary().details["path"]
    for step in (0, 30, 99):
        total = 0
        for part in training_parts(as_rows(DATA), 4, np.random.default_rng(0)):
            coef = fitted(part.data, penalty=path["penalty"][step]).coef
            total += likelihood(part.data, coef)[0] - likelihood(DATA, coef)[0]
        assert path["cv_deviance"][step] == pytest.approx(2 * total / len(DATA), abs=2e-4)
    deviance, best = np.array(path["cv_deviance"]), np.argmin(path["cv_deviance"])
    assert fit.penalty == path["penalty"][best]
    within = np.array(path["penalty"])[deviance <= deviance[best] + path["cv_se"][best]]
    assert fitted(DATA, folds=4, penalty="cv_1se").penalty == within.max() > fit.penalty


def test_folds_follow_the_seed_and_not_the_order_of_the_rows():
    deviance = fitted(DATA).curve.deviance
    np.testing.assert_allclose(fitted(DATA.take(slice(None, None, -1))).curve.deviance, deviance, atol=1e-4)
    assert np.abs(fitted(DATA, seed=1).curve.deviance - deviance).max() > 1e-3


def test_random_folds_keep_a_subject_whole():
    parts = list(training_parts(as_rows(split_in_two(DATA)), 5, np.random.default_rng(0)))
    counts = np.array([np.bincount(part.data.subject, minlength=len(DATA)) for part in parts])
    assert set(counts.flat) == {0, 2} and (counts.sum(axis=0) == 8).all()


def test_it_keeps_nothing_where_there_is_nothing_to_find():
    assert fitted(DATA, penalty=CASES["lasso_efron"]["results"]["lambda_max"]).kept_terms == ()
    assert fitted(replace(DATA, values=np.ones((2, len(DATA))))).kept_terms == ()


def test_tiny_samples_get_an_answer_or_a_reason():
    for rows in range(2, 12):
        assert np.isfinite(fitted(DATA.take(np.arange(rows))).coef).all()
    with pytest.raises(Failure, match="two subjects or clusters"):
        fitted(replace(DATA, cluster=np.zeros(len(DATA), int)))


def test_fit_shows_the_path_and_the_curve_and_no_intervals():
    result = survtui.fit("example:gbsg2", model="lasso_cox")
    printed, found = str(result), json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert "Path of the standardised coefficients" in printed and "Cross-validated deviance" in printed
    assert "nan" not in printed and "optimistic" not in printed
    assert set(found["se"].values()) == set(found["lower"].values()) == {None}
    step = found["path"]["penalty"].index(found["penalty"])
    assert {name: found["path"]["coef"][name][step] for name in found["coef"]} == pytest.approx(found["coef"], abs=2e-3)


@pytest.mark.parametrize("l1", [0, 0.01])
def test_a_ridge_is_not_held_at_the_end_of_the_usual_path(l1):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(4, 600))
    data = SurvivalData(rng.exponential(size=600) * np.exp(-0.7 * x.sum(axis=0)), np.ones(600, bool), x)
    fit = fitted(data, l1=l1)
    np.testing.assert_allclose(fit.coef, fitted(data, penalty=1e-8).coef, atol=0.05)
    assert fit.penalty in fit.summary().details["path"]["penalty"][100:]


def test_a_concordance_after_selection_has_no_standard_error():
    printed = str(survtui.fit("example:rossi", model="lasso_cox", weights="age"))
    assert "too high: the same rows chose the terms" in printed and "(se" not in printed and "robust" not in printed
