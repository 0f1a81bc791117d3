"""What stands under a nested-loop plot in the terminal: a line for each factor, with its level in each scenario."""

from itertools import groupby

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from survtui.present.canvas import Canvas
from survtui.present.plots import Loop, Plot
from survtui.text import printable

_STEPS = "▁▂▃▄▅▆▇"


def loop_axis(plot: Plot, canvas: Canvas, margin: int, muted: str) -> list[Text]:
    marked = {canvas.column_of(tick) for tick in plot.x_ticks}
    axis = "".join("▲" if column in marked else "─" for column in range(canvas.columns))
    lines = [Text(f"{' ' * margin}└{axis}", muted)]
    for loop in plot.loops:
        name = Text(printable(loop.title), muted)
        name.truncate(margin, overflow="ellipsis", pad=True)
        lines.append(name.append(f" {_levels(loop, canvas.columns)}"))
    return lines


def _levels(loop: Loop, width: int) -> str:
    """By name if each has room, and otherwise as a staircase that rises with the level."""
    scenarios = ((np.arange(width) + 0.5) * len(loop.places) / width).astype(int)
    runs = [(place, len(list(run))) for place, run in groupby(loop.places[scenarios].tolist())]
    if all(cell_len(loop.levels[place]) < length for place, length in runs):
        return "".join(set_cell_size(f"▏{printable(loop.levels[place])}", length) for place, length in runs)
    highest = max(1, len(loop.levels) - 1)
    return "".join(_STEPS[place * (len(_STEPS) - 1) // highest] * length for place, length in runs)
