"""One plot, or several side by side."""

from rich.text import Text

from survtui.present.drawing import draw
from survtui.present.plots import Plot
from survtui.text import printable
from survtui.tui.widgets.lines import Lines

# Each stays distinct when a terminal has only 16 colours.
_ON_DARK = ("#5fafff", "#ffaf00", "#5fd75f", "#ff5fd7", "#00d7d7", "#ff5f5f", "#d0d0d0")
_ON_LIGHT = ("#0040d0", "#c04000", "#007a1f", "#a000a0", "#007a87", "#806000", "#303030")
_NARROWEST = 24


class Chart(Lines):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._plots: list[Plot] = []
        self._hint = ""

    def show(self, *plots: Plot, hint: str = "") -> None:
        self._plots, self._hint = list(plots), hint
        self.redraw()

    @property
    def colours(self) -> tuple[str, ...]:
        return _ON_DARK if self.app.current_theme.dark else _ON_LIGHT

    def make_lines(self, width: int, height: int) -> list[Text]:
        if not self._plots:
            return list(Text(printable(self._hint), self.look("muted")).wrap(self.app.console, max(1, width)))
        plots = self._plots[: max(1, width // _NARROWEST)]
        each = (width + 2) // len(plots) - 2
        lines = [Text() for _ in range(height)]
        for plot in plots:
            drawn = draw(plot, each, height, self.colours, str(self.look("muted")))
            for line, part in zip(lines, drawn + [Text() for _ in range(height)]):
                part.truncate(each, overflow="ellipsis", pad=True)
                line.append("  " if plot is not plots[0] else "").append_text(part)
        return lines
