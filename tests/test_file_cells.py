"""Outcomes, levels, codes for a missing value, and each format's own ways."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from cohort_files import CLEAN, ENTERED, FILES, LEFT, LOGLIK, fit_csv, refusal, with_cells

import survtui
from survtui.files.choices import Reading
from survtui.files.reading import read_table

WITHOUT_THREE = CLEAN.drop(index=[3, 14, 15])


def same_fit(result, frame):
    return result.loglik == pytest.approx(survtui.fit(frame, missing="none").loglik, rel=1e-12)


@pytest.mark.parametrize("name", ["CNSR", "os_cens", "isCensored", "Alive", "survived", "event_free", "vital status"])
def test_a_name_that_may_mean_no_event_needs_its_value(name):
    frame = CLEAN.assign(event=1 - CLEAN.event).rename(columns={"event": name})
    assert "--event-value" in refusal(frame, event=name)
    assert fit_csv(frame, event=name, event_value=0).loglik == LOGLIK


def test_every_event_value_must_occur():
    assert '"Deceased"' in refusal(FILES / "two_words.csv", event_value=["dead", "Deceased"])


def with_dates(form):
    return CLEAN.drop(columns="time").assign(first=ENTERED.strftime(form), last=LEFT.strftime(form))


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d%m%Y", "%d.%m.%Y", "%m/%d/%y", "%d%b%Y", "%B %d, %Y", "%d/%m/%Y %H:%M"],
)
def test_two_dates_give_the_time(form):
    result = fit_csv(with_dates(form), time="last", origin="first")
    assert result.loglik == LOGLIK and list(result.cohort.data.time) == list(CLEAN.time)
    assert "--origin" in refusal(with_dates(form), time="last")


def test_dates_in_a_frame_a_workbook_and_stata():
    frame = CLEAN.drop(columns="time").assign(first=ENTERED.date, last=LEFT)
    frame.to_excel("data.xlsx", index=False)
    pyreadstat.write_dta(frame, "data.dta")
    for data in (frame, "data.xlsx", "data.dta"):
        assert list(survtui.fit(data, time="last", origin="first").cohort.data.time) == list(CLEAN.time)


def test_doubtful_dates_are_refused():
    frame = with_dates("%Y-%m-%d")
    assert "row 2: negative time -2276" in refusal(frame, time="first", origin="last")
    frame.loc[5, "last"] = "2015-02-30"
    assert 'column "last", row 7: "2015-02-30" is not a date' in refusal(frame, time="last", origin="first")
    assert "day or the month first" in refusal(with_dates("01/02/%Y"), time="last", origin="first")
    for dates in (LEFT.year, (LEFT - pd.Timestamp("1899-12-30")).days, LEFT.strftime("%Y%m")):
        assert "looks like a date" in refusal(CLEAN.assign(time=dates))


def test_a_time_difference_is_in_days():
    frame = CLEAN.assign(time=LEFT - ENTERED)
    for result in (survtui.fit(frame), fit_csv(frame), survtui.fit(frame.astype(object))):
        assert list(result.cohort.data.time) == list(CLEAN.time)


@pytest.mark.parametrize(
    "levels", [("+", "-"), ("+", "−"), ("++", "–"), ("present", "null"), ("Bb", "bb"), ("A/A", "A/a"), ("A", "a")]
)
def test_levels_keep_their_meaning(levels):
    assert fit_csv(CLEAN.assign(arm=np.array(levels)[CLEAN.arm])).loglik == LOGLIK


@pytest.mark.parametrize("levels", [("M", "m", "F"), ("II", "ii", "III"), ("Yes", "YES", "no")])
def test_other_levels_are_the_same_in_any_letter_case(levels):
    assert fit_csv(CLEAN.assign(arm=np.array(levels)[np.where(CLEAN.arm, 2, CLEAN.index % 2)])).loglik == LOGLIK


@pytest.mark.parametrize("mark", [".a", ".Z", "._", "#NULL!", "#DIV/0!", "-"])
def test_marks_of_a_missing_value(mark):
    assert same_fit(fit_csv(with_cells("age", mark)), WITHOUT_THREE)


@pytest.mark.parametrize(
    ("column", "code"),
    [("age", 999), ("age", -99), ("age", -9), ("age", -1), ("age", 888), ("age", 999.9), ("arm", 9), ("time", 99999)],
)
def test_an_outlying_code_is_refused_until_it_is_declared_or_real(column, code):
    frame = with_cells(column, code)
    assert f'column "{column}", row 5: {code} looks like a code' in refusal(frame)
    for declared in (code, f"{column}={code}"):
        assert same_fit(fit_csv(frame, missing=declared), WITHOUT_THREE)
    for real in ("none", f"{column}=none"):
        assert fit_csv(frame, missing=real).n == 120


def test_declaring_one_code_does_not_excuse_another():
    frame = with_cells("age", 999)
    frame.loc[0, "age"] = -99
    assert "--missing 999,-99" in refusal(frame, missing=999)


def test_a_number_among_others_of_its_size_is_real():
    assert fit_csv(CLEAN.assign(lab=np.where(CLEAN.index == 3, 999, CLEAN.index % 17 * 55))).n == 120
    assert fit_csv(with_cells("age", 99, [3])).n == 120
    frame = with_cells("age", 999)
    frame.loc[0, "time"] = 999
    assert fit_csv(frame, missing=999).n == 117
    assert fit_csv(frame, missing=["age=999", "time=999"]).n == 116


def test_a_word_may_be_a_code_and_groups_know_it():
    result = fit_csv(with_cells("arm", "Unknown"), missing="unknown", covariates="age")
    assert list(result.medians("arm")) == ["arm = 0", "arm = 1"]


def test_quotation_marks_may_hold_a_long_note_but_no_rows():
    frame = CLEAN.assign(notes="none")
    frame.loc[4, "notes"] = "tired, pale,\nthin, cold, cross"
    assert fit_csv(frame, covariates=["arm", "age"]).loglik == LOGLIK
    lines = CLEAN.assign(notes="none").to_csv(index=False).splitlines()
    lines[4] = lines[4].replace("none", '"thin')
    Path("data.csv").write_text("\n".join(lines))
    assert "row 5: a quotation mark is never closed" in refusal("data.csv")
    lines[5] += '"'
    Path("data.csv").write_text("\n".join(lines))
    assert "row 5: a quotation mark opens here" in refusal("data.csv")


def test_thousands_are_never_taken_for_decimals():
    grouped = CLEAN.assign(time=[f"{days:,}".replace(",", ".") for days in CLEAN.time])
    for frame, separator in ((grouped, ","), (grouped.assign(x=0.5), "\t"), (grouped[CLEAN.time > 999], ";")):
        frame.to_csv("data.txt", sep=separator, index=False)
        assert "thousands separator" in refusal("data.txt")
    assert fit_csv(CLEAN.assign(time=[f"{1 + days / 1000:g}" for days in CLEAN.time])).loglik == LOGLIK


@pytest.mark.parametrize(("encoding", "levels"), [("cp1252", ("ÉÉÉ", "½")), ("utf-8", ("Ärztin", "≥65"))])
def test_accents_survive(encoding, levels):
    CLEAN.assign(arm=np.array(levels)[CLEAN.arm]).to_csv("data.csv", index=False, encoding=encoding)
    assert set(survtui.fit("data.csv").cohort.variables["arm"]) == set(levels)


def test_a_line_may_be_very_long():
    lines = [",".join(f"x{column}" for column in range(8000)), *[",".join(["0.12345678901234567"] * 8000)] * 3]
    assert read_table("\n".join(lines).encode(), "wide.csv", Reading()).frame.shape == (3, 8000)


def test_sheets():
    assert survtui.fit(FILES / "hidden_sheet.xlsx").notices == ['Read the sheet "final".']
    assert survtui.fit(FILES / "hidden_sheet.xlsx", sheet="OLD").n == 40
    with pd.ExcelWriter("data.xlsx") as workbook:
        CLEAN.describe().T.to_excel(workbook, sheet_name="summary")
        CLEAN.head(50).to_excel(workbook, sheet_name="2023", index=False)
        CLEAN.to_excel(workbook, sheet_name="2024", index=False)
    assert "the sheets 2023, 2024 each hold a table. Say which to read (--sheet" in refusal("data.xlsx")
    assert survtui.fit("data.xlsx", sheet=2024).loglik == LOGLIK
    assert 'unknown sheet "2025"' in refusal("data.xlsx", sheet="2025")
    assert "only an Excel workbook" in refusal(FILES / "clean.csv", sheet="2024")


def test_a_labelled_value_goes_by_its_label_or_its_code():
    labels = {"event": {0: "alive", 1: "dead"}, "arm": {0: "placebo", 1: "drug", 9: "unknown"}, "age": {85: "85+"}}
    pyreadstat.write_sav(with_cells("arm", 9).astype(float), "data.sav", variable_value_labels=labels)
    assert "holds alive, dead" in refusal("data.sav")
    for event_value, missing in ((1, 9), ("dead", "unknown")):
        result = survtui.fit("data.sav", event_value=event_value, missing=missing)
        assert list(result.coef) == ["arm[drug]", "age"] and same_fit(result, WITHOUT_THREE)


def test_statas_lettered_missing_values():
    pyreadstat.write_dta(with_cells("age", "a"), "data.dta", missing_user_values={"age": ["a"]})
    assert same_fit(survtui.fit("data.dta"), WITHOUT_THREE)


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (CLEAN.set_axis(CLEAN.index % 7), {}),
        (CLEAN.set_axis(pd.MultiIndex.from_arrays([CLEAN.arm, CLEAN.age])), {}),
        (CLEAN.set_axis(range(4), axis=1), {"time": 0, "event": np.int64(1), "covariates": [2, 3], "categorical": 2}),
        (CLEAN.map(lambda cell: Decimal(f"{cell}.00")), {}),
        (CLEAN.convert_dtypes().astype({"event": "boolean"}), {"categorical": "arm"}),
        (CLEAN, {"covariates": CLEAN.columns[2:], "event_value": np.array([1.0])}),
    ],
)
def test_frames_as_python_makes_them(frame, options):
    result = survtui.fit(frame, **options)
    assert result.loglik == LOGLIK
    assert list(result.medians(frame.columns[2]).values()) == list(survtui.fit(CLEAN).medians("arm").values())


@pytest.mark.parametrize(
    "call",
    [
        lambda: survtui.fit(None),
        lambda: survtui.fit(CLEAN.to_numpy()),
        lambda: survtui.fit(CLEAN.assign(x=[[1]] * 120)),
        lambda: survtui.fit(CLEAN.assign(x=CLEAN.age + 1j)),
        lambda: survtui.fit(CLEAN, time=CLEAN.time),
        lambda: survtui.fit(CLEAN, covariates=[["age"]]),
        lambda: survtui.fit(CLEAN, missing={"age": 999}),
        lambda: survtui.fit(CLEAN, model=["cox"]),
        lambda: survtui.fit(CLEAN, set="ties=efron"),
        lambda: survtui.fit(CLEAN, ties=np.arange(3)),
        lambda: survtui.fit(CLEAN).medians(["arm"]),
        lambda: survtui.load_study(3),
        lambda: survtui.load_study("trial-power", 3),
        lambda: survtui.load_study("trial-power", {1: 2}),
        lambda: survtui.load_study("trial-power", plugins=3),
        lambda: survtui.run(None),
        lambda: survtui.run("trial-power", workers="2"),
        lambda: survtui.run("trial-power", replicates=[1, 2]),
        lambda: survtui.run("trial-power", seed=float("nan")),
        lambda: survtui.run("trial-power", out=3),
        lambda: survtui.run("trial-power", scheduler=3),
        lambda: survtui.load_run(None),
    ],
)
def test_a_wrong_argument_is_an_input_error(call):
    with pytest.raises(survtui.InputError):
        call()
