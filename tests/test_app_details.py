"""Small things that misled people who used the app."""

from pathlib import Path

import numpy as np
import pytest
from piloting import burst, keys, screen_text, settled, until
from support import BASE, study, study_file
from textual import events

import survtui
from survtui import text
from survtui.editing.changes import edited
from survtui.engine import launch
from survtui.engine.setup import prepare_run
from survtui.present import drawing
from survtui.present.plots import Line, Plot
from survtui.tui.app import SurvtuiApp
from survtui.tui.dialogs import Pick, PickFile, Prompt
from survtui.tui.matching import best_matches
from survtui.tui.target import identify
from survtui.tui.widgets.grid import Grid

SMALL = (80, 24)


def footer(app):
    return screen_text(app).splitlines()[-1]


async def test_design_has_the_study_that_ran_and_the_tab_bar_offers_keys_that_work():
    results = survtui.run(study_file({"title": "Mine", "replicates": 2}, "mine.toml"))
    async with SurvtuiApp(identify(str(results.path))).run_test(size=SMALL) as pilot:
        app = pilot.app
        await burst(pilot, "2")
        assert (app.editing.name, app.editing.draft.tables["title"]) == ("mine", "Mine")
        await until(pilot, " 3 Run")
        await until(pilot, lambda: "Quit" in footer(app))
        assert footer(app).count("Quit") == 1
        await burst(pilot, "3")
        assert app.current_mode == "Run" and not app.editing.is_changed
        await burst(pilot, "2", "down", "down", "down", *"300")
        await until(pilot, "F4 Run")
        assert app.editing.draft.tables["replicates"] == 300
        await burst(pilot, "f4", "2", "3")
        assert app.current_mode == "Run" and app.editing.draft.tables["replicates"] == 300


async def test_enter_attaches_to_a_run_that_went_on_without_the_app():
    folder = prepare_run(study({"replicates": 1_000_000}))
    launch.Launch(folder, 1, None, detached=True).wait_until_started()
    try:
        async with SurvtuiApp().run_test(size=SMALL) as pilot:
            await burst(pilot, "enter")
            assert pilot.app.following.folder.path == folder.path
    finally:
        launch.stop(folder)


async def test_a_tied_column_stays_with_its_method_and_hidden_ones_return_with_room():
    async with SurvtuiApp().run_test(size=(44, 24)) as pilot:
        grid = Grid()
        await pilot.app.screen.mount(grid, before=1)
        headings = ["n", "first-method", "publ.", "second-method", "publ.", "third-method", "publ."]
        grid.show(headings, 1, lambda row: ["1"] * 7, tied=[2, 4, 6])
        grid.focus()
        await settled(pilot)
        for method in ("first-method", "second-method", "third-method", "third-method"):
            assert grid.render_line(0).text.strip("‹› ").split() == ["n", method, "publ."]
            await keys(pilot, "right")
        await pilot.resize_terminal(100, 24)
        await settled(pilot)
        assert grid.render_line(0).text.split() == headings


async def test_a_paste_keeps_every_line():
    async with SurvtuiApp(identify(study_file())).run_test(size=SMALL) as pilot:
        await burst(pilot)
        pilot.app.post_message(events.Paste("0.5 * x\r\n  + 0.2 * z\n"))
        await settled(pilot)
        assert pilot.app.editing.draft.tables["title"] == "0.5 * x + 0.2 * z"


@pytest.mark.parametrize("typed", ["0,8*x", "x + 1,5*z", "0,8, 0,9"])
def test_a_decimal_comma_makes_no_factor(typed):
    with pytest.raises(survtui.InputError, match="write decimals with a point"):
        edited(BASE, [f"time.risk={typed}"])


@pytest.mark.parametrize("typed", ["0, 8*x", "0,1", "x1,2*z", "min(1,2),x", "0,0.8*x"])
def test_other_commas_do(typed):
    assert len(survtui.study.loading.parse_toml(edited(BASE, [f"time.risk={typed}"]), "")["vary"]["time.risk"]) == 2


async def test_a_bad_path_can_be_corrected_and_f1_helps_in_a_picker():
    results = survtui.run(study({"replicates": 2}))
    Path("broken.toml").write_text("title =")
    async with SurvtuiApp(identify(str(results.path))).run_test(size=SMALL) as pilot:
        app = pilot.app
        for key, typed, problem in (("w", "a.doc", "must end in"), ("e", "broken.toml/a", "not a folder")):
            await burst(pilot, key, *typed, "enter")
            assert isinstance(app.screen, Prompt) and app.focused.value == typed
            assert problem in app.screen.query_one(".error").text
            await burst(pilot, "escape")
        await burst(pilot, "m", "h", "f1")
        await until(pilot, "Typing keeps the names")
        await burst(pilot, "f1")
        assert isinstance(app.screen, Pick) and app.focused.value == "h"
        await burst(pilot, "escape", *"1obroken", "enter")
        assert isinstance(app.screen, PickFile) and app.focused.value == "broken"


@pytest.mark.parametrize("typed", ["ann - cox", "ANN-cox", "paired"])
def test_a_list_is_narrowed_by_what_a_keyboard_can_type(typed):
    assert best_matches(typed, {"ann": "", "cox": "", "ann − cox": "A paired difference"}) == ["ann − cox"]


def test_zero_has_no_sign():
    assert (text.with_error(-0.0001, 0.02), text.number(-0.0)) == ("0.000 ±0.020", "0")


def test_the_truth_is_drawn_over_intervals_which_have_no_markers():
    heights = np.repeat(np.arange(100.0), 3)
    ends = np.tile([-1, 1, np.nan], 100)
    truth = Line("", np.zeros(2), np.array([0, 100]), is_guide=True)
    plot = Plot("", [truth, Line("covers", ends, heights), Line("misses", ends + 2, heights)], "interval")
    rows = [line.plain[5:] for line in drawing.draw(plot, 40, 12, ["red"], "dim")[1:-2]]
    assert len({row.index("│") for row in rows}) == 1
    assert not set("●■") & set("".join(rows))
