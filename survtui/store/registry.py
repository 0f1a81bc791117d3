"""The list of this user's runs, wherever their folders are."""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from survtui import paths
from survtui.errors import InputError
from survtui.store.folder import RunFolder, Status

_OWN_FILES = re.compile(
    r"run\.json|status\.json|study\.toml|runner\.(lock|log)|stop|(summary|replicates|estimates|scenarios)\.csv|\..*\.tmp"
)


class ListedRun(NamedTuple):
    folder: RunFolder
    name: str
    created: str
    status: Status

    @property
    def started(self) -> str:
        return self.created[:16].replace("T", " ")


def _default_parent() -> Path:
    return paths.data_folder() / "runs"


def _pointer(folder: RunFolder) -> Path:
    return paths.data_folder() / "known-runs" / hashlib.sha256(os.fsencode(folder.path)).hexdigest()[:20]


def new_folder(name: str) -> RunFolder:
    _default_parent().mkdir(parents=True, exist_ok=True)
    stem, attempt = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}", 1
    while True:
        path = _default_parent() / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            path.mkdir()
            return RunFolder(path)
        attempt += 1


def find_run(name_or_path: str | Path) -> RunFolder:
    """A run in the default place can be named without its path."""
    given, by_name = RunFolder(name_or_path), RunFolder(_default_parent() / name_or_path)
    return by_name if by_name.exists() and not given.exists() else given


def remember(folder: RunFolder) -> None:
    with suppress(OSError):  # a compute node may have no writable home, and the run does not need one
        _pointer(folder).parent.mkdir(parents=True, exist_ok=True)
        paths.write_atomic(_pointer(folder), os.fsencode(folder.path), durable=False)


def list_runs() -> list[ListedRun]:
    """The newest first."""
    places = set(_default_parent().glob("*"))
    for pointer in (paths.data_folder() / "known-runs").glob("[!.]*"):
        with suppress(OSError):
            places.add(Path(os.fsdecode(pointer.read_bytes())))
    runs = []
    for folder in map(RunFolder, places):
        with suppress(InputError, OSError):
            manifest = folder.read_manifest()
            runs.append(ListedRun(folder, manifest.name, manifest.created, folder.status()))
    return sorted(runs, key=lambda run: (datetime.fromisoformat(run.created), run.folder.path), reverse=True)


def own_files(folder: RunFolder) -> list[Path]:
    data_file = folder.read_manifest().data_file if folder.exists() else None
    return [path for path in folder.path.iterdir() if _OWN_FILES.fullmatch(path.name) or path.name == data_file]


def delete_run(folder: RunFolder) -> None:
    """Whatever else the user keeps in the folder stays there."""
    folder.read_manifest()
    with folder.locked():
        if folder.chunk_folder.is_dir():
            shutil.rmtree(folder.chunk_folder)
        for path in own_files(folder):
            path.unlink()
    with suppress(OSError):
        _pointer(folder).unlink(missing_ok=True)
        folder.path.rmdir()
