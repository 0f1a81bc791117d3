"""Studies and the app read a file as `survtui fit` does."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest
from cohort_files import CLEAN, ENTERED, LEFT, with_cells
from piloting import answer, go_to_choice, keys, type_text, until
from support import study

import survtui
from survtui.errors import StudyError
from survtui.study.loading import parse_study
from survtui.tui import data_jobs
from survtui.tui.app import SurvtuiApp
from survtui.tui.target import identify

CHOICES = {"sheet": "2024", "time": "left", "origin": "entered", "event_value": ["Dead", "Died"], "missing": 999}


def workbook():
    frame = with_cells("age", 999).drop(columns="time").assign(entered=ENTERED, left=LEFT)
    frame["event"] = (CLEAN.event * (1 + CLEAN.arm)).map({0: "Alive", 1: "Dead", 2: "Died"})
    with pd.ExcelWriter("cohort.xlsx") as writer:
        frame.head(50).to_excel(writer, sheet_name="2023", index=False)
        frame.to_excel(writer, sheet_name="2024", index=False)
    return str(Path("cohort.xlsx").absolute())


def study_of(data, **changes):
    return study({"covariates": None, "time": None, "censoring": None, "data": data, **changes})


def assert_is_the_cohort(cohort):
    expected = CLEAN.drop(index=[3, 14, 15])
    assert list(cohort.data.time) == list(expected.time) and list(cohort.data.event) == list(expected.event)
    assert cohort.data.values.T.tolist() == expected[["arm", "age"]].to_numpy().tolist()


def test_a_study_takes_every_choice_and_its_run_can_be_reported():
    loaded = study_of({"file": workbook(), **CHOICES}, replicates=2)
    assert_is_the_cohort(loaded.scenarios[0].cohort)
    results = survtui.run(loaded, workers=1, out="run")
    assert results.done == 2
    assert_is_the_cohort(survtui.load_study("run/study.toml").scenarios[0].cohort)


@pytest.mark.parametrize("left_out", CHOICES)
def test_a_study_names_the_choice_that_it_lacks(left_out):
    given = {name: value for name, value in CHOICES.items() if name != left_out}
    with pytest.raises(StudyError, match=f"data.{left_out} in a study"):
        study_of({"file": workbook(), **given})


def test_a_study_of_an_example_needs_no_event_value():
    assert study_of({"file": "example:gbsg2", "event": "cens"}).scenarios[0].cohort.data.events == 299


async def test_the_data_screen_asks_for_each_choice_and_its_studies_keep_them():
    async with SurvtuiApp(identify(workbook())).run_test(size=(100, 30)) as pilot:
        for question, typed in (("Sheet:", "2024"), ("Time:", "left"), ("Origin:", "entered")):
            await until(pilot, question)
            await type_text(pilot, typed)
            await keys(pilot, "enter")
        await until(pilot, "Which values of event")
        await keys(pilot, "down", "space", "down", "space", "enter")
        await until(pilot, "999 looks like")
        page = pilot.app.screen
        await keys(pilot, "V")
        await go_to_choice(pilot, "missing")
        await answer(pilot, "enter", "Put commas", "999")
        await until(pilot, lambda: page._choices.reading.missing)
        await keys(pilot, "v")
        await until(pilot, "Rows: 117")
        choices = page._choices
    comparison, _ = data_jobs.comparison_study(choices)
    assert_is_the_cohort(parse_study(comparison).scenarios[0].cohort)
    simulation = data_jobs.simulation_study(choices)
    assert tomllib.loads(simulation)["data"]["missing"] == ["999"]
    assert len(parse_study(simulation).scenarios[0].cohort.data) == 117
