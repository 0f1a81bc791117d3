"""Each figure of summary.csv, worked out again from the replicates, or from theory."""

import numpy as np
import pytest
from outputs import finished_run
from scipy import special, stats
from shared_studies import ESTIMATION, PREDICTION, RESAMPLED

Z = stats.norm.ppf(0.975)
MEASURES = ["bias", "empse", "mse", "modelse", "relerror", "cover", "becover", "power"]


def share(flags):
    return flags.mean(), np.sqrt(flags.mean() * (1 - flags.mean()) / len(flags))


def morris_measures(estimate, se, true):
    """Each measure and its MCSE, by table 6 of Morris, White and Crowther (2019)."""
    k, squared = len(estimate), (estimate - true) ** 2
    empirical, model = estimate.std(ddof=1), np.sqrt(np.mean(se**2))
    variance_of_variance = np.var(se**2, ddof=1)
    ratio_error = np.sqrt(variance_of_variance / (4 * k * model**4) + 1 / (2 * (k - 1)))
    return {
        "bias": (estimate.mean() - true, stats.sem(estimate)),
        "empse": (empirical, empirical / np.sqrt(2 * (k - 1))),
        "mse": (squared.mean(), stats.sem(squared)),
        "modelse": (model, np.sqrt(variance_of_variance / (4 * k * model**2))),
        "relerror": (100 * (model / empirical - 1), 100 * model / empirical * ratio_error),
        "cover": share((estimate - Z * se <= true) & (true <= estimate + Z * se)),
        "becover": share((estimate - Z * se <= estimate.mean()) & (estimate.mean() <= estimate + Z * se)),
        "power": share(2 * stats.norm.sf(abs(estimate / se)) < 0.05),
    }


def summary_of(run):
    return run.csv("summary").set_index(["scenario", "method", "versus", "term", "stat"]).sort_index()


def assert_row(row, expected, valid, replicates=60):
    assert (row.est, row.mcse) == pytest.approx(expected, rel=1e-9, abs=1e-12), row.name
    assert (row.n_ok, row.n_failed) == (valid, replicates - valid), row.name


@pytest.fixture
def estimation(tmp_path_factory):
    return finished_run(tmp_path_factory, ESTIMATION)


@pytest.fixture
def prediction(tmp_path_factory):
    return finished_run(tmp_path_factory, PREDICTION)


@pytest.mark.parametrize("stat", MEASURES)
def test_each_measure_follows_from_the_estimates(estimation, stat):
    summary, estimates = summary_of(estimation), estimation.csv("estimates")
    groups = estimates[estimates.status == "ok"].groupby(["scenario", "method", "term"])
    assert len(groups) == 10 and summary.n_failed.max() > 5
    for (scenario, method, term), rows in groups:
        true = {"x": 0.7, "z": -0.5}[term]
        assert rows.true.to_numpy() == pytest.approx(true)
        expected = morris_measures(rows.estimate.to_numpy(), rows.se.to_numpy(), true)[stat]
        assert_row(summary.loc[scenario, method, "", term, stat], expected, len(rows))


@pytest.mark.parametrize("scenario", [1, 2])
def test_the_gain_in_precision_is_the_first_methods_over_the_replicates_that_both_have(estimation, scenario):
    estimates = estimation.csv("estimates").query("scenario == @scenario and term == 'x'")
    both = estimates.pivot(index="rep", columns="method", values="estimate")[["short", "full"]].dropna()
    ratio = both.full.var() / both.short.var()
    mcse = 200 * ratio * np.sqrt((1 - both.short.corr(both.full) ** 2) / (len(both) - 1))
    row = summary_of(estimation).loc[scenario, "short", "full", "x", "relprec"]
    assert_row(row, (100 * (ratio - 1), mcse), len(both))


def test_each_mean_of_a_metric_follows_from_the_replicates(prediction):
    summary, replicates = summary_of(prediction), prediction.csv("replicates")
    groups = replicates[replicates.status == "ok"].groupby(["scenario", "method", "versus", "metric"])
    assert len(groups) == 4 * (6 * 2 + 2) and summary.n_failed.max() > 5
    for (scenario, method, versus, metric), rows in groups:
        expected = rows.value.mean(), stats.sem(rows.value)
        assert_row(summary.loc[scenario, method, versus, "", metric], expected, len(rows))


@pytest.mark.parametrize(("first", "second"), PREDICTION["evaluate"]["compare"])
def test_a_difference_is_first_minus_second_in_the_same_replicate(prediction, first, second):
    replicates = prediction.csv("replicates").query("metric != 'delong_p'")
    values = replicates.pivot(index=["scenario", "rep", "metric"], columns=["method", "versus"], values="value")
    assert values[first, second].isna().any() and values[first, second].abs().max() > 0
    np.testing.assert_allclose(values[first, second], values[first, ""] - values[second, ""], atol=1e-12)


def test_delong_reject_is_the_share_of_p_values_below_five_percent(prediction):
    summary = summary_of(prediction)
    tests = prediction.csv("replicates").query("metric == 'delong_p' and status == 'ok'")
    assert tests.value.between(0.01, 0.05).any() and tests.value.between(0.05, 0.1).any()
    for (scenario, method, versus), rows in tests.groupby(["scenario", "method", "versus"]):
        assert_row(summary.loc[scenario, method, versus, "", "delong_reject"], share(rows.value < 0.05), len(rows))


def test_how_often_each_term_is_selected_follows_from_the_supports(tmp_path_factory):
    changes = {
        "replicates": 60,
        "data.test": 0,
        "covariates": {"x": {"law": "normal", "count": 12}},
        "time.risk": "0.25*x10",
        "methods": {"two": {"model": "sparse_cox", "size": 2}, "bic": {"model": "sparse_cox", "criterion": "bic"}},
        "evaluate.metrics": ["support_recall", "support_size"],
    }
    run = finished_run(tmp_path_factory, changes)
    for method, rows in run.csv("replicates").groupby("method"):
        scores = rows.pivot(index="rep", columns="metric", values="value")
        selected = run.csv("summary").query("method == @method and stat == 'selected'").set_index("term")
        kept = scores.support_recall  # only x10 matters, so this is 1 where it was kept
        assert 0.2 < kept.mean() < 0.9 and len(selected) == 12
        assert_row(selected.loc["x10"], (kept.mean(), stats.sem(kept)), 60)
        assert selected.est.sum() == pytest.approx(scores.support_size.mean())
        assert f"{method} x10 {kept.mean():.0%}," in " ".join(run.printed.split())


def test_the_corrected_se_of_repeated_splits_is_that_of_nadeau_and_bengio(tmp_path_factory):
    run = finished_run(tmp_path_factory, RESAMPLED)
    groups = run.csv("replicates").groupby(["method", "versus"])
    assert len(groups) == 3
    for (method, versus), rows in groups:
        row = summary_of(run).loc[1, method, versus, "", "harrell_c"]
        assert_row(row, (rows.value.mean(), stats.sem(rows.value)), 20, replicates=20)
        assert row.se == pytest.approx(np.sqrt((1 / 20 + 120 / 280) * rows.value.var()), rel=1e-9)


def test_the_corrected_se_of_cross_validation_counts_every_fold(tmp_path_factory):
    plugin = "import survtui\nsurvtui.metric('test_events')(lambda risk, event: event.sum())"
    changes = {**RESAMPLED, "replicates": 3, "data.test": None, "data.folds": 5, "evaluate.metrics": ["test_events"]}
    row = summary_of(finished_run(tmp_path_factory, changes, plugin)).loc[1, "full", "", "", "test_events"]
    folds = np.tile([50, 50, 50, 50, 49], 3)  # stratified folds share out the 249 events
    assert (row.est, row.se) == pytest.approx((49.8, np.sqrt((1 / 15 + 1 / 4) * folds.var(ddof=1))), rel=1e-9)


def exact_measures(n, effect):
    """For two arms of uncensored exponential times. Given the arms' sizes, exp(estimate - effect) has an F law."""
    treated = np.arange(1, n)
    control, weights = n - treated, stats.binom.pmf(treated, n, 0.5)
    law, se = stats.f(2 * control, 2 * treated), np.sqrt(1 / treated + 1 / control)

    def within_interval_of(value):
        return weights @ (law.cdf(np.exp(value - effect + Z * se)) - law.cdf(np.exp(value - effect - Z * se)))

    bias = special.digamma(control) - np.log(control) - special.digamma(treated) + np.log(treated)
    mse = weights @ (special.polygamma(1, control) + special.polygamma(1, treated) + bias**2)
    return {
        "bias": 0,  # the arms are alike, so the biases cancel
        "mse": mse,
        "empse": np.sqrt(mse),
        "modelse": np.sqrt(weights @ se**2),
        "cover": within_interval_of(effect),
        "power": 1 - within_interval_of(0),
    }


@pytest.mark.parametrize("effect", [0, -0.6, 0.9])
def test_coverage_and_power_are_those_of_the_exact_law(tmp_path_factory, effect):
    changes = {
        "replicates": 4000,
        "parameters": {"beta": 0},
        "data": {"n": 40, "test": 0},
        "covariates": {"z": {"law": "bernoulli"}},
        "time": {"law": "exponential", "effect": "ph", "risk": "beta*z"},
        "censoring": None,
        "methods": {"exponential": {"model": "exponential"}},
        "evaluate": {"estimate": {"z": "beta"}},
        "vary": {"parameters.beta": [0, -0.6, 0.9]},
    }
    summary = finished_run(tmp_path_factory, changes).csv("summary")
    found = summary[summary.scenario == 1 + changes["vary"]["parameters.beta"].index(effect)].set_index("stat")
    for stat, exact in exact_measures(40, effect).items():
        assert found.est[stat] == pytest.approx(exact, abs=3.5 * found.mcse[stat]), stat
