"""The `vary` table: factors, their levels, and the settings that each level changes."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from survtui import limits
from survtui.errors import StudyError
from survtui.study.schema import AUTO, SCENARIO_TABLES, EstimandTable
from survtui.text import unknown

Key: TypeAlias = tuple[str, ...]

_CSV_COLUMNS = {
    "scenario", "rep", "method", "versus", "term", "stat", "est", "mcse", "se", "n_ok", "n_failed", "metric",
    "value", "true", "estimate", "status", "message", "replicates", "censored", "solved_time", "horizon",
}  # fmt: skip
ESTIMANDS: Key = ("evaluate", "estimate")
UNVARIED = ("data.file", "evaluate.metrics", "evaluate.compare", "evaluate.precision")


@dataclass(frozen=True)
class Factor:
    """`changes` has, for each level, the settings that it gives. A labelled factor names its levels itself."""

    name: str
    levels: tuple[str | float, ...]
    changes: tuple[dict[Key, Any], ...]
    labelled: bool

    @property
    def column(self) -> str:
        """Its heading in results."""
        return self.name.replace(".", "_")

    @cached_property
    def changes_at(self) -> dict[str | float, dict[Key, Any]]:
        return dict(zip(self.levels, self.changes))

    def varied_keys(self) -> set[Key]:
        return {key for change in self.changes for key in change}


def split_key(dotted: str) -> Key:
    """A label or a term may hold dots itself, so only the dots that separate tables count."""
    table, _, rest = dotted.partition(".")
    if table == "methods" and ".estimate." in rest:
        label, _, estimand = rest.partition(".estimate.")
        return table, label, "estimate", estimand
    if table in ("methods", "covariates", "competing"):
        name, _, last = rest.rpartition(".")
        return tuple(part for part in (table, name, last) if part)
    if not rest:
        return (table,)
    if table == "evaluate":
        key, _, name = rest.partition(".")
        estimand, _, last = name.rpartition(".")
        if estimand and last in EstimandTable.model_fields:
            return table, key, estimand, last
        return tuple(part for part in (table, key, name) if part)
    return (table, rest)


def leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values, whether they were written quoted or nested."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_labelled(name: str, entry: dict[str, Any]) -> bool:
    if not all(isinstance(level, dict) for level in entry.values()):
        return False
    # `censoring.light = { "censoring.time" = 5 }` is a level; `methods.ann.hidden = [3, 5]` is a key.
    keys = (key for level in entry.values() for key, _ in leaves(level))
    return name not in SCENARIO_TABLES or all("." in key and split_key(key)[0] in SCENARIO_TABLES for key in keys)


def _entries(vary: dict[str, Any]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for name, entry in vary.items():
        if isinstance(entry, dict) and not _is_labelled(name, entry):
            entries.update(leaves(entry, f"{name}."))
        else:
            entries[name] = entry
    return entries


def _scenario_count(vary: dict[str, Any]) -> int:
    return math.prod(len(entry) for entry in _entries(vary).values() if isinstance(entry, list | dict))


def entries_of(vary: dict[str, Any], text: str) -> dict[str, Any]:
    """Each factor's name and entry, in the order of the file."""
    entries = _entries(vary)
    if len(entries) == len(vary) or _scenario_count(vary) > limits.SCENARIOS:  # the order is known, or of no use
        return entries
    # A TOML parser gathers unquoted keys under their first part, which loses their order.
    from survtui.study.key_order import written_order

    order = written_order(text, "vary")

    def first_written(name: str) -> int:
        return next(position for position, key in enumerate(order) if f"{key}.".startswith(f"{name}."))

    return {name: entries[name] for name in sorted(entries, key=first_written)}


def read_factors(vary: object, text: str) -> tuple[Factor, ...]:
    """The checked factors of a `vary` table. `text` is the whole study, which gives their order."""
    if not isinstance(vary, dict):
        raise StudyError("vary", "must be a table")
    total = _scenario_count(vary)
    if total > limits.SCENARIOS:
        raise StudyError("vary", f"{min(total, 10**18):,} scenarios are more than the limit of {limits.SCENARIOS:,}")
    factors = tuple(_factor(name, entry) for name, entry in entries_of(vary, text).items())
    _check_no_overlap(factors)
    return factors


def _check_no_overlap(factors: tuple[Factor, ...]) -> None:
    owners: dict[Key, str] = {}  # by column name, which is a key of one part, and by varied key
    for factor in factors:
        where = f"vary.{factor.name}"
        if factor.column in _CSV_COLUMNS:
            raise StudyError(where, "is the name of a results column. Choose another")
        for key in ((factor.column,), *factor.varied_keys()):
            if key in owners:
                raise StudyError(where, f"{'.'.join(key)} is already set by the factor {owners[key]}")
            owners[key] = factor.name


def _factor(name: str, entry: Any) -> Factor:
    where = f"vary.{name}"
    if isinstance(entry, dict) and entry:
        changes = tuple(
            {_varied_key(key, f"{where}.{level}"): value for key, value in leaves(settings)}
            for level, settings in entry.items()
        )
        return Factor(name, tuple(entry), changes, labelled=True)
    if not isinstance(entry, list) or not entry:
        raise StudyError(where, 'must be a list such as [1, 2, 3], or levels such as NAME.low = { "data.n" = 100 }')
    key = _varied_key(name, where)
    levels = tuple(map(_level_of, entry))
    if len(set(levels)) < len(levels):
        raise StudyError(where, "lists a value twice")
    return Factor(name, levels, tuple({key: value} for value in entry), labelled=False)


def _level_of(value: Any) -> str | float:
    if type(value) in (str, int, float):
        return value
    return json.dumps(value, default=str, ensure_ascii=False)


def _varied_key(dotted: str, where: str) -> Key:
    key = split_key(dotted)
    rule = 'a varied setting is written "table.key"'
    if key[0] not in SCENARIO_TABLES:
        raise StudyError(where, f"{rule}: {unknown('table', key[0], SCENARIO_TABLES)}")
    if len(key) < 2:
        raise StudyError(where, f"{rule}: name a key in it")
    if dotted in UNVARIED:
        raise StudyError(where, f"{dotted} cannot be varied")
    return key


def is_auto(entry: object) -> bool:
    """An estimand's true value is left to be worked out."""
    return isinstance(entry, str) and entry.strip().lower() == AUTO


def not_a_table(key: Key, depth: int) -> StudyError:
    """The first `depth` parts of the key name something that cannot hold the rest."""
    return StudyError(".".join(key[:depth]), f"is not a table, so {'.'.join(key)} cannot be set")


def with_changes(tables: dict[str, Any], changes: dict[Key, Any]) -> dict[str, Any]:
    """A copy with the changes made, which shares every table that they do not touch."""
    result = dict(tables)
    for key, value in changes.items():
        table = result
        for depth, part in enumerate(key[:-1], 1):
            if key[: depth - 1] == ESTIMANDS and is_auto(table.get(part)):
                table[part] = {"of": part}
            if not isinstance(table.get(part, {}), dict):
                raise not_a_table(key, depth)
            table[part] = dict(table.get(part, {}))
            table = table[part]
        table[key[-1]] = value
    return result
