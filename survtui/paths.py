"""Where survtui keeps its files, and how it writes them."""

import os
from pathlib import Path

import platformdirs

# Modes of new files, before the umask. Whatever may hold a cell of a user's data is private.
SHARED, PRIVATE = 0o666, 0o600


def data_folder() -> Path:
    return platformdirs.user_data_path("survtui")


def config_folder() -> Path:
    return platformdirs.user_config_path("survtui")


def cache_folder() -> Path:
    return platformdirs.user_cache_path("survtui")


class AtomicFile:
    """A file that appears whole or not at all, whenever the process dies."""

    def __init__(self, path: Path, *, mode: int = SHARED, durable: bool = True) -> None:
        self._path, self._mode, self._durable = path, mode, durable
        self._temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")

    def __enter__(self) -> "AtomicFile":
        try:
            self._file = open(self._temporary, "wb", opener=lambda name, flags: os.open(name, flags, self._mode))
        except OSError as error:
            error.filename = str(self._path)
            raise
        return self

    def write(self, content: str | bytes) -> None:
        self._file.write(content.encode() if isinstance(content, str) else content)

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            with self._file:
                if error_type is None and self._durable:
                    self._file.flush()
                    os.fsync(self._file.fileno())
            if error_type is None:
                self._temporary.replace(self._path)
        finally:
            self._temporary.unlink(missing_ok=True)


def write_atomic(path: Path, content: str | bytes, *, mode: int = SHARED, durable: bool = True) -> None:
    with AtomicFile(path, mode=mode, durable=durable) as file:
        file.write(content)
