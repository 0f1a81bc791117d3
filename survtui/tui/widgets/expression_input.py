"""A line of text in which Tab completes the name that is being typed."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.suggester import SuggestionReady

from survtui.editing.completion import completions
from survtui.tui.dialogs import LineInput


class ExpressionInput(LineInput):
    BINDINGS = [Binding("tab", "complete", show=False)]

    def __init__(self, value: str, placeholder: str, vocabulary: Sequence[str]) -> None:
        super().__init__(value, placeholder)
        self._vocabulary = vocabulary

    def offers(self) -> dict[str, str]:
        """For the word that ends at the cursor: each name, and the text up to the cursor with it."""
        following = self.value[self.cursor_position :][:1]
        if not self.selection.is_empty or following.isalnum():
            return {}
        return completions(self.value[: self.cursor_position], self._vocabulary)

    def on_input_changed(self) -> None:
        first = next(iter(self.offers().values()), "")
        if self.cursor_at_end and first.startswith(self.value):
            self.post_message(SuggestionReady(self.value, first))

    def action_complete(self) -> None:
        if offers := self.offers():
            self.replace(next(iter(offers.values())), 0, self.cursor_position)
        else:
            self.screen.focus_next()
