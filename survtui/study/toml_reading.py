"""A study's text as tables, or a message that says what is wrong with its TOML."""

import re
import sys
import tomllib
from typing import Any

from survtui import limits
from survtui.errors import StudyError

_TOO_DEEP = "a key is nested too deeply"
# At the start of a line, or in an inline table. tomllib takes quadratic time on these.
_DOTS = rf"""[ \t\[]*+(?:[\w"' -]++\.){{{limits.TABLE_DEPTH},}}+"""
_DEEP_KEY = re.compile(rf"""(?m)^{_DOTS}|[{{,]{_DOTS}[\w"' -]++=""")
_HINTS = {
    r"=\s*-?\d+,\d": "Write decimals with a point",
    r"[“”‘’]": "Use straight quotation marks",
    r"=\s*-?\.\d": "Write 0.5, not .5",
    r"=\s*[A-Za-z]": "Put text in quotation marks",
    r";": "Separate values with commas",
}


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise StudyError("", _TOO_DEEP, origin)
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise StudyError("", "brackets are nested too deeply", origin) from None
    except ValueError as error:
        raise StudyError("", _describe(error, text), origin) from None
    _check_values(tables, origin)
    return tables


def _describe(error: ValueError, text: str) -> str:
    problem = f"not valid TOML: {error}"
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    if line:
        problem += f": {line[:80]}"
    for pattern, hint in _HINTS.items():
        if re.search(pattern, line):
            return f"{problem}. {hint}"
    return problem


def _check_values(tables: dict[str, Any], origin: str) -> None:
    """Refuse what tomllib reads, but is too deep to walk or too large for a float."""
    waiting: list[tuple[str, int, Any]] = [(name, 1, value) for name, value in tables.items()]
    while waiting:
        name, depth, value = waiting.pop()
        if depth > limits.TABLE_DEPTH:
            raise StudyError("", _TOO_DEEP, origin)
        if isinstance(value, dict):
            waiting += [(key, depth + 1, entry) for key, entry in value.items()]
        elif isinstance(value, list):
            waiting += [(name, depth + 1, entry) for entry in value]
        elif isinstance(value, int) and abs(value) > sys.float_info.max:
            raise StudyError("", f"{name} is too large a number", origin)
