"""Studies that solve for a setting, from the file to the report."""

import json
import math
import re
from pathlib import Path
from statistics import NormalDist

import pandas as pd
import pytest
from support import DATA, command, csv_bytes, start, study, study_file, wait_until

import survtui
from survtui.editing import forms
from survtui.editing.draft import Draft
from survtui.engine import recreate
from survtui.engine.checks import check_study
from survtui.engine.job import Batch, Job
from survtui.engine.setup import study_of
from survtui.errors import InputError, StudyError
from survtui.report.writing import write_report
from survtui.store.folder import RunFolder
from survtui.study import presets
from survtui.study.solve import is_whole

TRIAL = {
    "replicates": 600,
    "parameters.hr": 0.5,
    "data.n": 160,
    "covariates": {"z": {"law": "randomised"}},
    "time.risk": "log(hr) * z",
    "censoring": None,
    "trial": {"events": 100},
    "methods": {"logrank": {"model": "logrank"}},
    "evaluate": {"alpha": 0.025, "side": "benefit"},
    "solve": {"setting": "trial.events", "between": [20, 140], "method": "logrank", "stat": "power", "target": 0.8},
}
ESTIMATING = {
    "evaluate.estimate": {"x": "auto", "z": "auto"},
    "solve": {"setting": "data.n", "between": [50, 400], "method": "cox", "stat": "empse", "term": "x", "target": 0.1},
}


def files_of(folder):
    return [*csv_bytes(folder), *(Path(folder, name).read_bytes() for name in ("solutions.csv", "search.json"))]


def test_the_preset_finds_the_events_that_lrstat_computes():
    printed = command("run", "trial-size", "--replicates", 3000, "--out", "run").stdout
    solutions = pd.read_csv("run/solutions.csv")
    assert ",".join(solutions) == "scenario,effect,setting,value,lower,upper,achieved,mcse"
    errors = (solutions.upper - solutions.lower) / (2 * 1.96)
    assert (errors < 6).all() and (abs(solutions.value - [331.05, 400.54]) < 3 * errors).all()
    assert re.search(rf"delayed +{solutions.value[1]} +{solutions.lower[1]} to {solutions.upper[1]}", printed)
    assert f"delayed logrank {solutions.value[1]} 0." in " ".join(printed.split())
    pd.testing.assert_frame_equal(survtui.load_run("run").solutions, solutions, check_dtype=False)


def test_the_results_are_those_of_a_plain_run_at_the_solution():
    solved = survtui.run(study(TRIAL), out="solved")
    [solution] = solved.solutions.itertuples()
    survtui.run(study({**TRIAL, "solve": None, "trial.events": solution.value}), out="plain")
    assert csv_bytes("solved") == csv_bytes("plain") and not Path("plain/solutions.csv").exists()
    [power] = solved.summary.query("stat == 'power'").itertuples()
    assert (solution.achieved, solution.mcse) == (power.est, power.mcse)

    recreate.export_data(solved.path, 1, 3, Path("third.csv"))
    assert pd.read_csv("third.csv").event.sum() == solution.value
    report = write_report(solved, Path("report.md")).read_text()
    assert f"The final analysis is at {solution.value} events" in report
    assert f"{solution.lower} to {solution.upper}" in report and "The power curve" in report

    assert f" at {solution.value} " in command("compare", "solved", "plain").stdout

    command("resume", "solved", "--replicates", 900)
    extended = survtui.load_run("solved")
    assert (extended.solutions.value[0], extended.done) == (solution.value, 900)
    command("delete", "solved", "--yes")
    assert not Path("solved").exists()


def test_a_falling_stat_is_solved_and_scored_against_the_truth_at_its_solution():
    changes = {"methods": {"cox": {"model": "cox"}}, "evaluate.estimate.z": "log(hr)", "solve.method": "cox"}
    results = survtui.run(study({**TRIAL, **changes, "solve.setting": "parameters.hr", "solve.between": [0.3, 0.9]}))
    [solution] = results.solutions.itertuples()
    schoenfeld = math.exp(-2 * (1.96 + NormalDist().inv_cdf(0.8)) / math.sqrt(100))
    assert abs(solution.value - schoenfeld) < solution.upper - solution.lower < 0.03
    assert results.estimates.true.unique() == pytest.approx([math.log(solution.value)])
    assert results.manifest.scenarios[0].true == pytest.approx({"z": math.log(solution.value)})


def test_a_setting_that_changes_only_the_summary_is_solved():
    solve = {"solve.setting": "evaluate.alpha", "solve.between": [0.01, 0.6], "solve.target": 0.2}
    [solution] = survtui.run(study({**TRIAL, **solve, "parameters.hr": 1})).solutions.itertuples()
    assert abs(solution.value - 0.2) < solution.upper - solution.lower < 0.06
    assert solution.achieved == pytest.approx(0.2, abs=4 * solution.mcse)


def test_a_measure_that_is_no_mean_is_solved_for_a_setting_that_is_not_written():
    results = survtui.run(study({**ESTIMATING, "data": None, "methods.weibull": None, "replicates": 500}))
    [solution] = results.solutions.itertuples()
    assert solution.achieved == pytest.approx(0.1, abs=4 * solution.mcse)
    assert sum(results.manifest.scenarios[0].split) == solution.value


def test_every_probe_has_data_of_its_own():
    job = Job(study(TRIAL))
    drawn = {job.run(Batch(0, 0, 2, None, 50, probe)).block.values.tobytes() for probe in (0, 1, 2, 1)}
    assert len(drawn) == 3


def test_workers_kills_and_a_lost_search_change_no_byte():
    name = study_file({**TRIAL, "parameters.hr": [0.5, 0.6], "solve.between": [20, 155], "replicates": 3000})
    command("run", name, "--out", "calm", "--workers", 1)
    search = RunFolder("killed").search_file

    def readings():
        if not search.exists():
            return 0
        return sum(len(each["readings"]) for each in json.loads(search.read_text())["scenarios"])

    for workers in (2, 3):
        before, runner = readings(), start("run", name, "--out", "killed", "--workers", workers)
        wait_until(lambda: readings() > before or runner.poll() is not None)  # noqa: B023
        runner.kill()
        runner.communicate()
        assert readings() >= max(1, before)
    assert "different study" in command("run", name, "--out", "killed", "--set", "solve.target=0.7", status=2).stderr
    command("resume", "killed")
    assert files_of("calm") == files_of("killed")

    search.write_text("{")
    assert "2 scenarios still to solve" in command("export", "killed", "--to", "part").stderr
    command("resume", "killed")
    assert files_of("calm") == files_of("killed")


def test_a_target_out_of_reach_says_what_each_end_reached():
    name = study_file({**TRIAL, "parameters.hr": [0.5, 0.9]})
    words = (
        r"Scenario 2 has no solution: logrank's power does not cross 0.8 .*0\.0\d+ ±\S+ at 20, and 0\.\d+ ±\S+ at 140"
    )
    assert re.search(words, command("run", name, "--out", "run").stdout)
    with pytest.warns(UserWarning, match=words):
        results = survtui.load_run("run")
    assert results.solutions.value.isna().tolist() == [False, True]
    assert set(results.estimates.scenario) == {1} and not results.is_unfinished
    assert "Scenario 2 has no solution" in write_report(results, Path("report.html")).read_text()
    with pytest.raises(InputError, match="has no solution"):
        recreate.replicator_of(results.folder, study_of(results.folder), 2)


def test_a_target_that_only_the_replicates_without_a_failure_reach_is_no_solution():
    changes = {"covariates.z.p": 0.02, "methods.weibull": None, "solve.between": [40, 200], "solve.target": 0.2}
    printed = command("run", study_file({**ESTIMATING, **changes}), "--out", "run").stdout
    assert "of replicates that fail" in " ".join(printed.split())
    assert pd.read_csv("run/solutions.csv").value.isna().all()


def test_a_value_at_which_every_replicate_fails_is_named():
    changes = {"censoring.end": 1, "censoring.fraction": None, "censoring.time": 2, "solve.setting": "censoring.end"}
    name = study_file({**ESTIMATING, **changes, "solve.between": [1e-9, 2]})
    printed = command("run", name, "--out", "run").stdout
    assert "has no value in 100 replicates at censoring.end = 1e-09 (failed: 100 no_events)" in printed
    assert pd.read_csv("run/solutions.csv").value.isna().all()
    command("report", "run")


@pytest.mark.parametrize(
    ("setting", "between", "whole"),
    [
        ("time.shape", [1, 3], False),
        ("competing.other.rate", [1, 3], False),
        ("covariates.x.sd", [1, 3], False),
        ("data.test", [10, 90], True),
        ("data.test", [0.1, 0.5], False),
        ("methods.trees.max_depth", [1, 9], True),
        ("methods.trees.ccp_alpha", [0, 1], False),
    ],
)
def test_a_setting_is_whole_if_it_is_declared_so(setting, between, whole):
    changes = {"solve.setting": setting, "solve.between": between}
    if setting.startswith("competing"):
        changes["competing.other"] = {"law": "exponential", "rate": 2, "effect": "ph"}
    if setting.startswith("methods"):
        changes["methods.trees"] = {"model": "sklearn.tree.DecisionTreeRegressor"}
    loaded = study({**ESTIMATING, **changes})
    assert is_whole(loaded.solve, loaded.scenario_at(1, between[0])) == whole


OWN_OUTCOMES = {"covariates": None, "time": None, "censoring": None, "data": {"file": str(DATA / "cohort.csv")}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"solve.setting": "dta.n"}, 'solve.setting: .*Did you mean "data"'),
        ({"solve.setting": "time.shap"}, 'solve.setting: time.shap .*Did you mean "shape"'),
        ({"solve.setting": "methods.cx.ridge"}, 'solve.setting: .*Did you mean "cox"'),
        ({"solve.setting": "methods.cox"}, "solve.setting: methods.cox is a table"),
        ({"solve.setting": "parameters.b"}, "solve.setting: no expression uses parameters.b"),
        ({"solve.setting": "time.risk"}, "solve.setting: time.risk is not a setting that takes one number"),
        ({"solve.setting": "time.law"}, "solve.setting: time.law is not a setting that takes one number"),
        ({"data.n": [100, 200]}, "solve.setting: data.n is also set by the factor data.n"),
        ({"solve.between": [400, 50]}, "solve.between: must be a low and a higher value"),
        ({"solve.between": [50.5, 400]}, "solve.between: must be whole numbers"),
        ({"solve.between": [1, 400]}, "solve.between: at data.n = 1: data.n: must be greater than or equal to 2"),
        ({**TRIAL, "solve.between": [20, 161]}, "solve.between: at trial.events = 161: .*more than the 160 people"),
        ({"solve.method": "cx"}, 'solve.method: unknown method "cx"'),
        ({"solve.stat": "powr"}, 'solve.stat: .*Did you mean "power"'),
        ({**TRIAL, "solve.stat": "reject_2"}, 'solve.stat: .*Did you mean "reject_1"'),
        ({"solve.term": None}, "solve.term: is required, because cox has several: x, z"),
        ({"solve.term": "w"}, 'solve.term: unknown term "w"'),
        ({"solve.stat": "harrell_c"}, "solve.term: does not apply to harrell_c"),
        ({"solve.target": None}, "solve.target: is required"),
        ({"evaluate.precision": 0.01}, "evaluate.precision: cannot go with solve"),
        ({"vary.lower": {"a": {}, "b": {}}}, "vary.lower: is the name of a column of solutions.csv"),
        (
            {**OWN_OUTCOMES, "evaluate.estimate": {}, "solve.setting": "methods.cox.ridge"},
            "solve: needs a time table",
        ),
        (
            {
                "covariates.w": {"law": "normal", "count": 2},
                "methods.sparse": {"model": "sparse_cox"},
                "solve.setting": "covariates.w.count",
            },
            "solve.between: at covariates.w.count = 50: the setting changes which terms",
        ),
    ],
)
def test_a_search_that_cannot_work_is_refused(changes, message):
    with pytest.raises(StudyError, match=message):
        check_study(study({**ESTIMATING, **changes}))


def test_the_forms_offer_numeric_settings_and_follow_a_rename():
    draft = Draft(presets.find_study("trial-size").read_text())
    fields = {field.name: field for field in forms.groups_of(draft, "Factors")[-1].fields}
    offered = set(fields["setting"].choices)
    assert {"trial.events", "data.n", "time.median", "methods.logrank.rho"} <= offered
    assert not {"parameters.hr", "time.risk", "trial.looks"} & offered
    fields["setting"].write(draft, "methods.logrank.rho")
    draft.rename(("methods", "logrank"), "plain")
    assert (draft.get(("solve", "setting")), draft.get(("solve", "method"))) == ("methods.plain.rho", "plain")
