"""What passes between the Data screen and the helper process."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from survtui.errors import InputError
from survtui.files.choices import Reading

DEFAULT_MODEL = "cox"
SPARSE_MODEL = "sparse_cox"  # what the Sparse view fits, whichever model is chosen


@dataclass(frozen=True)
class DataChoices:
    """Everything that the user has chosen. `settings` has the values given for each model."""

    file: str
    reading: Reading = field(default_factory=Reading)
    terms: tuple[str, ...] = ()
    group: str | None = None
    at: float | None = None
    model: str = DEFAULT_MODEL
    settings: dict[str, dict[str, Any]] = field(default_factory=dict, hash=False)
    patient: dict[str, str] = field(default_factory=dict, hash=False)  # as typed, by column

    def settings_of(self, model: str) -> dict[str, Any]:
        return self.settings.get(model, {})


@dataclass
class Columns:
    """What a file holds, and the roles of its columns once defaults and guesses are filled in."""

    reading: Reading
    sheet: str | None = None  # the one that was read
    sheets: tuple[str, ...] = ()
    rows: int = 0
    described: dict[str, str] = field(default_factory=dict)  # each column's kind and range
    possible_times: list[str] = field(default_factory=list)  # the likeliest first
    possible_events: list[str] = field(default_factory=list)
    event_values: dict[str, int] = field(default_factory=dict)  # each with its number of rows
    covariates: list[str] = field(default_factory=list)
    needed: str | None = None  # the first choice that the user has yet to make


class PatientField(NamedTuple):
    name: str
    value: str
    hint: str
    levels: tuple[str, ...] = ()
    is_optional: bool = False


def read_number(typed: str) -> float | None:
    """With a decimal point or a decimal comma."""
    with_point = typed.replace(",", ".")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", typed):
        raise InputError(f'"{typed}" can be read in two ways. Write {typed.replace(",", "")} or {with_point}')
    try:
        return float(with_point)
    except ValueError:
        return None
