"""Running studies from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from survtui import limits
from survtui.editing import changes
from survtui.engine.launch import Launch
from survtui.engine.setup import prepare_run
from survtui.errors import InputError
from survtui.results.run import Results
from survtui.store.registry import find_run
from survtui.study.loading import Study
from survtui.study.plugins import load_file


def _path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise InputError(f"{name} must be given by its name or its path, not as {value!r:.60}")
    return os.fspath(value)


def _whole_number(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating) or value % 1 != 0:
        raise InputError(f"{name} must be a whole number, not {value!r:.60}")
    return int(value)


def load_study(
    study: str | Path, settings: Mapping[str, Any] | None = None, *, plugins: Iterable[str | Path] = ()
) -> Study:
    """A study file or a preset. `settings` changes it as --set does, as in {"data.n": 500}."""
    if not isinstance(settings, Mapping | None) or not all(isinstance(key, str) for key in settings or ()):
        raise InputError('settings must be a dictionary whose keys are text, such as {"data.n": 500}')
    if isinstance(plugins, str | bytes) or not isinstance(plugins, Iterable):
        plugins = [plugins]
    for plugin in plugins:
        load_file(Path(_path("each plugin", plugin)))
    return changes.load_study(_path("the study", study), settings or ())


def run(
    study: Study | str | Path,
    *,
    replicates: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: str | Path | None = None,
    scheduler: str | None = None,
) -> Results:
    """Run a study to its end. If `out` holds the same study, only what is missing is computed."""
    if workers is not None and not 1 <= _whole_number("workers", workers) <= limits.WORKERS:
        raise InputError(f"workers must be 1 to {limits.WORKERS}, not {workers}")
    if not isinstance(scheduler, str | None):
        raise InputError(f"scheduler must be text, not {scheduler!r}")
    if out is not None:
        out = _path("out", out)
    if not isinstance(study, Study):
        study = load_study(study)
    given = {"replicates": replicates, "seed": seed}
    overrides = {name: _whole_number(name, value) for name, value in given.items() if value is not None}
    folder = prepare_run(changes.changed(study, overrides) if overrides else study, out)
    launch = Launch(folder, workers and int(workers), scheduler, detached=False)
    launch.wait(meanwhile=lambda: import_module("pandas"))  # for the results, while the runner leaves a core free
    return load_run(folder.path)


def load_run(path: str | Path) -> Results:
    """The results in a run folder, finished or not."""
    results = Results(find_run(_path("the run", path)))
    for notice in results.notices():
        warnings.warn(notice, stacklevel=2)
    return results
