"""The list of this user's runs, wherever their folders are."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from survtui import paths, text
from survtui.errors import InputError
from survtui.store.folder import RunFolder, Status

_OWN_FILES = re.compile(
    r"run\.json|(status|search)\.json|study\.toml|name\.txt|runner\.(lock|log)|stop"
    r"|(summary|replicates|estimates|scenarios|solutions)\.csv|\..*\.tmp"
)


class ListedRun(NamedTuple):
    folder: RunFolder
    name: str
    study: str
    created: str
    status: Status

    @property
    def started(self) -> str:
        return self.created[:16].replace("T", " ")


def _default_parent() -> Path:
    return paths.data_folder() / "runs"


def _pointer(folder: RunFolder) -> Path:
    return paths.data_folder() / "known-runs" / hashlib.sha256(os.fsencode(folder.path)).hexdigest()[:20]


def new_folder(study: str) -> RunFolder:
    """Named for the study, and numbered after its other runs."""
    _default_parent().mkdir(parents=True, exist_ok=True)
    endings = [name.rpartition("-") for folder in _known_folders() for name in _names_of(folder)]
    number = 1 + max((int(end) for start, _, end in endings if start == study and end.isdecimal()), default=0)
    while True:
        path = _default_parent() / f"{study}-{number}"
        with suppress(FileExistsError):
            path.mkdir()
            return RunFolder(path)
        number += 1


def find_run(name_or_path: str | Path) -> RunFolder:
    """The run in this folder, or else the one with this name."""
    given = RunFolder(name_or_path)
    if given.exists():
        return given
    named = _runs_called(str(name_or_path))
    if len(named) > 1:
        places = text.listing(sorted(str(folder.path) for folder in named))
        raise InputError(f'several runs are called "{name_or_path}". Give one of their folders: {places}')
    return next(iter(named), given)


def _names_of(folder: RunFolder) -> set[str]:
    """A folder that the user chose is not found by its last part, or "delete out" could reach into another project."""
    if folder.path.parent == _default_parent():
        return {folder.name, folder.path.name}
    return {folder.given_name} - {""}


def _runs_called(name: str) -> list[RunFolder]:
    return [folder for folder in _known_folders() if name in _names_of(folder) and folder.exists()]


def require_free_name(name: str, folder: RunFolder | None) -> None:
    """`folder` is the run that wants the name, if it exists yet."""
    if not re.fullmatch(r"\w[\w .,=+-]{0,59}", name) or name.endswith(" "):
        raise InputError("a run's name starts with a letter or a digit, and has up to 60 of those, spaces and .,=+-_")
    for other in _runs_called(name):
        if folder is None or other.path != folder.path:
            raise InputError(f'the run in {other.path} is already called "{name}". Choose another name')


def rename(folder: RunFolder, name: str) -> None:
    """The folder stays where it is, so a run can be named while it goes on."""
    require_free_name(name, folder)
    paths.write_atomic(folder.name_file, f"{name}\n", mode=folder.file_mode)
    remember(folder)


def remember(folder: RunFolder) -> None:
    with suppress(OSError):  # a compute node may have no writable home, and the run does not need one
        _pointer(folder).parent.mkdir(parents=True, exist_ok=True)
        paths.write_atomic(_pointer(folder), os.fsencode(folder.path), durable=False)


def _known_folders() -> list[RunFolder]:
    places = set(_default_parent().glob("*"))
    for pointer in (paths.data_folder() / "known-runs").glob("[!.]*"):
        with suppress(OSError):
            places.add(Path(os.fsdecode(pointer.read_bytes())))
    return [RunFolder(place) for place in places]


def list_runs() -> list[ListedRun]:
    """The newest first."""
    runs = []
    for folder in _known_folders():
        with suppress(InputError, OSError):
            manifest = folder.read_manifest()
            runs.append(ListedRun(folder, folder.name, manifest.name, manifest.created, folder.status()))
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
