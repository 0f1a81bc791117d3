"""A setting's value as one line of text, and back."""

import json
import re
from typing import Any, Literal, get_args

from pydantic.fields import FieldInfo

from survtui.editing.toml_text import item_of, parse_value, split_commas, split_levels
from survtui.errors import InputError
from survtui.study.factors import leaves
from survtui.study.settings import is_list, is_list_of_text, is_only_text

Kind = Literal[
    "text",  # taken as typed
    "value",  # a number or a word
    "words",  # a list of texts
    "values",  # a list of values
    "one or more",  # a value, or a list of several
    "pairs",  # a vs b, c vs d
    "mapping",  # key = value, key = value
    "toml",  # any TOML value
    "name",  # the name of a covariate, a method or an estimand
    "factor",  # the values of a factor
    "level",  # what a labelled level changes
]
_NEW_LINE = "⏎"
_NO_ENTRIES = "none"  # a mapping that is given, but empty
_VERSUS = r"\s+vs\s+"
_EQUALS = r"\s*(?<![<>=!])=(?!=)\s*"  # not part of a comparison


def kind_of(info: FieldInfo) -> Kind:
    """How a declared setting is typed."""
    if is_list_of_text(info):
        return "words"
    if is_list(info) and str in get_args(info.annotation):
        return "one or more"
    if is_list(info):
        return "values"
    if is_only_text(info):
        return "text"
    return "value"


def default_text(info: FieldInfo) -> str:
    """What to show while a setting is not given."""
    if info.is_required():
        return "required"
    if info.default in (None, [], {}, ""):
        return ""
    if isinstance(info.default, bool):
        return entry_text(info.default)
    if isinstance(info.default, list):
        return text_of(info.default, kind_of(info))
    return str(info.default)


def text_of(value: Any, kind: Kind) -> str:
    """The line that shows a value. One of the wrong kind is shown as TOML."""
    if value is None:
        return ""
    if kind == "toml":
        return item_of(value).as_string()
    if kind == "text" and isinstance(value, str):
        return value.replace("\n", _NEW_LINE)
    if kind in ("words", "values", "one or more") and isinstance(value, list):
        return ", ".join(entry_text(entry, as_word=kind == "words") for entry in value)
    if kind == "pairs" and isinstance(value, list) and all(isinstance(pair, list) for pair in value):
        return ", ".join(pair_text(pair) for pair in value)
    if kind == "mapping" and value == {}:
        return _NO_ENTRIES
    if kind in ("mapping", "level") and isinstance(value, dict):
        return ", ".join(f"{entry_text(key, as_word=True)} = {entry_text(entry)}" for key, entry in leaves(value))
    return entry_text(value)


def value_of(text: str, kind: Kind) -> Any:
    """What a line means. An empty one is None, or a level that changes nothing."""
    if not text.strip():
        if kind == "level":
            return {}
        return None
    if kind == "text":
        return text.replace(_NEW_LINE, "\n")
    if kind in ("value", "toml"):
        return parse_value(text)
    if kind == "mapping" and text.strip() == _NO_ENTRIES:
        return {}
    if kind in ("values", "one or more", "factor"):
        values = [parse_value(part) for part in split_levels(text)]
        if kind == "one or more" and len(values) == 1:
            return values[0]
        return values
    parts = split_commas(text)
    if kind == "words":
        return [parse_word(part) for part in parts]
    if kind == "pairs":
        pairs = [_split_once(part, _VERSUS, "first vs second") for part in parts]
        return [[parse_word(first), parse_word(second)] for first, second in pairs]
    entries = [_split_once(part, _EQUALS, "name = value") for part in parts]
    return {parse_word(name): parse_value(value) for name, value in entries}


def entry_text(value: Any, as_word: bool = False) -> str:
    """A value in a comma-separated line. It is quoted only if it would not read back otherwise."""
    if not isinstance(value, str):
        return item_of(value).as_string()
    read = parse_word if as_word else parse_value
    is_one_part = split_commas(f"{value}, x") == [value, "x"]
    holds_separator = re.search(rf"{_VERSUS}|{_EQUALS}|\n", value)
    if read(value) == value and is_one_part and not holds_separator:
        return value
    return json.dumps(value, ensure_ascii=False)


def pair_text(pair: list[Any]) -> str:
    return " vs ".join(entry_text(label, as_word=True) for label in pair)


def levels_text(levels: Any, as_words: bool = False) -> str:
    """The values of a factor. A last comma tells a single level from a plain value."""
    if levels is None:
        return ""
    if not isinstance(levels, list):
        return entry_text(levels, as_words)
    text = ", ".join(entry_text(level, as_words) for level in levels)
    if len(levels) == 1:
        return f"{text},"
    return text


def parse_word(text: str) -> str:
    """Text without its quotes, if it has any. It is never taken for a number."""
    if text.startswith(('"', "'")):
        value = parse_value(text)
        if isinstance(value, str):
            return value
    return text


def _split_once(part: str, separator: str, form: str) -> tuple[str, str]:
    found = re.fullmatch(rf"""("(?:[^"\\]|\\.)*"|.+?){separator}(.+)""", part)
    if not found:
        raise InputError(f'write "{form}", with commas between entries')
    return found[1], found[2]
