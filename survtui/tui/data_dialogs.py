"""The Data screen's dialogs. Most have their answer tried in the helper process, and stay open if it fails."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from typing import Any, TypeAlias

from rich.cells import cell_len
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input

from survtui.errors import SurvtuiError, explain
from survtui.text import count
from survtui.tui.data_choices import PatientField
from survtui.tui.dialogs import Dialog, LineInput, Pick, PickFile, Prompt
from survtui.tui.flow import flow
from survtui.tui.widgets.tabs import Plain

Attempt: TypeAlias = Callable[[Any], Awaitable[object]]
DATA_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"}
_LONGEST_LABEL = 26


class _Trying(Dialog[Any]):
    """`attempt` does the work with the answer, or raises to say what is wrong with it."""

    DEFAULT_CSS = "_Trying .error { max-height: 6; }"
    attempt: Attempt

    def action_answer(self, answer: Any) -> None:
        if answer is None:
            super().action_answer(None)
        else:
            self._try(answer)

    @flow
    async def _try(self, answer: Any) -> None:
        message = self.query_one(".error", Plain)
        message.say("Working…")
        message.add_class("muted")
        try:
            await self.attempt(answer)
        except SurvtuiError as error:
            message.remove_class("muted")
            message.say(explain(error))
        else:
            super().action_answer(answer)


class OpenFile(_Trying, PickFile):
    def __init__(self, question: str, suffixes: Collection[str], extras: dict[str, str], attempt: Attempt) -> None:
        super().__init__(question, suffixes, extras)
        self.attempt = attempt

    def parts(self) -> Iterator[Widget]:
        yield from super().parts()
        yield Plain(classes="error")


class ExtendText(_Trying, Prompt):
    """Typing adds to the text."""

    HELP = "Left, Right, Home and End move in the text, and Ctrl+U clears it."

    def __init__(self, question: str, value: str, attempt: Attempt) -> None:
        super().__init__(question, value)
        self.attempt = attempt

    def parts(self) -> Iterator[Widget]:
        for part in super().parts():
            if isinstance(part, Input):
                part.select_on_focus = False
            yield part


class PickValues(Pick):
    """Some values of the event column. With none ticked, Enter takes the one that the user has typed or must give."""

    def __init__(self, question: str, counts: dict[str, int], ticked: Collection[str], is_needed: bool) -> None:
        super().__init__(question, counted(counts), ticked=ticked)
        self._is_needed = is_needed

    def action_answer(self, answer: Any) -> None:
        if answer == [] and (self._is_needed or self.shown != list(self.options)):
            answer = self.shown[self.grid.cursor : self.grid.cursor + 1]
            if not answer:
                return
        super().action_answer(answer)


def counted(counts: dict[str, int]) -> dict[str, str]:
    return {value: count(rows, "row") for value, rows in counts.items()}


class PatientForm(_Trying):
    """Its answer has a text for each field."""

    KEYS = "Tab or ↑↓ move   Enter predicts   Esc cancels"
    HELP = (
        "Typing replaces a value. The first letters of a level are enough. "
        "A field starts at the median, or the commonest level, of the fitted rows."
    )
    BINDINGS = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]
    DEFAULT_CSS = """
    PatientForm VerticalScroll { height: auto; max-height: 60vh; }
    PatientForm Horizontal { height: 1; }
    PatientForm Horizontal > Plain { text-wrap: nowrap; text-overflow: ellipsis; }
    PatientForm Horizontal:focus-within > .label { text-style: bold underline; color: $text-primary; }
    PatientForm Horizontal > .muted { width: 1fr; padding-left: 2; }
    PatientForm Horizontal > LineInput { width: 16; }
    PatientForm Horizontal > LineInput:focus { background: $primary 25%; }
    """

    def __init__(self, fields: list[PatientField], attempt: Attempt) -> None:
        super().__init__("Predict for a new patient")
        self._fields, self.attempt = fields, attempt

    def parts(self) -> Iterator[Widget]:
        width = min(_LONGEST_LABEL, max(cell_len(field.name) for field in self._fields)) + 2
        rows = []
        for field in self._fields:
            label = Plain(field.name, classes="label")
            label.styles.width = width
            rows.append(Horizontal(label, LineInput(field.value), Plain(field.hint, classes="muted")))
        yield VerticalScroll(*rows, can_focus=False)
        yield Plain(classes="error")

    def on_input_submitted(self) -> None:
        typed = [line.value.strip() for line in self.query(LineInput)]
        self.action_answer([_completed(text, field.levels) for text, field in zip(typed, self._fields)])


def _completed(typed: str, levels: tuple[str, ...]) -> str:
    """A number is never the start of another."""
    starting = [level for level in levels if level.casefold().startswith(typed.casefold())]
    if typed and len(starting) == 1 and not starting[0].replace(".", "").isdigit():
        return starting[0]
    return typed
