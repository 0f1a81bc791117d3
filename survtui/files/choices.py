"""How a file is to be read. The shell, Python, studies and the app all fill this one type."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Number
from typing import Any

from survtui.errors import InputError
from survtui.files.labels import label


@dataclass(frozen=True)
class Reading:
    """None stands for the default, or for a guess."""

    sheet: str | None = None
    time: str | None = None
    origin: str | None = None
    event: str | None = None
    event_value: tuple[str, ...] | None = None
    missing: tuple[str, ...] | None = None
    covariates: tuple[str, ...] | None = None
    categorical: tuple[str, ...] | None = None

    @classmethod
    def of(cls, **given: object) -> "Reading":
        """From choices as people give them, with a number for a name, or one value for a list."""
        choices: dict[str, Any] = {}
        for name, value in given.items():
            if value is None:
                continue
            if name in LISTS:
                choices[name] = texts_of(name, value)
            else:
                choices[name] = _text(name, value) or None
        return cls(**choices)

    def outcome_columns(self) -> list[str]:
        return [name for name in (self.time, self.origin, self.event) if name]


CHOICE_NAMES = tuple(field.name for field in fields(Reading))
LISTS = tuple(field.name for field in fields(Reading) if field.type != str | None)


def texts_of(choice: str, value: object) -> tuple[str, ...]:
    """One value, or several."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return tuple(_text(choice, entry) for entry in value)
    return (_text(choice, value),)


def split_values(typed: str) -> list[str]:
    """The parts between commas. One that holds a comma goes in double quotation marks."""
    rows = csv.reader(typed.splitlines(), skipinitialspace=True)
    return [value.strip() for row in rows for value in row if value.strip()]


def _text(choice: str, value: object) -> str:
    is_numpy_scalar = getattr(value, "shape", None) == ()
    if not (isinstance(value, str | Number) or is_numpy_scalar):
        raise InputError(f"{choice} takes text or a number, not a {type(value).__name__}")
    return label(value)


def option(choice: str, value: str = "") -> str:
    """How a message names a choice, in brackets."""
    flag = f"--{choice.replace('_', '-')} {value}".strip()
    return f"({flag}, or data.{choice} in a study)"
