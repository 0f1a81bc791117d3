import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import DATA, prediction, replicate_values, study

from survtui.core.estimates import Estimand, Estimate
from survtui.evaluate import accuracy, concordance, roc
from survtui.evaluate.means import mean_and_mcse, share_mcse, t_quantile
from survtui.evaluate.measures import MEASURES, Goal


def test_weighted_metrics_agree_with_scikit_survival():
    frame, theirs = pd.read_csv(DATA / "cohort.csv"), json.loads((DATA / "references.json").read_text())["sksurv"]
    risk = 0.6 * frame.a - 0.5 * frame.b + 0.02 * (frame.c - 50)
    given = prediction(
        frame.time, frame.event, risk, 1.0, 250, lambda risk, times: np.exp(-np.outer(np.exp(risk), times))
    )
    for metric in (concordance.harrell_c, concordance.uno_c, roc.auc_t):
        assert metric(given) == pytest.approx(theirs[metric.__name__], rel=1e-9)
    np.testing.assert_allclose(accuracy.brier_scores(given, np.array(theirs["times"])), theirs["brier"], rtol=1e-9)


@pytest.mark.parametrize("n", [3, 15, 16, 17, 255, 256, 257, 1000, 4097])
def test_concordance_counts_every_pair(n):
    rng = np.random.default_rng(n)
    time, event = rng.integers(0, n, n), np.r_[True, rng.random(n - 1) < 0.6]
    time[0], risk = 0, rng.permutation(n) // rng.integers(1, 4)
    comparable = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    scores = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    assert concordance.harrell_c(prediction(time, event, risk)) == pytest.approx(scores[comparable].mean(), rel=1e-12)


def test_a_large_test_set_is_scored_in_slices_without_changing_the_score():
    rng = np.random.default_rng(0)
    time, risk, times = rng.exponential(size=5000), rng.normal(size=5000), accuracy.time_grid(1)
    given = prediction(time, np.ones(5000), risk, 1.0, survival=lambda r, t: np.exp(-np.outer(np.exp(r), t)))
    expected = ((given.fit.survival(given.rows, times) - (time[:, None] > times)) ** 2).mean()
    assert accuracy.ibs(given) == pytest.approx(expected)


def test_the_truth_is_calibrated_and_the_floor_is_the_floor():
    methods = {name: {"model": name} for name in ("truth", "kaplan_meier", "weibull", "cox", "ann")}
    metrics = ["harrell_c", "ibs", "calibration_slope", "survival_error", "rmse"]
    values = replicate_values(
        study({"methods": methods, "data.n": 2000, "evaluate.metrics": metrics, "censoring": None}), 30
    )
    assert values["truth calibration_slope"].mean() == pytest.approx(1, abs=0.04)
    assert (
        values["truth survival_error"].max()
        == 0
        < values["weibull survival_error"].mean()
        < values["cox survival_error"].mean()
    )
    assert (values["kaplan_meier harrell_c"] == 0.5).all()
    assert values["truth ibs"].mean() < values["cox ibs"].mean() < values["kaplan_meier ibs"].mean()
    for method in ("truth", "weibull", "cox", "ann"):  # the spread of the log of a Weibull time
        assert values[f"{method} rmse"].mean() == pytest.approx(np.pi / np.sqrt(6) / 1.5, rel=0.03)
    assert "ann ibs" not in values and "kaplan_meier calibration_slope" not in values


def measured(measure, estimates, reference):
    if measure.paired:
        return measure.paired(estimates, reference)
    if measure.overall:
        return measure.overall(estimates)
    values = measure.mean_of(estimates, Goal(0.3, 0.05))
    return values.mean(), share_mcse(values.mean(), len(values)) if values.dtype == bool else mean_and_mcse(values)[1]


def test_each_measure_has_its_exact_value_and_its_mcse_matches_its_spread():
    measures = {name: measure for name, measure in MEASURES.items() if not measure.of_stops}  # trials test the rest
    rng, found = np.random.default_rng(0), []
    for _ in range(1500):
        reference, se = rng.normal(0.3, 0.2, 300), 0.2 * np.sqrt(rng.chisquare(30, 300) / 30)
        estimates = Estimate(reference + rng.normal(0.05, 0.1, 300), se, *np.full((4, 300), np.nan)).completed(
            Estimand("x", "x")
        )
        found.append({name: measured(measure, estimates, Estimate(reference)) for name, measure in measures.items()})

    def within_interval(gap):
        """An estimate's distance from a point, over its standard error, follows a scaled non-central t law."""
        law, limit = stats.nct(30, gap / 0.05**0.5), 1.959964 * 0.2 / 0.05**0.5
        return law.cdf(limit) - law.cdf(-limit)

    truth = {
        "bias": 0.05,
        "empse": 0.05**0.5,
        "mse": 0.0525,
        "modelse": 0.2,
        "relerror": 100 * (0.2 / 0.05**0.5 * (1 + 3 / (4 * 299)) - 1),
        "relprec": -20,
        "cover": within_interval(0.05),
        "becover": within_interval(0),
        "power": 1 - within_interval(0.35),
    }
    for name in measures:
        values, errors = np.array([each[name] for each in found]).T
        assert errors.mean() == pytest.approx(values.std(), rel=0.08), name
        assert values.mean() == pytest.approx(truth[name], rel=0.005 if "cover" in name else 0.02), name


def test_the_t_quantile():
    assert [t_quantile(df) for df in (9, 30, 1000)] == pytest.approx(stats.t.ppf(0.975, [9, 30, 1000]), abs=1e-3)
