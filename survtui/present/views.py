"""What is shown of a replicate or a fit. These stand apart so that the app receives them without importing Numba."""

from dataclasses import dataclass, field

from survtui.present import drawing
from survtui.present.plots import Plot
from survtui.text import aligned


@dataclass
class Inspected:
    """One replicate. Each table starts with its headings."""

    facts: str
    data: list[list[str]]
    curve: Plot
    roc: Plot | None = None
    scores: list[list[str]] = field(default_factory=lambda: [["method", "measure", "value", "status", "message"]])
    coefficients: list[list[str]] = field(default_factory=lambda: [["method", "term", "coef", "se", "scale"]])
    notes: list[str] = field(default_factory=list)


@dataclass
class FitView:
    """One view of a fit: lines of text with a table or a plot."""

    lines: list[str]
    table: list[list[str]] | None = None
    plot: Plot | None = None
    intervals: list[tuple[float, float, float]] | None = None  # one for each row of the table

    def cells(self, width: int) -> list[list[str]]:
        """The table, with its intervals drawn in what is left of the width."""
        table = self.table or []
        if self.intervals is None:
            return table
        used = sum(min(30, max(map(len, column))) + 2 for column in zip(*table))
        scale, bars = drawing.forest(self.intervals, max(12, min(100, width - used)))
        return [[*row, bar] for row, bar in zip(table, [scale, *bars])]

    def as_text(self, width: int) -> str:
        table, lines = self.cells(width), list(self.lines)
        if self.plot:
            lines += [line.plain.rstrip() for line in drawing.draw(self.plot, width, 15, [""], "")]
        return "\n".join([*lines, *([aligned(table)] if len(table) > 1 else [])])
