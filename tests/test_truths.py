"""True values against closed forms, numerical integration and very large samples."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from support import DATA, command, replicate_values, study, study_file

import survtui
from survtui.engine.checks import check_study
from survtui.engine.preview import scenario_facts
from survtui.errors import StudyError

AFT = {"time.effect": "aft"}
LOGNORMAL = {"time": {"law": "lognormal", "effect": "aft", "risk": "0.7*x - 0.5*z"}}
STAGE = {"law": "categorical", "levels": ["early", "mid", "late"], "p": [0.5, 0.3, 0.2]}


def with_estimand(estimand, changes, terms=None, name="it"):
    methods = {model: {"model": model} for model in ("cox", "weibull", "kaplan_meier")}
    if terms:
        methods = {"cox": {"model": "cox", "terms": terms}}
    return study({"methods": methods, "evaluate.estimate": {name: estimand}, **changes})


def truth(estimand, changes, terms=None):
    return scenario_facts(with_estimand(estimand, changes, terms), 1).true_values["it"]


@pytest.mark.parametrize(
    ("estimand", "changes", "value"),
    [
        ({"of": "z"}, {}, -0.5),
        ({"of": "x"}, {"time.frailty": 1, "time.cure": "expit(z - 2)"}, 0.7),
        ({"of": "z"}, AFT, -0.75),
        ({"of": "z", "measure": "log_time_ratio"}, {}, 0.5 / 1.5),
        ({"of": "x", "measure": "log_time_ratio"}, LOGNORMAL, -0.7),
        ({"of": "z"}, {**LOGNORMAL, "time.risk": "x"}, 0),
        ({"of": "z"}, {"time.risk": "log(ifelse(z, 0.7, 1)) + x*t"}, np.log(0.7)),
        ({"of": "x"}, {"covariates.score": {"expression": "2*x"}, "time.risk": "0.3*score"}, 0.6),
        ({"of": "score"}, {"covariates.score": {"expression": "2*x"}, "time.risk": "0.3*score"}, 0.3),
        ({"of": "both"}, {"covariates.both": {"expression": "x*z"}, "time.risk": "x + 0.3*z*x"}, 0.3),
        ({"of": "z"}, {"covariates.after": {"law": "normal", "mean": "z"}, "time.risk": "after - z"}, -1),
        ({"of": "stage[late]"}, {"covariates.stage": STAGE, "time.risk": "(stage == 'late') - (stage == 'early')"}, 2),
    ],
)
def test_conditional_effects(estimand, changes, value):
    assert truth(estimand, changes) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(
    ("term", "risk", "value"),
    [
        ("x*z", "0.7*x - 0.5*z + 0.25*z*x", 0.25),
        ("x*z", "0.5*(x + z)^2", 1),
        ("x*z", "x + z", 0),
        ("x^2", "x - (x - 1)*(x + 3)/4", -0.25),
        ("x/10", "0.7*x", 7),
        ("x > 0", "0.4*(x > 0) + z", 0.4),
        ("(x - 1)*z", "x*z*0.3", 0.3),
    ],
)
def test_the_coefficient_of_an_expression(term, risk, value):
    assert truth({"of": term}, {"time.risk": risk}, [term]) == pytest.approx(value)


@pytest.mark.parametrize(
    ("changes", "term", "alternative"),
    [
        ({"time.risk": "z*(t > 1)"}, "z", "marginal = true"),
        ({"time.risk": "z + z*x"}, "z", 'measure = "rmst"'),
        ({"time.risk": "x + x^2"}, "x", "true = VALUE"),
        ({"time.risk": "exp(x*z)"}, "x*z", "true = VALUE"),
        (LOGNORMAL, "z", 'measure = "log_time_ratio"'),
    ],
)
def test_an_effect_that_differs_is_refused_with_the_alternatives(changes, term, alternative):
    with pytest.raises(StudyError, match="differs between subjects or times") as raised:
        check_study(with_estimand("auto", changes, [term], term))
    assert alternative in str(raised.value)


def test_a_typed_value_must_be_the_conditional_or_the_marginal_one():
    marginal = truth({"of": "z", "marginal": True}, {})
    for accepted in (-0.5, -0.491, round(marginal, 2), {"true": 3}):
        check_study(with_estimand(accepted, {}, name="z"))
    check_study(with_estimand(3, {"time.risk": "z*(t > 1)"}, name="z"))
    with pytest.raises(StudyError, match=r"evaluate.estimate.z: the true log hazard ratio is -0.5 \(the marginal"):
        check_study(with_estimand(0.5, {}, name="z"))


@pytest.mark.parametrize(
    ("estimand", "message"),
    [
        ({"of": "x", "marginal": True}, "0s and 1s"),
        ({"of": "x", "measure": "rmst", "at": 1}, "0s and 1s"),
        ({"of": "z", "measure": "rmst"}, "it.at: is required"),
        ({"of": "z", "at": 2}, "does not apply"),
        ({"of": "z", "measure": "rmst", "at": 9}, "9 is past the end of follow-up at 5"),
        ({"of": "w"}, 'unknown term "w"'),
        ({"off": "z"}, 'Did you mean "of"'),
        ([1], 'must be "auto"'),
    ],
)
def test_bad_estimands_are_named(estimand, message):
    with pytest.raises(StudyError, match=message):
        check_study(with_estimand(estimand, {"censoring.end": 5}))


@pytest.mark.parametrize(
    ("time", "curve"),
    [
        (
            {"law": "weibull", "shape": 0.6, "median": 12, "effect": "ph"},
            lambda t, r: 0.5 ** ((t / 12) ** 0.6 * np.exp(r)),
        ),
        (
            {"law": "gamma", "shape": 3, "scale": 5, "effect": "aft"},
            lambda t, r: stats.gamma.sf(t * np.exp(r), 3, scale=5),
        ),
        (
            {"law": "exponential", "rate": 0.1, "effect": "ph", "frailty": 0.5, "cure": 0.2},
            lambda t, r: 0.2 + 0.8 * (1 + 0.05 * t * np.exp(r)) ** -2,
        ),
    ],
)
def test_survival_and_restricted_means_agree_with_quadrature(time, curve):
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)

    def survival(t, z):
        return curve(t, 0.7 * nodes - 0.5 * z) @ weights / weights.sum()

    areas = [integrate.quad(survival, 0, 24, args=(z,))[0] for z in (0, 1)]
    changes = {"time": {**time, "risk": "0.7*x - 0.5*z"}, "covariates.z.p": 0.3}
    assert truth({"of": "z", "measure": "rmst", "at": 24}, changes) == pytest.approx(areas[1] - areas[0], abs=5e-4)
    assert truth({"measure": "rmst", "at": 24}, changes) == pytest.approx(0.3 * areas[1] + 0.7 * areas[0], abs=1e-3)
    difference = survival(24, 1) - survival(24, 0)
    assert truth({"of": "z", "measure": "survival", "at": 24}, changes) == pytest.approx(difference, abs=1e-4)


@pytest.mark.parametrize("count", [8, 60])
def test_many_covariates_give_the_truth_of_their_sum(count):
    risk = " + ".join(f"{count**-0.5} * w{index + 1}" for index in range(count))
    many = {"covariates.w": {"law": "normal", "count": count}, "time.risk": f"{risk} - 0.5*z", "censoring": {"end": 2}}
    for estimand in ({"measure": "rmst", "at": 2}, {"of": "z", "marginal": True}):
        assert truth(estimand, many) == pytest.approx(truth(estimand, {**many, "time.risk": "x - 0.5*z"}), abs=0.002)


@pytest.mark.parametrize(
    "changes",
    [
        {"time.risk": "x - z*(t > 0.5)", "censoring": None},
        {"time.frailty": 1, "time.cure": 0.2, "censoring": {"law": "exponential", "time": 2, "risk": "z"}},
        {**LOGNORMAL, "covariates.z.p": 0.2, "censoring": {"law": "fixed", "fraction": 0.5}},
    ],
)
def test_the_marginal_ratio_is_what_a_huge_unadjusted_study_finds(changes):
    loaded = with_estimand(
        {"of": "z", "marginal": True}, {**changes, "data.n": 400_000, "evaluate.metrics": None}, ["z"]
    )
    found = replicate_values(loaded, 6)
    error = found["cox it se"].mean() / np.sqrt(6)
    assert found["cox it value"].mean() == pytest.approx(scenario_facts(loaded, 1).true_values["it"], abs=3.5 * error)


def test_confounding_does_not_enter_the_truth():
    estimands = [{"of": "z", "marginal": True}, {"of": "z", "measure": "survival", "at": 1}]
    for estimand in estimands:
        plain = truth(estimand, {"censoring": {"end": 2}})
        assert truth(estimand, {"censoring": {"end": 2}, "covariates.z.p": "expit(2*x)"}) == pytest.approx(
            plain, abs=2e-4
        )


def test_informative_censoring_does_not_enter_the_truth():
    censoring = {"law": "exponential", "time": 1, "risk": "1.5*x*z"}
    assert truth({"of": "z", "marginal": True}, {"time.risk": "x", "censoring": censoring}) == pytest.approx(
        0, abs=1e-6
    )


def test_tables_say_what_an_estimand_is_given_and_who_does_not_aim_at_it():
    changes = {
        "covariates.u": {"law": "normal", "latent": True},
        "covariates.m": {"expression": "z + u"},
        "time": {"law": "exponential", "effect": "ph", "risk": "x + 0.5*m", "frailty": 0.2, "cure": 0.1},
        "methods": {"adjusted": {"model": "cox"}, "crude": {"model": "cox", "terms": ["z"]}},
        "evaluate": {"estimate": {"z": "auto", "all": {"of": "z", "marginal": True, "null": 1.3}}},
    }
    printed = command("run", study_file(changes)).stdout
    for words in (
        "with its effect through m, given the unobserved u, frailty, among those who are not cured",
        "aims at another ratio, even in a trial: crude.",
        "aims at a conditional ratio instead: adjusted.",
        "against 1.3, which is a ratio of 3.67.",
    ):
        assert words in printed


def test_trial_power_agrees_with_r():
    loaded = survtui.load_study("trial-power", {"parameters.hr": 0.7, "data.n": 300})
    results = survtui.run(loaded, replicates=4000)
    truths = pd.read_csv(DATA / "truths.csv").query("study == 'trial-power'").set_index("term").true
    assert results.estimates.groupby("term").true.first().to_dict() == pytest.approx(truths.to_dict(), abs=2e-4)
    theirs = pd.read_csv(DATA / "studies_r.csv").query("study == 'trial-power'")
    both = results.summary.merge(theirs, on=["method", "term", "stat"])
    assert len(both) == len(theirs) == 8
    assert (abs(both.est_x - both.est_y) < 3.5 * np.hypot(both.mcse_x, both.mcse_y)).all()
