"""What is kept of a user's data file, and who can read it."""

import stat
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA, command

import survtui
from survtui.analysis.to_study import simulation_study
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
    study = tomllib.loads(simulation_study(survtui.fit("patients.csv"), "patients.csv", None))
    end = study["censoring"].get("end") or study["censoring"]["time"]
    assert len(study["time"]["breaks"]) >= 3 and times.max() < end <= 1.11 * times.max()
    for time in (*study["time"]["breaks"], end):
        assert time not in set(times) and float(f"{time:.3g}") == time
