"""The study that is open in the Design screen, and the file that it came from."""

import os
from pathlib import Path

from survtui import paths
from survtui.editing.draft import Draft
from survtui.files import examples
from survtui.store.folder import RunFolder
from survtui.study import presets
from survtui.study.loading import Study, parse_study
from survtui.study.toml_reading import parse_toml


class Editing:
    def __init__(self, text: str, name: str, path: Path | None = None) -> None:
        parse_toml(text, str(path or name))
        self.draft, self.name, self.path = Draft(text), name, path
        self.saved_text = text
        self.history: list[str] = []

    @classmethod
    def of_file(cls, path: Path) -> "Editing":
        name, folder = path.stem, RunFolder(path.parent)
        if folder.exists() and path == folder.study_file:
            name = folder.read_manifest().name
        return cls(presets.read_text(path), name, path)

    @property
    def folder(self) -> Path:
        """What the study's paths are relative to."""
        return self.path.parent if self.path else Path.cwd()

    @property
    def is_changed(self) -> bool:
        return self.draft.text != self.saved_text

    @property
    def can_save_in_place(self) -> bool:
        """Not over a built-in preset, a run's frozen study, or a file that something else has changed since."""
        if (
            not self.path
            or self.path.parent.resolve() == presets.BUILT_IN.resolve()
            or (self.path.parent / "run.json").exists()
        ):
            return False
        return (
            not self.path.exists()
            or self.path.read_bytes().decode("utf-8-sig", "replace").replace("\r\n", "\n") == self.saved_text
        )

    def study(self) -> Study:
        return parse_study(self.draft.text, name=self.name, folder=self.folder)

    def save(self, path: Path) -> None:
        file = self.draft.get(("data", "file"))
        if isinstance(file, str) and not file.startswith(examples.PREFIX) and path.parent != self.folder:
            self.draft.put(("data", "file"), os.path.abspath(self.folder / Path(file).expanduser()))
        path.parent.mkdir(parents=True, exist_ok=True)
        paths.write_atomic(path.resolve(), self.draft.text, mode=path.stat().st_mode if path.exists() else 0o666)
        self.path, self.name, self.saved_text = path, path.stem, self.draft.text

    def rescue(self) -> None:
        """Keep unsaved edits as a preset, when there is nobody left to ask."""
        if not self.is_changed:
            return
        path = presets.saved_folder() / f"{self.name}-recovered.toml"
        number = 1
        while path.exists():
            number += 1
            path = presets.saved_folder() / f"{self.name}-recovered-{number}.toml"
        self.save(path)
