"""Pictures of the main screens. After a deliberate change: pytest -n0 tests/test_snapshots.py --snapshot-update"""

import shutil

import pytest
from piloting import keys, until
from support import DATA

from survtui.study import presets
from survtui.tui.app import SurvtuiApp
from survtui.tui.deferred import jobs
from survtui.tui.target import identify

# Only these are listed, so that a new preset changes no picture.
PICTURED_PRESETS = {"quick-start", "mokarram-2017", "morris-2019", "group-sequential", "sparse-cox"}
SCREENS = {
    "studies": (None, [], "No runs yet"),
    "run": ("old", [], "finished in"),
    "results": ("old", ["4"], "[Plot]"),
    "design": ("morris-2019", ["pagedown"] * 4, "Run time about 1.0 s"),
    "data": ("example:sparse", [], "Concordance"),
}


@pytest.mark.parametrize(
    ("size", "theme"), [((80, 24), "textual-dark"), ((160, 50), "textual-light")], ids=["small", "large"]
)
@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, monkeypatch, name, size, theme):
    target, presses, sign = SCREENS[name]
    if target == "old":
        shutil.copytree(DATA / "format-1", "old")
    listed = [preset for preset in presets.list_presets() if preset.name in PICTURED_PRESETS]
    monkeypatch.setattr(presets, "list_presets", lambda: listed)
    app = SurvtuiApp(target and identify(target))
    app.theme, call = theme, app.helper.call

    async def with_a_steady_clock(job, *arguments):
        if job == jobs.expected_seconds:
            return 1.0
        return await call(job, *arguments)

    monkeypatch.setattr(app.helper, "call", with_a_steady_clock)

    async def arrive(pilot):
        await until(pilot, lambda: target is None or app.current_mode != "Studies")
        await pilot.pause(0.3)
        await keys(pilot, *presses)
        await until(pilot, sign)

    assert snap_compare(app, terminal_size=size, run_before=arrive)
