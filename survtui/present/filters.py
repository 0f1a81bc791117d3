"""Keep and order a table's rows."""

import math
import operator
import re
from collections.abc import Callable

from survtui import text
from survtui.errors import InputError
from survtui.present.labels import level_text
from survtui.present.sheet import Entry, Field, Role

_TESTS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "=": operator.eq, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(r"([^<>!=]+)(<=|>=|!=|==?|<|>)([^<>!=]+)")

Test = Callable[[Entry], bool]


def _folded(name: str) -> str:
    return name.casefold().replace("−", "-").replace(" ", "")


def _number(typed: object) -> float | None:
    try:
        return float(str(typed))
    except ValueError:
        return None


def _named(name: str, fields: list[Field]) -> list[Field]:
    return [field for field in fields if name in map(_folded, (field.key, field.heading, field.title))]


def _holds(left: object, test: Callable[..., bool], right: object) -> bool:
    """A row that has no value passes nothing."""
    if left is None or right is None:
        return False
    first, second = _number(left), _number(right)
    if first is None or second is None:
        return test(_folded(level_text(left)), _folded(level_text(right)))
    return not (math.isnan(first) or math.isnan(second)) and test(first, second)


def _left_side(name: str, fields: list[Field]) -> Field:
    starting = [each for each in fields if _folded(each.key).startswith(name) or _folded(each.heading).startswith(name)]
    found = _named(name, fields) or starting
    if not found:
        problem = text.unknown("column", name, (field.key for field in fields))
        if any(field.key == "method" for field in fields):
            problem += ". To compare methods, first choose one measure"
        raise InputError(problem)
    if len(found) > 1 and not _named(name, fields):
        raise InputError(f'"{name}" could be {text.listing(field.key for field in found)}')
    return found[0]


def _condition(word: str, fields: list[Field]) -> Test:
    if not re.search("[<>!=]", word):
        labels = [field for field in fields if field.role is Role.LABEL]
        return lambda entry: any(_holds(field.value(entry), operator.eq, word) for field in labels)
    found = _CONDITION.fullmatch(word)
    if not found:
        raise InputError(f'"{word}" needs a column, one sign, and a value or another column')
    name, sign, wanted = found.groups()
    left, test = _left_side(name, fields), _TESTS[sign.replace("==", "=")]
    others = _named(wanted, fields) if _number(wanted) is None else []
    if others and not (left.role is Role.LABEL and sign in ("=", "==", "!=")):  # there the word is a level
        return lambda entry: _holds(left.value(entry), test, others[0].value(entry))
    if left.role is not Role.LABEL and _number(wanted) is None:
        raise InputError(text.unknown("column", wanted, (field.key for field in fields)))
    return lambda entry: _holds(left.value(entry), test, wanted)


def row_filter(typed: str, fields: list[Field]) -> Test:
    """Conditions such as `shape=2 n>100 H1 ann > cox`, which must all hold. A bare word may be any row's label."""
    fields = [field for field in fields if field.role is not Role.PUBLISHED]
    joined = typed.casefold().replace("−", "-").replace(",", " ")
    for name in {name.casefold() for field in fields for name in (field.heading, field.title) if " " in name}:
        joined = joined.replace(name.replace("−", "-"), _folded(name))
    words = re.sub(r"\s*([<>!=]+)\s*", r"\1", joined).split()
    conditions = [_condition(word, fields) for word in words if word != "and"]
    return lambda entry: all(condition(entry) for condition in conditions)


def example_filter(entry: Entry, fields: list[Field]) -> str:
    """In the words of this table, of which `entry` is a row."""
    labels = [f"{field.heading}={field.show(entry).value}" for field in fields if field.role is Role.LABEL]
    first, *others = [field.key for field in fields if field.role is Role.FIGURE]
    rival = others[0] if others and not entry.method else "0.1"
    return " or ".join([*labels[:1], f"{first} > {rival}"])


def in_order(entries: list[Entry], field: Field, is_falling: bool) -> list[Entry]:
    """Rows without a value come last, either way."""
    known: list[tuple[str | float, Entry]] = []
    missing = []
    for entry in entries:
        value = field.value(entry)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            missing.append(entry)
        else:
            known.append((value, entry))
    known.sort(key=lambda pair: (isinstance(pair[0], str), pair[0]), reverse=is_falling)
    return [entry for _, entry in known] + missing
