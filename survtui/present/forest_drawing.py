"""A forest plot, as text."""

from rich.cells import cell_len
from rich.text import Text

from survtui.present.axes import label_line
from survtui.present.fit_charts import Effect, ForestChart, initials
from survtui.text import aligned

_LONGEST_NAME, _SHORTEST_TERM = 30, 14
_NARROWEST, _ENOUGH = 12, 28  # columns for the bars
_MOST_SPACING = 4


class _Scale:
    def __init__(self, chart: ForestChart, width: int) -> None:
        self._low, self._high = chart.log_range()
        self.width = width
        self.labels = {self.column_of(place): label for place, label in chart.ticks(least_gap=6 / width).items()}

    def column_of(self, log_ratio: float) -> int:
        share = (log_ratio - self._low) / (self._high - self._low)
        return round(min(max(share, 0), 1) * (self.width - 1))

    def bar(self, effect: Effect | None) -> str:
        """An arrow ends an interval that runs off the axis."""
        cells, null = [" "] * self.width, self.column_of(0)
        cells[null] = "│"
        if effect is None:
            return "".join(cells)
        lower, upper = self.column_of(effect.lower), self.column_of(effect.upper)
        cells[lower : upper + 1] = "─" * (upper + 1 - lower)
        cells[lower] = "◄" if effect.lower < self._low else "├"
        cells[upper] = "►" if effect.upper > self._high else "┤"
        if effect.lower < 0 < effect.upper:
            cells[null] = "┼"
        cells[self.column_of(effect.value)] = "●"
        return "".join(cells)


def _words(chart: ForestChart, width: int) -> list[list[str]]:
    """The bars matter more than their limits in figures."""
    rows = [["term", initials(chart.ratio_name), "95% interval"]]
    for effect in chart.effects:
        room = max(_SHORTEST_TERM, _LONGEST_NAME - len(effect.qualifiers))
        term = effect.term if len(effect.term) <= room else f"{effect.term[: room // 2]}…{effect.term[1 - room // 2 :]}"
        rows.append([term + effect.qualifiers, *effect.ratios()])
    if width - _width_of(rows) < _ENOUGH:
        return [row[:2] for row in rows]
    return rows


def _width_of(words: list[list[str]]) -> int:
    return sum(max(map(cell_len, column)) + 2 for column in zip(*words))


def _scale_beside(words: list[list[str]], chart: ForestChart, width: int) -> _Scale:
    return _Scale(chart, max(_NARROWEST, width - _width_of(words)))


def cells(chart: ForestChart, width: int) -> list[list[str]]:
    """A table whose last column has the bars, under their scale."""
    words = _words(chart, width)
    scale = _scale_beside(words, chart, width)
    bars = [label_line(scale.labels, scale.width), *map(scale.bar, chart.effects)]
    return [[*row, bar] for row, bar in zip(words, bars)]


def draw(chart: ForestChart, width: int, height: int, colour: str, muted: str) -> list[Text]:
    """The same, spread over the height, with an axis below."""
    words = _words(chart, width)
    scale = _scale_beside(words, chart, width)
    heading, *rows = aligned([*row, "|"] for row in words).splitlines()
    indent = " " * (cell_len(heading) - 1)
    spacing = max(1, min(_MOST_SPACING, (height - 3) // len(rows)))
    lines = [Text(heading[:-1], muted)]
    for row, effect in zip(rows, chart.effects):
        gap = [Text(indent + scale.bar(None), muted) for _ in range(spacing - 1)]
        lines += [*gap[: spacing // 2], Text.assemble(row[:-1], (scale.bar(effect), colour)), *gap[spacing // 2 :]]
    axis = "".join("┬" if column in scale.labels else "─" for column in range(scale.width))
    return [*lines, Text(indent + axis, muted), Text(indent + label_line(scale.labels, scale.width), muted)]
