"""What is shown of a replicate or a fit. These stand apart so that the app receives them without importing Numba."""

from dataclasses import dataclass, field

from rich.cells import cell_len

from survtui.present import fit_drawing, forest_drawing
from survtui.present.fit_charts import CurveChart, FitChart, ForestChart
from survtui.present.plots import Plot
from survtui.text import aligned

_PRINTED_HEIGHT = 15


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
    """One view of a fit: lines of text, with a table or a forest plot, and charts."""

    lines: list[str]
    table: list[list[str]] | None = None
    forest: ForestChart | None = None
    charts: list[FitChart] = field(default_factory=list)
    spare_headings: tuple[str, ...] = ()  # of the columns that a narrow table goes without, in that order
    chart_of_row: list[int] = field(default_factory=list)  # where each row of the table has a chart of its own
    extras: list[FitChart] = field(default_factory=list)  # for a screen that has room to spare

    def cells(self, width: int) -> list[list[str]]:
        """The table, or the forest plot as one."""
        if self.forest:
            return forest_drawing.cells(self.forest, width)
        table = self.table or []
        for heading in self.spare_headings:
            if heading in table[0] and max(map(cell_len, aligned(table).splitlines())) > width:
                column = table[0].index(heading)
                table = [row[:column] + row[column + 1 :] for row in table]
        return table

    def as_text(self, width: int) -> str:
        table, lines = self.cells(width), list(self.lines)
        if len(table) > 1:
            lines.append(aligned(table))
        for chart in self.charts:
            height = _PRINTED_HEIGHT
            if isinstance(chart, CurveChart):
                height += len(chart.at_risk) + 1
            drawn = fit_drawing.draw(chart, width, height, fit_drawing.Palette())
            lines += ["", *(line.plain.rstrip() for line in drawn)]
        return "\n".join(lines).lstrip("\n")
