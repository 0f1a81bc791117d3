"""A draft of a study that is too long to edit in place: tomlkit takes seconds for each change to a megabyte."""

import re
from typing import Any

import tomlkit

from survtui.editing.draft import Draft, with_value
from survtui.study.factors import Key, entries_of, not_a_table


class LongDraft(Draft):
    """Changes go to the tables alone, and `written` gives them as text, without the comments."""

    def __init__(self, text: str, tables: dict[str, Any]) -> None:
        self.text, self.tables, self._factors = text, tables, None
        if self.table(("vary",)):  # with each factor under one key, their order no longer needs the text
            self.tables = {**tables, "vary": entries_of(tables["vary"], text)}

    def put(self, key: Key, value: Any) -> None:
        if value is None and self.get(key) is None:
            return
        for depth in range(1, len(key)):
            if not isinstance(self.get(key[:depth]), dict | None):
                raise not_a_table(key, depth)
        self.tables, self._factors = with_value(self.tables, key, value), None
        if value is None and self.tables.get(key[0]) == {}:
            del self.tables[key[0]]

    def written(self) -> str:
        lines = [_pair(name, value) for name, value in self.tables.items() if not isinstance(value, dict)]
        for name, table in self.tables.items():
            if isinstance(table, dict):
                lines += [f"[{_key(name)}]", *(_pair(key, value) for key, value in table.items())]
        return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _pair(name: str, value: Any) -> str:
    return f"{_key(name)}={_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(_pair(name, entry) for name, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_value, value)) + "]"
    if type(value) in (int, float):
        return repr(value)
    return tomlkit.item(value).as_string()
