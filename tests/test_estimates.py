"""Intervals, tests and their sides, Kaplan-Meier estimates, and numbers written as expressions."""

from pathlib import Path

import lifelines
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import command, replicate_values, study, study_file

import survtui
from survtui.core.estimates import Estimand, Estimate
from survtui.engine.checks import check_study
from survtui.engine.preview import draw, source_of
from survtui.errors import StudyError

ESTIMATING = {"evaluate": {"estimate": {"z": "auto"}}, "methods": {"cox": {"model": "cox"}}}


@pytest.mark.parametrize(
    ("side", "tail"),
    [("two", lambda z: 2 * stats.norm.sf(abs(z))), ("benefit", stats.norm.sf), ("harm", stats.norm.cdf)],
)
def test_each_side_and_null(side, tail):
    estimands = {"hr": {"of": "z", "null": "log(1.3)"}, "ratio": {"of": "z", "measure": "log_time_ratio", "null": 0.1}}
    changes = {"evaluate": {"estimate": estimands, "side": side, "alpha": 0.2}, "replicates": 40}
    results = survtui.run(study(changes))
    rows = results.estimates
    z = np.where(rows.term == "hr", np.log(1.3) - rows.estimate, rows.estimate - 0.1) / rows.se
    np.testing.assert_allclose([rows.z, rows.p], [z, tail(z)], rtol=1e-9)
    np.testing.assert_allclose([rows.upper - rows.estimate, rows.estimate - rows.lower], [1.959964 * rows.se] * 2)
    power = results.summary.query("stat == 'power'").set_index(["method", "term"]).est
    assert power.to_dict() == (rows.p < 0.2).groupby([rows.method, rows.term]).mean().to_dict()


def test_a_methods_own_interval_and_p_are_kept_and_halved_for_one_side():
    own = Estimate(*np.array([[-1.0, 1.0], [9, 9], [-1.5, -0.2], [-0.1, 3], [np.nan] * 2, [0.03, 0.08]]))
    assert own.completed(Estimand("x", "x")).p.tolist() == [0.03, 0.08]
    assert own.completed(Estimand("x", "x"), "benefit").p == pytest.approx([0.015, 0.96])
    at_the_limit = own.completed(Estimand("x", "x", null=-0.1), "benefit")
    assert at_the_limit.p[0] == pytest.approx(0.025) and at_the_limit.lower.tolist() == [-1.5, -0.2]


def test_a_plugin_estimates():
    Path("mine.py").write_text(
        "import survtui\n"
        "@survtui.model('crude')\n"
        "class Crude:\n"
        "    def fit(self, x, time, event, rng, names):\n"
        "        self.means = dict(zip(names, x.mean(axis=0)))\n"
        "    def estimate(self, name):\n"
        "        mean = self.means[name]\n"
        "        return survtui.Estimate(mean, 0.1, lower=-0.6, upper=mean + 1, p=0.01 if mean > 0.5 else 0.5)\n"
    )
    command(
        "run", study_file({**ESTIMATING, "methods": {"own": {"model": "crude"}}}), "--plugin", "mine.py", "--out", "run"
    )
    rows, summary = pd.read_csv("run/estimates.csv"), pd.read_csv("run/summary.csv").set_index("stat").est
    assert rows.estimate.between(0.3, 0.7).all() and (rows.lower == -0.6).all()
    assert (summary.cover, summary.power) == (1, (rows.estimate > 0.5).mean())
    assert summary.bias == pytest.approx(rows.estimate.mean() + 0.5)


def test_rejections_in_the_wrong_direction_are_shown():
    changes = {"covariates.z.p": "expit(1.5*x)", "methods.crude": {"model": "cox", "terms": ["z"]}, "data.n": 400}
    printed = command("run", study_file({**ESTIMATING, **changes, "replicates": 100}), "--out", "run").stdout
    rows = pd.read_csv("run/estimates.csv").query("method == 'crude'")
    share = ((rows.p < 0.05) & (rows.estimate > 0)).mean()
    assert share > 0.2 and printed.count("wrong way") == 1 and f"({share:.3f} wrong way)" in printed


def test_kaplan_meier_estimates_agree_with_lifelines_and_the_written_variance():
    stage = {"law": "categorical", "levels": ["early", "mid", "late"]}
    estimands = {measure: {"of": "stage[late]", "measure": measure, "at": 0.7} for measure in ("survival", "rmst")}
    changes = {
        "covariates.stage": stage,
        "methods": {"km": {"model": "kaplan_meier"}},
        "evaluate": {"estimate": estimands},
    }
    loaded = study(changes)
    data, found = draw(source_of(loaded, 1), 1).data, replicate_values(loaded, 1)
    arms = []
    for code in (1, 3):
        curve = lifelines.KaplanMeierFitter().fit(data.time[data.values[2] == code], data.event[data.values[2] == code])
        table = curve.event_table.query("observed > 0").loc[:0.7]
        greenwood = table.observed / (table.at_risk * (table.at_risk - table.observed))
        area, *before = (lifelines.utils.restricted_mean_survival_time(curve, end) for end in (0.7, *table.index))
        survival = curve.predict(0.7)
        arms.append([survival, area, survival**2 * greenwood.sum(), (area - np.array(before)) ** 2 @ greenwood])
    first, second = np.array(arms)
    names = ["km survival value", "km rmst value", "km survival se", "km rmst se"]
    expected = [*(second - first)[:2], *np.sqrt(second + first)[2:]]
    np.testing.assert_allclose([found[name][0] for name in names], expected, rtol=1e-6)


def test_a_time_past_the_follow_up_has_no_estimate_unless_the_curve_has_ended():
    changes = {
        "methods": {"km": {"model": "kaplan_meier"}},
        "evaluate": {"estimate": {"s": {"measure": "rmst", "at": 500}}},
    }
    assert [status for status, _ in replicate_values(study({**changes, "censoring": {"end": 1}}), 3)["reasons"]] == [
        "past_follow_up"
    ]
    uncensored = study({**changes, "censoring": None})
    mean = draw(source_of(uncensored, 1), 1).data.time.mean()
    assert replicate_values(uncensored, 1)["km s value"][0] == pytest.approx(mean)


def test_a_methods_own_estimate_narrows_and_renames():
    methods = {"all": {"model": "cox"}, "proxy": {"model": "cox", "terms": ["x > 0"], "estimate": {"z": "x>0"}}}
    values = replicate_values(study({"methods": methods, "evaluate": {"estimate": {"x": "auto", "z": "auto"}}}), 5)
    assert {name for name in values if name.endswith("value")} == {"all x value", "all z value", "proxy z value"}
    assert values["proxy z value"].mean() > 0.5


def test_expressions_stand_for_numbers_and_draw_the_same_data():
    written = {
        "parameters": {"twice": "2 * k", "k": 0.75, "rows": 119.2},
        "data.n": "rows",
        "time.shape": "twice",
        "covariates.z.p": "expit(0)",
        "censoring.fraction": "ifelse(k > 1, 0.9, floor(3.7) / 10)",
        "methods.net": {"model": "ann", "hidden": "0.07 * 100"},
    }
    assert source_of(study(written), 1).key == source_of(study(), 1).key
    assert study(written).scenarios[0].methods[2].settings.hidden == 7


@pytest.mark.parametrize("law", [{"law": "exponential"}, {"law": "weibull", "shape": 2.5}])
def test_the_median(law):
    source = source_of(study({"time": {**law, "median": 12, "effect": "ph"}}), 1)
    assert source.truth.survival(np.zeros((2, 1)), np.array([12.0]))[0, 0] == pytest.approx(0.5)


def test_laws_and_cure_may_depend_on_covariates_and_latent_ones_are_no_terms():
    covariates = {
        "u": {"law": "uniform", "latent": True},
        "w": {"law": "normal", "mean": "3*u", "sd": "1 + u", "count": 2},
        "g": {"law": "categorical", "p": ["u/2", "0.5", "(1 - u)/2"]},
    }
    loaded = study(
        {"covariates": covariates, "time.risk": "0", "time.cure": "0.5*u", "data.n": 40_000, "censoring": {"end": 1}}
    )
    data = draw(source_of(loaded, 1), 1).data
    u, w, _, g = data.values
    assert stats.kstest((w - 3 * u) / (1 + u), "norm").pvalue > 1e-3
    for outcome in (g == 1, np.isinf(data.latent)):
        assert np.polyfit(u, outcome, 1) == pytest.approx([0.5, 0], abs=0.025)
    assert loaded.scenarios[0].methods[0].term_names == ("w1", "w2", "g")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"covariates.z.p": "x"}, "covariates.z.p: x is not at least 0 in some rows"),
        ({"covariates.w": {"law": "uniform", "high": "x"}}, "covariates.w.high: is not above low"),
        ({"covariates.x.mean": "z"}, 'covariates.x.mean: unknown name "z"'),
        ({"time.shape": "1 + z"}, 'time.shape: unknown name "z"'),
        ({"time.shape": "1/0"}, "not a finite number"),
        ({"time.shape": "1 - 2"}, "time.shape: must be greater than 0"),
        ({"time.median": 1, "time.rate": 1}, "give rate or median, not both"),
        ({"parameters": {"a": "b", "b": "a + 1"}}, "defined in terms of itself"),
        ({"time.risk": "ifelse(x, 1)"}, "three arguments"),
        ({"data.test": 2.5}, "a whole number of rows"),
        ({"methods.cox.estimate": {"w": "x"}}, 'unknown estimand "w"'),
    ],
)
def test_faults_are_named(changes, message):
    with pytest.raises(StudyError, match=message):
        check_study(study(changes))
