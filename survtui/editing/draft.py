"""A study's text while it is being edited. Comments and layout survive every change."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from survtui.editing.toml_text import item_of, parse_value, split_commas
from survtui.errors import InputError, StudyError
from survtui.study.factors import Key, entries_of, leaves, split_key
from survtui.study.schema import SCENARIO_TABLES, TABLES

_LIST_SETTINGS = {"metrics", "compare", "terms", "force", "breaks", "rates", "levels", "covariates", "categorical"}


class Draft:
    def __init__(self, text: str) -> None:
        self.replace_text(text)

    def replace_text(self, text: str) -> None:
        self.tables: dict[str, Any] = tomllib.loads(text)
        self.text = text
        self._factors: dict[str, Any] | None = None

    def get(self, key: Key) -> Any:
        value: Any = self.tables
        for part in key:
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def put(self, key: Key, value: Any) -> None:
        """Set a value, or remove it with None."""
        if self.get(key) == value and isinstance(self.get(key), bool) == isinstance(value, bool):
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
            table[name] = item_of(_changed(self.get(key[: depth + 1]) or {}, rest, value))
        else:
            self._put_in(table[name], key, depth + 1, value)

    def rename(self, table: str, old: str, new: str) -> None:
        """The entry keeps its place, because the order of covariates decides their random draws."""
        document = tomlkit.parse(self.text)
        entries: Any = document[table]
        names = list(entries)
        for name in names[names.index(old) :]:
            item = entries.item(name) if hasattr(entries, "item") else entries[name]
            del entries[name]
            entries[new if name == old else name] = item
        self.replace_text(tomlkit.dumps(document))
        for name, entry in self.factors().items():
            self._follow_rename(name, entry, f"{table}.{old}.", f"{table}.{new}.")
        if table == "methods" and isinstance(pairs := self.get(("evaluate", "compare")), list):
            renamed = [
                [new if label == old else label for label in pair] if isinstance(pair, list) else pair for pair in pairs
            ]
            self.put(("evaluate", "compare"), renamed)

    def _follow_rename(self, name: str, entry: Any, old: str, new: str | None) -> None:
        def moved(settings: dict[str, Any]) -> dict[str, Any]:
            flat = dict(leaves(settings))
            if not any(key.startswith(old) for key in flat):
                return settings
            return {
                f"{new}{key.removeprefix(old)}" if key.startswith(old) else key: value
                for key, value in flat.items()
                if new or not key.startswith(old)
            }

        if isinstance(entry, dict):
            self.put_factor(name, {level: moved(settings) for level, settings in entry.items()})
        elif name.startswith(old):
            self.put_factor(name, None)
            if new:
                self.put_factor(new + name.removeprefix(old), entry)

    def remove(self, table: str, name: str) -> None:
        """Remove a covariate or a method, with the factors and comparisons that name it."""
        self.put((table, name), None)
        for factor, entry in self.factors().items():
            self._follow_rename(factor, entry, f"{table}.{name}.", None)
        if table == "methods" and isinstance(pairs := self.get(("evaluate", "compare")), list):
            self.put(
                ("evaluate", "compare"),
                [pair for pair in pairs if not isinstance(pair, list) or name not in pair] or None,
            )

    def factors(self) -> dict[str, Any]:
        if self._factors is None:
            vary = self.get(("vary",))
            self._factors = entries_of(vary, self.text) if isinstance(vary, dict) else {}
        return self._factors

    def put_factor(self, name: str, entry: Any) -> None:
        """Set or remove a factor, wherever and however its key is written."""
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
        while entry is None and len(key) > 2 and self.get(key := key[:-1]) == {}:
            self.put(key, None)

    def labelled_factor_of(self, key: Key) -> str | None:
        """The labelled factor whose levels set this key, if there is one."""
        for name, entry in self.factors().items():
            levels = entry.values() if isinstance(entry, dict) else ()
            if any(split_key(dotted) == key for level in levels for dotted, _ in leaves(level)):
                return name
        return None

    def apply_setting(self, assignment: str) -> None:
        """One `--set KEY=VALUE`. Several values make a factor, and none removes the setting."""
        dotted, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not dotted:
            raise InputError(f'--set "{assignment}": write KEY=VALUE, as in data.n=500')
        parts = split_commas(text) if dotted.split(".")[0] in TABLES else [text]
        value = [parse_value(part) for part in parts] if len(parts) > 1 else parse_value(text) if text else None
        self.assign(dotted.replace('"', ""), value)

    def assign(self, dotted: str, value: Any) -> None:
        key = split_key(dotted)
        if key[0] == "vary" and len(key) > 1:
            name, _, level = key[1].partition(".")
            if isinstance(self.factors().get(name), dict) and level:
                self.put(("vary", name, level), value)
            else:
                self.put_factor(key[1], value if value is None or isinstance(value, list | dict) else [value])
            return
        if owner := self.labelled_factor_of(key):
            self.put_factor(
                owner, {level: _without(settings, key) for level, settings in self.factors()[owner].items()}
            )
        is_list = key[-1] in _LIST_SETTINGS and len(key) > 1
        is_list = is_list or (key[-1] == "p" and self.get((*key[:-1], "law")) == "categorical")
        if is_list and value is not None and not isinstance(value, list):
            value = [value]
        is_levels = isinstance(value, list) and not is_list and key[0] in SCENARIO_TABLES
        if is_levels or dotted in self.factors():
            self.put_factor(dotted, value if is_levels or value is None else [value])
        if not (is_levels or dotted in self.factors()):
            self.put(key, value)


def _without(level: dict[str, Any], key: Key) -> dict[str, Any]:
    return {dotted: value for dotted, value in leaves(level) if split_key(dotted) != key}


def _changed(table: dict[str, Any], key: Key, value: Any) -> dict[str, Any]:
    entry = _changed(table.get(key[0], {}), key[1:], value) if len(key) > 1 else value
    return {name: item for name, item in {**table, key[0]: entry}.items() if item is not None}
