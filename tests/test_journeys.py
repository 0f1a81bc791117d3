"""From the opening screen to an answer, key by key and in one burst."""

import math

import pytest
from piloting import burst, keys, until

import survtui
from survtui.engine import launch
from survtui.store import registry
from survtui.store.folder import FINISHED
from survtui.tui.app import SurvtuiApp
from survtui.tui.screens.compare import CompareScreen

RPACT_EVENTS = 818  # at which its getSimulationSurvival gives this trial 90% power
pytestmark = pytest.mark.parametrize("send", [keys, burst])


@pytest.fixture
async def pilot(home):
    async with SurvtuiApp(workers=1).run_test(size=(80, 24)) as pilot:
        yield pilot
    for run in registry.list_runs():
        launch.stop(run.folder)


async def finished_runs(pilot, count):
    """The newest first."""
    await until(pilot, lambda: [run.status.state for run in registry.list_runs()] == [FINISHED] * count)
    return [survtui.load_run(run.folder.path) for run in registry.list_runs()]


async def test_the_events_of_a_trial_with_a_delayed_effect_and_a_look_are_found(pilot, send):
    delay = ["n", "down", "down", "enter", *["down"] * 5, "6"]
    look = [*["pagedown"] * 5, "down", "down", "down", *"0.5"]
    await send(pilot, *delay, *look, *["down"] * 4, "enter", "enter", "ctrl+r")
    [results] = await finished_runs(pilot, 1)
    [solution] = results.solutions.itertuples()
    assert solution.setting == "trial.events" and "reject_1" in set(results.summary.stat)
    assert solution.value == pytest.approx(RPACT_EVENTS, rel=0.03)


async def test_an_unadjusted_estimate_is_confounded_and_weighting_repairs_it(pilot, send):
    await send(pilot, "n", "down", "enter", "ctrl+r")
    [results] = await finished_runs(pilot, 1)
    found = results.summary.query("versus.isna() or versus == ''").set_index(["method", "stat"]).est
    assert found["unadjusted", "bias"] > 0.25 and found["unadjusted", "cover"] < 0.3
    assert abs(found["weighted", "bias"]) < 0.02 and found["weighted", "cover"] > 0.93


async def test_a_study_is_changed_and_run_again_and_the_runs_are_compared(pilot, send):
    await send(pilot, "n", "down", "down", "enter", "ctrl+r", "2", "enter", "up", "4", "ctrl+r", "d", "enter")
    screen = pilot.app.screen
    assert isinstance(screen, CompareScreen)
    [(setting, *values)] = screen._comparison.differences()[1:]
    assert "delay" in setting and [value.strip() for value in values] == ["0", "4"]
    delayed, immediate = (run.summary.query("stat == 'power'").est.item() for run in await finished_runs(pilot, 2))
    assert immediate == pytest.approx(0.9, abs=3 * math.sqrt(0.09 / 2000)) and delayed < 0.6
