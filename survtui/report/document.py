"""The parts of a report. All of their text is plain, and each format escapes it."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: list[str]


class Code(NamedTuple):
    text: str


class Table(NamedTuple):
    caption: str
    rows: list[list[str]]  # the first holds the headings


class Figure(NamedTuple):
    caption: str
    drawing: "Drawing"


Part: TypeAlias = Heading | Paragraph | Bullets | Code | Table | Figure
