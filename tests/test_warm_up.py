"""Kernels are compiled ahead for the study in view, once, and never by reading a user's file."""

import asyncio

import pytest

from survtui.study import presets
from survtui.tui import warm_up


def text_of(name):
    return presets.read_text(presets.find_study(name))


@pytest.fixture(autouse=True)
def markers(tmp_path, monkeypatch):
    monkeypatch.setattr(warm_up, "kernel_folder", lambda: tmp_path)
    return lambda: list(tmp_path.glob("*.ready"))


async def test_a_good_study_is_marked_and_a_faulty_one_is_not(markers):
    await warm_up.WarmUp().compile(text_of("morris-2019").replace("replicates", "replicas"))
    assert not markers()
    await warm_up.WarmUp().compile(text_of("morris-2019"))
    assert len(markers()) == 1


async def test_only_what_is_new_and_still_in_view_is_compiled(monkeypatch):
    rehearsed = []

    async def rehearse(texts, *arguments):
        rehearsed.extend(texts)
        return True

    monkeypatch.setattr(warm_up, "_rehearse", rehearse)
    first, passed_over, last = map(text_of, ["quick-start", "lasso", "clusters"])
    await asyncio.gather(*map(warm_up.WarmUp().compile, [first, passed_over, last]))
    await warm_up.WarmUp().compile(first, text_of("real-data"), "methods = 3", "not toml", passed_over)
    assert rehearsed == [first, first, last, last, passed_over, passed_over]
