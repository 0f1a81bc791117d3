"""A row of tabs, and plain text that is never read as markup."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.widgets import Static

from survtui.text import printable
from survtui.tui.widgets.lines import Lines


class Plain(Static):
    def __init__(self, text: str = "", id: str | None = None, classes: str | None = None) -> None:
        super().__init__(printable(text), markup=False, id=id, classes=classes)
        self.text = text

    def say(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update(printable(text))


class Tabs(Lines):
    """The current tab is in brackets as well as in colour."""

    @dataclass
    class Clicked(Message):
        tabs: "Tabs"
        name: str

    def __init__(self, names: Sequence[str], current: str, id: str | None = None, lead: str = "") -> None:
        super().__init__(id)
        self.names, self.current, self._lead = list(names), current, lead
        self.flagged, self.trail = "", ""
        self._ends: list[tuple[int, str]] = []

    def label(self, name: str) -> str:
        if name == self.flagged:
            return f"{name}!"
        return name

    def _look_of(self, name: str) -> Style:
        if name == self.flagged:
            return self.look("bad")
        if name == self.current:
            return self.look("accent")
        return self.look("muted")

    def after(self, steps: int) -> str:
        return self.names[(self.names.index(self.current) + steps) % len(self.names)]

    def make_lines(self, width: int, height: int) -> list[Text]:
        line, self._ends = Text.assemble((self._lead, self.look("accent") + Style(bold=True))), []
        for name in self.names:
            if name == self.current:
                line.append(f"[{self.label(name)}]", self._look_of(name) + Style(bold=True))
            else:
                line.append(f" {self.label(name)} ", self._look_of(name) + Style(bold=False))
            self._ends.append((line.cell_len, name))
        trail = Text(printable(self.trail))
        if (room := width - line.cell_len - 2) > 3:
            trail.truncate(room, overflow="ellipsis")
            line.append(" " * (width - line.cell_len - trail.cell_len - 1)).append_text(trail)
        return [line]

    def on_click(self, event: events.Click) -> None:
        if event.x >= len(self._lead) and (name := next((name for end, name in self._ends if event.x < end), None)):
            self.post_message(self.Clicked(self, name))
