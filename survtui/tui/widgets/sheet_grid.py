"""A table of results, written as tightly as a terminal needs."""

import re

from rich.cells import cell_len
from rich.text import Text

from survtui.present.decimals import BEST_MARK, FAILED_MARK, OFF_MARK
from survtui.present.sheet import Entry, Field, Role
from survtui.text import printable
from survtui.tui.widgets.grid import Cell, Grid

WRONG_WAY_MARK = "‡"  # in place of a remark that a narrow table has no room for


def compact(figure: str) -> str:
    return re.sub(r"(?<![\d.])0\.", ".", figure).replace("-", "−")


def with_room_for_sign(figure: str) -> str:
    if figure.startswith("−"):
        return figure
    return f" {figure}"


def _whole_digits(value: str) -> int:
    """Those before the point, by which a column's points are lined up."""
    whole, point, _ = compact(value).partition(".")
    return len(whole.removeprefix("−")) if point else 0


class SheetGrid(Grid):
    """Headings are in words if there is room.

    Where errors would push a main column out of view, those of the cursor's row go in a line below the table.
    """

    def __init__(self, id: str | None = None, hint: str = "") -> None:
        super().__init__(id, hint, snug=True)
        self.fields: list[Field] = []
        self.entries: list[Entry] = []
        self._error_name = ""
        self._has_errors_apart = False
        self._whole_digits: dict[Field, int] = {}

    @property
    def entry(self) -> Entry | None:
        return self.entries[min(self.cursor, len(self.entries) - 1)] if self.entries else None

    @property
    def _reach(self) -> int:
        """About as many rows as are in view. A live table works out no more, so that keys are answered at once."""
        return max(1, self.app.size.height // 3)

    def show_sheet(self, fields: list[Field], entries: list[Entry], error_name: str = "") -> None:
        """With `error_name`, which labels that line, the errors may be set apart."""
        self.fields, self.entries, self._error_name = fields, entries, error_name
        self._whole_digits = {field: self._widest_whole(field) for field in fields if field.role is Role.FIGURE}
        had_errors_apart, self._has_errors_apart = self._has_errors_apart, False
        widths = {field: self._widest_cell(field) for field in fields}
        in_words = sum(max(cell_len(field.title) + field.is_signed, widths[field]) + 2 for field in fields)
        tight = sum(max(cell_len(field.heading), widths[field]) + 2 for field in fields if not field.is_extra)
        room = self.app.size.width - 2
        self._has_errors_apart = bool(error_name) and tight > room
        if self._has_errors_apart != had_errors_apart:
            self.forget_widths()
        names = [field.title if in_words + len("scenario  ") <= room else field.heading for field in fields]
        labels = sum(field.role is Role.LABEL for field in fields)
        start = [] if labels else ["scenario"]
        headings = [*start, *(" " * field.is_signed + name for field, name in zip(fields, names))]
        tied = [place for place, field in enumerate(fields, len(start)) if field.role is Role.PUBLISHED]

        def cells(index: int) -> list[Cell]:
            return [*(["all"] if start else []), *(self.cell(field, entries[index]) for field in fields)]

        self.last_line = self._errors if self._has_errors_apart else None
        self.show(headings, len(entries), cells, frozen=max(1, labels), tied=tied)

    def field_at(self, column: int) -> Field | None:
        place = column - (not any(field.role is Role.LABEL for field in self.fields))
        return self.fields[place] if place >= 0 else None

    def figures_near_cursor(self) -> str:
        """As they are shown, with their marks."""
        rows = map(self._row, range(max(0, self.cursor - self._reach), min(self.count, self.cursor + self._reach)))
        cells = (pair for row in rows for pair in zip(reversed(self.fields), reversed(row)))
        return "".join(cell.plain for field, cell in cells if field.role is Role.FIGURE)

    def _widest_whole(self, field: Field) -> int:
        return max((_whole_digits(field.show(entry).value) for entry in self.entries[: self._reach]), default=0)

    def _widest_cell(self, field: Field) -> int:
        return max((self.cell(field, entry).cell_len for entry in self.entries[: self._reach]), default=0)

    def cell(self, field: Field, entry: Entry) -> Text:
        shown = field.show(entry)._replace(failed=0)
        if self._has_errors_apart:
            shown = shown._replace(error="", remark=WRONG_WAY_MARK if shown.remark else "")
        figure = printable(shown.in_full()).replace("\n", " ")
        if field.role is Role.LABEL or field.key == "horizon":
            return Text(figure)
        figure = compact(figure)
        if field.is_signed:
            figure = with_room_for_sign(figure)
        figure = " " * (self._whole_digits.get(field, 0) - _whole_digits(shown.value)) + figure
        if field.role is Role.PUBLISHED:
            return Text.assemble((figure, self.look("muted")))
        if FAILED_MARK in shown.marks or OFF_MARK in shown.marks:
            return Text.assemble((figure, self.look("bad")))
        if BEST_MARK in shown.marks:
            return Text.assemble((figure, self.look("good")))
        return Text(figure)

    def _errors(self) -> list[str]:
        entry, cells = self.entry, []
        assert entry
        for field in self.fields:
            if field.key == "method" and field.role is Role.LABEL:
                cells.append(f"± {self._error_name}")
            else:
                cells.append(" " * field.is_signed + compact(field.show(entry).error))
        return cells
