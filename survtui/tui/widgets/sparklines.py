"""How each figure of one scenario has settled, and how its replicates are spread."""

from rich.text import Text

from survtui import text
from survtui.core.columns import Column
from survtui.present import drawing
from survtui.present.decimals import decimals_for
from survtui.present.drawing import Spark
from survtui.present.overview import Overview
from survtui.present.sheet import Entry
from survtui.results.scenario_groups import ScenarioGroup
from survtui.tui.widgets.lines import Lines
from survtui.tui.widgets.sheet_grid import compact

_END = 6  # cells for a number on a scale


def _ends(spark: Spark, decimals: int) -> list[str]:
    return [compact(f"{end:z.{decimals}f}") if abs(end) < 1e5 else f"{end:.0e}" for end in (spark.low, spark.high)]


class Sparklines(Lines):
    overview: Overview | None = None
    row: ScenarioGroup | None = None
    _columns: list[Column] = []

    def show(self, overview: Overview | None, row: ScenarioGroup | None, only: Entry | None = None) -> None:
        """`only` leaves out the methods of the table's other rows."""
        self.overview, self.row = overview, row
        self._columns = overview.columns if overview else []
        if only:
            self._columns = [each for each in self._columns if (each.method, each.versus, each.term) == only[1:]]
        self.styles.height = max(1, len(self._columns)) + 1
        self.redraw()

    def make_lines(self, width: int, height: int) -> list[Text]:
        overview, row = self.overview, self.row
        if not overview or not row:
            return []
        columns = self._columns[: max(0, height - 1)]
        names = [Text(text.printable(overview.heading(column))) for column in columns]
        count = text.count(row.count, "replicate")
        name_width = min(width // 3, max([len(count), *(name.cell_len for name in names)]))
        room = max(12, width - name_width - 4 * _END - 11)
        mean_width, spread_width = min(room * 3 // 5, max(12, row.count)), min(room * 2 // 5, max(12, row.count // 2))
        subject = text.printable(f"{overview.stat.name}: running mean")
        heading = f"{count:{name_width + 2}}{subject:{mean_width + 3 * _END + 8}.{mean_width + 3 * _END + 6}}spread"
        lines = [Text(heading, self.look("heading"))]
        decimals = min(4, decimals_for(row.cell(column) for column in overview.drawn_columns))
        for column, name in zip(columns, names):
            name.truncate(name_width, overflow="ellipsis", pad=True)
            line, outcomes = Text.assemble(name, "  "), row.outcomes(column)
            if outcomes and (mean := drawing.running_mean(outcomes[0].values, mean_width)).bars:
                spread = drawing.spread(outcomes[0].values, spread_width)
                (lowest, highest), (least, most) = _ends(mean, decimals), _ends(spread, min(3, decimals))
                line.append(mean.bars.ljust(mean_width), self.look("accent"))
                line.append(f" {f'{lowest} to {highest}':{2 * _END + 5}} {least:>{_END}} ", self.look("muted"))
                line.append(spread.bars, self.look("accent")).append(f" {most}", self.look("muted"))
            lines.append(line)
        return lines
