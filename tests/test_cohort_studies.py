"""Steps before a model, terms in t, refusals, and the cohort presets against R."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from support import DATA, outcomes, replicate_values, study

import survtui
from survtui import limits
from survtui.core.design import Design, Term
from survtui.core.episodes import episodes
from survtui.core.expressions import evaluator, parse
from survtui.engine.preview import draw, source_of
from survtui.errors import StudyError, UnfitData
from survtui.methods.cox import CoxFit
from survtui.methods.propensity import inverse_propensity
from survtui.simulate.truths import calibrate_with_truths

OTHER = {"law": "exponential", "rate": 0.5, "effect": "ph", "risk": "0.3*z"}
ESTIMATE_Z = {"evaluate": {"estimate": {"z": {"true": 0}}}}


def design_of(*texts):
    return Design([Term(text, parse(text)) for text in texts], {"x": None, "start": None})


@pytest.mark.parametrize(
    "text",
    ["x * (t > 4)", "x * (t >= 4)", "t > start", "start > t", "x * (t == 3)", "x * log(t)", "x * (t > time - 2)"],
)
@pytest.mark.parametrize("has_entry", [False, True])
def test_terms_in_t_have_the_likelihood_that_is_written_out(text, has_entry):
    rng = np.random.default_rng(4)
    time, event = rng.integers(1, 9, 90).astype(float), rng.random(90) < 0.7
    data = outcomes(time, event, [rng.normal(size=90), rng.integers(0, 9, 90)])
    entry = np.floor(rng.random(90) * time) * has_entry
    data.entry = entry if has_entry else None
    fit = CoxFit(episodes(design_of("x", text), data), 0.0)

    def written_out(beta):
        total = 0
        for row in np.flatnonzero(event):
            known = {"x": data.values[0], "start": data.values[1], "time": time, "t": time[row]}
            eta = beta[0] * data.values[0] + beta[1] * evaluator(parse(text))(known)
            total += eta[row] - np.log(np.exp(eta[(entry < time[row]) & (time[row] <= time)]).sum())
        return total

    assert fit.loglik == pytest.approx(written_out(fit.coef), rel=1e-10)
    assert fit.loglik_null == pytest.approx(written_out([0, 0]), rel=1e-10)


def test_smooth_terms_have_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 1000)
    data = outcomes(np.arange(1, 101), np.ones(100), np.ones((2, 100)))
    with pytest.raises(UnfitData, match="5,050 intervals, and the limit is 1,000"):
        episodes(design_of("x * t"), data)


def test_propensity_weights_are_those_of_a_logistic_regression():
    rng = np.random.default_rng(2)
    start = rng.normal(5, 2, 300)
    treated = rng.random(300) < expit(start - 6)
    data = outcomes(np.ones(300), np.ones(300), [treated, start])

    def chance(beta):
        return expit((2 * treated - 1) * (beta[0] + beta[1] * start))

    best = minimize(lambda beta: -np.log(chance(beta)).sum(), [0, 0], method="Nelder-Mead", tol=1e-11).x
    wanted = np.where(treated, treated.mean(), 1 - treated.mean()) / chance(best)
    np.testing.assert_allclose(inverse_propensity(design_of("x", "start"), data), wanted, rtol=1e-5)


def test_where_and_weights_of_zero_both_fit_the_subgroup():
    methods = {
        "where": {"model": "cox", "where": "x > 0"},
        "weights": {"model": "cox", "weights": "3 * (x > 0)"},
        "logrank": {"model": "logrank", "terms": ["z"], "where": "x > 0"},
    }
    loaded = study({"methods": methods, **ESTIMATE_Z})
    found, data = replicate_values(loaded, 1), draw(source_of(loaded, 1), 1).data
    frame = pd.DataFrame({"time": data.time, "event": data.event, "x": data.values[0], "z": data.values[1]})
    subgroup = frame[frame.x > 0]
    wanted = survtui.fit(subgroup).coef["z"]
    assert found["where z value"] == pytest.approx(wanted) == found["weights z value"]
    assert found["logrank z p"] == pytest.approx(survtui.fit(subgroup, covariates="z", model="logrank").to_dict()["p"])


def test_a_competing_cause_can_be_the_event():
    changes = {
        "data.n": 20_000,
        "competing.other": OTHER,
        "methods": {"main": {"model": "cox"}, "other": {"model": "cox", "cause": "other"}},
        "evaluate": {"estimate": {"z": "auto", "second": {"of": "z", "cause": "other"}}},
    }
    assert calibrate_with_truths(study(changes).scenarios[0]).true_values == pytest.approx({"z": -0.5, "second": 0.3})
    found = replicate_values(study(changes), 1)
    assert "main second value" not in found
    assert found["main z value"] == pytest.approx(-0.5, abs=0.08)
    assert found["other second value"] == pytest.approx(0.3, abs=0.08)
    assert "other z value" not in found


def test_the_incidences_of_all_causes_and_survival_add_up():
    estimands = {"main": {"measure": "incidence", "at": 1}, "free": {"measure": "survival", "at": 1}}
    estimands["second"] = {**estimands["main"], "cause": "other"}
    methods = {"one": {"model": "aalen_johansen"}, "two": {"model": "aalen_johansen", "cause": "other"}}
    loaded = study({"competing.other": OTHER, "methods": methods, "evaluate": {"estimate": estimands}})
    assert sum(calibrate_with_truths(loaded.scenarios[0]).true_values.values()) == pytest.approx(1, abs=1e-3)


def test_models_fitted_to_every_cause_predict_the_incidence():
    methods = {name: {"model": name} for name in ("cox", "fine_gray", "truth", "kaplan_meier", "aalen_johansen")}
    changes = {"data.n": 20_000, "competing.other": OTHER, "methods": methods, "evaluate.metrics": ["survival_error"]}
    error = {name.split()[0]: value for name, value in replicate_values(study(changes), 1).items() if "error" in name}
    assert error["truth"] < 1e-12 < error["cox"] < 1e-4
    assert error["cox"] < error["fine_gray"] < error["aalen_johansen"] < error["kaplan_meier"]


def test_weighted_curves_remove_confounding():
    changes = {
        "data.n": 30_000,
        "covariates.z": {"law": "bernoulli", "p": "expit(x)"},
        "methods": {
            "crude": {"model": "kaplan_meier"},
            "weighted": {"model": "kaplan_meier", "propensity": {"of": "z"}},
        },
        "evaluate": {"estimate": {"gain": {"of": "z", "measure": "survival", "at": 0.8}}},
    }
    results = survtui.run(study(changes), replicates=2, workers=1)
    bias = results.summary.query("stat == 'bias'").set_index("method").est
    assert abs(bias["weighted"]) < 0.015 and bias["crude"] < -0.1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data.entry": 0.1, "methods.cox.model": "ann"}, "ann cannot honour delayed entry.*entry = false"),
        ({"methods.weibull.strata": "z"}, "methods.weibull: weibull cannot honour strata. These can: cox"),
        ({"methods.weibull.terms": ["x * log(t)"], **ESTIMATE_Z}, "cannot honour terms that change smoothly"),
        ({"methods.cox": {"model": "logrank", "terms": ["z"], "weights": "2"}}, "logrank cannot honour weights"),
        ({"data.entry": 0.1, "evaluate.metrics": ["brier"]}, "brier cannot score data with delayed entry"),
        ({"competing.other": OTHER, "evaluate.metrics": ["rmse"]}, "rmse cannot score data with competing causes"),
        ({"methods.cox.terms": ["x * (t > 1)"]}, "harrell_c cannot score it, because its terms change with time"),
        ({"methods.cox.terms": ["time > 1"]}, "its terms use the observed time"),
        ({"methods.cox.strata": "z", "evaluate.metrics": ["brier"]}, "strata has no one survival curve"),
        ({"methods.cox.cause": "other"}, "methods.cox.cause: names a competing cause, and this study has none"),
        ({"methods.cox.cause": "othr", "competing.other": OTHER}, 'unknown competing cause "othr"'),
        ({"methods.cox.where": "t > 2"}, "methods.cox.where: t > 2 changes with the time t"),
        ({"methods.cox.cluster": "x"}, "methods.cox.cluster: x is continuous"),
        ({"methods.cox.propensity": {"of": "z", "terms": ["z"]}}, "z cannot be among its own terms"),
        ({"methods.cox.propensity": {"terms": ["x"]}}, "methods.cox.propensity.of: is required"),
        ({"methods.cox.weight": "x"}, "weights"),
    ],
)
def test_what_cannot_be_honoured_is_refused(changes, message):
    with pytest.raises(StudyError, match=message):
        study(changes)


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ({"weights": "x"}, "weights is negative"),
        ({"where": "x > 99"}, "where leaves no rows"),
        ({"propensity": {"of": "x"}}, "x has values other than 0 and 1"),
        ({"propensity": {"of": "x > 0", "terms": ["x"]}}, "determine x > 0"),
    ],
)
def test_a_step_with_no_answer_is_a_failure_with_a_reason(steps, reason):
    assert reason in str(replicate_values(study({"methods": {"cox": {"model": "cox", **steps}}}), 1)["reasons"])


@pytest.mark.parametrize("name", ["competing-risks", "immortal-time", "delayed-entry", "propensity", "clusters"])
def test_preset_agrees_with_r(name):
    results = survtui.run(name, replicates=1000, workers=1)
    truths = pd.read_csv(DATA / "truths.csv").query("study == @name").set_index("term").true
    assert results.estimates.groupby("term").true.first().to_dict() == pytest.approx(truths.to_dict(), abs=1e-3)
    theirs = pd.read_csv(DATA / "studies_r.csv").query("study == @name")
    both = results.summary.merge(theirs, on=["method", "term", "stat"])
    assert len(both) == len(theirs) > 0
    assert (abs(both.est_x - both.est_y) <= 3.5 * np.hypot(both.mcse_x, both.mcse_y)).all()
