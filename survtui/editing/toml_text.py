"""Single TOML values, as people type and read them."""

import re
import tomllib
from itertools import pairwise
from typing import Any

import tomlkit

from survtui.errors import InputError

DECIMAL_COMMA = "write decimals with a point, or put a space after the comma for two levels"


def parse_value(text: str) -> Any:
    """A TOML value, or the text itself when it is not one: `weibull` needs no quotes."""
    if re.fullmatch(r"\s*[-+]?(\.\d+|\d+\.)\s*", text):
        return float(text)  # people type .5, which TOML does not allow
    try:
        parsed = tomllib.loads(f"value = {text}")
    except (ValueError, RecursionError):
        return text.strip()
    is_date = not isinstance(parsed["value"], str | int | float | list | dict)  # 2024-01-01 is not meant as one
    has_comment = "#" in text.split('"')[-1]
    if is_date or has_comment or len(parsed) > 1:
        return text.strip()
    return parsed["value"]


def split_commas(text: str) -> list[str]:
    """The parts between commas that are outside brackets and quotes."""
    parts = [""]
    depth = 0
    open_quote = ""
    for character in text:
        if character == open_quote:
            open_quote = ""
        elif open_quote:
            pass
        elif character in "\"'`":
            open_quote = character
        elif character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        elif character == "," and depth == 0:
            parts.append("")
            continue
        parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def split_levels(text: str) -> list[str]:
    """Like `split_commas`, but a comma that may be meant as a decimal point, as in 0,8*x, is refused."""
    parts = split_commas(text)
    is_plain_list = all(isinstance(parse_value(part), int | float) for part in parts) and ", " not in text
    if is_plain_list:  # as in 100,200
        return parts
    for before, after in pairwise(parts):
        joins_digits = re.search(r"(?<![\w.])\d+$", before) and re.match(r"\d+(?![\d.])", after)
        if joins_digits and f"{before},{after}" in text:
            raise InputError(DECIMAL_COMMA)
    return parts


def item_of(value: Any) -> Any:
    """A value as it is best read: on one line, with tables inline."""
    if isinstance(value, dict):
        if not value:
            return tomlkit.inline_table()
        pairs = (f"{tomlkit.key(key).as_string()} = {item_of(entry).as_string()}" for key, entry in value.items())
        return tomlkit.value(f"{{ {', '.join(pairs)} }}")
    if isinstance(value, list):
        return tomlkit.value(f"[{', '.join(item_of(entry).as_string() for entry in value)}]")
    return tomlkit.item(value)
