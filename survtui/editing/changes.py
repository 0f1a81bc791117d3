"""Open a study with some of its settings changed, as --set does."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from survtui import limits
from survtui.errors import InputError
from survtui.study import presets
from survtui.study.loading import Study, data_file_of, parse_study
from survtui.study.toml_reading import parse_toml

_LONG_TEXT = 50_000
Settings: TypeAlias = Mapping[str, Any] | Iterable[str]  # a mapping, or texts of the form KEY=VALUE


def load_study(name_or_path: str | Path, settings: Settings = ()) -> Study:
    """A study file or a preset."""
    path = presets.find_study(name_or_path)
    origin = str(path)
    if path.parent == presets.BUILT_IN:
        origin = path.stem
    text = edited(presets.read_text(path), settings, origin)
    return parse_study(text, name=path.stem, origin=origin, folder=path.parent)


def changed(study: Study, settings: Settings) -> Study:
    """The study with other settings. Its data file is not read again."""
    text = edited(study.text, settings, study.origin)
    source = study.source
    if data_file_of(tomllib.loads(text)) != data_file_of(tomllib.loads(study.text)):
        source = None
    return parse_study(text, name=study.name, origin=study.origin, folder=study.folder, source=source)


def edited(text: str, settings: Settings, origin: str = "") -> str:
    """A study's text with the settings changed. Unless it is very long, its comments and layout are kept."""
    if not settings:
        return text
    # tomlkit is slow to import.
    from survtui.editing.assignment import assign, assign_text
    from survtui.editing.draft import Draft
    from survtui.editing.long_draft import LongDraft

    tables = parse_toml(text, origin)
    draft = LongDraft(text, tables) if len(text) > _LONG_TEXT else Draft(text)
    if isinstance(settings, Mapping):
        for dotted, value in settings.items():
            assign(draft, dotted, json.loads(json.dumps(value, default=_plain_value)))
    else:
        for assignment in settings:
            assign_text(draft, assignment)
    text = draft.written() if isinstance(draft, LongDraft) else draft.text
    if len(text.encode()) > limits.STUDY_BYTES:
        raise InputError(f"{origin}: with these settings the study passes the limit of {limits.STUDY_BYTES:,} bytes")
    return text


def _plain_value(value: Any) -> Any:
    """Arrays, ranges and paths, as what TOML can hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    return str(value)
