"""On a new install, compile the kernels of the study that the user is looking at, while they read."""

import asyncio
import hashlib
import json
import sys
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from survtui.engine.launch import python_command
from survtui.numerics.kernel_folder import kernel_folder


def _marker_of(text: str) -> Path | None:
    """The file that says that such a study has been compiled. None for one that reads a file or runs outside code."""
    tables: dict[str, Any] = tomllib.loads(text)
    models = sorted((method["model"], sorted(method)) for method in tables["methods"].values())
    folder = kernel_folder()
    if not folder or "file" in tables.get("data", {}) or any("." in model for model, _ in models):
        return None
    install = sys.executable  # Numba keeps each one's kernels apart
    needs = (install, models, tables.get("evaluate", {}).get("metrics"), sorted(tables))
    return folder / f"{hashlib.sha256(repr(needs).encode()).hexdigest()[:16]}.ready"


def _markers_of(texts: Sequence[str]) -> dict[Path, str]:
    """With their studies, for those that are yet to be compiled."""
    found = {}
    for text in texts:
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):  # a run will say what is wrong
            marker = _marker_of(text)
            if marker and not marker.exists():
                found[marker] = text
    return found


async def _rehearse(texts: list[str], *arguments: str) -> bool:
    command, environment = python_command("survtui.engine.rehearsal")
    process = await asyncio.create_subprocess_exec(
        *command, *arguments, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env=environment
    )
    await process.communicate(json.dumps(texts).encode())
    return process.returncode == 0


class WarmUp:
    """One wish at a time. Of those that come meanwhile, only the last is kept."""

    def __init__(self) -> None:
        self._next: Sequence[str] = ()
        self._is_at_work = False
        self._tried: set[Path] = set()

    async def compile(self, *texts: str) -> None:
        """The likeliest study comes first."""
        self._next = texts
        if self._is_at_work:
            return
        self._is_at_work = True
        while self._next:
            wanted, self._next = self._next, ()
            with suppress(OSError):
                await self._compile(wanted)
        self._is_at_work = False

    def start_no_more(self) -> None:
        self._next = ()

    async def _compile(self, texts: Sequence[str]) -> None:
        markers = await asyncio.to_thread(_markers_of, texts)
        untried = {marker: text for marker, text in markers.items() if marker not in self._tried}
        if not untried:
            return
        self._tried.update(untried)
        studies = list(untried.values())
        if all(await asyncio.gather(_rehearse(studies), _rehearse(studies, "backwards"))):
            for marker in untried:
                marker.touch()
