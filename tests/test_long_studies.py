"""--set changes a very long study as it changes a short one."""

import tomllib

import pytest

from survtui import limits
from survtui.editing.changes import edited
from survtui.errors import InputError
from survtui.study import presets
from survtui.study.loading import parse_study

PADDING = "# " + "x" * 60_000 + "\n"
SETTINGS = ["data.n=200,300", "seed=5", 'title=It\'s "new" \\ é', "methods.extra.model=cox", "censoring.end=1e3"]


@pytest.mark.parametrize("name", ["quick-start", "mokarram-2017", "competing-risks", "morris-2019"])
def test_the_study_is_the_same(name):
    text = presets.read_text(presets.find_study(name))
    short, long = (parse_study(edited(padding + text, SETTINGS)) for padding in ("", PADDING))
    assert long.identity() == short.identity() and long.title == short.title


def test_unquoted_factors_keep_their_order_and_an_emptied_table_goes():
    text = "[censoring]\nend = 1\n[vary]\ndata.n = [1]\ntime.shape = [2]\ndata.test = [3]\n"
    tables = tomllib.loads(edited(PADDING + text, ["censoring.end=", "time.scale=1,2", "data.entry="]))
    assert list(tables) == ["vary"]
    assert list(tables["vary"]) == ["data.n", "time.shape", "data.test", "time.scale"]


def test_a_setting_inside_a_number_is_refused():
    with pytest.raises(InputError, match="seed: is not a table"):
        edited(PADDING + "seed = 1\n", ["seed.x=2"])


def test_settings_cannot_take_a_study_past_the_size_that_a_run_can_read_back():
    with pytest.raises(InputError, match="passes the limit"):
        edited(PADDING + "seed = 1\n", {"title": "x" * limits.STUDY_BYTES})
