"""The presets against the publications and against independent runs."""

import numpy as np
import pandas as pd
import pytest
from support import BUILT_IN, DATA, replicate_values

import survtui


def test_mokarram_agrees_with_r_and_with_the_paper():
    study = survtui.load_study("mokarram-2017")
    summary, r = survtui.run(study).summary.fillna({"versus": ""}), pd.read_csv(DATA / "mokarram_r.csv")
    assert (summary.n_ok == 200).all()
    scores = []
    for column in [name for name in r if name.startswith(("auc_", "p_"))]:
        key = (column[4:], "", "auc_median") if column.startswith("auc") else ("ann", column[6:], "delong_p")
        ours = (
            summary.set_index(["method", "versus", "stat"]).sort_index(kind="stable").loc[key].sort_values("scenario")
        )
        scores.append((ours.est.to_numpy() - r[column]) / np.hypot(ours.mcse.to_numpy(), r[f"mcse_{column}"]))
    assert np.abs(scores).max() < 4 and np.mean(np.square(scores)) < 1.4

    published = np.array([row[3:6] for row in study.published.rows])
    for column, (method, largest) in enumerate({"ann": 0.035, "cox_draw": 0.02, "weibull": 0.02}.items()):
        gaps = abs(summary[(summary.method == method) & (summary.versus == "")].est.to_numpy() - published[:, column])
        assert gaps.mean() <= 0.007 and gaps.max() <= largest


def test_morris_agrees_with_the_published_run():
    results = survtui.run("morris-2019")
    theirs = pd.read_csv(DATA / "morris_summary.csv").assign(method=lambda d: d.method.str.lower())
    both = results.summary.merge(theirs, left_on=["time_shape", "method", "stat"], right_on=["gamma", "method", "stat"])
    assert len(both) == 52
    assert (abs(both.est_x - both.est_y) < 3.5 * np.hypot(both.mcse_x, both.mcse_y)).all()
    assert (
        ",".join(results.estimates)
        == "scenario,time_shape,rep,method,term,true,estimate,se,status,message,lower,upper,z,p"
    )


def test_deepsurv_comes_close_to_the_truth_where_cox_sees_nothing():
    values = replicate_values(survtui.load_study("nonlinear"), 30)
    assert (values["truth harrell_c"] - values["deepsurv harrell_c"]).mean() < 0.01
    assert values["cox harrell_c"].mean() == pytest.approx(0.5, abs=0.01)


def test_trial_power_has_its_type_one_error():
    summary = survtui.run("trial-power").summary.query("stat == 'power'")
    assert summary.query("parameters_hr == 1").est.mean() == pytest.approx(0.05, abs=0.006)
    assert summary.query("parameters_hr < 1 and method == 'adjusted'").est.is_monotonic_increasing


@pytest.mark.parametrize("preset", BUILT_IN, ids=lambda preset: preset.name)
def test_every_preset_runs_without_a_failure(preset):
    study = survtui.load_study(preset.name)
    assert replicate_values(study, 1)["reasons"] == replicate_values(study, 1, -1)["reasons"] == []
