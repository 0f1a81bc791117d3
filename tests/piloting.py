"""Driving the app in tests."""

import time

import pytest
from textual import events

from survtui.tui.dialogs import Pick


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition, seconds=120):
    """Wait for a text to be on the screen, or for a function to be true."""
    deadline = time.monotonic() + seconds
    while not (condition in screen_text(pilot.app) if isinstance(condition, str) else condition()):
        assert time.monotonic() < deadline, f"{condition} never came:\n{screen_text(pilot.app)}"
        await pilot.pause(0.05)


async def settled(pilot):
    await pilot.pause(0.05)
    await until(pilot, lambda: pilot.app.type_ahead.is_idle)


async def keys(pilot, *names):
    for name in names:
        await pilot.press(name)
        await settled(pilot)


async def burst(pilot, *names):
    """All at once, as after a stall on a slow link."""
    for name in names:
        pilot.app.post_message(events.Key(name, name if len(name) == 1 else None))
    await settled(pilot)


async def type_text(pilot, text):
    await pilot.press(*text)
    await settled(pilot)


async def pick(pilot, key, text):
    await pilot.press(key)
    await until(pilot, lambda: isinstance(pilot.app.screen, Pick) and pilot.app.focused)
    await type_text(pilot, text)
    await keys(pilot, "enter")


async def answer(pilot, key, question, text):
    await pilot.press(key)
    await until(pilot, question)
    await type_text(pilot, text)
    await keys(pilot, "enter")


async def go_to_choice(pilot, name):
    await keys(pilot, "home")
    for _ in range(30):
        if f"▸ {name} " in screen_text(pilot.app):
            return
        await pilot.press("down")
    pytest.fail(f"{name} is not listed:\n{screen_text(pilot.app)}")
