"""Estimators of other packages: a higher risk means an earlier event, and their curves are passed on unchanged."""

from pkgutil import resolve_name

import numpy as np
import pytest
from outputs import PROBE, PROBED_ROWS, finished_run, probed, probes
from sksurv.util import Surv

HORIZON = 0.8
COVARIATES = ["x", "z"]
FOREST = {"n_estimators": 10, "min_samples_leaf": 10, "random_state": 0}
LIFELINES = {
    "cox": {"model": "lifelines.CoxPHFitter"},
    "spline": {"model": "lifelines.CoxPHFitter", "baseline_estimation_method": "spline", "n_baseline_knots": 2},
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
SKSURV_RANKS = {"ranking_svm": {"model": "sksurv.svm.FastSurvivalSVM"}}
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
        expected = fitter.predict_survival_function(test[COVARIATES], times=[HORIZON]).iloc[0]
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
