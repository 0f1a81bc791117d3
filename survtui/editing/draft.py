"""A study's text while it is being edited. Comments and layout survive every change."""

import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from survtui.editing.toml_text import item_of
from survtui.study.factors import ESTIMANDS, Key, entries_of, leaves, not_a_table, split_key

_COMPARE = ("evaluate", "compare")
_SOLVED = ("solve", "setting")
_NAMED_BY_SOLVE: dict[Key, Key] = {("methods",): ("solve", "method"), ESTIMANDS: ("solve", "term")}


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

    def comment_on(self, key: Key) -> str:
        """What follows # on the line of a setting that is directly under its table's heading."""
        table, name = map(re.escape, key)
        line = rf"(?m)^\[{table}\].*\n(?:(?!\[).*\n)*?{name} *=[^#\n]*#(.*)"
        found = re.search(line, self.text)
        return found[1].strip() if found else ""

    def put_comment(self, key: Key, comment: str) -> None:
        document: Any = tomlkit.parse(self.text)
        _item_with_comment(document[key[0]], key[1]).comment(comment).trivia.comment_ws = "  "
        self.replace_text(tomlkit.dumps(document))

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
            raise not_a_table(key, depth + 1)
        if name not in table and depth == 0:
            table[name] = tomlkit.table()
        if name not in table and key[0] == "vary" and len(rest) == 1:
            table.append(tomlkit.key([name, *rest]), item_of(value))  # one line for each level
        elif name not in table or isinstance(table[name], InlineTable):
            table[name] = item_of(with_value(self.table(key[: depth + 1]), rest, value))
        else:
            self._put_in(table[name], key, depth + 1, value)

    def unused_key(self, table: Key, name: str) -> Key:
        """The key of a new entry: this name, with a number if it is taken."""
        key, number = (*table, name), 1
        while self.get(key) is not None:
            number += 1
            key = (*table, f"{name}_{number}")
        return key

    def rename(self, key: Key, new: str) -> None:
        """Rename an entry of a table, also in the factors, comparisons and search that name it."""
        table, old = key[:-1], key[-1]
        if self.get(key) is not None:
            self._rename_in_place(table, old, new)

        def moved(varied: Key) -> Key:
            if varied[: len(key)] == key:
                return (*table, new, *varied[len(key) :])
            return varied

        self.move_varied_keys(moved)
        pairs = self.get(_COMPARE)
        if table == ("methods",) and isinstance(pairs, list):
            self.put(_COMPARE, [_renamed_pair(pair, old, new) for pair in pairs])
        solved = split_key(str(self.get(_SOLVED)))
        if moved(solved) != solved:
            self.put(_SOLVED, ".".join(moved(solved)))
        if table in _NAMED_BY_SOLVE and self.get(_NAMED_BY_SOLVE[table]) == old:
            self.put(_NAMED_BY_SOLVE[table], new)

    def _rename_in_place(self, table: Key, old: str, new: str) -> None:
        document = tomlkit.parse(self.text)
        entries: Any = document
        for part in table:
            entries = entries[part]
        if isinstance(entries, InlineTable):
            self.put(table, {_renamed(name, old, new): entry for name, entry in self.table(table).items()})
            return
        names = list(entries)
        # Later entries are written again after it, because the order of covariates decides their random draws.
        for name in names[names.index(old) :]:
            item = _item_with_comment(entries, name)
            del entries[name]
            entries[_renamed(name, old, new)] = item
        self.replace_text(tomlkit.dumps(document))

    def remove(self, key: Key) -> None:
        """Remove an entry of a table, with the factors and comparisons that name it."""
        self.put(key, None)

        def moved(varied: Key) -> Key | None:
            if varied[: len(key)] == key:
                return None
            return varied

        self.move_varied_keys(moved)
        pairs = self.get(_COMPARE)
        if key[:-1] == ("methods",) and isinstance(pairs, list):
            kept = [pair for pair in pairs if not isinstance(pair, list) or key[-1] not in pair]
            self.put(_COMPARE, kept or None)

    def move_varied_keys(self, moved: Callable[[Key], Key | None]) -> None:
        """`moved` gives the new key for each that a factor sets, or None to remove it."""
        for name, entry in self.factors().items():
            if isinstance(entry, dict):
                self.put_factor(name, {level: _moved(settings, moved) for level, settings in entry.items()})
                continue
            key = moved(split_key(name))
            if key != split_key(name):
                self.put_factor(name, None)
                if key:
                    self.put_factor(".".join(key), entry)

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


def _moved(settings: dict[str, Any], moved: Callable[[Key], Key | None]) -> dict[str, Any]:
    before = {split_key(dotted): value for dotted, value in leaves(settings)}
    if all(moved(key) == key for key in before):
        return settings  # as they were written
    after = {moved(key): value for key, value in before.items()}
    return {".".join(key): value for key, value in after.items() if key}


def with_value(table: dict[str, Any], key: Key, value: Any) -> dict[str, Any]:
    name, rest = key[0], key[1:]
    if rest:
        value = with_value(table.get(name, {}), rest, value)
    changed = {**table, name: value}
    if value is None:
        del changed[name]
    return changed
