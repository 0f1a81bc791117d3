"""Predictions for new rows. data/make_prediction_references.R made the references."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import DATA, command

import survtui
from survtui import InputError
from survtui.study.catalog import MODELS, Output, file_models

R = json.loads((DATA / "predictions_r.json").read_text())
NEW = pd.DataFrame({"x1": [-1, 0.3, 1.5], "x2": [0, 1, 1], "x3": [45, 52.5, 70], "stratum": [2, 1, 3]})
AT = 6.1
X = {"covariates": ["x1", "x2", "x3"]}
CAUSES = {"event_value": 1, "competing": 2}
STEP = {"terms": ["x1", "x1 * (t > 3.1)"]}
CASES = {
    "cox": ("plain", X),
    "breslow": ("plain", X | {"ties": "breslow"}),
    "terms": ("plain", {"terms": ["x1", "x2", "log(x3)", "x1 * x2"]}),
    "strata": ("strata", X | {"strata": "stratum"}),
    "entry": ("entry", X | {"entry": "entry"}),
    "everything": (
        "all",
        X | {"entry": "entry", "id": "id", "strata": "stratum", "weights": "weight", "ties": "breslow"},
    ),
    "weibull": ("plain", X | {"model": "weibull"}),
    "lognormal": ("plain", X | {"model": "lognormal"}),
    "loglogistic": ("plain", X | {"model": "loglogistic"}),
    "step": ("plain", STEP),
    "exponential_step": ("plain", STEP | {"model": "exponential"}),
    "fine_gray": ("competing", X | CAUSES | {"model": "fine_gray"}),
    "cause_specific": ("competing", X | CAUSES | {"ties": "breslow"}),
    "aalen_johansen": ("competing", CAUSES | {"model": "aalen_johansen", "group": "x2"}),
    "kaplan_meier": ("plain", {"model": "kaplan_meier", "group": "x2"}),
}
SITES = DATA / "small_cohort.csv"
PATIENTS = pd.DataFrame({"a": [0.25, -0.5], "b": [1, 0], "site": ["west", "north"]})


def fit(name, **options):
    return survtui.fit(DATA / "models" / f"{name}.csv", **options)


@pytest.mark.parametrize("case", CASES)
def test_predictions_are_those_of_r(case):
    name, options = CASES[case]
    found = fit(name, predict=NEW, at=AT, **options).predictions
    measure, other = ("incidence", "survival") if name == "competing" else ("survival", "incidence")
    assert list(found[measure]) == pytest.approx(R[case], rel=1e-6)
    assert other not in found


def test_the_risk_score_is_the_centred_linear_predictor_and_needs_no_time():
    found = fit("plain", predict=NEW, **X)
    assert list(found.predictions.columns) == ["risk_score", "note"]
    assert list(found.predictions.risk_score) == pytest.approx(R["risk"], rel=1e-6)
    assert "--at" in found.notices[-1]


@pytest.mark.parametrize("model", file_models())
def test_every_model_predicts_the_incidence_of_its_own_rows_or_says_that_it_cannot(model):
    frame = pd.read_csv(DATA / "models" / "competing.csv")
    if Output.SURVIVAL not in MODELS[model].outputs:
        with pytest.raises(InputError, match="predicts nothing"):
            survtui.fit(frame, model=model, group="x2", predict=NEW, at=AT, **CAUSES)
        return
    observed = survtui.fit(frame, model="aalen_johansen", at=AT, **CAUSES).to_dict()["incidence"]["estimate"]
    predicted = survtui.fit(frame, model=model, **X, **CAUSES).predict(frame, AT).incidence
    assert predicted.mean() == pytest.approx(observed, abs=0.04)


def test_an_effect_that_changes_smoothly_is_summed_over_the_events():
    frame = pd.read_csv(DATA / "models" / "plain.csv")
    found = survtui.fit(frame, terms=["x1", "x1 * t"], ties="breslow")
    start, slope = found.coef.values()
    hazard = 0
    for time in frame.time[(frame.event == 1) & (frame.time <= AT)]:
        effect = start + slope * time
        hazard += np.exp(effect * NEW.x1) / np.exp(effect * frame.x1[frame.time >= time]).sum()
    assert list(found.predict(NEW, AT).survival) == pytest.approx(list(np.exp(-hazard)), rel=1e-9)


def test_a_row_that_cannot_be_predicted_says_why_and_leaves_the_others_alone():
    rows = "0.25,1,west\n,1,west\n0.25,1,south\nhigh,1,west\n999,1,west\n50,1,west\n-9,0,west\n"
    Path("new.csv").write_text(f"a,b,site\n{rows}")
    terms = ["a", "log(a + 5)", "b", "site"]
    found = survtui.fit(SITES, terms=terms, missing="999", predict="new.csv", at=0.5)
    table = found.predictions
    assert table.survival.notna().tolist() == [True, False, False, False, False, True, False]
    assert table.survival[2] == found.predict(PATIENTS).survival[0]
    expected = ["", "a is missing", '"south", and the fitted rows have only', '"high", not a number', "a is missing"]
    for note, part in zip(table.note, [*expected, "a is 50, outside", "log(a + 5) is infinite"], strict=True):
        assert part in note
    assert "no prediction for 5 new rows: row 3 (a is missing)" in " ".join(found.notices)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["predictions"][1]["survival"] is None


def test_each_stratum_has_its_own_follow_up_and_an_unknown_one_no_prediction():
    frame = pd.read_csv(DATA / "models" / "strata.csv").query("stratum != 1 or time < 5")
    found = survtui.fit(frame, strata="stratum", **X).predict(NEW.assign(stratum=[2, 1, 9]), AT)
    assert found.survival.notna().tolist() == [True, False, False]
    assert "follow-up ends at 4." in found.note[1] and 'stratum is "9"' in found.note[2]


def test_only_a_law_of_time_predicts_past_the_follow_up():
    with pytest.raises(InputError, match="past the end of follow-up"):
        fit("plain", predict=NEW, at=1000, **X)
    found = fit("plain", model="lognormal", predict=NEW, at=1000, **X)
    assert (found.predictions.survival < R["lognormal"]).all()
    assert "a prediction beyond the data for 3 new rows" in str(found) and "survival" not in found.to_dict()


@pytest.mark.parametrize(
    ("options", "new", "message"),
    [
        ({}, PATIENTS.drop(columns="b"), 'needs "b", and the new rows have only a, site'),
        ({}, PATIENTS.assign(site="moon"), "no row can be predicted. In row 0, site"),
        ({"terms": ["a", "b * (time > 1)"]}, PATIENTS, "uses the observed time"),
        ({}, [1, 2], "data frame or the path"),
    ],
)
def test_what_cannot_be_predicted_is_refused(options, new, message):
    with pytest.raises(InputError, match=message):
        survtui.fit(SITES, predict=new, at=0.5, **options)


def save_with_labels(path):
    labels = {"site": {1: "west", 2: "north"}, "b": {0: "no", 1: "yes"}}
    pyreadstat.write_sav(PATIENTS.assign(site=[1, 2]), path, variable_value_labels=labels)


def save_among_sheets(path):
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"code": [1], "means": [2]}).to_excel(workbook, sheet_name="codes")
        PATIENTS.to_excel(workbook, sheet_name="new", startrow=2, index=False)


SAVED = {
    "commas.csv": lambda path: PATIENTS.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-16"),
    "other.tsv": lambda path: Path(path).write_text("Clinic\n\nSITE\tage\tB\tA\n WEST\t\t1.0\t.25\nNorth\t3\t0\t-.5\n"),
    "true.csv": lambda path: PATIENTS.assign(b=[True, False]).to_csv(path),
    "sheets.xlsx": save_among_sheets,
    "labels.sav": save_with_labels,
}


@pytest.mark.parametrize("name", SAVED)
def test_new_rows_may_be_saved_in_another_way(name):
    SAVED[name](name)
    found = survtui.fit(SITES, at=0.5)
    assert list(found.predict(name).survival) == list(found.predict(PATIENTS).survival)


@pytest.mark.parametrize(("column", "content"), [("a", "a\n0,25\n-0,5\n"), ("site", "site\nwest\nnorth\n")])
def test_new_rows_may_have_one_column_and_no_number(column, content):
    Path("new.csv").write_text(content)
    found = survtui.fit(SITES, covariates=[column], at=0.5)
    assert list(found.predict("new.csv").survival) == list(found.predict(PATIENTS).survival)


def test_the_shell_prints_and_writes_predictions_and_a_report():
    NEW.assign(patient_id=["A1", "=B2", "C3"]).to_csv("new.csv", index=False)
    options = ("--covariates", "x1,x2,x3", "--predict", "new.csv", "--at", AT, "--to", "out", "--report", "fit.md")
    printed = command("fit", DATA / "models" / "plain.csv", *options).stdout
    assert printed.splitlines()[-3].split()[:4] == ["2", "A1", f"{R['risk'][0]:.4f}", f"{R['cox'][0]:.4f}"]
    written = pd.read_csv("out/cox_predictions.csv")
    assert list(written.survival) == pytest.approx(R["cox"], rel=1e-6) and written.patient_id[1] == "'=B2"
    assert f"| {R['cox'][2]:.4f} |" in Path("fit.md").read_text()
