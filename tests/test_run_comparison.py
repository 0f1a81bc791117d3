"""Runs have names, and can be compared."""

import numpy as np
import pytest
from piloting import burst, screen_text, until
from support import command, study, study_file

import survtui
from survtui import text
from survtui.present.comparison import Comparison, SideBySide
from survtui.store import registry
from survtui.tui.app import SurvtuiApp
from survtui.tui.target import identify


def run(changes, **options):
    return survtui.run(study({"replicates": 10, **changes}), workers=1, **options)


def table_of(first, second):
    comparison = Comparison(first, second)
    table = SideBySide(comparison, comparison.stats[0])
    return [dict(zip(table.headings, table.cells(pair))) for pair in table.pairs]


def test_runs_are_numbered_named_and_found():
    name = study_file({"replicates": 2})
    command("run", name, "--workers", 1, "--name", "pilot")
    command("run", name, "--workers", 1, "--set", "data.n=90")
    assert {listed.name for listed in registry.list_runs()} == {"pilot", "study-2"}
    with pytest.raises(survtui.InputError, match='already called "pilot"'):
        registry.rename(registry.find_run("study-2"), "pilot")
    with pytest.raises(survtui.InputError, match="starts with a letter"):
        registry.rename(registry.find_run("study-2"), "../up")
    command("rename", "study-2", "quick-start")
    assert identify("quick-start").kind == "study" and identify("pilot").kind == "run"
    lines = [line.split() for line in command("compare", "pilot", "quick-start").stdout.splitlines()]
    assert lines[0] == ["setting", "pilot", "quick-start"] and lines[1][::2] == ["data.n", "90"] and not lines[2]
    assert ["method", "pilot", "quick-start", "change"] in lines
    folder = registry.find_run("pilot")
    registry.delete_run(folder)
    assert not folder.path.exists()


def test_the_error_of_a_change_is_paired_and_scenarios_meet_on_shared_factors():
    first = run({"data.n": [60, 90], "time.risk": "0.5*x"}, out="a/out")
    second = run({"data.n": [90, 120], "time.risk": "0.7*x", "time.shape": [1, 2]}, out="b/out")
    assert not registry.find_run("out").exists()
    comparison = Comparison(first, second)
    assert comparison.names == [str(first.path), str(second.path)]
    assert ["data.n", "60, 90", "90, 120"] in comparison.differences()

    rows = [row for row in table_of(first, second) if row["method"] == "cox"]
    assert [(row["data_n"], row["time_shape"], bool(row["change"])) for row in rows] == [
        ("60", "–", False),
        ("90", "1", True),
        ("90", "2", True),
        ("120", "1", False),
        ("120", "2", False),
    ]
    chosen = f"data_n == 90 and method == 'cox' and metric == '{comparison.stats[0].name}'"
    before = first.replicates.query(chosen).value.to_numpy()
    after = second.replicates.query(f"{chosen} and time_shape == 1").value.to_numpy()
    expected = text.with_error(np.mean(after - before), np.std(after - before, ddof=1) / np.sqrt(10))
    assert rows[1]["change"].rstrip("*") == expected


def test_scores_at_different_horizons_have_no_change():
    first, second = (run({"evaluate.metrics": ["brier"], "evaluate.horizon": at}) for at in (0.3, 0.6))
    assert {row["change"] for row in table_of(first, second)} == {""}
    with pytest.raises(survtui.InputError, match="given twice"):
        Comparison(first, first)


async def test_a_study_is_changed_rerun_named_and_compared_in_one_burst():
    first = run({})
    async with SurvtuiApp(identify(str(first.path)), workers=1).run_test(size=(80, 24)) as pilot:
        await burst(pilot, "2", "pagedown", *"77", "ctrl+r", "n", *"small", "enter")
        await until(pilot, "finished in")
        await burst(pilot, "d", "enter")
        await until(pilot, f"{first.folder.name} compared with small")
        lines = [line.split() for line in screen_text(pilot.app).splitlines()]
        assert any(line[1:2] == ["data.n"] and line[-1] == "77" for line in lines)
        assert ["method", first.folder.name, "small", "change"] in lines
