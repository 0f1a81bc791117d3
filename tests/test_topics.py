"""Starting from a question, and finding a preset."""

import tomllib

import pytest
from piloting import burst, screen_text, until

from survtui.engine.checks import check_study
from survtui.study import presets, topics
from survtui.study.loading import parse_study
from survtui.tui.app import SurvtuiApp
from survtui.tui.dialogs import PickFile


@pytest.mark.parametrize("topic", [topic for topic in topics.TOPICS if topic.starter], ids=lambda topic: topic.question)
def test_each_question_starts_a_valid_study_of_its_own_topic(topic):
    check_study(parse_study(topic.starter, name=topic.study_name))
    assert topics.topic_of(tomllib.loads(topic.starter)) == topic


def test_saved_presets_find_their_topic_even_if_they_are_broken():
    presets.saved_folder().mkdir(parents=True)
    for name, content in {"a": "[trial]", "b": "data = 1\nevaluate = 2", "c": "title ="}.items():
        (presets.saved_folder() / f"{name}.toml").write_text(content)
    found = {preset.name: preset.topic for preset in presets.list_presets()}
    assert [found[name] for name in "abc"] == [topics.TRIAL, topics.PREDICTIONS, topics.PREDICTIONS]
    assert (found["propensity"], found["real-data"]) == (topics.EFFECT, topics.OWN_DATA)


async def test_presets_are_grouped_and_searched_and_new_asks_the_question():
    async with SurvtuiApp().run_test(size=(80, 24)) as pilot:
        app = pilot.app
        await burst(pilot, "down", "up", "up", "home")
        await until(pilot, "▸ quick-start")
        assert "Compare predictions" in screen_text(app)
        await burst(pilot, "slash", *"sicker austin", "enter", "e")
        assert app.editing.name == "propensity"
        await burst(pilot, "f2", "n", *"trial", "enter")
        assert app.current_mode == "Design" and "trial" in app.editing.draft.tables
        await burst(pilot, "f2", "n", *"my data", "enter")
        assert app.current_mode == "Data" and isinstance(app.screen, PickFile)
