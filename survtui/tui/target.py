"""What a name on the command line stands for."""

from pathlib import Path
from typing import Literal, NamedTuple

from survtui.files import examples
from survtui.store.folder import RunFolder
from survtui.store.registry import find_run
from survtui.study.presets import find_study, list_presets


class Target(NamedTuple):
    kind: Literal["study", "run", "data"]
    name: str


def identify(name: str) -> Target:
    path = Path(name).expanduser()
    if examples.example_named(name):
        return Target("data", name)
    if path.is_file() and path.suffix.lower() != ".toml":
        return Target("data", str(path.absolute()))
    is_preset = any(preset.name == name for preset in list_presets())
    folder = RunFolder(name) if is_preset else find_run(name)  # a run's name does not hide a preset
    if folder.exists():
        return Target("run", str(folder.path))
    return Target("study", str(find_study(name).absolute()))
