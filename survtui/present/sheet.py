"""A table of results as data. The app, the shell and reports each lay it out, and cells are worked out on demand."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from survtui.core.columns import Column, Kind
from survtui.present.decimals import Shown, decimals_for, exact_decimals, fixed
from survtui.present.factor_words import factor_title, short_names
from survtui.present.labels import level_text
from survtui.present.overview import Overview
from survtui.results.scenario_groups import ScenarioGroup, grouped

_SAMPLED = 16  # rows that settle a column's decimals, so that a long table costs no more than a short one
_Row = TypeVar("_Row")


class Entry(NamedTuple):
    """A row: a scenario, or one method in a scenario."""

    group: ScenarioGroup
    method: str = ""
    versus: str = ""
    term: str = ""


class Role(Enum):
    LABEL = auto()  # says which row this is
    CONTEXT = auto()  # what the figures are read against
    FIGURE = auto()
    PUBLISHED = auto()  # beside the figure before it


class Field(NamedTuple):
    """A column. Sorting and filters know it by `key` and go by `value`. `heading` is short, and `title` is in words."""

    key: str
    heading: str
    title: str
    role: Role
    value: Callable[[Entry], str | float | None]
    show: Callable[[Entry], Shown]
    is_signed: bool = False
    is_extra: bool = False  # it may lie beyond the edge of a narrow screen


class Sheet:
    """`lead` is the statistic that stands for the whole table where only one can be drawn."""

    title: str
    lead: Overview
    entries: list[Entry]

    def fields(self) -> list[Field]:
        """As they are now: more replicates can change decimals, and bring a column."""
        raise NotImplementedError

    def averaged(self, factors: Collection[str], entries: list[Entry]) -> "Sheet":
        """Over these factors, of only the scenarios and the methods that these rows of it have."""
        scenarios = [scenario for group in groups_of(entries) for scenario in group.scenarios]
        sheet = self._of_groups(factors, grouped(scenarios, factors))
        group_of = {scenario.index: group for group in sheet.lead.rows for scenario in group.scenarios}
        wanted = {entry._replace(group=group_of[entry.group.scenarios[0].index]) for entry in entries}
        sheet.entries = [entry for entry in sheet.entries if entry in wanted]
        return sheet

    def _of_groups(self, averaged: Collection[str], groups: list[ScenarioGroup]) -> "Sheet":
        raise NotImplementedError

    def plotted(self, entry: Entry) -> list[Overview]:
        raise NotImplementedError

    def verdict(self, groups: list[ScenarioGroup], entry: Entry | None = None) -> str:
        """On one scenario, or a tally of several. `entry` narrows it to that row's estimand."""
        raise NotImplementedError

    def notes(self, groups: list[ScenarioGroup], entry: Entry | None = None) -> list[str]:
        raise NotImplementedError


def sampled(rows: list[_Row]) -> list[_Row]:
    if len(rows) <= _SAMPLED:
        return rows
    return [rows[place * (len(rows) - 1) // (_SAMPLED - 1)] for place in range(_SAMPLED)]


def groups_of(entries: Iterable[Entry]) -> list[ScenarioGroup]:
    return list(dict.fromkeys(entry.group for entry in entries))


def as_table(fields: Sequence[Field], entries: Iterable[Entry], headings: Iterable[str]) -> list[list[str]]:
    return [list(headings), *([field.show(entry).in_full() for field in fields] for entry in entries)]


def in_parts(fields: Sequence[Field], fits: Callable[[list[Field]], bool]) -> list[list[Field]]:
    """A table that is too wide, as several that each repeat its labels."""
    labels = [field for field in fields if field.role in (Role.LABEL, Role.CONTEXT)]
    parts: list[list[Field]] = []
    for field in fields[len(labels) :]:
        if parts and (field.role is Role.PUBLISHED or fits([*parts[-1], field])):
            parts[-1].append(field)
        else:
            parts.append([*labels, field])
    return parts


def label_field(key: str, heading: str, title: str, value: Callable[[Entry], str]) -> Field:
    return Field(key, heading, title, Role.LABEL, value, lambda entry: Shown(value(entry)))


def factor_fields(factors: list[str], scenarios: Sequence[Sequence[object]]) -> list[Field]:
    """`scenarios` holds the levels of each."""

    def field(place: int, factor: str, heading: str) -> Field:
        levels = {own[place] for own in scenarios}
        numbers = [level for level in levels if isinstance(level, int | float)]
        decimals = exact_decimals(numbers, digits=10) if len(numbers) == len(levels) else None

        def level(entry: Entry) -> str | float:
            found = entry.group.levels[place]
            assert isinstance(found, str | int | float)
            return found

        def show(entry: Entry) -> Shown:
            if decimals is None:
                return Shown(level_text(level(entry)))
            return Shown(f"{level(entry):.{decimals}f}")

        return Field(factor, heading, factor_title(factor), Role.LABEL, level, show)

    names = zip(factors, short_names(factors))
    return [field(place, factor, heading) for place, (factor, heading) in enumerate(names)]


def _context_field(key: str, title: str, values: Callable[[Entry], set[float]], sample: list[Entry]) -> Field:
    """A number that each scenario has, and that may differ among those that are averaged."""
    known = [value for entry in sample for value in values(entry)]
    largest = max(map(abs, known), default=0)
    digits = 3 if largest < 1 else 4
    places = digits - 1 - math.floor(math.log10(largest)) if 0 < largest < math.inf else 0
    decimals = exact_decimals((round(value, max(0, places)) for value in known), digits=12)

    def value(entry: Entry) -> float | None:
        found = values(entry)
        return found.pop() if len(found) == 1 else None

    def show(entry: Entry) -> Shown:
        if len(values(entry)) > 1:
            return Shown("varies")
        return Shown(fixed(value(entry), decimals))

    return Field(key, key, title, Role.CONTEXT, value, show, is_signed=any(each < 0 for each in known))


def context_fields(overviews: list[Overview], sample: list[Entry]) -> list[Field]:
    """The value that was solved for, the horizon and the truth, where they apply."""
    lead, fields = overviews[0], []
    manifest = lead.results.manifest
    if solve := manifest.solve:

        def solved(entry: Entry) -> float | None:
            return entry.group.scenarios[0].solved_value

        def show(entry: Entry) -> Shown:
            return Shown(lead.solved(entry.group)[0])

        fields.append(Field(solve.setting, solve.setting, factor_title(solve.setting), Role.CONTEXT, solved, show))
    if any(overview.stat.is_timed for overview in overviews):
        fields.append(_context_field("horizon", "Horizon", lambda entry: entry.group.horizons, sample))
    if all(overview.stat.kind is Kind.MEASURE and not overview.stat.is_of_stops for overview in overviews) and any(
        overview.stat.has_truth(manifest) for overview in overviews
    ):
        fields.append(_context_field("true", "True value", lambda entry: entry.group.true_values(entry.term), sample))
    return fields


Locate = Callable[[Entry], tuple[Overview, Column] | None]


def figure_fields(names: tuple[str, str, str], locate: Locate, entries: list[Entry], decimals: int) -> list[Field]:
    """A column of figures, and any published values beside it. `names` are its key, heading and title."""

    def value(entry: Entry) -> float | None:
        found = locate(entry)
        cell = found and found[0].cell(entry.group, found[1])
        return cell.est if cell else None

    def show(entry: Entry) -> Shown:
        found = locate(entry)
        return found[0].figure(entry.group, found[1], decimals) if found else Shown()

    def published(entry: Entry) -> Shown:
        found = locate(entry)
        if not found or found[1] not in found[0].published:
            return Shown()
        return Shown(found[0].published.text(entry.group, found[1]))

    located = list(filter(None, map(locate, entries)))
    fields = [Field(*names, Role.FIGURE, value, show, any(has_sign(column) for _, column in located))]
    if any(column in overview.published for overview, column in located):
        fields.append(Field("published", "publ.", "Published", Role.PUBLISHED, lambda _: None, published))
    return fields


def has_sign(column: Column) -> bool:
    if column.kind is Kind.MEASURE:
        return column.stat in ("bias", "relerror", "relprec")
    return column.kind is Kind.METRIC and bool(column.versus)


class StatSheet(Sheet):
    """One statistic: a row for each scenario, and a column for each method and pair."""

    def __init__(self, overview: Overview) -> None:
        self.title, self.lead = overview.stat.title, overview
        self.entries = [Entry(row, term=overview.stat.term) for row in overview.rows]

    def fields(self) -> list[Field]:
        overview = self.lead
        sample = [Entry(row, term=overview.stat.term) for row in sampled(overview.rows)]
        fields = [
            *factor_fields(overview.factors, [row.levels for row in overview.rows]),
            *context_fields([overview], sample),
        ]
        for is_pair in (False, True):
            columns = [column for column in overview.columns if bool(column.versus) == is_pair]
            decimals = decimals_for(overview.cell(entry.group, column) for entry in sample for column in columns)
            for column in columns:
                name = overview.heading(column)
                fields += figure_fields((name, name, name), self._at(column), sample[:1], decimals)
        return fields

    def _of_groups(self, averaged: Collection[str], groups: list[ScenarioGroup]) -> Sheet:
        return StatSheet(Overview(self.lead.results, self.lead.stat, averaged, groups))

    def _at(self, column: Column) -> Locate:
        return lambda _: (self.lead, column)

    def plotted(self, entry: Entry) -> list[Overview]:
        return [self.lead, *filter(None, [self.lead.of_pairs()])]

    def verdict(self, groups: list[ScenarioGroup], entry: Entry | None = None) -> str:
        if len(groups) == 1:
            return self.lead.verdict(groups[0])
        return self.lead.tally(groups)

    def notes(self, groups: list[ScenarioGroup], entry: Entry | None = None) -> list[str]:
        return self.lead.notes(groups)
