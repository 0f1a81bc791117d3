"""On a new install, compile the kernels of the study that the user is looking at, while they read."""

import asyncio
import hashlib
import tomllib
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
    needs = (models, tables.get("evaluate", {}).get("metrics"), sorted(tables))
    return folder / f"{hashlib.sha256(repr(needs).encode()).hexdigest()[:16]}.ready"


async def _rehearse(text: str, *arguments: str) -> bool:
    command, environment = python_command("survtui.engine.rehearsal")
    process = await asyncio.create_subprocess_exec(
        *command, *arguments, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env=environment
    )
    await process.communicate(text.encode())
    return process.returncode == 0


class WarmUp:
    """One study at a time. Of those that are looked at meanwhile, only the last comes next."""

    def __init__(self) -> None:
        self._next: str | None = None
        self._is_at_work = False
        self._tried: set[Path] = set()

    async def compile(self, text: str) -> None:
        self._next = text
        if self._is_at_work:
            return
        self._is_at_work = True
        while self._next is not None:
            text, self._next = self._next, None
            with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError, OSError):  # the run will say
                await self._compile(text)
        self._is_at_work = False

    async def _compile(self, text: str) -> None:
        marker = await asyncio.to_thread(_marker_of, text)
        if not marker or marker in self._tried or marker.exists():
            return
        self._tried.add(marker)
        if all(await asyncio.gather(_rehearse(text), _rehearse(text, "backwards"))):
            marker.touch()
