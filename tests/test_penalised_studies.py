"""The lasso and Firth's correction in studies."""

import numpy as np
import pandas as pd
import pytest
from support import DATA

import survtui
from survtui.errors import StudyError


def assert_agrees_with_r(summary, study):
    theirs = pd.read_csv(DATA / "studies_r.csv").query("study == @study").fillna({"term": ""})
    both = summary.fillna({"term": ""}).merge(theirs, on=["method", "term", "stat"])
    assert len(both) == len(theirs) > 0
    assert (abs(both.est_x - both.est_y) < 3.5 * np.hypot(both.mcse_x, both.mcse_y)).all()


def test_few_events_agrees_with_r_and_only_plain_cox_fails():
    summary = survtui.run("few-events").summary
    assert_agrees_with_r(summary, "few-events")
    failed = summary.query("stat == 'cover'").set_index("method").n_failed
    assert failed["firth"] == 0 and failed["cox"] > 100


def test_lasso_agrees_with_r():
    assert_agrees_with_r(survtui.run("lasso").summary, "lasso")


def test_the_lasso_has_bias_and_error_but_no_coverage_or_power():
    loaded = survtui.load_study("few-events", {"methods.lasso": {"model": "lasso_cox", "penalty": 0.02}})
    summary = survtui.run(loaded, replicates=20).summary.query("method == 'lasso'")
    assert set(summary.stat) == {"bias", "empse", "mse", "selected"}
    assert summary.est.notna().all() and not summary.n_failed.any()


def test_firth_with_weights_is_refused_before_the_run():
    with pytest.raises(StudyError, match=r"methods\.firth.*weights or clusters"):
        survtui.run(survtui.load_study("few-events", {"methods.firth.weights": "1 + exposed"}))


def test_the_finding_of_machine_learning_holds():
    settings = {"data.n": [100, 1000], "parameters.nonlinearity": [0, 0.75], "censoring.fraction": 0.2}
    settings |= {"methods.lasso_cox": None, "methods.spline": None, "replicates": 15}
    settings["evaluate.compare"] = [["forest", "cox"], ["deepsurv", "forest"]]
    summary = survtui.run(survtui.load_study("machine-learning", settings)).summary
    pairs = summary[(summary.stat == "harrell_c") & summary.versus.notna()]
    lead = pairs.set_index(["method", "parameters_nonlinearity", "data_n"]).est
    assert -0.045 < lead["forest", 0, 100] < lead["forest", 0, 1000] < -0.01
    assert lead["forest", 0.75, 100] > 0.01
    assert lead["deepsurv", 0.75, 100] < 0 < lead["deepsurv", 0.75, 1000]
