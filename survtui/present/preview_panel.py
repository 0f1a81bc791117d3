"""What the panel beside the forms shows, and how that is divided where room is short."""

import math
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from rich.text import Text

from survtui import text
from survtui.present.design import LookFacts
from survtui.present.drawing import draw
from survtui.present.plots import Plot

Topic = Literal["words", "curves", "timeline", "truths", "figures"]
_TOPICS: tuple[Topic, ...] = ("words", "curves", "timeline", "truths", "figures")
_LEAST_CHART_HEIGHT = 8
_ROOMY_HEIGHT = 30  # from which blocks have a line between them
_WIDE = 70


@dataclass
class Previewed:
    """One scenario. `truths` has each estimand's true value in figures, and its meaning."""

    name: str
    levels: str
    warnings: list[str]
    words: list[str]
    plots: list[Plot]
    accrual: float
    looks: list[LookFacts]
    truths: dict[str, tuple[str, str]]
    figures: list[tuple[str, str]]


class Styles(NamedTuple):
    colours: Sequence[str]
    muted: str
    heading: str
    warning: str = ""


class _Block(NamedTuple):
    topic: Topic
    height: int
    lines: Callable[[int], list[Text]]  # at this height or, for a chart, more
    is_sequel: bool = False  # it goes on from the block before, which filled a page


def pages_of(shown: Previewed, first: Sequence[Topic], width: int, height: int, styles: Styles) -> list[list[Text]]:
    """Everything on one page if it fits. Otherwise the `first` topics open the first page."""
    gap = int(height >= _ROOMY_HEIGHT)
    top = _top_of_every_page(shown, width, styles)[: height // 2]
    height -= len(top)
    blocks = _blocks(shown, width, max(1, height), styles)
    pages = _packed(blocks, height, gap)
    if len(pages) > 1:
        order = [*first, *_TOPICS]
        pages = _packed(sorted(blocks, key=lambda block: order.index(block.topic)), height, gap)
    return [top + _page(page, height, gap) for page in pages]


def _top_of_every_page(shown: Previewed, width: int, styles: Styles) -> list[Text]:
    warnings = [Text(line, styles.warning) for warning in shown.warnings for line in _wrapped(warning, width)]
    return [*(Text(line, styles.muted) for line in _wrapped(shown.levels, width)), *warnings]


def _packed(blocks: list[_Block], height: int, gap: int) -> list[list[_Block]]:
    """Each goes on the first page that has room for it."""
    pages: list[list[_Block]] = []
    for block in blocks:
        for page in pages:
            if not block.is_sequel and sum(other.height + gap for other in page) + block.height <= height:
                page.append(block)
                break
        else:
            pages.append([block])
    return pages


def _page(blocks: list[_Block], height: int, gap: int) -> list[Text]:
    """The charts share the lines that are left."""
    spare = height - sum(block.height for block in blocks)
    if spare >= len(blocks) - 1:
        gap = 1
    spare -= gap * (len(blocks) - 1)
    charts = sum(block.topic == "curves" for block in blocks)
    lines: list[Text] = []
    for block in blocks:
        extra = 0
        if block.topic == "curves":
            extra = spare // charts
            spare, charts = spare - extra, charts - 1
        lines += [*block.lines(block.height + extra), *[Text()] * gap]
    return lines[:height]


def _blocks(shown: Previewed, width: int, height: int, styles: Styles) -> list[_Block]:
    def of_text(topic: Topic, *passages: list[Text]) -> list[_Block]:
        parts = [lines[start : start + height] for lines in passages for start in range(0, len(lines), height)]
        return [_Block(topic, len(part), partial(_first_lines, part), place > 0) for place, part in enumerate(parts)]

    def chart(plot: Plot) -> _Block:
        return _Block("curves", _LEAST_CHART_HEIGHT, lambda rows: draw(plot, width, rows, styles.colours, styles.muted))

    truths = _truths(shown.truths, width, styles)
    room = height - min(len(truths), height // 3)  # so that the true values share a page with the first words
    return [
        *of_text("words", *_passages(shown.words, width, room)),
        *map(chart, shown.plots),
        *of_text("timeline", _timeline(shown, width, styles)),
        *of_text("truths", truths),
        *of_text("figures", _figures(shown.figures, width, styles)),
    ]


def _passages(paragraphs: list[str], width: int, height: int) -> list[list[Text]]:
    """Each is as many whole sentences as fit this height."""

    def lines_of(passage: str) -> list[Text]:
        return [Text(line) for paragraph in passage.split("\n") for line in _wrapped(paragraph, width)]

    passages: list[str] = []
    for sentence in re.split(r"(?<=\.\s)", "\n".join(paragraphs)):
        if passages and len(lines_of(passages[-1] + sentence)) <= height:
            passages[-1] += sentence
        else:
            passages.append(sentence)
    return list(map(lines_of, passages))


def _first_lines(lines: list[Text], count: int) -> list[Text]:
    return lines[:count]


def _wrapped(paragraph: str, width: int) -> list[str]:
    return textwrap.wrap(text.printable(paragraph), max(1, width), break_on_hyphens=False)


def _timeline(shown: Previewed, width: int, styles: Styles) -> list[Text]:
    """A bar from the opening to the final analysis, and a line for each analysis."""
    held = {str(number): look for number, look in enumerate(shown.looks, 1) if not math.isnan(look.bound)}
    if not held:
        return []
    rows = [["#", "date", "people", "events", "z"]]
    for place, look in enumerate(shown.looks, 1):
        cells = [text.number(look.date, 3), f"{look.enrolled:,.0f}", f"{look.events:,.0f}", f"{look.bound:.2f}"]
        if math.isnan(look.bound):
            cells = ["never", "", "", ""]
        rows.append([str(place), *cells])
    heading, *table = text.aligned(rows).split("\n")
    title = Text.assemble(("Timeline  ", styles.heading), ("█", styles.colours[0]), (" accrual", styles.muted))
    dates = {number: look.date for number, look in held.items()}
    return [title, _bar(dates, shown.accrual, width, styles), Text(heading, styles.muted), *map(Text, table)]


def _bar(dates: dict[str, float], accrual: float, width: int, styles: Styles) -> Text:
    end = max(dates.values())
    if not 0 < end < math.inf or width < 1:
        return Text()
    entering = round(width * min(1, accrual / end))
    cells = [Text("█", styles.colours[0])] * entering + [Text("─", styles.muted)] * (width - entering)
    for number, date in dates.items():
        cells[round(date / end * (width - 1))] = Text(number[-1], "bold reverse")
    return Text().join(cells)


def _truths(truths: dict[str, tuple[str, str]], width: int, styles: Styles) -> list[Text]:
    names = [Text(text.printable(f"True {name}"), styles.muted) for name in truths]
    figures = [row[0] for row in text.with_signs_aligned([[figure] for figure, _ in truths.values()])]
    figure_width = max(map(len, figures), default=0)
    name_width = max(1, min(width - 2 - figure_width, max((name.cell_len for name in names), default=0)))
    lines = []
    for name, figure, (_, meaning) in zip(names, figures, truths.values()):
        name.truncate(name_width, overflow="ellipsis", pad=True)
        line = Text.assemble(name, f"  {figure:{figure_width}}")
        if width >= _WIDE:
            line.append(f"  {text.printable(meaning)}", styles.muted)
        lines.append(line)
    return lines


def _figures(figures: list[tuple[str, str]], width: int, styles: Styles) -> list[Text]:
    """As many to a line as fit."""
    lines: list[Text] = []
    for name, figure in figures:
        entry = Text.assemble((f"{name} ", styles.muted), text.printable(figure))
        if lines and lines[-1].cell_len + 3 + entry.cell_len <= width:
            lines[-1].append("   ").append_text(entry)
        else:
            lines.append(entry)
    return lines
