"""What passes between the Data screen and the helper process."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class DataChoices:
    file: str
    time: str | None = None
    event: str | None = None
    event_value: str | None = None
    covariates: list[str] | None = None
    categorical: list[str] = field(default_factory=list)
    group: str | None = None
    model: str = "cox"
    ties: str = "efron"
    size: int | str = "ebic"  # of the sparse model, or how it is chosen
    force: list[str] = field(default_factory=list)

    def settings(self, model: str) -> dict[str, Any]:
        if model != "sparse_cox":
            return {"ties": self.ties} if model == "cox" else {}
        return {
            "ties": self.ties,
            "force": self.force,
            "size" if isinstance(self.size, int) else "criterion": self.size,
        }


@dataclass
class Columns:
    rows: int
    described: dict[str, str]  # each column's kind and range
    time: str | None
    event: str | None
    event_values: list[str]
    event_is_plain: bool
    covariates: list[str]
