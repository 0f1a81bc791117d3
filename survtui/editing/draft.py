"""A study's text while it is being edited. Comments and layout survive every change."""

import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from survtui.editing.toml_text import item_of
from survtui.errors import StudyError
from survtui.study.factors import Key, entries_of, leaves, split_key

_COMPARE = ("evaluate", "compare")


class Draft:
    """Valid TOML, which need not be a valid study. `text` and `tables` always agree."""

    def __init__(self, text: str) -> None:
        self.replace_text(text)

    def replace_text(self, text: str) -> None:
        self.tables: dict[str, Any] = tomllib.loads(text)
        self.text = text
        self._factors: dict[str, Any] | None = None

    def get(self, key: Key) -> Any:
        """The value at a key, or None."""
        value: Any = self.tables
        for part in key:
            if not isinstance(value, dict):
                return None
            value = value.get(part)
        return value

    def table(self, key: Key) -> dict[str, Any]:
        """The table at a key, which is empty if something else is there."""
        value = self.get(key)
        if isinstance(value, dict):
            return value
        return {}

    def put(self, key: Key, value: Any) -> None:
        """Set a value, or remove it with None."""
        present = self.get(key)
        if present == value and isinstance(present, bool) == isinstance(value, bool):  # Python has True == 1
            return
        document = tomlkit.parse(self.text)
        self._put_in(document, key, 0, value)
        if value is None and len(key) > 1 and not document[key[0]]:
            del document[key[0]]  # an empty [time] table would not mean the same as none
        self.replace_text(tomlkit.dumps(document))

    def _put_in(self, table: Any, key: Key, depth: int, value: Any) -> None:
        name, rest = key[depth], key[depth + 1 :]
        if not rest:
            if value is None:
                del table[name]
            else:
                table[name] = item_of(value)
            return
        if name in table and not isinstance(table[name], dict):
            raise StudyError(".".join(key[: depth + 1]), f"is not a table, so {'.'.join(key)} cannot be set")
        if name not in table and depth == 0:
            table[name] = tomlkit.table()
        if name not in table and key[0] == "vary" and len(rest) == 1:
            table.append(tomlkit.key([name, *rest]), item_of(value))  # one line for each level
        elif name not in table or isinstance(table[name], InlineTable):
            table[name] = item_of(_with_value(self.table(key[: depth + 1]), rest, value))
        else:
            self._put_in(table[name], key, depth + 1, value)

    def rename(self, table: str, old: str, new: str) -> None:
        """Rename a covariate or a method, also in the factors and comparisons that name it."""
        document = tomlkit.parse(self.text)
        entries: Any = document[table]
        names = list(entries)
        # Later entries are written again after it, because the order of covariates decides their random draws.
        for name in names[names.index(old) :]:
            item = _item_with_comment(entries, name)
            del entries[name]
            entries[_renamed(name, old, new)] = item
        self.replace_text(tomlkit.dumps(document))
        self._move_varied_keys(f"{table}.{old}.", f"{table}.{new}.")
        pairs = self.get(_COMPARE)
        if table == "methods" and isinstance(pairs, list):
            self.put(_COMPARE, [_renamed_pair(pair, old, new) for pair in pairs])

    def remove(self, table: str, name: str) -> None:
        """Remove a covariate or a method, with the factors and comparisons that name it."""
        self.put((table, name), None)
        self._move_varied_keys(f"{table}.{name}.", None)
        pairs = self.get(_COMPARE)
        if table == "methods" and isinstance(pairs, list):
            kept = [pair for pair in pairs if not isinstance(pair, list) or name not in pair]
            self.put(_COMPARE, kept or None)

    def _move_varied_keys(self, old_prefix: str, new_prefix: str | None) -> None:
        """Without a new prefix, the keys are removed."""
        for name, entry in self.factors().items():
            if isinstance(entry, dict):
                levels = {level: _moved(settings, old_prefix, new_prefix) for level, settings in entry.items()}
                self.put_factor(name, levels)
            elif name.startswith(old_prefix):
                self.put_factor(name, None)
                if new_prefix:
                    self.put_factor(new_prefix + name.removeprefix(old_prefix), entry)

    def factors(self) -> dict[str, Any]:
        """Each factor's list of values, or its table of labelled levels."""
        if self._factors is None:
            self._factors = entries_of(self.table(("vary",)), self.text)
        return self._factors

    def put_factor(self, name: str, entry: Any) -> None:
        """Set a factor, or remove it with None, wherever and however its key is written."""
        key: Key = ("vary", name)
        unquoted = ("vary", *name.split("."))
        if self.get(key) is None and self.get(unquoted) is not None:
            key = unquoted
        if isinstance(entry, dict) and entry:
            for level, settings in entry.items():
                self.put((*key, level), settings)
            for level in set(self.get(key)) - set(entry):
                self.put((*key, level), None)
            return
        self.put(key, entry)
        if entry is None:
            parent = key[:-1]  # an unquoted key leaves empty tables behind
            while len(parent) > 1 and self.get(parent) == {}:
                self.put(parent, None)
                parent = parent[:-1]

    def varied_settings(self) -> Iterator[tuple[Key, Any]]:
        """Every key that a factor sets, once with each of its values."""
        for name, entry in self.factors().items():
            if isinstance(entry, dict):
                yield from _settings_of_levels(entry)
            elif isinstance(entry, list):
                for value in entry:
                    yield split_key(name), value

    def labelled_factor_of(self, key: Key) -> str | None:
        """The labelled factor whose levels set this key, if there is one."""
        for name, entry in self.factors().items():
            if isinstance(entry, dict) and key in dict(_settings_of_levels(entry)):
                return name
        return None


def _settings_of_levels(levels: dict[str, Any]) -> Iterator[tuple[Key, Any]]:
    for settings in levels.values():
        for dotted, value in leaves(settings):
            yield split_key(dotted), value


def _item_with_comment(entries: Any, name: str) -> Any:
    if hasattr(entries, "item"):  # a table that is written in several places has no such method
        return entries.item(name)
    return entries[name]


def _renamed(name: str, old: str, new: str) -> str:
    if name == old:
        return new
    return name


def _renamed_pair(pair: Any, old: str, new: str) -> Any:
    if not isinstance(pair, list):
        return pair
    return [_renamed(label, old, new) for label in pair]


def _moved(settings: dict[str, Any], old_prefix: str, new_prefix: str | None) -> dict[str, Any]:
    flat = dict(leaves(settings))
    if not any(dotted.startswith(old_prefix) for dotted in flat):
        return settings  # as they were written
    moved = {}
    for dotted, value in flat.items():
        if not dotted.startswith(old_prefix):
            moved[dotted] = value
        elif new_prefix:
            moved[new_prefix + dotted.removeprefix(old_prefix)] = value
    return moved


def _with_value(table: dict[str, Any], key: Key, value: Any) -> dict[str, Any]:
    name, rest = key[0], key[1:]
    if rest:
        value = _with_value(table.get(name, {}), rest, value)
    changed = {**table, name: value}
    if value is None:
        del changed[name]
    return changed
