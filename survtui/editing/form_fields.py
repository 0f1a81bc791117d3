"""One field of a form: how a setting becomes a line of text, and how that text changes the study."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic.fields import FieldInfo

from survtui.editing.draft import Draft
from survtui.editing.toml_text import item_of, parse_value, split_commas
from survtui.errors import InputError
from survtui.study.factors import UNVARIED, Key, leaves
from survtui.study.schema import SCENARIO_TABLES
from survtui.study.settings import problem_with

NEW_LINE = "⏎"
# text: taken as typed. value: a number or a word. words, values: lists of those. pairs: a vs b.
# mapping: key = value. toml: any TOML value. name: the entry's own label. factor, level: parts of `vary`.
Kind = Literal["text", "value", "words", "values", "pairs", "mapping", "toml", "name", "factor", "level"]


@dataclass(frozen=True)
class FormField:
    key: Key
    label: str
    help: str
    kind: Kind
    choices: dict[str, str] = field(default_factory=dict)  # each with its own line of help
    default: str = ""
    info: FieldInfo | None = None

    @property
    def dotted(self) -> str:
        return ".".join(self.key)

    @property
    def can_vary(self) -> bool:
        return self.kind in ("text", "value") and self.key[0] in SCENARIO_TABLES and self.dotted not in UNVARIED

    @property
    def takes_several(self) -> bool:
        return self.kind in ("words", "pairs")

    @property
    def shapes_form(self) -> bool:
        """Other fields appear or go when this one changes."""
        return self.kind == "name" or (self.key[-1] in ("law", "model") and self.key[0] != "censoring")

    def varied_by(self, draft: Draft) -> str | None:
        """The factor that sets this field, if that cannot be edited here."""
        if self.key[0] not in SCENARIO_TABLES:
            return None
        is_own = self.dotted in draft.factors()
        return draft.labelled_factor_of(self.key) or (self.dotted if is_own and not self.can_vary else None)

    def read(self, draft: Draft) -> str:
        if self.kind == "name":
            return self.key[-1]
        if self.kind == "factor":
            return _levels_text(draft.factors().get(self.key[1]), as_text=False)
        if self.can_vary and self.dotted in draft.factors():
            return _levels_text(draft.factors()[self.dotted], as_text=self.kind == "text")
        value = draft.get(self.key)
        if value is None:
            return ""
        if self.kind in ("words", "values") and isinstance(value, list):
            return ", ".join(_entry(item, self.kind == "words") for item in value)
        if self.kind == "pairs" and isinstance(value, list) and all(isinstance(pair, list) for pair in value):
            return ", ".join(pair_text(pair) for pair in value)
        if self.kind in ("mapping", "level") and isinstance(value, dict):
            return ", ".join(f"{_entry(key, True)} = {_entry(item, False)}" for key, item in leaves(value))
        if self.kind == "text" and isinstance(value, str) and not (self.can_vary and len(split_commas(value)) > 1):
            return value.replace("\n", NEW_LINE)
        return _entry(value, False) if self.kind != "toml" else item_of(value).as_string()

    def write(self, draft: Draft, text: str) -> None:
        """Raises InputError if the text has no meaning at all. A value that is merely wrong is written."""
        if self.kind == "name":
            return _rename(draft, self.key, text.strip())
        if self.kind == "factor":
            return draft.put_factor(self.key[1], [parse_value(part) for part in split_commas(text)] or None)
        if self.can_vary:
            levels = self._levels(text)
            if levels or self.dotted in draft.factors():
                draft.put_factor(self.dotted, levels)
            if levels:
                return None
        return draft.put(self.key, self._value(text))

    def _levels(self, text: str) -> list[Any] | None:
        parts = split_commas(text)
        if len(parts) < 2 and not (parts and text.rstrip().endswith(",")):
            return None
        if re.fullmatch(r"\s*-?0,\d+\s*", text):
            raise InputError("write decimals with a point, or put a space after the comma for two levels")
        return [_word(part) if self.kind == "text" else parse_value(part) for part in parts]

    def _value(self, text: str) -> Any:
        if not text.strip():
            return {} if self.kind == "level" else None
        if self.kind == "text":
            return _word(text.strip()) if self.can_vary else text.replace(NEW_LINE, "\n")
        if self.kind in ("value", "toml"):
            return parse_value(text)
        parts = split_commas(text)
        if self.kind == "words":
            return [_word(part) for part in parts]
        if self.kind == "values":
            return [parse_value(part) for part in parts]
        if self.kind == "pairs":
            return [_split_once(part, r"\s+vs\s+", "first vs second", _word) for part in parts]
        return dict(_split_once(part, r"\s*(?<![<>=!])=(?!=)\s*", "name = value", parse_value) for part in parts)

    def problem(self, draft: Draft) -> str | None:
        levels = draft.factors().get(self.dotted) if self.can_vary else None
        values = levels if isinstance(levels, list) else [draft.get(self.key)]
        problems = (problem_with(self.info, value) for value in values if self.info and value is not None)
        return next(filter(None, problems), None)


def _entry(value: Any, as_text: bool) -> str:
    """A value in a comma-separated line. It is quoted only if it would not read back otherwise."""
    if not isinstance(value, str):
        return str(item_of(value).as_string())
    reads_back = (_word(value) if as_text else parse_value(value)) == value
    is_one_part = split_commas(f"{value}, x") == [value, "x"] and not re.search(r"\svs\s|(?<![<>=!])=(?!=)|\n", value)
    return value if reads_back and is_one_part else json.dumps(value, ensure_ascii=False)


def pair_text(pair: list[Any]) -> str:
    return " vs ".join(_entry(label, True) for label in pair)


def _levels_text(levels: Any, as_text: bool) -> str:
    if not isinstance(levels, list):
        return "" if levels is None else _entry(levels, as_text)
    return ", ".join(_entry(level, as_text) for level in levels) + ("," if len(levels) == 1 else "")


def _word(text: str) -> str:
    value = parse_value(text) if text[:1] in "\"'" else text
    return value if isinstance(value, str) else text


def _split_once(part: str, separator: str, form: str, read_right: Any) -> Any:
    found = re.fullmatch(rf"""("(?:[^"\\]|\\.)*"|.+?){separator}(.+)""", part)
    if not found:
        raise InputError(f'write "{form}", with commas between entries')
    return [_word(found[1]), read_right(found[2])]


def _rename(draft: Draft, key: Key, name: str) -> None:
    if name == key[-1]:
        return
    if not name or draft.get((key[0], name)) is not None:
        raise InputError(f'"{name}" is already taken' if name else "cannot be empty")
    draft.rename(key[0], key[-1], name)
