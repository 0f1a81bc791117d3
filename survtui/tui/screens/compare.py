"""Two runs: what differs between their studies, and their numbers side by side."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from survtui.errors import InputError
from survtui.present.comparison import Comparison, SideBySide
from survtui.present.factor_words import short_names
from survtui.present.stats import Stat
from survtui.tui.dialogs import Pick
from survtui.tui.flow import flow
from survtui.tui.screens.page import AppScreen
from survtui.tui.widgets.grid import Grid
from survtui.tui.widgets.sheet_grid import compact, with_room_for_sign
from survtui.tui.widgets.tabs import Plain


class CompareScreen(AppScreen):
    AUTO_FOCUS = "#numbers"
    HELP = (
        "Above are the settings that differ, and below the numbers of both runs. – stands for what a run does not "
        f"have, and ! is followed by a count of failed replicates. {SideBySide.NOTE} Tab moves between the two tables."
    )
    BINDINGS = [
        Binding("escape", "app.pop_screen", "Back", tooltip="Close the comparison"),
        Binding("m", "measure", "Metric", tooltip="Choose the metric or measure"),
    ]

    def __init__(self, comparison: Comparison, stat_name: str = "") -> None:
        super().__init__()
        self._comparison = comparison
        self._differences = comparison.differences()
        self._stats = {stat.name: stat for stat in comparison.stats}
        self._stat_name = stat_name if stat_name in self._stats else next(iter(self._stats), "")

    def compose(self) -> ComposeResult:
        self._settings = Grid("differences", "The two studies have the same settings.", snug=True)
        self._title, self._numbers = Plain(classes="title"), Grid("numbers", snug=True)
        yield Plain(" compared with ".join(self._comparison.names), id="heading")
        yield from (self._settings, self._title, self._numbers)
        yield Plain(" ".join([*self._comparison.notes(), SideBySide.NOTE]), id="notes", classes="muted")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._settings.show_table(self._differences)
        self._settings.styles.height = min(len(self._differences), self.app.size.height // 3)
        if self._stats:
            self._show(self._stats[self._stat_name])

    def _show(self, stat: Stat) -> None:
        table = SideBySide(self._comparison, stat)
        labels = len(table.factors) + 1

        def cells(row: int) -> list[str]:
            texts = table.cells(table.pairs[row])
            return [*texts[:labels], *(with_room_for_sign(compact(figure)) for figure in texts[labels:])]

        headings = [*short_names(table.factors), "method", *(f" {name}" for name in table.headings[labels:])]
        self._stat_name = stat.name
        self._title.say(f"{stat.title}, ± standard error")
        self._numbers.show(headings, len(table.pairs), cells, frozen=labels)

    @flow
    async def action_measure(self) -> None:
        if not self._stats:
            raise InputError("The runs have no metric or measure in common.")
        options = {name: stat.title for name, stat in self._stats.items()}
        if name := await self.ask(Pick("Compare which metric?", options, self._stat_name)):
            self._show(self._stats[name])
