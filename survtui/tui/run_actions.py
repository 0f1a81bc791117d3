"""Naming and comparing runs, which several screens offer."""

import asyncio
from datetime import datetime
from functools import partial

from survtui.errors import InputError
from survtui.store import registry
from survtui.store.folder import RunFolder
from survtui.tui.base_app import BaseApp
from survtui.tui.dialogs import Pick, Prompt


async def name_run(app: BaseApp, folder: RunFolder) -> None:
    await app.push_screen_wait(Prompt("Name of this run", folder.name, partial(registry.rename, folder)))
    if app.following:
        app.following.name = app.following.folder.name


async def compare_run(app: BaseApp, folder: RunFolder, stat_name: str = "") -> None:
    """Ask for another run, and show the two with the older first."""
    from survtui.present.comparison import Comparison  # the first frame must not wait for these
    from survtui.results.run import Results
    from survtui.tui.screens.compare import CompareScreen

    others = {}
    for run in await asyncio.to_thread(registry.list_runs):
        if run.folder.path != folder.path:
            label = str(run.folder.path) if run.name in others else run.name
            others[label] = run
    if not others:
        raise InputError("There is no other run. Change the study in Design, and run it again.")
    options = {label: f"{run.study}, {run.started}, {run.status.state}" for label, run in others.items()}
    if label := await app.push_screen_wait(Pick(f"Compare {folder.name} with which run?", options)):
        runs = [await asyncio.to_thread(Results, each) for each in (others[label].folder, folder)]
        runs.sort(key=lambda run: datetime.fromisoformat(run.manifest.created))
        await app.push_screen(CompareScreen(Comparison(*runs), stat_name))
