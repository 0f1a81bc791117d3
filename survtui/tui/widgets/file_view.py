"""The study file as the forms write it, in whatever room a form leaves."""

import re

from rich.text import Text

from survtui.editing.forms import section_of
from survtui.text import printable
from survtui.tui.widgets.lines import Lines

_HEADING = re.compile(r"\[+\s*(\w+)")
_FEWEST_LINES = 14


class FileView(Lines):
    _text = _section = ""

    def show(self, text: str, section: str) -> None:
        self._text, self._section = text, section
        self.redraw()

    def make_lines(self, width: int, height: int) -> list[Text]:
        if height < _FEWEST_LINES:
            return []
        lines, own, section = list[Text](), [], "Study"
        for line in self._text.splitlines():
            if heading := _HEADING.match(line):
                section = section_of(heading[1])
            if section == self._section:
                own.append(len(lines))
            shown = Text(printable(line), "" if section == self._section else self.look("muted"))
            lines += shown.wrap(self.app.console, max(1, width))
        room = height - 2
        start = max(0, min([*own[:1], len(lines) - room]))
        title = Text("The study file, which Ctrl+O opens ".ljust(width, "─"), self.look("muted"))
        return [Text(), title, *lines[start : start + room]]
