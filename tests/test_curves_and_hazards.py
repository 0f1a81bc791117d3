"""The test of proportional hazards, and the rows and bands of Kaplan-Meier curves, against R."""

import json

import numpy as np
import pandas as pd
import pytest
from support import DATA, command

import survtui

R = pd.read_csv(DATA / "hazards_tests_r.csv", index_col="term")
TIED = DATA / "faults" / "ph_test_row_order.csv"


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("file", R.file.unique())
def test_the_hazards_test_is_that_of_r_in_any_row_order(file, ties):
    frame, expected = pd.read_csv(DATA / file), R[(R.file == file) & (R.ties == ties)]
    choices = {"covariates": list(expected.index[:-1]), "categorical": list(frame.filter(["x4"])), "ties": ties}
    for rows in (frame, frame.sample(frac=1, random_state=0)):
        found = survtui.fit(rows, **choices).proportional_hazards()
        assert list(found.index) == list(expected.index)
        np.testing.assert_allclose(found[["chi_squared", "df", "p"]], expected[["chisq", "df", "p"]], rtol=1e-7)


def test_the_json_and_the_tables_have_the_test_unless_it_is_declined():
    found = json.loads(command("fit", TIED, "--json", "--to", "with").stdout)["ph_test"]
    assert list(found) == ["arm", "age", "global"] and list(found["arm"]) == ["chisq", "df", "p"]
    assert found["arm"]["p"] == pytest.approx(0.032915, abs=1e-6)
    written = pd.read_csv("with/proportional_hazards.csv", index_col="term")
    assert written.chi_squared["global"] == pytest.approx(found["global"]["chisq"])
    declined = command("fit", TIED, "--json", "--no-ph-test", "--to", "without")
    assert "ph_test" not in declined.stdout and "proportional_hazards" not in declined.stderr


def test_large_data_get_the_test_and_it_finds_the_effect_that_changes():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60_000, 4)), columns=list("abcd"))
    frame = frame.assign(time=rng.weibull(np.exp(0.05 * frame.a)), event=1)
    tests = survtui.fit(frame).to_dict()["ph_test"]
    assert tests["a"]["p"] < 1e-9 and min(tests[name]["p"] for name in "bcd") > 0.01


def test_dropped_and_unselected_columns_are_not_tested():
    frame = pd.read_csv(DATA / "small_cohort.csv")
    alone = survtui.fit(frame, covariates=["a"]).proportional_hazards()
    with_copy = survtui.fit(frame.assign(twice=2 * frame.a), covariates=["a", "twice"])
    for fit in (with_copy, survtui.fit(frame, model="sparse_cox", size=1)):
        pd.testing.assert_frame_equal(fit.proportional_hazards(), alone)


def test_a_covariate_named_global_keeps_its_own_test():
    frame = pd.read_csv(TIED)
    renamed = survtui.fit(frame.rename(columns={"arm": "global"})).proportional_hazards()
    assert renamed.p.rename({"`global`": "arm"}).to_dict() == survtui.fit(frame).proportional_hazards().p.to_dict()


def test_events_all_at_one_time_say_nothing_about_change():
    frame = pd.read_csv(TIED)
    fit = survtui.fit(frame.assign(time=2 - frame.event))
    assert fit.to_dict()["ph_test"]["global"] == {"chisq": None, "df": 0, "p": None}
    assert "nan" not in str(fit)


def test_a_curve_has_no_band_at_zero_and_so_its_median_no_upper_limit():
    fit = survtui.fit(DATA / "faults" / "km_median_upper_limit.csv", model="kaplan_meier")
    curve = fit.kaplan_meier()
    assert curve.survival.iloc[-1] == 0
    assert curve.lower.isna().tolist() == curve.upper.isna().tolist() == [False, False, False, False, True]
    assert "6 to not reached" in str(fit)


@pytest.mark.parametrize("group", [None, "b"])
def test_curves_use_every_row_with_an_outcome_and_a_group(group):
    whole = pd.read_csv(DATA / "small_cohort.csv")
    extra = pd.DataFrame({"time": [3, None, 9], "event": [1, 1, 999], "a": 0.5, "b": [None, 1, 1], "site": "east"})
    gappy = pd.concat([whole.assign(a=whole.a.mask(whole.index % 4 == 0)), extra], ignore_index=True)
    usable = whole if group else gappy[:-2]
    fit = survtui.fit(gappy, missing=999)
    expected = survtui.fit(usable[["time", "event", "b"]], model="kaplan_meier")
    assert fit.n == 33 and f"From all {len(usable)} rows" in fit.as_text(group)
    pd.testing.assert_frame_equal(fit.kaplan_meier(group), expected.kaplan_meier(group))
    assert fit.medians(group) == expected.medians(group)
