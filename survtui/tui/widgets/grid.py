"""A table that asks only for the rows in view, so that its cost does not grow with the study."""

import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message

from survtui.text import printable, with_signs_aligned
from survtui.tui.widgets.lines import Lines

Cell = str | Text
_GAP = 2
_WIDEST = 110


class Grid(Lines, can_focus=True):
    BINDINGS = [
        Binding("up,k", "move(-1)", "Up", show=False, system=True),
        Binding("down,j", "move(1)", "Down", show=False, system=True),
        Binding("pageup", "page(-1)", "Page up", show=False, system=True),
        Binding("pagedown", "page(1)", "Page down", show=False, system=True),
        Binding("home", "move(-100000000)", "First row", show=False, system=True),
        Binding("end", "move(100000000)", "Last row", show=False, system=True),
        Binding("left", "slide(-1)", "Columns to the left", show=False, system=True),
        Binding("right", "slide(1)", "Columns to the right", show=False, system=True),
    ]

    @dataclass
    class Moved(Message):
        grid: "Grid"

    @dataclass
    class Chosen(Message):
        grid: "Grid"

    @dataclass
    class PassedEnd(Message):
        grid: "Grid"
        direction: int

    @dataclass
    class HeadingClicked(Message):
        grid: "Grid"
        column: int

    def __init__(self, id: str | None = None, hint: str = "", snug: bool = False) -> None:
        super().__init__(id)
        self._is_snug = snug  # no taller than its rows, so that what follows comes right after them
        self.hint, self.cursor, self.count = hint, 0, 0
        self._headings: list[str] = []
        self._cells: Callable[[int], Sequence[Cell]] = lambda _: []
        self._known: dict[int, list[Text]] = {}
        self._widths: dict[int, int] = {}
        self._frozen = self._top = self._slid = self._snug_to = 0
        self._tied: Collection[int] = ()
        self._is_cut = False
        self.titles: dict[int, str] = {}  # rows that head a group, over which the cursor passes
        self.is_sortable = False  # a click on a heading is reported, where otherwise it slides the columns
        self.last_line: Callable[[], Sequence[str]] | None = None  # cells that stay below the rows
        self._in_view: list[tuple[int, int]] = []
        self.is_lit = False  # shows its cursor though something else has the focus

    def show(
        self,
        headings: Sequence[str],
        count: int,
        cells: Callable[[int], Sequence[Cell]],
        frozen: int = 1,
        tied: Collection[int] = (),
    ) -> None:
        """The first `frozen` columns stay in place when the others slide. A `tied` one goes with the one before it."""
        if (list(headings), frozen, tied) != (self._headings, self._frozen, self._tied):
            self._widths, self._slid = {}, 0
        self._headings, self.count, self._cells, self._frozen, self._known = (list(headings), count, cells, frozen, {})
        self._tied = tied
        self.cursor = max(0, min(self.cursor, count - 1))
        height = count + 1 + bool(self.last_line) if count else 0
        if self._is_snug and height != self._snug_to:
            self.styles.max_height, self._snug_to = height or None, height
        self.redraw()

    def forget_widths(self) -> None:
        self._widths = {}

    def show_table(self, table: Sequence[Sequence[str]], frozen: int = 1) -> None:
        self._widths, table = {}, with_signs_aligned(table)
        self.show(
            table[0] if table else [],
            max(0, len(table) - 1),
            lambda row: table[row + 1],
            frozen,
        )

    def _row(self, index: int) -> list[Text]:
        if index not in self._known:
            self._known[index] = [
                cell if isinstance(cell, Text) else Text(printable(cell).replace("\n", " "))
                for cell in self._cells(index)
            ]
        return self._known[index]

    def make_lines(self, width: int, height: int) -> list[Text]:
        if not self.count:
            return [
                Text(f"  {line}", self.look("muted"))
                for line in textwrap.wrap(printable(self.hint), max(10, width - 4))
            ]
        room = max(1, height - 1 - bool(self.last_line))
        highest = self.cursor - 1 if self.cursor - 1 in self.titles else self.cursor
        self._top = max(0, min(self._top, highest, self.count - room), self.cursor - room + 1)
        rows = {index: self._row(index) for index in range(self._top, min(self.count, self._top + room))}
        last = [[Text(cell) for cell in self.last_line()]] if self.last_line else []
        columns = self._in_view = self._columns_in_view([*rows.values(), *last], width - 4)

        def joined(start: str, cells: Sequence[Text]) -> Text:
            line = Text(start)
            for column, size in columns:
                cell = cells[column].copy()
                cell.truncate(size, overflow="ellipsis", pad=True)
                line.append_text(cell).append(" " * _GAP)
            line.truncate(width - 2, pad=True)
            return line

        headings = [Text(printable(heading)) for heading in self._headings]
        lines = [joined("‹ " if self._slid else "  ", headings).append(" ›" if self._is_cut else "")]
        lines[0].stylize(self.look("heading"))
        thumb = range(self._top * room // self.count, -(-(self._top + room) * room // self.count))
        for place, (index, cells) in enumerate(rows.items()):
            line = joined("▸ " if index == self.cursor else "  ", cells)
            if index in self.titles:
                line = Text.assemble((self.titles[index], self.look("heading")))
                line.pad_left(1)
                line.truncate(width - 2, pad=True)
            if index == self.cursor and (self.has_focus or self.is_lit):
                line.stylize(self.look("cursor"))
            if self.count > room:
                line.append(" ┃" if place in thumb else " │", self.look("muted"))
            lines.append(line)
        return lines + [Text.assemble(joined("  ", cells), style=self.look("muted")) for cells in last]

    def _starts(self) -> list[int]:
        """The columns that can come first after the frozen ones."""
        return [column for column in range(self._frozen, len(self._headings)) if column not in self._tied]

    def _columns_in_view(self, rows: list[list[Text]], room: int) -> list[tuple[int, int]]:
        """The table slides back as far as it can without hiding its last column."""
        while self._slid:
            _, is_cut = self._fitting(rows, room, self._slid - 1)
            if is_cut:
                break
            self._slid -= 1
        columns, self._is_cut = self._fitting(rows, room, self._slid)
        return columns

    def _fitting(self, rows: list[list[Text]], room: int, slid: int) -> tuple[list[tuple[int, int]], bool]:
        """The columns that fit, with their widths, and whether any is cut off.

        A width never shrinks, so a live table holds still.
        """
        columns, whole, is_cut = list[tuple[int, int]](), room, False
        first = self._starts()[slid] if slid else self._frozen
        order = (*range(self._frozen), *range(first, len(self._headings)))
        for column in order:
            size = max(
                self._widths.get(column, 1), cell_len(self._headings[column]), *(row[column].cell_len for row in rows)
            )
            size = self._widths[column] = min(size, _WIDEST)
            if column < self._frozen < len(self._headings):
                size = min(size, max(4, whole * 3 // 5 // self._frozen))
            if size > room:
                is_wide_text = size > 24 and room > 12
                is_cut = column != order[-1] or len(columns) > self._frozen or not is_wide_text
                if column in self._tied and len(columns) > self._frozen + 1:
                    columns.pop()
                elif is_wide_text or (len(columns) <= self._frozen and room > 0):
                    columns.append((column, room))
                break
            columns.append((column, size))
            room -= size + _GAP
        return columns, is_cut

    def go_to(self, row: int) -> None:
        row = max(0, min(self.count - 1, row))
        if row in self.titles:
            is_passed_upwards = 0 < row < self.cursor
            row += -1 if is_passed_upwards else 1
        if row != self.cursor:
            self.cursor = row
            self.redraw()
            self.post_message(self.Moved(self))

    def action_move(self, rows: int) -> None:
        if abs(rows) == 1 and not 0 <= self.cursor + rows < self.count:
            self.post_message(self.PassedEnd(self, rows))
        self.go_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.go_to(self.cursor + pages * max(1, self.size.height - 2))

    def action_slide(self, columns: int) -> None:
        self._slid = max(0, min(self._slid + columns, len(self._starts()) - 1))
        self.make_lines(*self.size)  # takes back a step too far, also if the table has not been painted yet
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if (place := event.get_content_offset(self)) is None:
            return
        if place.y == 0:
            self._click_heading(place.x)
        elif self._top + place.y - 1 < self.count and not (self.last_line and place.y == self.size.height - 1):
            self.go_to(self._top + place.y - 1)
            if event.chain == 2:
                self.post_message(self.Chosen(self))

    def _click_heading(self, x: int) -> None:
        """The arrows at either end always slide."""
        start = _GAP
        for column, size in self._in_view if self.is_sortable and x < self.size.width - _GAP else ():
            if start <= x < start + size + _GAP:
                self.post_message(self.HeadingClicked(self, column))
                return
            start += size + _GAP
        self.action_slide(1 if x > self.size.width // 2 else -1)

    def on_mouse_scroll_down(self) -> None:
        self.go_to(self.cursor + 2)

    def on_mouse_scroll_up(self) -> None:
        self.go_to(self.cursor - 2)

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.redraw()
