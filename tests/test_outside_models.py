"""Estimators of other packages: a higher risk means an earlier event, and their curves are passed on unchanged."""

from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from outputs import PROBE, PROBED_ROWS, finished_run, probed, probes
from sksurv.util import Surv
from support import command, replicate_values, study, study_file

from survtui.engine.checks import check_study
from survtui.errors import StudyError

HORIZON = 0.8
COVARIATES = ["x", "z"]
FOREST = {"n_estimators": 10, "min_samples_leaf": 10, "random_state": 0}
LIFELINES = {
    "cox": {"model": "lifelines.CoxPHFitter"},
    "spline": {"model": "lifelines.CoxPHFitter", "baseline_estimation_method": "spline", "n_baseline_knots": 2},
    "stratified": {"model": "lifelines.CoxPHFitter", "strata": "z"},
    "stratified_spline": {
        "model": "lifelines.CoxPHFitter",
        "baseline_estimation_method": "spline",
        "n_baseline_knots": 2,
        "strata": ["z"],
    },
    "weibull": {"model": "lifelines.WeibullAFTFitter"},
    "lognormal": {"model": "lifelines.LogNormalAFTFitter"},
    "loglogistic": {"model": "lifelines.LogLogisticAFTFitter"},
    "aalen": {"model": "lifelines.AalenAdditiveFitter"},
}
SKLEARN = {
    "linear": {"model": "sklearn.linear_model.LinearRegression"},
    "forest": {"model": "sklearn.ensemble.RandomForestRegressor", **FOREST},
}
SKSURV_CURVES = {
    "sksurv_cox": {"model": "sksurv.linear_model.CoxPHSurvivalAnalysis"},
    "coxnet": {"model": "sksurv.linear_model.CoxnetSurvivalAnalysis", "fit_baseline_model": True},
    "survival_forest": {"model": "sksurv.ensemble.RandomSurvivalForest", **FOREST},
    "boosted": {"model": "sksurv.ensemble.GradientBoostingSurvivalAnalysis", **FOREST},
}
SKSURV_RANKS = {
    "ranking_svm": {"model": "sksurv.svm.FastSurvivalSVM"},
    "small_forest": {"model": "sksurv.ensemble.RandomSurvivalForest", "low_memory": True, **FOREST},
}
# What these predict is a time, which runs the other way.
SKSURV_TIMES = {
    "ipc_ridge": {"model": "sksurv.linear_model.IPCRidge"},
    "regression_svm": {"model": "sksurv.svm.FastSurvivalSVM", "rank_ratio": 0.0, "fit_intercept": True},
    "boosted_times": {"model": "sksurv.ensemble.GradientBoostingSurvivalAnalysis", "loss": "squared", **FOREST},
}
METHODS = LIFELINES | SKLEARN | SKSURV_CURVES | SKSURV_RANKS | SKSURV_TIMES


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    changes = {
        "replicates": 1,
        "data": {"n": 10 * PROBED_ROWS, "test": 0.1},
        "time.risk": "1.2*x - 0.5*z",
        "methods": METHODS,
        "evaluate": {"metrics": probes("risk") + probes("survival"), "horizon": HORIZON},
    }
    return finished_run(tmp_path_factory, changes, PROBE)


@pytest.fixture(scope="module")
def sample(run):
    return run.first_sample()


def estimator(method):
    settings = dict(METHODS[method])
    return resolve_name(settings.pop("model"))(**settings)


@pytest.mark.parametrize("method", METHODS)
def test_the_risk_rises_with_the_true_risk(run, sample, method):
    _, test = sample
    assert np.corrcoef(probed(run, method, "risk"), 1.2 * test.x - 0.5 * test.z)[0, 1] > 0.7


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", LIFELINES)
def test_survival_is_that_of_lifelines(run, sample, method):
    train, test = sample
    fitter = estimator(method).fit(train[["time", "event", *COVARIATES]], "time", "event")
    if method == "aalen":  # a step function, which is not bound to stay below 1
        expected = fitter.predict_survival_function(test[COVARIATES]).loc[:HORIZON].iloc[-1].clip(0, 1)
    else:
        expected = fitter.predict_survival_function(test[COVARIATES], times=[HORIZON]).iloc[0][test.index]
    np.testing.assert_allclose(probed(run, method, "survival"), expected, atol=1e-6)


@pytest.mark.parametrize("method", SKSURV_CURVES)
def test_survival_is_that_of_scikit_survival(run, sample, method):
    train, test = sample
    fitted = estimator(method).fit(train[COVARIATES], Surv.from_arrays(train.event, train.time))
    expected = [curve(HORIZON) for curve in fitted.predict_survival_function(test[COVARIATES])]
    np.testing.assert_allclose(probed(run, method, "survival"), expected, atol=1e-6)


@pytest.mark.parametrize("method", SKLEARN)
def test_a_regressors_risk_is_minus_its_log_time_and_it_has_no_curve(run, sample, method):
    train, test = sample
    fitted = estimator(method).fit(train[COVARIATES], np.log(train.time))
    np.testing.assert_allclose(probed(run, method, "risk"), -fitted.predict(test[COVARIATES]), atol=1e-6)
    assert set(run.csv("replicates").query("method == @method").metric) == set(probes("risk"))


@pytest.mark.parametrize("method", SKSURV_RANKS | SKSURV_TIMES)
def test_settings_that_give_no_curve_are_not_asked_for_one(run, method):
    assert set(run.csv("replicates").query("method == @method").metric) == set(probes("risk"))


def test_strata_of_several_levels_score_like_the_true_model_and_have_no_coefficient():
    changes = {
        "data.n": 600,
        "covariates.site": {"law": "categorical", "levels": ["a", "b", "c"]},
        "time.risk": "0.7*x + 1.5*(site == 'b') - 1.5*(site == 'c') - 0.5*z",
        "methods": {"cox": {"model": "cox"}, "by": {"model": "lifelines.CoxPHFitter", "strata": ["site", "z"]}},
        "evaluate": {"metrics": ["harrell_c", "ibs"], "estimate": {"x": "auto", "z": "auto"}},
    }
    values = replicate_values(study(changes), 2)
    assert not values["reasons"] and "by z value" not in values
    for column in ("harrell_c", "ibs", "x value"):
        np.testing.assert_allclose(values[f"by {column}"], values[f"cox {column}"], atol=0.04)


def test_a_low_variance_is_no_failure_but_separation_is():
    methods = {name: {"model": "lifelines.CoxPHFitter", "terms": [name]} for name in ("x", "x/1000")}
    values = replicate_values(study({"methods": methods}), 2)
    assert not values["reasons"]
    np.testing.assert_allclose(values["x/1000 harrell_c"], values["x harrell_c"])
    separated = study({"methods": {"cox": LIFELINES["cox"]}, "time.risk": "-30*z", "censoring": {"end": 5}})
    assert {status for status, _ in replicate_values(separated, 2)["reasons"]} == {"not_converged"}


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        ("sklearn.linear_model.MultiTaskLassoCV", {}, "several outcomes"),
        ("sklearn.ensemble.StackingRegressor", {"estimators": ["a"]}, "only a plugin"),
        ("sklearn.ensemble.VotingRegressor", {}, "only a plugin"),
        ("sklearn.linear_model.GammaRegressor", {}, "log time"),
        ("sklearn.linear_model.PoissonRegressor", {}, "log time"),
        ("sklearn.linear_model.TweedieRegressor", {"power": 1.5}, "log time"),
        ("sklearn.ensemble.HistGradientBoostingRegressor", {"loss": "gamma"}, "log time"),
        ("sklearn.tree.DecisionTreeRegressor", {"criterion": "poisson"}, "log time"),
        ("sklearn.cross_decomposition.CCA", {}, "n_components"),
        ("sklearn.svm.SVR", {"kernel": "precomputed"}, "square"),
        ("sklearn.neighbors.KNeighborsRegressor", {"n_neighbors": 500}, "n_neighbors"),
        ("sksurv.ensemble.RandomSurvivalForest", {"oob_score": True, "bootstrap": False}, "bootstrap"),
        ("sksurv.svm.FastSurvivalSVM", {"fit_intercept": True}, "fit_intercept"),
        ("lifelines.CoxPHFitter", {"strata": "v1"}, 'unknown term "v1"'),
        ("lifelines.CoxPHFitter", {"baseline_estimation_method": "spline"}, "n_baseline_knots"),
        ("lifelines.CoxPHFitter", {"baseline_estimation_method": "splines"}, 'Did you mean "spline"'),
    ],
)
def test_what_can_never_work_is_refused_when_the_study_is_checked(model, settings, words):
    with pytest.raises(StudyError, match=f"methods.other.*{words}"):
        check_study(study({"methods.other": {"model": model, **settings}}))


def test_a_setting_that_needs_the_studys_many_rows_is_accepted():
    method = {"model": "sklearn.neighbors.KNeighborsRegressor", "n_neighbors": 200}
    command("run", study_file({"methods": {"near": method}, "data.n": 400, "replicates": 2}), "--out", "run")
    assert set(pd.read_csv("run/replicates.csv").status) == {"ok"}
