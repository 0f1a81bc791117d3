"""The order of keys as a TOML file has them, which a parser loses."""

from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.items import AbstractTable


def written_order(text: str, table: str) -> list[str]:
    """The dotted keys under a top-level table, in the order of the file."""

    def walk(body: list[tuple[Any, Any]], prefix: str) -> Iterator[str]:
        for key, item in body:
            if key is None:  # a comment or a blank line
                continue
            if isinstance(item, AbstractTable) and item:
                yield from walk(item.value.body, f"{prefix}{key.key}.")
            else:
                yield prefix + key.key

    keys = walk(tomlkit.parse(text).body, "")
    return [key.removeprefix(f"{table}.") for key in keys if key.startswith(f"{table}.")]
