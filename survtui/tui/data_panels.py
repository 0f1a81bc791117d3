"""The widgets that show one view of a fit: its table, its text, and as many of its charts as there is room for."""

import math
import textwrap
from collections.abc import Iterator

from rich.text import Text
from textual.color import Color
from textual.containers import Vertical
from textual.widget import Widget

from survtui.present.fit_charts import FitChart, ResidualChart
from survtui.present.fit_drawing import Palette, draw
from survtui.present.views import FitView
from survtui.tui.widgets.chart import Chart
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.tabs import Plain

_GAP = 3
_SMALLEST_CHART = (70, 12)
_SMALLEST_RESIDUALS = (48, 10)
_FEWEST_TABLE_LINES = 5
_TINT = 0.2


class FitCharts(Chart):
    """Those that do not fit are on further pages."""

    def __init__(self) -> None:
        super().__init__()
        self._charts: list[FitChart] = []
        self._wanted = 0

    def show_charts(self, charts: list[FitChart], wanted: int = 0) -> None:
        self._charts, self._wanted = charts, wanted
        self.redraw()

    def _palette(self) -> Palette:
        tints = []
        if self.app.console.color_system == "truecolor" and not (self.app.native_ansi_color or self.app.no_color):
            tints = [self.background_colors[1].blend(Color.parse(colour), _TINT).hex6 for colour in self.colours]
        return Palette(self.colours, str(self.look("muted")), tints)

    def make_lines(self, width: int, height: int) -> list[Text]:
        if not self._charts:
            return []
        narrowest, lowest = _SMALLEST_RESIDUALS if isinstance(self._charts[0], ResidualChart) else _SMALLEST_CHART
        across = max(1, min(len(self._charts), (width + _GAP) // (narrowest + _GAP)))
        down = max(1, min(math.ceil(len(self._charts) / across), height // lowest))
        first = self._wanted - self._wanted % (across * down)
        each_width, each_height = (width + _GAP) // across - _GAP, height // down
        lines, palette = [Text() for _ in range(height)], self._palette()
        for place, chart in enumerate(self._charts[first : first + across * down]):
            drawn = draw(chart, each_width, each_height, palette)
            top = place // across * each_height
            for line, part in zip(lines[top : top + each_height], drawn + [Text() for _ in range(each_height)]):
                part.truncate(each_width, overflow="ellipsis", pad=True)
                line.append(" " * _GAP if place % across else "").append_text(part)
        return lines


class FitPanels(Vertical):
    DEFAULT_CSS = """
    FitPanels { height: 1fr; }
    FitPanels > .notes { padding: 0 2; overflow-y: auto; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.grid, self._notes, self._charts = Grid(), Plain(classes="notes"), FitCharts()
        self.view: FitView | None = None

    def compose(self) -> Iterator[Widget]:
        yield from (self.grid, self._notes, self._charts)

    def show_message(self, message: str) -> None:
        self.view, self.grid.hint = None, message
        self.grid.display, self._notes.display, self._charts.display = True, False, False
        self.grid.styles.height = "1fr"
        self.grid.show_table([])

    def show(self, view: FitView) -> None:
        self.view = view
        width, height = self.size
        wrapped = sum(len(textwrap.wrap(line, max(1, width - 4))) for line in view.lines)
        table, charts = view.cells(width - 4), view.charts
        if view.forest and len(table) + wrapped + 2 <= height:  # a longer one scrolls, as a table
            table, charts = [], [view.forest]
        self.grid.hint = "The model has no covariates."
        self.grid.show_table(table)

        table_lines = max(2, len(table)) if table else 0
        margin = int(bool(table))
        notes_lines = min(wrapped, max(height * 45 // 100, height - table_lines - margin - 12 * bool(charts)))
        room = height - notes_lines - margin
        if not charts and room - table_lines > _SMALLEST_CHART[1]:
            charts = view.extras
        if charts:
            room = max(_FEWEST_TABLE_LINES, min(room - _SMALLEST_CHART[1], room * 2 // 3))
        self.grid.styles.height = max(1, min(table_lines, room))
        self._notes.styles.height = notes_lines
        self._notes.styles.margin = (margin, 0, int(height > 30), 0)
        self._notes.say("\n".join(view.lines))
        self.grid.display, self._notes.display, self._charts.display = bool(table), True, bool(charts)
        self._charts.show_charts(charts, self._chart_under_cursor())
        if table:
            self.grid.focus()

    def _chart_under_cursor(self) -> int:
        if self.view and self.view.chart_of_row:
            return self.view.chart_of_row[self.grid.cursor]
        return 0

    def on_grid_moved(self) -> None:
        if self.view and self.view.chart_of_row:
            self._charts.show_charts(self.view.charts, self._chart_under_cursor())

    def on_resize(self) -> None:
        if self.view:
            self.show(self.view)
