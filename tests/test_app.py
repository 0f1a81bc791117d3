import json
import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from piloting import answer, burst, go_to_choice, keys, pick, screen_text, type_text, until
from support import BASE, DATA, command, csv_bytes, study, study_file

import survtui
from survtui import paths
from survtui.engine import launch
from survtui.present import drawing
from survtui.present.plots import Line, Plot
from survtui.store import registry
from survtui.study import presets
from survtui.study.catalog import MODELS
from survtui.study.method_settings import Method
from survtui.study.settings import setting
from survtui.tui import data_fits, data_jobs
from survtui.tui.app import SurvtuiApp
from survtui.tui.data_choices import DataChoices
from survtui.tui.screens.page import PAGES
from survtui.tui.target import identify

SMALL = (80, 24)


@pytest.fixture(autouse=True)
def no_run_is_left_going(home):
    yield
    for run in registry.list_runs():
        launch.stop(run.folder)


@pytest.mark.parametrize(
    ("modules", "too_slow"),
    [
        (["app", "screens.studies"], {"numpy", "numba", "pandas"}),
        (["screens.inspect", *(f"screens.{page.lower()}" for page in PAGES)], {"numba", "pandas"}),
    ],
)
def test_the_app_leaves_slow_imports_to_later_and_to_the_helper(modules, too_slow):
    imports = ", ".join(f"survtui.tui.{module}" for module in modules)
    program = f"import sys, {imports}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not too_slow.intersection(imported)


async def test_a_newcomer_builds_saves_runs_inspects_and_exports_a_study():
    async with SurvtuiApp().run_test(size=SMALL) as pilot:
        await until(pilot, "quick-start")
        await pick(pilot, "n", "predictions")
        await until(pilot, "The best predictions")
        await keys(pilot, "pagedown")
        await type_text(pilot, "100, 200")
        await keys(pilot, "pagedown", "pagedown", "down")
        await type_text(pilot, "1, 2, 3o")
        await until(pilot, "✗ expected an operator")
        await keys(pilot, "backspace", "pagedown", "pagedown", "pagedown")
        await pick(pilot, "ctrl+n", "ann")
        await until(pilot, "Fits 3,600")
        await answer(pilot, "ctrl+s", "Save as a preset", "mine")
        await keys(pilot, "ctrl+r")
        await until(pilot, "finished in")
        await keys(pilot, "down", "enter")
        await until(pilot, "Replicate 1 of scenario 2: data_n = 100, time_shape = 2")
        await until(pilot, "harrell_c")
        shown = screen_text(pilot.app)
        await answer(pilot, "e", "this replicate's data", "one.csv")
        await until(pilot, Path("one.csv").exists)
        await keys(pilot, "escape")
        await answer(pilot, "e", "Write the CSV files", "exported")
        await until(pilot, Path("exported/scenarios.csv").exists)
        await keys(pilot, "c")
        assert pilot.app.clipboard.startswith("data_n\ttime_shape\tcox\tlognormal\tann\n100\t1\t0.")
    command("run", "mine", "--out", "shell")
    assert csv_bytes("exported") == csv_bytes("shell")
    assert f"{pd.read_csv('shell/replicates.csv').query('scenario == 2').value.iloc[0]:.6g}" in shown
    assert Path("one.csv").read_text() == command("sample", "mine", "--scenario", 2).stdout


async def test_from_a_cohort_to_a_report():
    cohort = pd.read_csv(DATA / "cohort.csv").rename(columns={"time": "months", "event": "outcome", "c": "age [y]"})
    cohort = cohort.assign(
        outcome=cohort.outcome.map({1: "died", 0: "alive"}), b=cohort.b.map({0: "north", 1: "south"})
    )
    cohort = cohort.assign(a=cohort.a.mask(cohort.index < 7)).head(120)  # the comparison makes 700 fits
    cohort.to_csv("cohort.csv", index=False, sep=";", decimal=",")
    async with SurvtuiApp().run_test(size=SMALL) as pilot:
        await keys(pilot, "5")
        await pick(pilot, "o", "coh")
        for question, typed in (("Time:", "months"), ("Event:", "outcome"), ("marks an event?", "died")):
            await until(pilot, question)
            await burst(pilot, *typed, "enter")
        await until(pilot, "Left out 7 rows")
        for view in ("95% band", "├", "dense", "chi-squared"):
            await keys(pilot, "v")
            await until(pilot, view)
        await keys(pilot, "c")
        await until(pilot, "finished in")
        assert "95% interval" in " ".join(screen_text(pilot.app).split()) and "corrected SE" in screen_text(pilot.app)
        await answer(pilot, "w", "Write the report", "report.html")
        await until(pilot, Path("report.html").exists)
        await keys(pilot, "5", "s")
        await until(pilot, "F9 1/4")


async def test_settings_on_the_data_screen_reach_the_fits():
    async with SurvtuiApp(identify("example:rossi")).run_test(size=SMALL) as pilot:
        await until(pilot, "Concordance")
        await keys(pilot, "V")
        await go_to_choice(pilot, "ties")
        await pick(pilot, "enter", "breslow")
        await go_to_choice(pilot, "size")
        await answer(pilot, "enter", "Leave it empty", "0")
        await until(pilot, "must be greater than or equal to 1")
        await keys(pilot, "backspace", "2", "enter")
        await go_to_choice(pilot, "force")
        await answer(pilot, "enter", "Put commas", "race")
        await pick(pilot, "m", "sparse_cox")
        await keys(pilot, "v")
        await until(pilot, "Concordance")
        await answer(pilot, "e", "Write the tables", "tables")
        await until(pilot, Path("tables/sparse_cox_coefficients.csv").exists)
    expected = survtui.fit("example:rossi", model="sparse_cox", ties="breslow", size=2, force=["race"])
    written = pd.read_csv("tables/sparse_cox_coefficients.csv", index_col="term")
    assert written.coef.to_dict() == pytest.approx(expected.coef, rel=1e-9)


async def test_the_data_screen_takes_entry_times_and_subjects():
    async with SurvtuiApp(identify(str(DATA / "models" / "start_stop.csv"))).run_test(size=SMALL) as pilot:
        await until(pilot, "not independent")
        await keys(pilot, "V")
        for name in ("entry", "id"):
            await go_to_choice(pilot, name)
            await pick(pilot, "enter", name)
        await keys(pilot, "v")
        await until(pilot, "Entry: entry")
        assert "Subjects: " in screen_text(pilot.app)


async def test_the_data_screen_offers_whatever_settings_the_catalog_has(monkeypatch):
    class Splines(Method):
        knots: list[float] = setting([], "Where the pieces meet.")
        degree: Literal[1, 3] = setting(3, "Of each piece.")
        size: float = setting(0.5, "Not that of the sparse model.")

    monkeypatch.setitem(MODELS, "gamma", replace(MODELS["gamma"], settings=Splines))
    async with SurvtuiApp(identify("example:rossi")).run_test(size=SMALL) as pilot:
        await until(pilot, "Concordance")
        await keys(pilot, "V")
        await pick(pilot, "m", "gamma")
        await go_to_choice(pilot, "knots")
        await answer(pilot, "enter", "knots: Where", "1, 2.5")
        await go_to_choice(pilot, "degree")
        await pick(pilot, "enter", "1")
        await go_to_choice(pilot, "size")
        await answer(pilot, "enter", "size: Not", "0.1")
        assert "ridge" not in screen_text(pilot.app)
        assert pilot.app.screen._choices.settings == {"gamma": {"knots": [1, 2.5], "degree": 1, "size": 0.1}}


def test_the_views_share_a_cohort_and_a_fit_until_something_changes(monkeypatch):
    monkeypatch.setattr(data_fits, "build_cohort", build := Mock(wraps=data_fits.build_cohort))
    monkeypatch.setattr(data_fits.fitting, "fit_cohort", fit := Mock(wraps=data_fits.fitting.fit_cohort))
    cohort, path = pd.read_csv(DATA / "cohort.csv"), Path("cohort.csv").absolute()
    cohort.to_csv(path, index=False)
    choices = DataChoices(str(path))
    first = data_jobs.summary(choices)
    data_jobs.curve(replace(choices, group="b"))
    data_jobs.forest(choices)
    assert data_jobs.summary(choices) == first
    assert (build.call_count, fit.call_count) == (1, 1)
    assert data_jobs.summary(replace(choices, settings={"cox": {"ridge": 50}})) != first
    assert (build.call_count, fit.call_count) == (1, 2)
    cohort[:60].to_csv(path, index=False)
    os.utime(path, (0, 0))
    assert data_jobs.summary(choices) != first


async def test_unsaved_edits_and_a_live_run_are_asked_about():
    name = study_file({"replicates": 1_000_000})
    Path(name).write_text(f"# my note\n{Path(name).read_text()}")
    async with SurvtuiApp(identify(name)).run_test(size=SMALL) as pilot:
        await until(pilot, "replicates")
        await type_text(pilot, "Edited")
        await keys(pilot, "ctrl+r")
        await until(pilot, "±.0")
        await keys(pilot, "s")
        await until(pilot, "stopped: r resumes")
        await keys(pilot, "r")
        await until(pilot, " left")
        await keys(pilot, "q")
        await until(pilot, "unsaved edits")
        await keys(pilot, "s")
        await until(pilot, "Still running")
        await pilot.press("l")
    assert Path(name).read_text().startswith("# my note") and survtui.load_study(name).title == "Edited"
    assert [run.status.state for run in registry.list_runs()] == ["running"]


async def test_presets_are_copied_renamed_and_deleted_but_never_overwritten():
    before = presets.find_study("quick-start").read_bytes()
    async with SurvtuiApp().run_test(size=SMALL) as pilot:
        await until(pilot, "quick-start")
        await answer(pilot, "c", "Save as", "quick-start")
        await until(pilot, "is a built-in preset")
        await keys(pilot, "2", "enter")
        await answer(pilot, "r", "Rename quick-start2", "other")
        assert [path.name for path in presets.saved_folder().iterdir()] == ["other.toml"]
        await answer(pilot, "c", "Save as", "other")
        await until(pilot, "Replace")
        await keys(pilot, "enter", "x", "d")
        assert not list(presets.saved_folder().iterdir())
        pilot.app.theme = "textual-light"
        await pilot.pause()
    assert presets.find_study("quick-start").read_bytes() == before
    assert (
        json.loads((paths.config_folder() / "app.json").read_text())["theme"] == SurvtuiApp().theme == "textual-light"
    )


async def test_results_are_filtered_sorted_averaged_and_extended():
    results = survtui.run(study({"time.shape": [1, 2], "data.n": [50, 100, 400], "replicates": 30}))
    async with SurvtuiApp(identify(str(results.path))).run_test(size=SMALL) as pilot:
        await until(pilot, "finished in")
        await answer(pilot, "plus", "Replicates for each", "40")
        await until(pilot, "240 / 240  finished")
        await pilot.click("#pages", offset=(38, 0))
        await until(pilot, "[Plot]")
        await answer(pilot, "slash", "Keep the rows", "n > 50")
        for _ in range(2):
            await pick(pilot, "s", "data_n")
        assert [row.levels for row in pilot.app.screen.rows] == [(1, 400), (2, 400), (1, 100), (2, 100)]
        await keys(pilot, "a", "space", "enter")
        page = pilot.app.screen
        expected = survtui.load_run(results.path).summary.query("data_n == 400 and method == 'cox'").est.mean()
        assert page.rows[0].cell(page.overview.columns[0]).est == pytest.approx(expected)


async def test_a_search_is_set_up_in_the_form_followed_and_inspected():
    async with SurvtuiApp(identify(study_file({"evaluate.estimate.x": "auto"}))).run_test(size=SMALL) as pilot:
        await until(pilot, "There are")
        await keys(pilot, "pageup")
        await until(pilot, "Solve for")
        await pick(pilot, "enter", "data.n")
        for typed in ("20, 200", "cox", "powr", "0.9"):
            await keys(pilot, "down")
            await type_text(pilot, typed)
        await until(pilot, "✗ unknown stat")
        await keys(pilot, "up", "end", "backspace", "e", "r")
        await until(pilot, "Search 20 to 200")
        await keys(pilot, "ctrl+r")
        await until(pilot, "finished in")
        [solution] = survtui.load_run(pilot.app.following.folder.path).solutions.itertuples()
        await until(pilot, f"data.n = {solution.value} (95% interval {solution.lower} to {solution.upper})")
        await keys(pilot, "4")
        await until(pilot, "[Search]")
        await keys(pilot, "v")
        await until(pilot, "achieved")
        await keys(pilot, "enter")
        await until(pilot, f"Replicate 1 of scenario 1: data.n = {solution.value}")
        await until(pilot, f"{solution.value} rows")


async def test_a_change_of_law_changes_the_form_and_can_be_undone():
    async with SurvtuiApp(identify(study_file())).run_test(size=SMALL) as pilot:
        await until(pilot, "Replicates")
        await keys(pilot, "pagedown", "pagedown", "pagedown")
        await pick(pilot, "enter", "lognormal")
        await until(pilot, "SD of log time")
        assert "shape" not in pilot.app.editing.draft.tables["time"]
        await keys(pilot, "ctrl+z")
        assert pilot.app.editing.draft.text == BASE


async def test_an_estimand_is_added_renamed_and_removed():
    async with SurvtuiApp(identify(study_file({"evaluate.estimate.x": 0.7}))).run_test(size=SMALL) as pilot:
        await keys(pilot, "pageup", "pageup")
        await until(pilot, "True x")
        draft = pilot.app.editing.draft
        await pick(pilot, "ctrl+n", "marginal hazard ratio of z")
        await until(pilot, "True marginal")
        await type_text(pilot, "crude")
        await keys(pilot, "down")
        await until(pilot, "True crude")
        assert draft.tables["evaluate"]["estimate"] == {"x": 0.7, "crude": {"of": "z", "marginal": True}}
        await keys(pilot, "f8")
        await pick(pilot, "ctrl+n", "difference in survival")
        await until(pilot, "✗ is required for survival")
        await type_text(pilot, "2")
        assert draft.tables["evaluate"]["estimate"] == {
            "x": 0.7,
            "survival": {"of": "z", "measure": "survival", "at": 2},
        }


async def test_the_comparison_says_that_it_merges_rare_levels():
    app = SurvtuiApp(identify(str(DATA / "faults" / "rare_level_cv.csv")))
    async with app.run_test(size=SMALL, notifications=True) as pilot:
        await until(pilot, "Concordance")
        await keys(pilot, "c")
        await until(pilot, "too rare")


async def test_an_average_over_horizons_says_why_it_is_empty():
    changes = {"evaluate.metrics": ["brier"], "censoring.fraction": [0.1, 0.8], "replicates": 5}
    results = survtui.run(study(changes))
    async with SurvtuiApp(identify(str(results.path))).run_test(size=SMALL) as pilot:
        await until(pilot, "finished in")
        await keys(pilot, "4")
        await until(pilot, "[Plot]")
        assert "cannot be compared" in " ".join(screen_text(pilot.app).split())
        await keys(pilot, "a", "space", "enter")
        await until(pilot, "not averaged")
        assert "evaluate.horizon sets one." in " ".join(screen_text(pilot.app).split())


@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_and_sizes_neither_crash_it_nor_alter_labels(seed):
    labels = {"beta[trt]": {"model": "cox"}, "[/x]": {"model": "sparse_cox"}}
    changes = {
        "title": "[/x]",
        "methods": labels,
        "data.n": [12, 80],
        "evaluate.estimate": {"x": 0.7},
        "vary.arm": {"[/a]": {}, "[b]": {}},
    }
    presets.saved_folder().mkdir(parents=True)
    name = study_file({**changes, "evaluate.compare": [list(labels)]}, presets.saved_folder() / "[red].toml")
    results, rng = survtui.run(name), random.Random(seed)
    plain = [
        *"aceefgmnoprsvvvwxy+?,[]=0",
        "space",
        "backspace",
        "tab",
        "left",
        "right",
        "home",
        "end",
        "f1",
        "f7",
        "f8",
        "f9",
    ]
    plain += ["enter", "escape", "down", "up", "pagedown"] * 5 + [
        "pageup",
        "ctrl+n",
        "ctrl+z",
        "ctrl+g",
        "ctrl+f",
        "ctrl+s",
        "ctrl+o",
    ]
    async with SurvtuiApp(identify(str(results.path))).run_test(size=(120, 40)) as pilot:
        await until(pilot, "beta[trt]: Cox regression")
        await pick(pilot, "m", "harrell")
        await until(pilot, "beta[trt] − [/x]")
        await keys(pilot, "4")
        await until(pilot, "● beta[trt]  ■ [/x]")
        await keys(pilot, "enter")
        await until(pilot, "beta[trt]  ")
        await keys(pilot, "escape")
        pilot.app.open_target(identify(str(name)))
        await until(pilot, "Title        [/x]")
        pilot.app.data_file = "example:lung"
        for step in range(250):
            if step % 25 == 0:
                await keys(pilot, "escape", "escape", f"f{2 + (step // 25 + 1) % len(PAGES)}")
                await pilot.resize_terminal(
                    *rng.choice([SMALL, (160, 50), (30, 8), (rng.randint(2, 200), rng.randint(2, 60))])
                )
            if not (
                pilot.app.current_mode == "Studies" and (key := rng.choice(plain)) == "enter"
            ):  # presets take too long
                await pilot.press(rng.choice(plain) if pilot.app.current_mode != "Studies" else key)
        assert pilot.app.is_running


def test_charts_take_any_numbers_and_stay_inside_their_box():
    rng = np.random.default_rng(0)
    pool = np.array([np.nan, np.inf, -np.inf, 0, 1, 1 + 1e-15, -1e300, 1e300, 1e-300, 5])
    for _ in range(400):
        x, y, error = rng.choice(pool[rng.choice(10, 3)], (3, rng.integers(0, 5)))
        width, height = rng.integers(1, 90), rng.integers(1, 20)
        plot = Plot("", [Line("a", x, y, abs(error)), Line("b", y, x)], "x")
        with np.errstate(all="ignore"):
            assert len(drawing.draw(plot, width, height, ["red"], "dim")) <= height
            assert len(drawing.spread(y, 9).bars) <= 9 >= len(drawing.running_mean(y, 9).bars)
