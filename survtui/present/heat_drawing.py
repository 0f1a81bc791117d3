"""A heat map as text. Cells hold their figures where there is room, and otherwise a shade that needs no colour."""

import math
import re

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from survtui.present.axes import label_line
from survtui.present.heat import HeatMap
from survtui.text import printable

# A terminal with 256 colours has each of these exactly.
_RISING = ("#eeeeee", "#afd7ff", "#87afff", "#5f87ff", "#005fd7", "#0000d7", "#000087")
_DIVERGING = ("#005fd7", "#5fafff", "#afd7ff", "#eeeeee", "#ffd7af", "#ff875f", "#d70000")
_RISING_SHADES, _DIVERGING_SHADES = "·:-=+*#", "≡=-·+*#"
_DARK = ("#005fd7", "#0000d7", "#000087", "#d70000")
_GAP, _WIDEST_CELL, _TALLEST_CELL, _HEADING_LINES = 1, 12, 3, 4


class _Scale:
    def __init__(self, heat: HeatMap) -> None:
        self.low, self.high = heat.limits()
        self.decimals = heat.decimals()
        self._low_sign = "≤" if heat.passes_low_end else ""
        self.colours, self.shades = _RISING, _RISING_SHADES
        if heat.centre is not None:
            self.colours, self.shades = _DIVERGING, _DIVERGING_SHADES

    def step(self, value: float) -> int:
        share = (value - self.low) / (self.high - self.low)
        return max(0, min(len(self.colours) - 1, int(share * len(self.colours))))

    def style(self, step: int) -> str:
        colour = self.colours[step]
        return f"{'#ffffff' if colour in _DARK else '#000000'} on {colour}"

    def figure(self, value: float) -> str:
        return re.sub(r"^(-?)0\.", r"\1.", f"{value:z.{self.decimals}f}").replace("-", "−")

    def legend(self, muted: str) -> Text:
        steps = [(f"{shade} ", self.style(step)) for step, shade in enumerate(self.shades)]
        return Text.assemble(
            (f"{self._low_sign}{self.figure(self.low)} ", muted), *steps, (f" {self.figure(self.high)}", muted)
        )


def least_height(heat: HeatMap) -> int:
    """That shows all of its rows."""
    return len(heat.row_labels) + _HEADING_LINES


def draw_heat(heat: HeatMap, width: int, height: int, muted: str) -> list[Text]:
    scale = _Scale(heat)
    margin = min(width // 3, max(map(cell_len, heat.row_labels)) + 2)
    room, rows = width - margin, height - _HEADING_LINES
    if rows < 1 or room < 12:
        return [Text("The chart needs a larger window.", muted)]
    marked_row, marked_column = heat.marked or (None, None)
    across = _window(len(heat.column_labels), room - _GAP, marked_column)
    down = _window(len(heat.row_labels), rows, marked_row)
    panels = dict(list(heat.panels.items())[: room // (len(across) + _GAP)])
    size = min(_WIDEST_CELL, (room // len(panels) - _GAP) // len(across))
    tall = min(_TALLEST_CELL, rows // len(down))
    spare = size - max(len(scale.figure(end)) for end in (scale.low, scale.high))
    has_figures = spare > 0
    scale.decimals += spare > 2

    def cell(value: float, is_middle: bool, is_marked: bool) -> tuple[str, str]:
        if not math.isfinite(value):
            return " " * size, ""
        step = scale.step(value)
        content = scale.figure(value) if has_figures else scale.shades[step]
        content = (content if is_middle else "").center(size)
        return content, scale.style(step) + (" bold underline" if is_marked and is_middle else "")

    panel_width = size * len(across)
    names = (set_cell_size(printable(name), panel_width + _GAP) for name in panels)
    ticks = {size * place + size // 2: printable(heat.column_labels[column]) for place, column in enumerate(across)}
    lines = [
        Text.assemble((f"{printable(heat.title)}   ", muted), scale.legend(muted)),
        Text(" " * margin + "".join(names), "bold"),
    ]
    for row in down:
        for part in range(tall):
            is_middle = part == (tall - 1) // 2
            label = f"{'▸' if row == marked_row else ' '}{printable(heat.row_labels[row])}" if is_middle else ""
            line = Text.assemble((set_cell_size(label, margin - 1) + " ", muted))
            for values in panels.values():
                for column in across:
                    is_marked = column == marked_column and marked_row in (row, None)
                    line.append(*cell(values[row, column], is_middle, is_marked))
                line.append(" " * _GAP)
            lines.append(line)
    tick_line = set_cell_size(label_line(ticks, panel_width), panel_width + _GAP)
    lines.append(Text(" " * margin + tick_line * len(panels), muted))
    lines.append(Text(printable(_caption(heat, len(down), len(across), len(panels))), muted))
    return lines


def _window(count: int, most: int, around: int | None) -> range:
    start = max(0, min((around or 0) - most // 2, count - most))
    return range(start, min(count, start + most))


def _caption(heat: HeatMap, rows: int, columns: int, panels: int) -> str:
    def part(shown: int, labels: list[str]) -> str:
        return f" ({shown} of {len(labels)})" if shown < len(labels) else ""

    down, across = part(rows, heat.row_labels), part(columns, heat.column_labels)
    caption = f"Down{down}: {heat.row_title}.  Across{across}: {heat.column_title}."
    if panels < len(heat.panels):
        caption += f"  {panels} of {len(heat.panels)} methods fit."
    return caption
