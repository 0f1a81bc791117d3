"""Running studies from Python."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from survtui import limits
from survtui.editing import changes
from survtui.engine.launch import Launch
from survtui.engine.setup import prepare_run
from survtui.errors import InputError
from survtui.results.run import Results
from survtui.store.registry import find_run
from survtui.study.loading import Study
from survtui.study.plugins import load_file


def load_study(
    study: str | Path, settings: Mapping[str, Any] | None = None, *, plugins: Iterable[str | Path] = ()
) -> Study:
    """A study file or a preset. `settings` changes it as --set does, as in {"data.n": 500}."""
    for plugin in [plugins] if isinstance(plugins, str | Path) else plugins:
        load_file(Path(plugin))
    return changes.load_study(study, settings or ())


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
    if workers is not None and not 1 <= workers <= limits.WORKERS:
        raise InputError(f"workers must be 1 to {limits.WORKERS}, not {workers}")
    study = study if isinstance(study, Study) else load_study(study)
    overrides = {key: value for key, value in (("replicates", replicates), ("seed", seed)) if value is not None}
    folder = prepare_run(changes.changed(study, overrides) if overrides else study, out)
    Launch(folder, workers and int(workers), scheduler, detached=False).wait()
    return load_run(folder.path)


def load_run(path: str | Path) -> Results:
    """The results in a run folder, finished or not."""
    results = Results(find_run(path))
    for notice in results.notices():
        warnings.warn(notice, stacklevel=2)
    return results
