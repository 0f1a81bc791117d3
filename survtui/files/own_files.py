"""Keep what a fit writes from replacing a user's own files."""

from collections.abc import Iterable
from pathlib import Path

from survtui.errors import InputError

_MOST_BYTES = 200_000


def start_of(path: Path) -> str:
    """Empty where there is no file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(_MOST_BYTES).decode(errors="replace")


def refuse_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is a file that this fit reads, so it is not replaced. Write to another place")


def refuse_foreign(path: Path, kind: str) -> None:
    raise InputError(f"{path} exists and is no {kind} of a fit, so it is not replaced. Move it, or write elsewhere")
