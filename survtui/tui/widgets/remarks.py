"""A few short paragraphs that share a limited number of lines."""

from rich.text import Text
from textual.geometry import Size

from survtui.tui.widgets.lines import Lines

_MORE = "… i explains"


class Remarks(Lines):
    """Each paragraph gets a line. Earlier ones get what is left, up to half of all unless alone. A cut is marked."""

    SCOPED_CSS = False
    DEFAULT_CSS = "Remarks { height: auto; padding: 0 2; } .-tall Remarks { margin-top: 1; }"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._paragraphs: list[Text] = []
        self._most_lines = 0

    def say(self, paragraphs: list[Text], most_lines: int) -> None:
        paragraphs = [paragraph for paragraph in paragraphs if paragraph][:most_lines]
        if (paragraphs, most_lines) == (self._paragraphs, self._most_lines):
            return
        self._paragraphs, self._most_lines = paragraphs, most_lines
        if len(self.make_lines(*self.size)) != self.size.height:
            self.clear_cached_dimensions()
            self.refresh(layout=True)
        self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.make_lines(width, 0))

    def make_lines(self, width: int, height: int) -> list[Text]:
        width = max(width, 2 * len(_MORE))
        spare, lines = self._most_lines - len(self._paragraphs), []
        longest = (self._most_lines + 1) // 2 if len(self._paragraphs) > 1 else self._most_lines
        for paragraph in self._paragraphs:
            wrapped = list(paragraph.wrap(self.app.console, width))
            kept = wrapped[: min(1 + spare, longest)]
            spare -= len(kept) - 1
            if len(kept) < len(wrapped):
                kept[-1].truncate(width - len(_MORE))
                kept[-1].rstrip()
                kept[-1].append(_MORE, self.look("accent"))
            lines += kept
        return lines
