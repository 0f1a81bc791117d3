"""Hand a study's text to the user's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from survtui.errors import InputError, explain
from survtui.study.presets import read_text
from survtui.study.toml_reading import parse_toml
from survtui.tui.dialogs import Ask


async def edit_outside(app: App[Any], text: str) -> str | None:
    """The edited text, which is valid TOML, or None if the user gave it up."""
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.toml"
        path.write_text(text, encoding="utf-8")
        while True:
            _run(app, [*editor, str(path)])
            try:
                parse_toml(edited := read_text(path), "")
                return edited
            except InputError as error:
                if await app.push_screen_wait(Ask(str(error), "Edit again", "Discard")) == "Discard":
                    return None


def _run(app: App[Any], command: list[str]) -> None:
    problem = None
    try:
        with app.suspend():
            try:
                subprocess.run(command, check=False)
            except OSError as error:  # raised from inside, it would leave the terminal suspended
                problem = f"cannot start {explain(error)}. Set $EDITOR to your editor"
    except SuspendNotSupported:
        problem = "an editor cannot be opened from here"
    if problem:
        raise InputError(problem)
