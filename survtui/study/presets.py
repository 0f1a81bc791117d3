"""Built-in presets, and those that the user saved."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from survtui import limits, paths
from survtui.errors import InputError, explain
from survtui.study.topics import TOPICS, Topic, topic_of
from survtui.text import unknown

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the presets inside the package; a checkout has them beside it.
BUILT_IN = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"
_FIRST = ("quick-start", "mokarram-2017")


class Preset(NamedTuple):
    name: str
    path: Path
    title: str
    description: str
    topic: Topic

    @property
    def built_in(self) -> bool:
        return self.path.parent == BUILT_IN


def saved_folder() -> Path:
    """Where the user's own presets are kept."""
    return paths.data_folder() / "presets"


def _files() -> dict[str, Path]:
    files = {name: BUILT_IN / f"{name}.toml" for name in _FIRST}
    for path in sorted(BUILT_IN.glob("*.toml"), key=lambda path: path.stem):
        files.setdefault(path.stem, path)
    for path in sorted(saved_folder().glob("*.toml")):
        files.setdefault(path.stem, path)
    return files


def read_text(path: Path) -> str:
    """A study file's text, with Unix line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.STUDY_BYTES + 1)
        if len(content) > limits.STUDY_BYTES:
            raise InputError(f"{path}: a study file may not pass the limit of {limits.STUDY_BYTES:,} bytes")
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise InputError(explain(error)) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not in the UTF-8 encoding. Save the file as UTF-8") from None


def list_presets() -> list[Preset]:
    """By topic, and within each the built-in presets before the saved ones."""
    presets = []
    for name, path in _files().items():
        try:
            top = tomllib.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            top = {"title": "Cannot be read", "description": str(error)}
        presets.append(Preset(name, path, str(top.get("title", "")), str(top.get("description", "")), topic_of(top)))
    return sorted(presets, key=lambda preset: TOPICS.index(preset.topic))


def search_text(preset: Preset) -> str:
    """What a search looks through, beside the name."""
    return " ".join(f"{preset.title} · {preset.topic.question} · {preset.description}".replace("`", "").split())


def find_study(name_or_path: str | Path) -> Path:
    """The path of a study file, or else of the preset with this name."""
    path = Path(name_or_path).expanduser()
    if path.is_file():
        return path
    files = _files()
    if str(name_or_path) in files:
        return files[str(name_or_path)]
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a study file. To continue a run, use: survtui resume {path}")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: no such file")
    raise InputError(unknown("preset", str(name_or_path), files))


def save_path(name_or_path: str) -> Path:
    """Where a study is saved: a bare name becomes a preset, and anything else is a path."""
    name = name_or_path.strip()
    if "/" in name or name.endswith(".toml"):
        path = Path(name.removesuffix(".toml") + ".toml").expanduser().absolute()
    elif re.fullmatch(r"\w[\w .-]{0,99}", name):
        path = saved_folder() / f"{name}.toml"
    else:
        raise InputError("give a name of letters, digits, spaces, - and _, or a path that ends in .toml")
    folder = path.parent.resolve()
    if folder == BUILT_IN.resolve() or (folder == saved_folder().resolve() and (BUILT_IN / path.name).exists()):
        raise InputError(f'"{path.stem}" is a built-in preset. Choose another name')
    return path
