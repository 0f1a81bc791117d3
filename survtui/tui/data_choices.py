"""What passes between the Data screen and the helper process."""

from dataclasses import dataclass, field
from typing import Any

DEFAULT_MODEL = "cox"
SPARSE_MODEL = "sparse_cox"  # what the Sparse view fits, whichever model is chosen


@dataclass(frozen=True)
class Roles:
    """Which of a file's columns make the cohort, and as what. None is the default, or a guess."""

    file: str
    time: str | None = None
    event: str | None = None
    event_value: str | None = None
    covariates: tuple[str, ...] | None = None
    categorical: tuple[str, ...] = ()


@dataclass(frozen=True)
class DataChoices:
    """Everything that the user has chosen. `settings` has the values given for each model."""

    roles: Roles
    group: str | None = None
    model: str = DEFAULT_MODEL
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)

    def settings_of(self, model: str) -> dict[str, Any]:
        return self.settings.get(model, {})


@dataclass
class Columns:
    """What a file holds, and the roles of its columns once defaults and guesses are filled in."""

    rows: int
    described: dict[str, str]  # each column's kind and range
    time: str | None
    event: str | None
    event_values: list[str]
    event_is_plain: bool
    covariates: list[str]
