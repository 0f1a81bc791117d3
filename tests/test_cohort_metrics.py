"""Predictions and metrics under competing causes and delayed entry."""

from dataclasses import replace

import numpy as np
import pytest
from cohort_cases import CASES, as_rows, cohort, split_in_two
from numpy.testing import assert_allclose
from scipy.integrate import trapezoid
from support import Given

from survtui.core.data import SurvivalData
from survtui.evaluate import accuracy, calibration, concordance, roc
from survtui.evaluate.scoring import HeldOut, Prediction, score_with_plugin
from survtui.methods.aft import AftFit
from survtui.methods.cause_specific import CauseSpecific
from survtui.methods.kaplan_meier import Curve


def given_risk(data, horizon=None):
    fit = Given(lambda risk, _: 1 - risk[:, None])
    return Prediction(fit, as_rows(data), HeldOut(data, data, horizon))


def mean_over_pairs(risk, weights):
    return (weights * (np.sign(risk[:, None] - risk) + 1) / 2).sum() / weights.sum()


def outlasts(data):
    """Cases x controls."""
    time = data.time[:, None]
    return data.event[:, None] & ((data.time > time) | ((data.time == time) & ~data.event))


def cause_specific(data, law):
    return CauseSpecific([AftFit(as_rows(data.for_cause(cause)), law) for cause in (1, 2)])


def test_brier_and_auc_are_riskregressions():
    prediction, expected = given_risk(cohort("competing.csv", ["risk"])[1], 6), CASES["competing_score"]["results"]
    assert_allclose([accuracy.brier(prediction), roc.auc_t(prediction)], [expected["brier"], expected["auc"]])


def test_concordance_under_competing_causes_is_wolberss():
    _, data = cohort("competing.csv", ["risk"])
    risk, later = data.values[0], outlasts(data)
    earlier = data.event[:, None] & data.competed & ~later
    assert concordance.harrell_c(given_risk(data)) == pytest.approx(mean_over_pairs(risk, later | earlier))
    inverse = (data.time <= 6) / Curve(data, of_censoring=True).just_before(np.minimum(data.time, 6))
    weights = inverse[:, None] * (later * inverse[:, None] + earlier * inverse)
    assert concordance.uno_c(given_risk(data, 6)) == pytest.approx(mean_over_pairs(risk, weights))


def test_concordance_honours_entry_strata_weights_and_clusters():
    frame, data = cohort("all.csv", ["x4"], ("entry", "stratum", "weight", "cluster"))
    risk, at_risk = data.values[0], outlasts(data) & (data.entry < data.time[:, None])
    unweighted = replace(data, stratum=None, weight=None)
    assert concordance.harrell_c(given_risk(unweighted)) == pytest.approx(mean_over_pairs(risk, at_risk))

    def value(weight):
        return mean_over_pairs(risk, at_risk * (data.stratum == data.stratum[:, None]) * np.outer(weight, weight))

    moved = [value(data.weight * (1 + 1e-20j * (data.cluster == own))) for own in frame.cluster.unique()]
    expected = [value(data.weight), np.linalg.norm(np.imag(moved)) * 1e20]
    assert_allclose(concordance.cohort_concordance(risk, data)[:2], expected)


def test_splitting_rows_changes_no_concordance():
    _, data = cohort("plain.csv", ["x1"])
    whole, split = (concordance.cohort_concordance(own.values[0], own) for own in (data, split_in_two(data)))
    assert_allclose(split, whole)


def test_cause_specific_fits_give_the_integral_of_their_hazards():
    _, data = cohort("competing.csv", ["x1", "x2"])
    rows, times = as_rows(data.take(slice(20))), np.array([0, 0.1, 3, 10.1, 60])
    fit, (first, second) = cause_specific(data, "weibull"), (as_rows(data.for_cause(cause)) for cause in (1, 2))
    for time, found in zip(times, fit.survival(rows, times).T):
        grid = np.linspace(0, time, 4000)
        studied, other = (AftFit(own, "weibull").survival(rows, grid) for own in (first, second))
        assert_allclose(1 - found, -trapezoid(other, studied), atol=2e-4)
    assert_allclose(fit.risk_between(rows, 3, 3), 1 - fit.survival(rows, times)[:, 2])
    assert_allclose(np.exp(-np.exp(fit.log_cumulative_hazard(rows, 3))), fit.survival(rows, times)[:, 2])


def test_a_right_model_of_the_incidence_has_a_calibration_slope_of_one():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(1, 20_000))
    times = rng.exponential([np.full(x.size, 2), np.exp(-x[0]), np.exp(-0.5 * x[0])])
    data = SurvivalData(times.min(axis=0), times.argmin(axis=0) == 1, x, cause=times.argmin(axis=0))
    prediction = Prediction(cause_specific(data, "exponential"), as_rows(data), HeldOut(data, data, 1))
    assert calibration.calibration_slope(prediction) == pytest.approx(1, abs=0.05)


def test_a_plugin_metric_gets_causes_and_entry_times():
    frame, data = cohort("competing.csv", ["risk"])
    prediction = given_risk(replace(data, entry=data.time / 2))
    found = score_with_plugin(lambda cause, entry: entry[cause == 2].sum(), ("cause", "entry"), prediction)
    assert found == frame.time[frame.event == 2].sum() / 2
