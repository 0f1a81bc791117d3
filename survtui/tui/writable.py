"""Try a place before a dialog accepts it, while the text can still be corrected."""

import tempfile
from pathlib import Path

from survtui.errors import InputError


def require_writable(file: Path) -> None:
    """Folders that are missing will be made, so it is the nearest existing one that counts."""
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give a file's name")
    folder = next(parent for parent in file.parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
