"""What is kept of a user's data file, and who can read it."""

import shutil
import stat
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import DATA, command, csv_bytes

import survtui
from survtui.analysis.to_study import simulation_study
from survtui.editing.changes import edited
from survtui.engine.describe import identity_of
from survtui.engine.setup import prepare_run, study_of
from survtui.report.writing import write_report

COHORT = pd.read_csv(DATA / "cohort.csv")
STUDY = """
replicates = 4
[data]
file = "patients.csv"
folds = 3
[methods]
cox = { model = "cox" }
sparse = { model = "sparse_cox" }
[evaluate]
metrics = ["harrell_c"]
"""


def test_nothing_that_names_a_level_is_readable_by_others():
    clinic = np.where(COHORT.event == 0, np.where(COHORT.b, "Rarefield", "Common"), "Common")
    COHORT.assign(clinic=clinic).to_csv("patients.csv", index=False)
    Path("study.toml").write_text(STUDY)
    results = survtui.run("study.toml", out="out/run")
    command("resume", "out/run", "--replicates", 6)
    results.export("out/tables")
    write_report(results, Path("out/report.md"))
    survtui.fit("patients.csv", ridge=1).export(Path("out/fit"))
    assert "Rarefield" in Path("out/tables/replicates.csv").read_text()
    files = [path for path in Path("out").rglob("*") if path.is_file() and path.stat().st_size]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert stat.S_IMODE(Path("out/run").stat().st_mode) == 0o700


@pytest.mark.parametrize("times", [COHORT.time, np.ceil(COHORT.time * 365), np.ceil(COHORT.time * 4) - 1])
def test_a_simulation_like_the_data_holds_nobodys_time(times):
    COHORT.assign(time=times).to_csv("patients.csv", index=False)
    study = tomllib.loads(simulation_study(survtui.fit("patients.csv"), "patients.csv"))
    end = study["censoring"].get("end") or study["censoring"]["time"]
    assert len(study["time"]["breaks"]) >= 3 and times.max() < end <= 1.11 * times.max()
    for time in (*study["time"]["breaks"], end):
        assert time not in set(times) and float(f"{time:.3g}") == time


PATIENTS = COHORT.assign(
    name=[f"Secret {number}" for number in range(len(COHORT))],
    ward=np.resize(['the "new", one', "süd", "-", "+"], len(COHORT)),
    grade=np.resize([1, 2, 3], len(COHORT)),
    start=pd.Timestamp("2014-03-16"),
    end=pd.Timestamp("2014-03-16") + pd.to_timedelta(np.ceil(COHORT.time * 300), "D"),
    smokes=np.resize([True, False, False, True, None], len(COHORT)),
)
USED = ["a", "ward", "grade"]


def write_workbook(path):
    with pd.ExcelWriter(path) as workbook:
        PATIENTS[:200].to_excel(workbook, sheet_name="early", index=False)
        PATIENTS[200:].to_excel(workbook, sheet_name="late", index=False)


def write_labelled(path):
    labels = {"grade": {1: "low", 2: "mid", 3: "high"}, "event": {0: "Alive", 1: "Dead"}}
    pyreadstat.write_sav(PATIENTS.drop(columns="smokes"), path, variable_value_labels=labels)


WRITERS = {
    ".csv": lambda path: PATIENTS.to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252"),
    ".xlsx": write_workbook,
    ".sav": write_labelled,
}
SIMULATED = {"data.folds": None, "time": {"law": "exponential", "effect": "ph", "risk": "a"}}


@pytest.mark.parametrize(
    ("suffix", "changes"),
    [
        (".csv", {"data.covariates": ["smokes", *USED], "data.categorical": ["grade", "b"], "data.missing": "c=999"}),
        (".csv", {"data.covariates": ["a"], **SIMULATED}),
        (".csv", {"vary.set": {"few": {"data.covariates": ["a"]}, "more": {"data.covariates": ["a", "b"]}}}),
        (".xlsx", {"data.covariates": USED, "data.time": "end", "data.origin": "start", "data.sheet": "late"}),
        (".xlsx", {"data.covariates": USED, "vary": {"data.sheet": ["early", "late"]}}),
        (".sav", {"data.covariates": USED, "data.event_value": 1}),
    ],
)
def test_the_copy_has_only_the_columns_used_and_reads_back_exactly(suffix, changes):
    WRITERS[suffix](f"patients{suffix}")
    Path("study.toml").write_text(edited(STUDY, {"data.file": f"patients{suffix}", **changes}))
    original = survtui.load_study("study.toml")
    folder = prepare_run(original, "run")
    copy = Path("run/data.csv").read_text()
    assert "Secret" not in copy and f"{COHORT.c[300]:.5f}"[:-1] not in copy
    assert (f"{COHORT.time[300]:.6f}"[:-1] in copy) == (not {"time", "data.time"} & set(changes))
    for before, after in zip(original.scenarios, study_of(folder).scenarios, strict=True):
        assert before.variables == after.variables
        for name in ("time", "event", "values"):
            np.testing.assert_array_equal(getattr(before.cohort.data, name), getattr(after.cohort.data, name))
    again = prepare_run(survtui.load_study("run/study.toml"), "again")
    assert again.read_manifest().identity == folder.read_manifest().identity


def test_a_run_resumes_when_only_unused_columns_have_changed():
    Path("study.toml").write_text(STUDY)
    COHORT.assign(name=PATIENTS.name).to_csv("patients.csv", index=False)
    assert 'Left out column "name"' in command("run", "study.toml", "--out", "part", "--replicates", 2).stderr
    COHORT.to_csv("patients.csv", index=False)
    for folder in ("part", "whole"):
        command("run", "study.toml", "--out", folder)
    assert csv_bytes("part") == csv_bytes("whole")
    COHORT[1:].to_csv("patients.csv", index=False)
    assert "different study, seed or data" in command("run", "study.toml", "--out", "part", status=2).stderr


def test_a_released_run_whose_copy_is_the_whole_file_still_opens():
    shutil.copytree(DATA / "format-1-data", "old")
    results = survtui.load_run("old")
    assert identity_of(study_of(results.folder)) == results.manifest.identity
    # That version chose rows and covariates by other rules, so the report names none.
    assert "The data are the complete rows of a data file. Each" in write_report(results, Path("old.md")).read_text()
    assert survtui.run("old/study.toml").done == results.done


def test_a_file_that_would_read_differently_without_its_other_columns_is_refused():
    days = np.ceil(COHORT.time * 1000).mask(COHORT.index == 5, 999)
    COHORT.assign(time=days, id=COHORT.index + 800).to_csv("patients.csv", index=False)
    Path("study.toml").write_text(edited(STUDY, {"data.missing": 999}))
    with pytest.raises(survtui.InputError, match="COLUMN=CODE"):
        prepare_run(survtui.load_study("study.toml"), "run")
