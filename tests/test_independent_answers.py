"""Metrics, models and mechanisms against formulas written out here, and the page that lists every such check."""

import re

import numpy as np
import pytest
from scipy import optimize, stats
from support import ROOT, prediction, replicate_values, study

from survtui.engine.preview import draw, source_of
from survtui.evaluate import accuracy
from survtui.evaluate.measures import MEASURES
from survtui.study.catalog import METRICS, MODELS
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS

HORIZON = 0.8
MIDPOINTS = (np.arange(50) + 0.5) / 50 * HORIZON


def test_the_page_of_checks_names_everything_in_the_catalog():
    rows = re.findall(r"^\|(.*?)\|", (ROOT / "docs/checks.md").read_text(), re.MULTILINE)
    named = set(re.findall(r"`(\w+)`", " ".join(rows)))
    assert {*MODELS, *METRICS, *MEASURES, *TIME_LAWS, *COVARIATE_LAWS} - named == set()


def scored(model, metric):
    """A model's score in the base study's first replicate, with the training rows and the test rows."""
    evaluate = {"metrics": [metric], **({"horizon": HORIZON} if METRICS[metric].timed else {})}
    loaded = study({"data.n": 400, "methods": {"it": {"model": model}}, "evaluate": evaluate})
    sample = draw(source_of(loaded, 1), 1)
    train, test = (sample.data.take(part) for part in sample.splits[0])
    return replicate_values(loaded, 1)[f"it {metric}"][0], train, test


def true_risk(data):
    return np.array([0.7, -0.5]) @ data.values


def product_limit(time, ended, at):
    """For times without ties."""
    steps = time[ended]
    factors = 1 - 1 / (time >= steps[:, None]).sum(axis=1)
    return np.where(steps <= at[:, None], factors, 1).prod(axis=1)


def censoring_weights(time, event, at, train_time, train_event):
    uncensored = product_limit(train_time, ~train_event, np.minimum(time, at))
    return (event | (time > at)) / uncensored


def test_auc_median_is_the_mann_whitney_share_of_the_true_risk():
    found, train, test = scored("truth", "auc_median")
    early, risk = test.latent <= np.median(np.r_[train.latent, test.latent]), true_risk(test)
    pairs = stats.mannwhitneyu(risk[early], risk[~early]).statistic
    assert found == pytest.approx(pairs / (early.sum() * (~early).sum()), rel=1e-9)


def test_the_ibs_of_the_truth_is_the_weighted_sum_that_is_written_out():
    found, train, test = scored("truth", "ibs")
    scores = []
    for at in MIDPOINTS:
        errors = (test.time > at) - np.exp(-(at**1.5) * np.exp(true_risk(test)))
        scores.append(np.mean(censoring_weights(test.time, test.event, at, train.time, train.event) * errors**2))
    assert found == pytest.approx(np.mean(scores), rel=1e-9)


def test_the_calibration_slope_is_that_of_a_direct_maximisation():
    found, train, test = scored("truth", "calibration_slope")
    weights = censoring_weights(test.time, test.event, HORIZON, train.time, train.event)

    def loss(beta):
        hazard = np.exp(beta[0] + beta[1] * true_risk(test))
        return -weights @ np.where(test.time <= HORIZON, np.log(-np.expm1(-hazard)), -hazard)

    assert found == pytest.approx(optimize.minimize(loss, [0, 1], method="Nelder-Mead", tol=1e-10).x[1], rel=1e-6)


def test_survival_error_is_the_mean_squared_distance_from_the_true_curves():
    found, train, test = scored("kaplan_meier", "survival_error")
    true = np.exp(-np.outer(np.exp(true_risk(test)), MIDPOINTS**1.5))
    assert found == pytest.approx(np.mean((product_limit(train.time, train.event, MIDPOINTS) - true) ** 2), rel=1e-9)


def test_rmse_counts_censored_times_as_they_are():
    given = prediction(np.exp([0, 1, 2, 3]), [1, 0, 1, 0], [1, 1, 0, -1])
    given.fit.log_time = lambda rows: rows.x[0]
    assert accuracy.rmse(given) == pytest.approx(np.sqrt((1 + 0 + 4 + 16) / 4), rel=1e-9)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (["x", "z"], [1, 2, 1, 0]),
        (["x"], [0, 1, 1 / 2, 0]),
        (["x", "z", "w1"], [0, 3, 1, 1 / 3]),
        (["z", "w1", "w2"], [0, 3, 1 / 2, 2 / 3]),
        (["w1"], [0, 1, 0, 1]),
    ],
)
def test_the_support_metrics_count_the_kept_covariates(terms, expected):
    metrics = ["exact_support", "support_size", "support_recall", "support_fdr"]
    changes = {"covariates.w": {"law": "normal", "count": 2}, "methods": {"cox": {"model": "cox", "terms": terms}}}
    values = replicate_values(study({**changes, "evaluate.metrics": metrics}), 1)
    assert [values[f"cox {metric}"][0] for metric in metrics] == pytest.approx(expected, rel=1e-9)


def test_cox_draw_misses_the_log_time_by_the_gap_between_two_independent_draws():
    """With no effects, each log time is a Gumbel variable of variance pi^2 / 6 over the squared shape."""
    changes = {"data.n": 20_000, "time.risk": "0", "censoring": None, "evaluate.metrics": ["rmse"]}
    values = replicate_values(study({**changes, "methods": {"draw": {"model": "cox_draw"}}}), 5)
    assert values["draw rmse"].mean() == pytest.approx(np.pi / np.sqrt(3) / 1.5, rel=0.02)


def test_an_exposure_multiplies_the_hazard_from_its_start():
    changes = {
        "data.n": 20_000,
        "covariates.start": {"law": "exponential", "latent": True},
        "covariates.exposed": {"expression": "t > start"},
        "time.risk": "0.7*x - exposed",
        "methods": {"cox": {"model": "cox", "terms": ["x"]}},
    }
    data = draw(source_of(study(changes), 1), 1).data
    x, _, start, _ = data.values
    before = np.minimum(data.latent, start) ** 1.5
    hazard = np.exp(0.7 * x) * (before + np.exp(-1) * (data.latent**1.5 - before))
    assert stats.kstest(hazard, "expon").pvalue > 1e-3


def test_the_share_of_trials_that_fall_short_is_binomial():
    changes = {
        "data.n": 100,
        "time.cure": 0.4,
        "censoring": None,
        "trial": {"events": 58},
        "methods": {"logrank": {"model": "logrank", "terms": ["z"]}},
        "evaluate": None,
    }
    share, exact = replicate_values(study(changes), 4000)["logrank z short"].mean(), stats.binom.cdf(57, 100, 0.6)
    assert share == pytest.approx(exact, abs=3.5 * np.sqrt(exact * (1 - exact) / 4000))
