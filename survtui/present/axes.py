"""The range, ticks and labels of a text chart's axes."""

import math
from collections.abc import Collection
from itertools import pairwise

import numpy as np
from rich.cells import cell_len

from survtui.arrays import Array


def range_of(parts: list[Array]) -> tuple[float, float]:
    """The lowest and highest finite value, moved apart if they are equal."""
    values = np.concatenate([np.zeros(0), *parts])
    values = values[np.isfinite(values)].clip(-1e300, 1e300)
    if not len(values):
        return 0, 1
    low, high = values.min(), values.max()
    if high - low > 1e-9 * max(abs(low), abs(high), 1e-290):
        return low, high
    return low - 0.5 - abs(low) / 20, high + 0.5 + abs(high) / 20


def round_ticks(low: float, high: float, most_steps: int) -> dict[float, str]:
    """Evenly spaced round numbers in the range, with their labels."""
    power = 10.0 ** math.floor(math.log10((high - low) / most_steps))
    step = next(size * power for size in (1, 2, 2.5, 5, 10, 20) if (high - low) / (size * power) <= most_steps)
    ticks = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {tick: f"{tick:z.6g}" for tick in ticks.tolist()}


def label_line(labels: dict[int, str], width: int) -> str:
    """Labels centred on their columns. One that would touch an earlier one is left out."""
    placed: list[tuple[int, str]] = []
    for column, label in labels.items():
        start = max(0, min(width - cell_len(label), column - cell_len(label) // 2))
        if all(start > other + cell_len(text) or other > start + cell_len(label) for other, text in placed):
            placed.append((start, label))
    line = ""
    for start, label in sorted(placed):
        line += " " * (start - cell_len(line)) + label
    return line


def axis_line(tick_columns: Collection[int], name: str, width: int) -> str:
    """A horizontal axis, with its name in the last gap between ticks that has room for it."""
    line = "".join("┬" if column in tick_columns else "─" for column in range(width))
    label = f" {name} "
    size = cell_len(label)
    if not name or size >= width // 2 + 4:
        return line
    gaps = list(pairwise(sorted([0, *tick_columns, width])))
    roomy = [(start, end) for start, end in gaps if end - start > size]
    start, end = (roomy or gaps)[-1]
    at = max(0, min(width - size, (start + end + 1 - size) // 2))
    return line[:at] + label + line[at + size :]
