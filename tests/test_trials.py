"""Trials: accrual, randomisation, looks, and operating characteristics against other simulators."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import DATA, command, replicate_values

import survtui
from survtui.engine.checks import check_study
from survtui.engine.preview import draw, scenario_facts, source_of
from survtui.errors import InputError, StudyError

THEIRS = pd.read_csv(DATA / "trials/operating.csv", keep_default_na=False).drop_duplicates(
    ["design", "hypothesis", "test", "quantity", "look"]
)
LOGRANK = {"logrank": {"model": "logrank"}}
DESIGN_C = {
    "trial.looks": None,
    "time.risk": "log(hr) * treated * (t > 6)",
    "methods": {
        **LOGRANK,
        "fh_0_1": {"model": "logrank", "gamma": 1},
        "fh_1_0": {"model": "logrank", "rho": 1},
        "fh_1_1": {"model": "logrank", "rho": 1, "gamma": 1},
        "mwlr_t12": {"model": "logrank", "modest": 12},
        "maxcombo": {"model": "maxcombo"},
        "cox_wald": {"model": "cox", "estimate": {"treated": "treated"}},
        "rmst_18": {"model": "kaplan_meier", "estimate": {"rmst": "treated"}},
        "milestone_18": {"model": "kaplan_meier", "estimate": {"survival": "treated"}},
    },
    "evaluate.estimate": {
        "treated": {"marginal": True},
        **{measure: {"of": "treated", "measure": measure, "at": 18} for measure in ("rmst", "survival")},
    },
}
TESTED = {"methods": LOGRANK, "evaluate.estimate": None}
DESIGNS = {"A": {**TESTED, "trial.looks": None}, "B": TESTED, "C": DESIGN_C}


def trial(changes=None, hr=0.7):
    return survtui.load_study("group-sequential", {"parameters.hr": hr, **(changes or {})})


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("hypothesis", ["alt", "null"])
def test_operating_characteristics_agree_with_other_simulators(design, hypothesis):
    hr = 1 if hypothesis == "null" else {"C": 0.6}.get(design, 0.7)
    results = survtui.run(trial(DESIGNS[design], hr), replicates=6000 if design == "C" else 20_000, workers=1)
    summary = results.summary.set_index(["method", "stat"])
    assert not summary.n_failed.any()
    for theirs in THEIRS.query("design == @design and hypothesis == @hypothesis").itertuples():
        if theirs.quantity == "mean_estimate":
            values = results.estimates.query("method == @theirs.test").estimate
            est, mcse = values.mean(), values.sem()
        elif theirs.quantity == "time_of_look_all_trials":
            est, mcse = scenario_facts(trial(DESIGNS[design], hr), 1).looks[int(theirs.look) - 1].date, 0.09
        else:
            stat = theirs.quantity.removeprefix("mean_").replace("at_look", theirs.look)
            est, mcse = summary.loc[(theirs.test, stat), ["est", "mcse"]]
        assert est == pytest.approx(theirs.value, abs=3.7 * np.hypot(mcse, theirs.mcse) + 1e-9), theirs


def test_delayed_effect_agrees_with_magirr():
    study = survtui.load_study("delayed-effect", {"methods.maxcombo": None})
    power = (
        survtui.run(study, replicates=2000).summary.query("stat == 'power'").set_index(["effect", "method", "term"]).est
    )
    for effect, *rates in study.published.rows:
        for series, rate in zip(study.published.series, rates):
            ours = power[effect, series["method"], series["term"]]
            pooled = (rate + 2 * ours) / 3
            assert ours == pytest.approx(rate, abs=3.5 * np.sqrt(pooled * (1 - pooled) * (1 / 1000 + 1 / 2000)))


def test_each_look_sees_its_events_and_only_those_who_have_entered():
    source = source_of(trial({"trial.accrual": 40, "trial.looks": [0.201, 0.6]}), 1)
    first, second, final = (draw(source, 5, look).data for look in (1, 2, 3))
    assert (first.events, second.events, final.events) == (71, 210, 350) and len(first) < len(second) < 500
    date = first.exit_date[first.event].max()
    assert first.exit_date.max() == pytest.approx(date) and len(first) == (final.enrolled <= date).sum()
    np.testing.assert_allclose(first.time, np.minimum(final.time, date - final.enrolled)[final.enrolled <= date])


def test_estimates_at_stopping_are_those_of_the_data_at_that_look():
    rows = survtui.run(trial(), replicates=12).estimates.query("method == 'cox'")
    assert rows.look.nunique() > 1 and set(rows.events) <= {175, 263, 350}
    row = rows.sort_values("look").iloc[0]
    printed = command(
        "sample", "group-sequential", "--set", "parameters.hr=0.7", "--replicate", row.rep, "--look", row.look
    ).stdout
    sample = pd.read_csv(io.StringIO(printed))
    assert survtui.fit(sample, covariates=["treated"]).coef["treated"] == pytest.approx(row.estimate)
    assert ((sample.entry + sample.time).max(), len(sample)) == pytest.approx((row.duration, row.enrolled))


def test_piecewise_accrual():
    changes = {
        "data.n": 20_000,
        "trial": {"accrual": 12, "accrual_breaks": [2, 6], "accrual_rates": [1, 0, 3], "date": 20},
    }
    enrolled = draw(source_of(trial(changes), 1), 1).data.enrolled
    assert stats.kstest(enrolled, lambda date: np.interp(date, [0, 2, 6, 12], [0, 0.1, 0.1, 1])).pvalue > 1e-3


def test_randomisation_is_exact_overall_and_within_stratified_blocks():
    site = {"law": "categorical", "p": [0.2, 0.3, 0.5]}

    def arms(**law):
        covariates = {"site": site, "treated": {"law": "randomised", **law}}
        source = source_of(trial({"covariates": covariates, "data.n": 6000, "trial.events": 5000}), 1)
        data = draw(source, 1).data
        return data.values[:, np.argsort(data.enrolled)]

    assert arms(p="1/3")[1].sum() == 2000
    sites, treated = arms(by="site")
    assert all(abs(treated[sites == code].sum() - (sites == code).sum() / 2) <= 0.5 for code in (1, 2, 3))
    sites, treated = arms(by=["site"], block=4)
    own = [treated[sites == code] for code in (1, 2, 3)]
    blocks = np.concatenate([each[: len(each) // 4 * 4].reshape(-1, 4) for each in own])
    patterns, counts = np.unique(blocks, axis=0, return_counts=True)
    assert patterns.sum(axis=1).tolist() == [2] * 6 and stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize("side", ["two", "harm"])
def test_given_bounds_futility_and_sides(side):
    changes = {
        **TESTED,
        "trial.spending": None,
        "trial.bounds": [2.8, 2.4, 2],
        "trial.futility": [0, 1],
        "evaluate.side": side,
    }
    results = survtui.run(trial(changes, 1.15), replicates=600)
    rows, summary = results.estimates, results.summary.set_index("stat").est
    hoped_for = -rows.z if side == "harm" else rows.z
    rejected = (abs(rows.z) if side == "two" else hoped_for) >= np.array([2.8, 2.4, 2])[rows.look - 1]
    futile = ~rejected & (hoped_for < np.array([0, 1, -np.inf])[rows.look - 1])
    assert (rejected | futile | (rows.look == 3)).all() and futile.any() and summary.power == rejected.mean()
    for look in (1, 2):
        assert summary[f"reject_{look}"] == (rejected & (rows.look == look)).mean()
        assert summary[f"futile_{look}"] == (futile & (rows.look == look)).mean()


@pytest.mark.parametrize("changes", [{"time.cure": 0.55, "censoring": None}, {"trial.date": 17}])
def test_a_trial_that_falls_short_spends_the_rest_at_its_end(changes):
    values = replicate_values(trial({**TESTED, **changes, "trial.spending": "pocock"}, 1), 30_000)
    is_final = values["logrank treated look"] == 3
    assert values["reasons"] == [] and (values["logrank treated short"] == is_final).all()
    assert values["logrank treated events"].max() < 300 and np.isfinite(values["logrank treated duration"]).all()
    assert values["logrank treated decision"].mean() == pytest.approx(0.025, abs=0.003)


def test_weighted_tests_and_curves_keep_their_level_with_looks():
    methods = {name: method for name, method in DESIGN_C["methods"].items() if name not in ("maxcombo", "cox_wald")}
    estimands = {measure: {"of": "treated", "measure": measure, "at": 18} for measure in ("rmst", "survival")}
    values = replicate_values(trial({"methods": methods, "evaluate.estimate": estimands}, 1), 20_000)
    levels = {name: own.mean() for name, own in values.items() if name.endswith("decision")}
    assert levels == pytest.approx(dict.fromkeys(levels, 0.025), abs=0.004) and len(levels) == 7


def test_a_fraction_censored_and_the_marginal_ratio_allow_for_the_trials_follow_up():
    changes = {
        "trial": {"accrual": 30, "date": 24},
        "censoring": {"law": "uniform", "fraction": 0.75},
        "data.n": 200_000,
    }
    marginal = {"time.risk": "-treated * (t > 6)", "evaluate.estimate.treated": {"marginal": True}}
    values = replicate_values(trial(changes | marginal), 4)
    assert values["censored"].mean() == pytest.approx(0.75, abs=0.004)
    for design in (changes, {"data.n": 200_000, "trial": {"accrual": 12, "events": 90_000}}):
        loaded = trial(design | marginal)
        true = scenario_facts(loaded, 1).true_values["treated"]
        assert replicate_values(loaded, 6)["cox treated value"].mean() == pytest.approx(true, abs=0.012)


def test_predictions_in_a_trial_use_those_who_have_entered():
    changes = {"trial": {"accrual": 40, "events": 120}, "evaluate.metrics": ["harrell_c", "brier"], "data.test": 0.4}
    assert replicate_values(trial(changes), 5)["reasons"] == []


def test_a_test_with_no_events_is_a_counted_failure():
    values = replicate_values(trial({**TESTED, "trial": {"date": 0.02}, "methods.max": {"model": "maxcombo"}}), 50)
    assert [status for status, _ in values["reasons"]] == ["no_variance"]
    assert 0 < np.isnan(values["logrank treated p"]).sum() < 50


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trial.events": 501}, "trial.events: 501 events are more than the 500 people"),
        ({"trial.looks": [0.75, 0.5]}, "trial.looks: must increase"),
        ({"trial.looks": [0.5, 0.999]}, "trial.looks: two analyses would have the same number"),
        ({"trial.looks": [175, 263]}, "trial.looks: must be less than 1"),
        ({"trial.events": None}, "trial.events: give the events or the date"),
        ({"trial.futility": [0]}, "trial.futility: needs one value for each"),
        ({"trial.bounds": [3, 2, 2]}, "give spending or bounds"),
        ({"trial.spending": "hwang_shih_decani"}, "trial.gamma"),
        ({"trial.spending": None, "trial.bounds": [0.001, 0.01, 0.02]}, "trial.bounds: are values of z"),
        ({"evaluate.estimate": {"treated": {"null": 0.26}}}, "logrank tests against no difference"),
        ({"trial.accrual_rates": [1, 2]}, "trial.accrual_rates: needs 1"),
        ({"methods.max": {"model": "maxcombo"}}, "methods.max.model: maxcombo has no normal z"),
        ({"censoring": {"law": "uniform", "fraction": 0.1}}, "censoring.fraction: trial.events already"),
        (
            {"covariates.x": {"law": "normal"}, "methods.logrank.terms": ["x"]},
            "methods.logrank.terms: a test compares two",
        ),
        ({"covariates.x": {"law": "normal"}, "methods.logrank.strata": "x"}, "methods.logrank.strata: x is continuous"),
        (
            {"covariates.g": {"law": "categorical", "p": [0.2, 0.3, 0.5]}, "methods.logrank.terms": ["g"]},
            "one term with two",
        ),
        ({"covariates.treated.block": 3}, "covariates.treated.block: a block of 3 cannot"),
    ],
)
def test_faults_are_named(changes, message):
    with pytest.raises(StudyError, match=message):
        check_study(trial(changes))


def test_a_look_after_the_final_date_is_shown_as_not_held():
    loaded = trial({"trial.events": 300, "trial.looks": [0.3, 0.95], "trial.date": 16})
    first, second, final = scenario_facts(loaded, 1).looks
    assert 90 < final.events < 270 and np.isnan(second.bound)
    assert first.bound > 3.5 and final.bound == pytest.approx(1.96, abs=0.001)
    with pytest.raises(InputError, match="look 2 is not held"):
        draw(source_of(loaded, 1), 1, look=2)


def test_check_and_run_show_the_design_and_its_operating_characteristics():
    checked = command("check", "group-sequential", "--set", "parameters.hr=0.7").stdout
    rows = [line.split() for line in checked.split("nominal p\n")[1].splitlines()[:3]]
    assert [row[2:5] for row in rows] == [["500", "175", "2.9626"], ["500", "263", "2.3562"], ["500", "350", "2.0145"]]
    printed = command(
        "run", "group-sequential", "--set", "parameters.hr=0.7", "--replicates", 300, "--out", "run"
    ).stdout
    headings, logrank, _ = (re.sub(r"±\S+", "", line).split() for line in printed.splitlines()[1:4])
    summary = pd.read_csv("run/summary.csv").query("method == 'logrank'").set_index("stat").est
    shown = dict(zip(headings[2:], map(float, logrank[2:])))
    assert shown == pytest.approx(summary[list(shown)].to_dict(), rel=0.003) and "reject_3" in shown
    report = Path(command("report", "run", "--to", "report.md").stdout.strip()).read_text()
    for words in (
        "500 people enter at an even rate up to time 12. The final analysis is at 350 events.",
        "Interim looks are at 175 and 263 events.",
        "one-sided for benefit, at the level 0.025",
        "| 263 | 2.3562 |",
        f"| {summary.reject_2:.3f} ±",
        "Power by look",
    ):
        assert words in report
