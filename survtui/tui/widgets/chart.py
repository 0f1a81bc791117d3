"""Plots side by side, or heat maps and wide plots one above another."""

from rich.text import Text

from survtui.present.drawing import draw
from survtui.present.heat import HeatMap
from survtui.present.heat_drawing import draw_heat, least_height
from survtui.present.plots import Plot
from survtui.text import printable
from survtui.tui.widgets.lines import Lines

# Each stays distinct when a terminal has only 16 colours.
_ON_DARK = ("#5fafff", "#ffaf00", "#5fd75f", "#ff5fd7", "#00d7d7", "#ff5f5f", "#d0d0d0")
_ON_LIGHT = ("#0040d0", "#c04000", "#007a1f", "#a000a0", "#007a87", "#806000", "#303030")
_NARROWEST, _LOWEST = 24, 12


class Chart(Lines):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._plots: list[Plot | HeatMap] = []
        self._hint = ""
        self._narrowest = _NARROWEST

    @property
    def colours(self) -> tuple[str, ...]:
        return _ON_DARK if self.app.current_theme.dark else _ON_LIGHT

    def show(self, *plots: Plot | HeatMap, hint: str = "", narrowest: int = _NARROWEST) -> None:
        """As many of the first as there is room for."""
        self._plots, self._hint, self._narrowest = list(plots), hint, narrowest
        self.redraw()

    def make_lines(self, width: int, height: int) -> list[Text]:
        if not self._plots:
            return list(Text(printable(self._hint), self.look("muted")).wrap(self.app.console, max(1, width)))
        first = self._plots[0]
        if isinstance(first, HeatMap):
            return self._stacked(width, height, least_height(first))
        if first.loops:
            return self._stacked(width, height, _LOWEST + len(first.loops))
        plots = self._plots[: max(1, width // self._narrowest)]
        each = (width + 2) // len(plots) - 2
        lines = [Text() for _ in range(height)]
        for plot in plots:
            for line, part in zip(lines, self._drawn(plot, each, height) + [Text() for _ in range(height)]):
                part.truncate(each, overflow="ellipsis", pad=True)
                line.append("  " if plot is not plots[0] else "").append_text(part)
        return lines

    def _stacked(self, width: int, height: int, lowest: int) -> list[Text]:
        plots = self._plots[: max(1, (height + 1) // (lowest + 1))]
        each, lines = (height + 1) // len(plots) - 1, []
        for plot in plots:
            lines += [*self._drawn(plot, width, each), Text()]
        return lines

    def _drawn(self, plot: Plot | HeatMap, width: int, height: int) -> list[Text]:
        muted = str(self.look("muted"))
        if isinstance(plot, HeatMap):
            return draw_heat(plot, width, height, muted)
        return draw(plot, width, height, self.colours, muted)
