"""Keys that arrive together do what they do one by one."""

import asyncio
from pathlib import Path

import pytest
from piloting import burst, keys, screen_text, until
from support import study, study_file

import survtui
from survtui.study import presets
from survtui.tui.app import SurvtuiApp
from survtui.tui.dialogs import Ask
from survtui.tui.flow import flow
from survtui.tui.target import identify

SMALL = (80, 24)
at_any_speed = pytest.mark.parametrize("send", [keys, burst])


@at_any_speed
async def test_a_path_reaches_the_dialog_that_asks_for_it(send):
    study_file({"title": "Mine"}, "xd.toml")
    async with SurvtuiApp().run_test(size=SMALL) as pilot:
        await send(pilot, *"oxd.toml", "enter")
        assert pilot.app.current_mode == "Design"
        assert pilot.app.editing.draft.tables["title"] == "Mine"


@at_any_speed
async def test_a_study_is_edited_and_saved(send):
    async with SurvtuiApp(identify("quick-start")).run_test(size=SMALL) as pilot:
        presses = ["down", "down", "down", *"500", "pagedown", *"70", "pagedown", "pagedown", "enter", *"logn", "enter"]
        presses += ["pageup", "ctrl+n", *"bern", "enter", *"arm", "ctrl+s", *"mine", "enter"]
        await send(pilot, *presses)
        tables = pilot.app.editing.draft.tables
        assert tables["title"].startswith("A first study")
        assert (tables["replicates"], tables["data"]["n"], tables["time"]["law"]) == (500, 70, "lognormal")
        assert tables["covariates"]["arm"] == {"law": "bernoulli"}
        assert (presets.saved_folder() / "mine.toml").read_text() == pilot.app.editing.draft.text


@at_any_speed
async def test_a_run_is_explored(send):
    results = survtui.run(study({"evaluate.estimate.x": 0.7, "data.n": [50, 100], "replicates": 5}))
    async with SurvtuiApp(identify(str(results.path))).run_test(size=SMALL) as pilot:
        await send(pilot, *"mpower", "enter", *"4sdata", "enter", "s", "enter", "ctrl+p", *"filter", "enter")
        await send(pilot, *"n>1", "enter")
        assert pilot.app.following.stat.stat == "power"
        assert [row.levels for row in pilot.app.screen.rows] == [(100,), (50,)]
        assert "where n>1" in screen_text(pilot.app)


async def test_a_cohort_is_opened_and_exported_in_one_burst():
    async with SurvtuiApp().run_test(size=SMALL) as pilot:
        await burst(pilot, *"5orossi", "enter", *"mweibull", "enter", *"etables", "enter")
        await until(pilot, Path("tables/weibull_coefficients.csv").exists)


async def test_ctrl_c_ends_a_wait_and_drops_the_keys_behind_it():
    async with SurvtuiApp(identify("quick-start")).run_test(size=SMALL) as pilot:
        await burst(pilot, "a")
        flow(lambda app: asyncio.Event().wait())(pilot.app)
        await burst(pilot, "b", "ctrl+c")
        assert isinstance(pilot.app.screen, Ask)
        assert pilot.app.editing.draft.tables["title"] == "a"
