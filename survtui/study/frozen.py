"""A study's tables as hashable values, so that scenarios which share a table share the work of checking it."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

from survtui.core.expressions import IDENTIFIER


class FrozenTable(dict[str, Any]):
    """Never changed once it is made. Tables are equal only with the same order and types: 1 is not true."""

    @cached_property
    def _key(self) -> str:
        return repr(self)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name that an expression in the table could use."""
        return frozenset(IDENTIFIER.findall(" ".join(_texts(self))))

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FrozenTable) and self._key == other._key


def frozen(value: Any) -> Any:
    """The value with each of its tables frozen. Those that are frozen already are shared."""
    if isinstance(value, dict) and not isinstance(value, FrozenTable):
        return FrozenTable({key: frozen(entry) for key, entry in value.items()})
    return value


def used_parameters(table: FrozenTable, parameters: dict[str, float]) -> Hashable:
    """Those that the table's meaning may depend on, with their values."""
    return tuple((name, value) for name, value in parameters.items() if name in table.words)


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for entry in value for text in _texts(entry)]
    if isinstance(value, str):
        return [value]
    return []
