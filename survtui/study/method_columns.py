"""The columns of a file that a study's methods need beside their terms."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from survtui.core.expressions import parse
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.errors import InputError
from survtui.files.choices import MethodColumns


def method_columns(methods: Mapping[str, Any], defined: Collection[str]) -> MethodColumns:
    """From tables that are not checked yet. `defined` are the names that the study gives a meaning itself."""
    tables = [table for table in methods.values() if isinstance(table, Mapping)]

    def named_by(*keys: str) -> tuple[str, ...]:
        names = {name for table in tables for key in keys for name in _names_in(table.get(key))}
        return tuple(sorted(names - {*defined, TIME, OBSERVED_TIME}))

    return MethodColumns(named_by("strata"), named_by("cluster"), named_by("weights"), named_by("where", "propensity"))


def _names_in(value: object) -> set[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return {name for entry in value for name in _names_in(entry)}
    if not isinstance(value, str):
        return set()
    with suppress(InputError):  # then it is a column's name as it stands, or the method's own check refuses it
        return {value, *parse(value).names()}
    return {value}
