"""A widget made of lines of text, of which only those that changed are sent to the terminal."""

from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Lines(Widget):
    COMPONENT_CLASSES = {
        "lines--muted",
        "lines--accent",
        "lines--good",
        "lines--bad",
        "lines--cursor",
        "lines--heading",
    }
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Text] | None = None
        self._drawn_size = self.size

    def make_lines(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def look(self, name: str) -> Style:
        style = self.get_component_rich_style(f"lines--{name}")
        return style if name == "cursor" else Style(color=style.color, bold=style.bold, dim=style.dim)

    def redraw(self) -> None:
        before = self._lines
        if before is None or not self.size or self.size != self._drawn_size:
            self._lines = None
            self.refresh()
            return
        after = self._lines = self.make_lines(*self.size)
        for y in range(max(len(before), len(after))):
            if [(line, line.style) for line in before[y : y + 1]] != [(line, line.style) for line in after[y : y + 1]]:
                self.refresh(Region(0, y, self.size.width, 1))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines = None

    def render_line(self, y: int) -> Strip:
        if self._lines is None or self.size != self._drawn_size:
            self._lines, self._drawn_size = self.make_lines(*self.size), self.size
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        line = Text.assemble(self._lines[y])
        line.truncate(self.size.width, overflow="ellipsis", pad=True)
        return Strip(line.render(self.app.console)).apply_style(self.rich_style)
