"""Kaplan-Meier and Aalen-Johansen curves, and tests of groups, on cohorts."""

from dataclasses import replace

import numpy as np
import pytest
from cohort_cases import CASES, as_rows, cohort, split_in_two
from numpy.testing import assert_allclose

from survtui.core.estimates import Estimand
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods import curve_estimates
from survtui.methods.aalen_johansen import AalenJohansen, IncidenceCurve
from survtui.methods.group_tests import gray_test, logrank_test
from survtui.methods.kaplan_meier import Curve, KaplanMeier

TIMES = [3, 6, 10.1]
MEASURES = ["survival", "rmst", "incidence"]


def assert_curve(curve, measure, values, errors):
    assert_allclose([curve.estimate(measure, time)[:2] for time in TIMES], np.transpose([values, errors]), rtol=1e-9)
    assert_allclose(curve.standard_errors()[np.searchsorted(curve.times, TIMES, "right") - 1], errors, rtol=1e-9)


def test_kaplan_meier_with_entry_is_rs():
    expected, curve = CASES["km_entry"]["results"], Curve(cohort("entry.csv")[1])
    assert_curve(curve, "survival", expected["surv"], expected["se"])
    assert_allclose(curve.at(TIMES), expected["surv"])


def test_restricted_means_are_rs():
    (frame, data), expected = cohort("plain.csv"), CASES["rmst"]["results"]
    assert_allclose(Curve(data).estimate("rmst", 10.1)[:2], [expected["rmst"], expected["se"]])
    found = [Curve(data, among=np.array(frame.x4 == group)).estimate("rmst", 10.1)[:2] for group in range(3)]
    assert_allclose(np.transpose(found), [expected["group_rmst"], expected["group_se"]])


@pytest.mark.parametrize("cause", [1, 2])
def test_aalen_johansen_and_grays_test_are_rs(cause):
    frame, data = cohort("competing.csv")
    data, expected = data.for_cause(cause), CASES["aalen_johansen"]["results"]
    assert_curve(IncidenceCurve(data), "incidence", expected["cif"][cause - 1], expected["se"][cause - 1])
    expected = CASES["gray_test"]["results"]
    assert_allclose(gray_test(data, frame.x4), [expected[key][cause - 1] for key in ("chisq", "df", "p")])


def test_the_logrank_test_is_rs_however_the_rows_are_split():
    (frame, data), expected = cohort("plain.csv"), CASES["logrank"]["results"]
    expected = [expected[key] for key in ("chisq", "df", "p")]
    assert_allclose(logrank_test(data, frame.x4), expected)
    assert_allclose(logrank_test(split_in_two(data), np.tile(frame.x4, 2)), expected)
    twice = replace(data.joined(replace(data, time=data.time / 3)), stratum=np.repeat([4, 1], len(data)))
    assert logrank_test(twice, np.tile(frame.x4, 2)).chi_squared == pytest.approx(2 * expected[0])


def test_groups_that_cannot_be_tested_are_refused():
    frame, data = cohort("plain.csv")
    with pytest.raises(UnfitData, match="no two groups"):
        logrank_test(data, np.zeros(len(data)))
    with pytest.raises(UnfitData, match="weights or clusters"):
        gray_test(replace(data, weight=np.ones(len(data))), frame.x4)


def by_definition(data, weight, measure, end):
    survival, values, previous = 1.0, {"incidence": 0.0, "rmst": 0.0}, 0.0
    for time in np.unique(data.time[data.time <= end]):
        at_risk = weight[(data.entry < time) & (time <= data.time)].sum() or 1
        values["rmst"] += survival * (time - previous)
        values["incidence"] += survival * weight[(data.time == time) & data.event].sum() / at_risk
        survival, previous = survival * (1 - weight[(data.time == time) & (data.cause > 0)].sum() / at_risk), time
    values["rmst"] += survival * (end - previous)
    return {**values, "survival": survival}[measure]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("model", [KaplanMeier, AalenJohansen])
def test_a_clustered_difference_has_the_jackknifes_error(model, measure):
    _, data = cohort("all.csv", ["x2"], ("entry", "weight", "cluster"))
    data.cause = data.event * 1
    if model is AalenJohansen:
        data.cause[::3] *= 2
        data = data.for_cause(1)

    def difference(weight):
        treated, control = (by_definition(data, weight * (data.values[0] == arm), measure, 6) for arm in (1, 0))
        return treated - control

    moved = [difference(data.weight * (1 + 1e-20j * (data.cluster == own))) for own in np.unique(data.cluster)]
    expected = [difference(data.weight), np.linalg.norm(np.imag(moved)) * 1e20]
    for given in (data, split_in_two(data)):
        fit = model(as_rows(given), None, None)
        assert_allclose(fit.estimate(Estimand("e", "x1", measure, 6), 0)[:2], expected)
    assert_allclose(fit.curve.standard_errors(), [fit.curve.estimate("incidence", t).se for t in fit.curve.times])


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("column", [0, None])
def test_one_fit_estimates_as_a_batch_does(measure, column):
    rows, estimand = as_rows(cohort("plain.csv", ["x2"])[1]), Estimand("e", "x1", measure, 6)
    batch = curve_estimates.estimate(Rows(rows.design, rows.data.repeated(1)), None, estimand, column, "two")
    for model in (KaplanMeier, AalenJohansen):
        assert_allclose(model(rows, None, None).estimate(estimand, column)[:2], batch.only(estimand, "two")[:2])


def test_a_time_past_the_follow_up_has_no_estimate():
    _, data = cohort("plain.csv")
    rows = as_rows(replace(data, event=data.event & (data.time < 10)))
    with pytest.raises(Failure, match="past the follow-up"):
        AalenJohansen(rows, None, None).estimate(Estimand("e", None, "incidence", 1000), None)
