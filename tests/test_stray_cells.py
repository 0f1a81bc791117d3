"""Totals, stand-ins and notes that people leave in a file never become data."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from cohort_files import CLEAN, ENTERED, LEFT

import survtui
from survtui.errors import InputError

COHORT = CLEAN.reset_index(drop=True)
FIRST_FIVE = np.arange(len(COHORT)) < 5


@pytest.mark.parametrize("footer", ["Total", "Median:", ""])
def test_a_last_row_that_sums_up_is_left_out(footer):
    numbers = COHORT[["time", "event", "age"]]
    last = numbers.median() if "Median" in footer else numbers.sum()
    frame = pd.concat([numbers, last.to_frame().T], ignore_index=True)
    frame.insert(0, "id", [*range(1, len(numbers) + 1), footer])
    frame.to_csv("totals.csv", index=False)
    fit = survtui.fit("totals.csv")
    assert fit.loglik == survtui.fit(numbers).loglik
    assert f"Left out row {len(frame) + 1}: it sums up the rows above it." in fit.notices


def test_total_may_be_a_level():
    frame = COHORT.copy()
    frame.insert(0, "resection", ["partial", "total"] * (len(frame) // 2))
    assert "resection[total]" in survtui.fit(frame).coef
    assert not any("sums up" in notice for notice in survtui.fit(frame).notices)


@pytest.mark.parametrize(("column", "date"), [("start", "1900-01-01"), ("end", "2099-12-31")])
def test_a_stand_in_for_a_date_is_refused(column, date):
    frame = COHORT[["event", "age"]].assign(start=ENTERED.strftime("%Y-%m-%d"), end=LEFT.strftime("%Y-%m-%d"))
    frame.loc[FIRST_FIVE, column] = date
    with pytest.raises(InputError, match=f'column "{column}", row 0: {date} looks like a stand-in'):
        survtui.fit(frame, time="end", origin="start")
    wanted = survtui.fit(COHORT[~FIRST_FIVE], covariates="age").loglik
    assert survtui.fit(frame, time="end", origin="start", missing=date).loglik == pytest.approx(wanted)


@pytest.mark.parametrize("form", ["%Y%m", "%y%m%d", "%d%m%y"])
def test_dates_of_six_digits_are_not_subtracted(form):
    frame = COHORT.assign(start=ENTERED.strftime(form).astype(int), time=LEFT.strftime(form).astype(int))
    with pytest.raises(InputError, match="a date of six digits"):
        survtui.fit(frame, origin="start")


def test_a_variable_label_can_put_the_event_in_doubt():
    pyreadstat.write_sav(COHORT, "alive.sav", column_labels={"event": "Alive at last contact (1=yes)"})
    with pytest.raises(InputError, match='described as "Alive at last contact'):
        survtui.fit("alive.sav")
    pyreadstat.write_sav(COHORT, "dead.sav", column_labels={"event": "Vital status (0=alive, 1=dead)"})
    assert survtui.fit("dead.sav").loglik == pytest.approx(survtui.fit(COHORT).loglik)


def test_a_code_labelled_unknown_is_no_quantity():
    frame = COHORT.assign(stage=np.where(FIRST_FIVE, 5, 1 + np.arange(len(COHORT)) % 4))
    pyreadstat.write_sav(frame, "stage.sav", variable_value_labels={"stage": {1: "I", 5: "Not recorded"}})
    assert survtui.fit("stage.sav").loglik == pytest.approx(survtui.fit(frame[~FIRST_FIVE]).loglik)


def test_a_dash_is_a_grade_and_surnames_are_no_covariate():
    frame = COHORT.assign(her2=np.resize(["-", "1+", "2+"], len(COHORT)), Surname=np.resize(list("abcd"), len(COHORT)))
    fit = survtui.fit(frame)
    assert "Reference levels" in fit.notices[-1] and "her2 = -" in fit.notices[-1]
    assert 'Left out column "Surname": it holds names or notes.' in fit.notices


def test_a_few_ages_of_zero_are_a_code():
    frame = COHORT.assign(age=np.where(FIRST_FIVE, 0, 40 + np.arange(len(COHORT)) * 7 % 40))
    with pytest.raises(InputError, match=r"row 0: 0 looks like a code.*age=0"):
        survtui.fit(frame)
    assert survtui.fit(frame, missing="age=0").loglik == pytest.approx(survtui.fit(frame[~FIRST_FIVE]).loglik)


def test_rows_that_were_pasted_twice_are_pointed_out():
    frame = pd.concat([COHORT, COHORT[:20]], ignore_index=True)
    assert any(notice.startswith("20 rows repeat earlier ones") for notice in survtui.fit(frame).notices)
    assert not any("repeat" in notice for notice in survtui.fit(COHORT).notices)


def test_an_entry_column_that_is_not_used_is_questioned():
    frame = COHORT.assign(start=COHORT.time / 2, id=np.arange(len(COHORT)) // 2)
    with pytest.raises(InputError, match='several rows, and column "start" looks like'):
        survtui.fit(frame, covariates="age", cluster="id")
    assert "at risk from time 0" in survtui.fit(frame.drop(columns="id"), covariates="age").notices[0]


def test_a_few_clusters_give_no_robust_errors():
    with pytest.raises(InputError, match="2 clusters, too few"):
        survtui.fit(COHORT.assign(site=FIRST_FIVE), covariates="age", cluster="site")
    fit = survtui.fit(COHORT.assign(site=np.arange(len(COHORT)) % 8), covariates="age", cluster="site")
    assert any("only 8 clusters" in notice for notice in fit.notices)


def test_a_curve_that_rests_on_a_few_early_rows_says_so():
    frame = pd.DataFrame({"entry": [20, 20, *[60] * 40], "time": [25, 90, *range(61, 101)], "event": 1})
    text = str(survtui.fit(frame, entry="entry", model="kaplan_meier", at=70))
    assert "At time 25 only 2 are at risk" in " ".join(text.split())
    with pytest.raises(InputError, match="before anyone is at risk, from 20"):
        str(survtui.fit(frame, entry="entry", model="kaplan_meier", at=10))
