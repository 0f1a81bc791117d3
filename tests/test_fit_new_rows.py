"""Predictions start at a row's own entry and name nobody in a report, and nothing written replaces a user's file."""

from pathlib import Path

import pandas as pd
import pytest
from support import DATA

import survtui
from survtui import InputError
from survtui.files.choices import Reading
from survtui.tui import data_jobs, data_questions
from survtui.tui.data_choices import DataChoices

ENTRY = DATA / "models" / "entry.csv"
SITES = DATA / "small_cohort.csv"


def test_survival_runs_from_a_rows_own_entry():
    fit = survtui.fit(ENTRY, entry="entry", covariates=["x1"])
    plain = pd.DataFrame({"x1": [0.5]})
    early, late = (fit.predict(plain, time).survival[0] for time in (2, 6))
    found = fit.predictions_for(pd.DataFrame({"x1": 0.5, "Entry": [2, 6, None]}), 6)
    assert list(found.frame.columns) == ["risk_score", "entry", "time", "survival", "note"]
    assert found.frame.survival[0] == pytest.approx(late / early) and found.frame.survival[1:].isna().all()
    assert list(found.frame.note[1:]) == ["entry at 6 is not before time 6", "entry is missing"]
    assert "the first entry. To start from a patient's own" in fit.predictions_for(plain, 6).view().lines[-1]
    predicted, observed = fit.patient_chart(found).lines
    assert set(predicted.y[predicted.x <= 2]) == set(observed.y[observed.x <= 2]) == {1}

    choices = DataChoices(str(ENTRY), fit.cohort.reading, at=6, patient={"x1": "0,5", "entry": "2"})
    assert data_jobs.patient(choices).table[1] == ["Chance of the event from time 2 to 6", f"{1 - late / early:.1%}"]


@pytest.mark.parametrize("model", ["aalen_johansen", "cox"])
def test_the_incidence_after_an_entry_is_that_of_the_rows_who_get_there(model):
    frame = pd.read_csv(DATA / "models" / "competing.csv").assign(entry=lambda rows: rows.time * (rows.index % 2) / 3)
    options = {"model": model, "covariates": [], "entry": "entry", "event_value": 1, "competing": 2}
    found = survtui.fit(frame, **options).predict(pd.DataFrame({"entry": [3]}), 8).incidence[0]
    survivors = frame[frame.time > 3]
    expected = survtui.fit(survivors.assign(entry=survivors.entry.clip(3)), **options)
    assert found == pytest.approx(expected.predict(pd.DataFrame({"other": [0]}), 8).incidence[0], rel=1e-9)


def test_a_report_names_no_new_patient_and_a_row_of_means_gets_no_prediction():
    Path("new.csv").write_text("name,a,mrn\nJane,0.5,8812345\nJohn,1,7712345\nMean,0.75,\n")
    fit = survtui.fit(SITES, covariates=["a"], predict="new.csv", at=2, ph_test=False, report="fit.md")
    assert list(fit.predictions.mrn) == ["8812345", "7712345"] and 'starts with "Mean"' in str(fit)
    report = Path("fit.md").read_text()
    assert "| 2 | 0.5 |" in report and "8812345" not in report
    indexed = fit.predictions_for(pd.DataFrame({"a": [0.5, None]}, pd.Index([881, 771], name="mrn")), 2)
    assert [row[0] for row in indexed.unnamed_table(True)] == ["row", "1", "2"] and "row 2 (" in indexed.notices[0]
    assert fit.report("fit.md").read_text() == report


def test_nothing_that_is_written_replaces_a_users_file():
    Path("notes.md").write_text("# My notes")
    with pytest.raises(InputError, match="is no report of a fit"):
        survtui.fit(SITES, report="notes.md")
    Path("cox_predictions.csv").write_text("row,a\n1,0.5\n")
    with pytest.raises(InputError, match="a file that this fit reads"):
        survtui.fit(SITES, covariates=["a"], predict="cox_predictions.csv").export(Path())
    Path("cox_fit.csv").write_text("my,table\n")
    with pytest.raises(InputError, match="is no table of a fit"):
        survtui.fit(SITES).export(Path())
    choices = DataChoices(str(SITES), Reading(covariates=("a",)), at=2)
    with pytest.raises(InputError, match="a file that this fit reads"):
        data_jobs.write_predictions(choices, "cox_predictions.csv", Path("cox_predictions.csv").absolute())
    assert Path("notes.md").read_text() == "# My notes" and not Path("kaplan_meier.csv").exists()


def test_the_pickers_offer_only_columns_that_could_be_the_time_or_the_event():
    source = pd.read_csv(SITES)
    names = [f"MRN{row}" for row in source.index]
    frame = pd.DataFrame({"patient_id": names, "b": source.b, "gone": source.time, "site": source.site, "a": source.a})
    frame.to_csv("ids.csv", index=False)
    choices, columns = DataChoices("ids.csv"), data_jobs.columns("ids.csv", Reading())
    assert list(data_questions.dialog("time", choices, columns).options) == ["gone", "a", "b"]
    assert list(data_questions.dialog("event", choices, columns).options)[:2] == ["b", "site"]
    assert "patient_id" not in data_questions.dialog("event", choices, columns).options
    with pytest.raises(InputError, match=r"nor is any other of its cells\. Choose another column"):
        survtui.fit(frame, time="patient_id", event="b")


def test_a_typed_number_may_have_a_decimal_comma_unless_it_could_be_a_thousand():
    assert data_questions.read_time("11,5") == 11.5
    with pytest.raises(InputError, match=r"Write 1825 or 1\.825"):
        data_questions.read_time("1,825")
