"""What is shown of one replicate. It stands apart so that the app can receive one without importing Numba."""

from dataclasses import dataclass, field

from survtui.results.plots import Plot


@dataclass
class Inspected:
    """Each table starts with its headings."""

    facts: str
    data: list[list[str]]
    curve: Plot
    roc: Plot | None = None
    scores: list[list[str]] = field(default_factory=lambda: [["method", "measure", "value", "status", "message"]])
    coefficients: list[list[str]] = field(default_factory=lambda: [["method", "term", "coef", "se", "scale"]])
    notes: list[str] = field(default_factory=list)
