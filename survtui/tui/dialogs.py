"""Questions that the app asks. Escape always answers None."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input

from survtui.errors import SurvtuiError, explain
from survtui.tui.matching import best_matches
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.tabs import Plain

_Answer = TypeVar("_Answer")


class LineInput(Input):
    def __init__(self, value: str = "", placeholder: str = "", *, takes_spaces: bool = True) -> None:
        super().__init__(value, placeholder, compact=True)
        self.cursor_blink = False  # a blinking cursor would keep an idle SSH connection busy
        self._takes_spaces = takes_spaces

    def on_paste(self, event: events.Paste) -> None:
        """Input's own handler, which comes next, would keep only the first line."""
        lines = event.text.splitlines()
        if len(lines) > 1:
            event.text = " ".join(line.strip() for line in lines if line.strip())

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return (self._takes_spaces or key != "space") and super().check_consume_key(key, character)


class Dialog(ModalScreen[_Answer | None]):
    BINDINGS = [Binding("escape", "answer(None)", "Cancel"), Binding("f1", "help", "Help")]
    KEYS = "Enter accepts   Esc cancels"
    HELP = "Typing replaces the text that is selected. Left, Right, Home and End move in it, and Ctrl+U clears it."

    def __init__(self, question: str) -> None:
        super().__init__()
        self.question = question

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Plain(self.question, classes="question")
            yield from self.parts()
            yield Plain(self.KEYS, classes="muted keys")

    def parts(self) -> Iterator[Widget]:
        raise NotImplementedError

    def action_help(self) -> None:
        keys = self.KEYS.replace("   ", "\n")
        self.app.push_screen(Read("Help", f"{self.question}\n\n{self.HELP}\n\n{keys}"))

    def action_answer(self, answer: Any) -> None:
        if self.is_current:
            self.dismiss(answer)


class Ask(Dialog[str]):
    """Buttons, each also chosen by its first letter. The first should be the safe one."""

    KEYS = "Press a button's first letter, or Enter   Esc cancels"
    HELP = "Left and Right move between the buttons, and Enter presses the one that is lit."
    BINDINGS = [Binding("left", "app.focus_previous"), Binding("right", "app.focus_next")]

    def __init__(self, question: str, *answers: str) -> None:
        super().__init__(question)
        self._answers = answers

    def parts(self) -> Iterator[Widget]:
        yield Horizontal(*(Button(answer, name=answer, compact=True) for answer in self._answers), classes="buttons")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_answer(event.button.name)

    def on_key(self, event: events.Key) -> None:
        for answer in self._answers:
            if event.key.lower() == answer[0].lower():
                event.stop()
                self.action_answer(answer)


class Prompt(Dialog[Any]):
    """`read` turns the text into the answer, or raises to say what is wrong with it."""

    def __init__(self, question: str, value: str = "", read: Callable[[str], Any] = str) -> None:
        super().__init__(question)
        self._value, self._read = value, read

    def parts(self) -> Iterator[Widget]:
        yield LineInput(self._value)
        yield Plain(classes="error")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.action_answer(self._read(event.value.strip()))
        except (SurvtuiError, OSError, RuntimeError) as error:
            self.query_one(".error", Plain).say(explain(error))


class Pick(Dialog[Any]):
    """A list that narrows as one types. With `ticked`, the answer is a list."""

    KEYS = "Type to narrow   ↑↓ move   Enter chooses   Esc cancels"
    HELP = (
        "Typing keeps the names that hold the text or, if there are none, those whose description does. "
        "Capitals and spaces do not count. PgUp and PgDn move by ten."
    )
    MATCHES_WIDELY = False
    BINDINGS = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("pageup", "move(-10)", priority=True),
        Binding("pagedown", "move(10)", priority=True),
        Binding("enter", "choose", priority=True),
        Binding("space", "tick", priority=True),
        Binding("ctrl+a", "tick_all", priority=True),
    ]

    def __init__(
        self, question: str, options: dict[str, str], current: str = "", ticked: Collection[str] | None = None
    ) -> None:
        super().__init__(question)
        self.options, self._current, self.shown = options, current, list(options)
        self._ticked = None if ticked is None else dict.fromkeys(ticked)
        if ticked is not None:
            self.KEYS = "Space ticks   ^A all   Type to narrow   Enter accepts   Esc cancels"

    def parts(self) -> Iterator[Widget]:
        yield LineInput(placeholder="Type to narrow the list", takes_spaces=self._ticked is None)
        self.grid = Grid(hint="Nothing matches.")
        self.grid.can_focus, self.grid.is_lit = False, True
        yield self.grid
        yield Plain(classes="muted detail")

    def on_mount(self) -> None:
        self.query_one(".dialog").styles.height = min(len(self.options), 23) + 10
        self.fill()
        self.grid.go_to(self.shown.index(self._current) if self._current in self.shown else 0)

    def fill(self) -> None:
        def cells(row: int) -> list[str | Text]:
            name = self.shown[row]
            if self._ticked is None:
                return [name, self.options[name]]
            box = "[x] " if name in self._ticked else "[ ] "
            return [box + name, self.options[name]]

        self.grid.show(["", ""], len(self.shown), cells)
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        detail = self.options[self.shown[self.grid.cursor]] if self.shown else ""
        self.query_one(".detail", Plain).say(detail if len(detail) > 36 else "")

    def on_input_changed(self, event: Input.Changed) -> None:
        shown = best_matches(event.value, self.options, self.MATCHES_WIDELY)
        if shown != self.shown:
            self.shown, self.grid.cursor = shown, 0
            self.fill()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._ticked is not None or not action.startswith("tick")

    def action_move(self, rows: int) -> None:
        self.grid.go_to(self.grid.cursor + rows)

    def _toggle(self, names: list[str]) -> None:
        assert self._ticked is not None
        if all(name in self._ticked for name in names):
            self._ticked = {name: None for name in self._ticked if name not in names}
        else:
            self._ticked |= dict.fromkeys(names)
        self.query_one(Input).select_all()
        self.fill()

    def action_tick(self) -> None:
        self._toggle(self.shown[self.grid.cursor : self.grid.cursor + 1])

    def action_tick_all(self) -> None:
        self._toggle(self.shown)

    def on_grid_chosen(self) -> None:
        if self._ticked is None:
            self.action_choose()
        else:
            self.action_tick()

    def action_choose(self) -> None:
        if self._ticked is not None:
            self.action_answer(list(self._ticked))
        elif self.shown:
            self.action_answer(self.shown[self.grid.cursor])


class Search(Pick):
    HELP = "Typing keeps the entries that hold every word, in their name or in their description."
    MATCHES_WIDELY = True


class PickFile(Pick):
    KEYS = "Type a name or a path   ↑↓ move   Enter opens   Esc cancels"
    HELP = "Enter on a folder goes into it, and ../ goes up. A path may start with / or ~."

    def __init__(
        self,
        question: str,
        suffixes: Collection[str],
        extras: dict[str, str],
        check: Callable[[Path], None] | None = None,
    ) -> None:
        """`check` raises to say what is wrong with a file."""
        super().__init__(question, {})
        self._check = check
        self._suffixes, self._extras, self._folder = suffixes, extras, Path.cwd()
        self._list()

    def _list(self) -> None:
        try:
            entries = sorted(path for path in self._folder.iterdir() if not path.name.startswith("."))
            files = {path.name: "" for path in entries if path.suffix.lower() in self._suffixes}
            self.options = {
                **files,
                **self._extras,
                **{f"{path.name}/": "" for path in entries if path.is_dir()},
                "../": "",
            }
        except OSError as error:
            self.options = {"../": explain(error)}
        self.shown = list(self.options)

    def on_mount(self, event: events.Mount) -> None:  # type: ignore[override]
        event.prevent_default()
        self.query_one(".dialog").styles.height = 28
        self.grid.hint = "Nothing here matches. Enter opens the path that you typed."
        self.fill()

    def on_grid_moved(self) -> None:
        self.query_one(".detail", Plain).say(f"In {self._folder}")

    def action_choose(self) -> None:
        field = self.query_one(Input)
        name = self.shown[self.grid.cursor] if self.shown else field.value.strip()
        if name in self._extras:
            return self.action_answer(name)
        try:
            path = (self._folder / Path(name).expanduser()).resolve()
            if path.is_file() or (".toml" in self._suffixes and (path / "run.json").is_file()):
                if self._check:
                    self._check(path)
                return self.action_answer(str(path))
            if not path.is_dir():
                return self.query_one(".detail", Plain).say(f"There is no {path}")
        except (SurvtuiError, OSError, RuntimeError, ValueError) as error:
            return self.query_one(".detail", Plain).say(explain(error))
        self._folder, field.value, self.grid.cursor = path, "", 0
        self._list()
        return self.fill()


class Read(Dialog[None]):
    KEYS = "↑↓ scroll   Esc closes"
    BINDINGS = [Binding("enter,q,f1", "answer(None)")]

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title)
        self._text = text

    def parts(self) -> Iterator[Widget]:
        yield VerticalScroll(Plain(self._text), classes="reading")

    def on_resize(self, event: events.Resize) -> None:
        self.query_one(".reading").styles.max_height = max(1, event.size.height - 8)
