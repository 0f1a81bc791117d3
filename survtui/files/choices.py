"""How a file is to be read. The shell, Python, studies and the app all fill this one type."""

import csv
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Number
from typing import Any, NamedTuple

from survtui.errors import InputError
from survtui.files.labels import label


class MethodColumns(NamedTuple):
    """The names that a study's methods use beside their terms. Those that the file has are read too."""

    strata: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()
    weights: tuple[str, ...] = ()
    others: tuple[str, ...] = ()

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self for name in names))

    def among(self, columns: Collection[str]) -> "MethodColumns":
        return MethodColumns(*(tuple(name for name in names if name in columns) for names in self))


NO_METHOD_COLUMNS = MethodColumns()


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
    competing: tuple[str, ...] | None = None
    entry: str | None = None
    id: str | None = None
    strata: tuple[str, ...] | None = None
    weights: str | None = None
    cluster: str | None = None
    of_methods: MethodColumns = NO_METHOD_COLUMNS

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

    def choices(self) -> dict[str, Any]:
        """What `of` takes."""
        return {name: getattr(self, name) for name in (*CHOICE_NAMES, *METHOD_CHOICES)}

    def outcome_columns(self) -> list[str]:
        return [name for name in (self.time, self.origin, self.entry, self.event) if name]

    def design_columns(self) -> list[str]:
        """Those that say how the rows belong together, and how much each counts."""
        names = (self.id, *(self.strata or ()), self.weights, self.cluster)
        return list(dict.fromkeys(name for name in names if name))

    def cluster_columns(self) -> list[str]:
        return [name for name in (self.cluster, *self.of_methods.clusters) if name]


METHOD_CHOICES = ("strata", "weights", "cluster")  # in a study, each method makes these for itself
CHOICE_NAMES = tuple(field.name for field in fields(Reading) if field.name not in (*METHOD_CHOICES, "of_methods"))
LISTS = tuple(field.name for field in fields(Reading) if field.type == tuple[str, ...] | None)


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
    if choice in METHOD_CHOICES:
        return f"({flag}, or a method's {choice} in a study)"
    return f"({flag}, or data.{choice} in a study)"
