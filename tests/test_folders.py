"""No command loses a result or a user's file."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from piloting import answer, keys, until
from support import DATA, command, csv_bytes, study, study_file

import survtui
from survtui.engine.setup import prepare_run
from survtui.report import places
from survtui.report.writing import write_report
from survtui.tui.app import SurvtuiApp
from survtui.tui.target import identify


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def first_chunk():
    return min(Path("run/chunks").iterdir())


LOSSES = {
    "no folder": lambda: shutil.rmtree("run/chunks"),
    "no status either": lambda: (shutil.rmtree("run/chunks"), os.remove("run/status.json")),
    "one removed": lambda: first_chunk().unlink(),
    "one damaged": lambda: first_chunk().write_bytes(b""),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_run_that_has_lost_chunks_overwrites_nothing_with_less(loss):
    survtui.run(study(), out="run", replicates=40).export("copy")
    Path("run/report.html").write_text("the whole report")
    LOSSES[loss]()
    before, whole = contents("."), csv_bytes("run")
    assert re.search("of the 40 replicates .* missing from .*chunks", command("export", "run", status=2).stderr)
    with pytest.warns(UserWarning):
        results = survtui.load_run("run")
    for replacing in (lambda: results.export("copy"), lambda: write_report(results, Path("run/report.html"))):
        with pytest.raises(survtui.InputError, match=r"would replace .* with less"):
            replacing()
    with pytest.raises(survtui.InputError, match="different study"):
        survtui.run(study(), out="run", seed=9)
    assert contents(".") == before
    assert "missing from" in command("run", study_file(), "--out", "run", "--replicates", 5).stderr
    assert csv_bytes("run") == whole


@pytest.mark.parametrize("stray", ["runner.lock", "run.json", "status.json"])
def test_a_stray_file_does_not_make_a_users_folder_a_run(stray):
    Path("mine").mkdir()
    for name in (stray, "study.toml", "data.csv"):
        Path("mine", name).write_text("{}")
    before = contents("mine")
    with pytest.raises(survtui.InputError, match=r"not a run folder|run\.json is damaged"):
        prepare_run(study(), "mine")
    assert contents("mine") == before


def test_a_run_with_no_results_may_be_replaced_but_not_a_users_file_in_it():
    Path("run").mkdir()
    Path("run/runner.lock").touch()
    prepare_run(study(), "run")
    prepare_run(study({"seed": 4}), "run")
    Path("run/data.csv").write_text("mine")
    with pytest.raises(survtui.InputError, match=r"data\.csv would be overwritten"):
        prepare_run(study({"data.file": str(DATA / "cohort.csv")}), "run")
    assert Path("run/data.csv").read_text() == "mine"


def test_a_report_never_describes_an_edited_study():
    results, file = survtui.run(study(), out="run"), Path("run/study.toml")
    ran, text = write_report(results, Path("report.md")).read_text(), file.read_text()
    file.write_text(text.replace("n = 120", "n = 999"))
    assert "would not describe what ran" in command("report", "run", "--to", "report.md", status=2).stderr
    assert Path("report.md").read_text() == ran
    file.write_text("# a remark\n" + text.replace("replicates = 20", "replicates = 999"))
    assert write_report(results, Path("again.md")).read_text() == ran.replace("report-figures", "again-figures")


def test_the_released_run_folder_is_described():
    shutil.copytree(DATA / "format-1", "old")
    assert "cannot be described" not in write_report(survtui.load_run("old"), Path("old.md")).read_text()


def test_each_report_has_its_own_figures():
    names = ["один.md", "трио.md", "a 1.md", "a_1.md", "a-1.md", "a.1.md", "a-1.MD"]
    folders = [places.figure_folder(Path(name)).name for name in names]
    assert len(set(folders)) == len(names) and all(re.fullmatch(r"[a-z0-9][a-z0-9-]+", name) for name in folders)


def test_a_second_report_or_export_leaves_nothing_of_the_first():
    first, second = survtui.run(study({"evaluate.estimate": {"x": "auto"}})), survtui.run(study())
    report = Path("out/a 1.md")
    for results in (first, second):
        written = results.export("out")
        linked = re.findall(r"\]\((.*)\)", write_report(results, report).read_text())
        assert set(contents("out")) == {*written, report, *(report.parent / name for name in linked)}
        assert set(places.files_of(report)) == set(contents("out")) - set(written)
    Path("out/estimates.csv").write_text("my own table")
    second.export("out")
    assert Path("out/estimates.csv").read_text() == "my own table"
    with pytest.raises(survtui.InputError, match="another run's folder"):
        second.export(first.path)


def test_a_second_fit_leaves_no_earlier_hazards_test():
    fit = survtui.fit(DATA / "small_cohort.csv")
    assert Path("out/proportional_hazards.csv") in fit.export(Path("out"))
    assert set(replace(fit, ph_test=False).export(Path("out"))) == set(contents("out"))


async def test_the_app_asks_before_it_replaces_a_figure_or_removes_a_table():
    results = survtui.run(study())
    for name in ("paper-figures/figure-1.png", "tables/estimates.csv"):
        Path(name).parent.mkdir()
        Path(name).write_text("scenario,earlier")
    before = contents(".")
    async with SurvtuiApp(identify(str(results.path))).run_test(size=(120, 40)) as pilot:
        await until(pilot, "finished in")
        await answer(pilot, "w", "Write the report", "paper.md")
        await until(pilot, "Replace figure-1.png")
        await keys(pilot, "enter")
        await answer(pilot, "e", "Write the CSV files", "tables")
        await until(pilot, "Replace estimates.csv")
        await keys(pilot, "enter")
    assert contents(".") == before
