"""Studies whose answer is easily got wrong, each with its right value."""

from itertools import pairwise

import numpy as np
import pytest
from support import DATA, command, replicate_values, study

import survtui
from survtui.core.design import Design
from survtui.engine.preview import draw, scenario_facts, source_of
from survtui.evaluate.best import Contest
from survtui.present import plots
from survtui.present.overview import Overview
from survtui.present.stats import stats_of
from survtui.present.verdicts import verdict

FAULTS = DATA / "faults"


def loaded(name, settings=None):
    return survtui.load_study(FAULTS / f"{name}.toml", settings)


def overview(results, stat, averaged=()):
    return Overview(results, next(each for each in stats_of(results) if each.stat == stat), averaged)


def test_estimates_use_all_the_rows_and_predictions_say_how_many_they_use():
    assert (replicate_values(loaded("power_on_training_rows"), 2000)["cox trt p"] < 0.05).mean() == pytest.approx(
        0.82, abs=0.02
    )
    for test, sentence in (
        (None, "Fitted on 150 rows, and scored on 50."),
        (1000, "Fitted on 200 rows, and scored on 1,000."),
    ):
        table = overview(survtui.run(loaded("power_on_training_rows", {"data.test": test}), replicates=5), "harrell_c")
        assert table.notes(table.rows) == [sentence]


def test_further_rows_leave_the_first_ones_as_they_were():
    plain, more = (draw(source_of(study({"data.test": test}), 1), 3) for test in (0.25, 500))
    np.testing.assert_array_equal(more.data.time[more.splits[0].train], plain.data.time)
    assert len(set(more.data.time)) == 620


def test_a_mistyped_truth_is_refused_with_the_right_value():
    for action in ("run", "check"):
        assert "log hazard ratio is -1, not -0.5" in command(action, FAULTS / "aft_truth.toml", status=2).stderr
    assert command("sample", FAULTS / "aft_truth.toml").stdout.count("\n") == 301


def test_a_term_that_is_not_selected_is_an_estimate_of_zero():
    values = replicate_values(loaded("power_of_selected", {"evaluate.side": "two"}), 1000)
    assert values["reasons"] == [] and (values["sparse_cox trt p"] < 0.05).mean() < 0.01
    assert (values["sparse_cox trt value"] == 0).mean() > 0.98
    margin = loaded("power_of_selected", {"evaluate.estimate.trt": {"null": 0.5}, "evaluate.side": "benefit"})
    assert (replicate_values(margin, 50)["sparse_cox trt p"] > 0.5).mean() > 0.9


@pytest.mark.parametrize(
    "name", [FAULTS / "slope_of_true_model.toml", FAULTS / "truth_frailty_cure.toml", "non-proportional"]
)
def test_the_true_model_has_calibration_slope_one(name):
    settings = {"methods": {"truth": {"model": "truth"}}, "evaluate.compare": None, "data.n": 20_000}
    slopes = replicate_values(survtui.load_study(name, {**settings, "evaluate.metrics": ["calibration_slope"]}), 20)
    assert slopes["truth calibration_slope"].mean() == pytest.approx(1, abs=0.03)


def test_the_truth_ranks_best_when_curves_cross():
    values = replicate_values(loaded("truth_time_varying"), 20)
    assert values["truth harrell_c"].mean() >= values["cox harrell_c"].mean() - 1e-9 > 0.53
    preset = survtui.load_study("non-proportional", {"evaluate.metrics": ["uno_c"]})
    assert replicate_values(preset, 20)["truth uno_c"].mean() == pytest.approx(0.828, abs=0.008)  # by quadrature


def test_weighted_metrics_are_right_under_dependent_censoring():
    results = survtui.run(loaded("ipcw_dependent_censoring"), replicates=40)
    assert results.summary.query("method == 'truth' and stat == 'brier'").est.item() == pytest.approx(0.165, abs=0.004)
    brier, error = overview(results, "brier"), overview(results, "survival_error")
    assert "uncensored times" in brier.notes(brier.rows)[-1] and "uncensored" not in " ".join(error.notes(error.rows))


def test_rmse_names_no_best_method_where_rows_are_censored():
    table = overview(survtui.run(loaded("rmse_censored", {"censoring.fraction": [0, 0.6]}), replicates=40), "rmse")
    assert [bool(table.verdict(row)) for row in table.rows] == [True, False]
    assert table.best(table.rows[1]) is None and "no method is named best" in table.notes(table.rows)[-1]


def test_supports_look_through_derived_covariates():
    for terms in (["x1", "x2", "x3", "x4", "x5"], ["score", "x3"]):
        values = replicate_values(loaded("support_derived", {"methods.sparse.terms": terms}), 20)
        assert values["sparse support_recall"].min() == 1 and values["sparse exact_support"].mean() >= 0.9


def test_a_run_of_equal_values_does_not_stop_a_scenario():
    [row] = survtui.run(loaded("precision_all_ones")).summary.query("stat == 'exact_support'").itertuples()
    assert row.est == pytest.approx(0.983, abs=0.007) and 0 < row.mcse <= 0.002


def ranking(**scores):
    folds = {method: [np.array(values, float)[:, None]] for method, values in scores.items()}
    return Contest(folds, [np.arange(40)], [], np.inf).ranking()


def test_rank_and_lead_come_from_the_same_replicates():
    steady = np.r_[np.zeros(20), np.ones(20)] + np.random.default_rng(0).normal(0, 0.01, 40)
    patchy = np.r_[
        np.full(20, np.nan), np.full(20, 0.9)
    ]  # its mean is the higher one, because it fails when it is hard
    sentence = verdict(ranking(patchy=patchy, steady=steady))
    assert sentence.startswith("steady is best. It leads patchy by 0.") and "without the 20 replicates" in sentence
    none = ranking(patchy=patchy, steady=steady, broken=np.full(40, np.nan))
    assert not none.is_clear and "broken failed in every replicate" in verdict(none)
    table = overview(survtui.run(loaded("infinite_dropped"), replicates=400), "bias")
    sentence = table.verdict(table.rows[0])
    assert table.best(table.rows[0]) is None and "cox fails too often" in sentence and "leads" not in sentence


def test_a_level_that_training_lacks_gets_the_average_effect():
    assert replicate_values(loaded("rare_level_cv"), 3)["reasons"] == []
    design = Design.of_all({"site": ("a", "b", "c", "d")})
    train, test = np.array([[2.0, 2, 2, 3]]), np.array([[1.0, 3, 4]])
    x = design.matrix(test)
    design.average_unseen_levels(x, train, test)
    assert x.T.tolist() == [[0.75, 0.25, 0], [0, 1, 0], [0.75, 0.25, 0]]


@pytest.mark.parametrize("horizon", [None, 0.3])
def test_nothing_joins_scenarios_with_different_horizons(horizon):
    results = survtui.run(loaded("horizon_moves", {"evaluate.horizon": horizon}), replicates=5)
    table, averaged = overview(results, "brier"), overview(results, "brier", ["censoring_fraction"])
    [line] = plots.by_factor(table, "censoring_fraction", table.rows[0]).lines
    assert line.is_joined == bool(averaged.cell(averaged.rows[0], table.columns[0])) == bool(horizon)


def test_a_method_is_never_missing_in_silence():
    refused = command("run", "morris-2019", "--set", "methods.other.model=lognormal", status=2).stderr
    assert "methods.other: has nothing to be scored on" in refused and "log_time_ratio" in refused
    table = overview(survtui.run(study({"methods.net": {"model": "ann"}, "evaluate.metrics": ["ibs", "rmse"]})), "ibs")
    assert "No such score for net." in table.notes(table.rows)


MATCHING = {
    "weibull": {"shape": 1.7},
    "exponential": {"median": 2},
    "lognormal": {"sdlog": 0.8},
    "loglogistic": {"shape": 2},
    "gamma": {"shape": 2},
    "gompertz": {"shape": 0.5, "rate": 0.4},
    "piecewise": {"breaks": [0.5], "rates": [0.4, 1]},
}


def random_study(seed):
    """A mechanism, and the methods that are right for it with the estimands that they estimate."""
    rng = np.random.default_rng(seed)
    law = list(MATCHING)[seed % len(MATCHING)]
    effect = "ph" if law in ("gompertz", "piecewise") else str(rng.choice(["ph", "aft"]))
    mixed = [{}, {}, {"frailty": 0.7}, {"cure": 0.2}][rng.integers(4)]
    risk = f"{rng.uniform(0.3, 0.9):.2f}*x + {rng.uniform(-0.7, 0.7):.2f}*z"
    censoring = {"law": str(rng.choice(["uniform", "exponential"])), "fraction": round(rng.uniform(0.3, 0.45), 2)}
    estimands = {name: {"of": "z", "measure": name, "at": 0.6} for name in ("rmst", "survival")}
    methods = {"km": {"model": "kaplan_meier"}, "truth": {"model": "truth"}, "cox": {"model": "cox", "estimate": {}}}
    if not mixed and effect == "ph":
        estimands["hr"], methods["cox"] = {"of": "z"}, {"model": "cox"}
    if not mixed and effect == "aft":
        estimands["ratio"], methods["aft"] = {"of": "z", "measure": "log_time_ratio"}, {"model": law}
    return {
        "seed": seed,
        "data.n": 600,
        "time": {"law": law, **MATCHING[law], "effect": effect, "risk": risk, **mixed},
        "censoring": censoring,
        "methods": methods,
        "evaluate": {"estimate": estimands, "metrics": ["brier", "support_size"]},
    }


@pytest.mark.parametrize("seed", range(21))
def test_right_models_are_unbiased_and_cover_and_none_beats_the_truth(seed):
    changes, count = random_study(seed), 300
    values, truths = replicate_values(study(changes), count), scenario_facts(study(changes), 1).true_values
    assert values["reasons"] == []
    for name in [name.removesuffix(" value") for name in values if name.endswith(" value")]:
        true, found = truths[name.split()[1]], values[f"{name} value"]
        assert abs(found.mean() - true) < 4 * found.std() / np.sqrt(count), name
        assert np.mean((values[f"{name} lower"] <= true) & (true <= values[f"{name} upper"])) == pytest.approx(
            0.95, abs=0.045
        )
    for method in set(changes["methods"]) - {"truth"}:
        excess = values[f"{method} brier"] - values["truth brier"]
        assert excess.mean() > -3 * excess.std() / np.sqrt(count), method


@pytest.mark.parametrize("seed", range(7))
def test_adding_a_metric_or_a_method_moves_no_other_number(seed):
    changes = random_study(seed)
    changes["methods"] |= {"sparse": {"model": "sparse_cox", "estimate": {}}}
    additions = [
        {"evaluate.metrics": ["support_size"]},
        {"evaluate.metrics": ["harrell_c", "support_size"]},
        {"evaluate.metrics": ["ibs", "harrell_c", "support_size"], "methods.net": {"model": "deepsurv"}},
    ]
    found = [replicate_values(study(changes | more), 4) for more in additions]
    for before, after in pairwise(found):
        for name in before:
            np.testing.assert_array_equal(before[name], after[name], name)
