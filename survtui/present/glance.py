"""Several statistics at a glance: a row for each scenario and method, and a column for each statistic."""

from collections.abc import Collection
from typing import NamedTuple

from survtui.core.columns import Column, Kind
from survtui.present.decimals import decimals_for
from survtui.present.overview import Overview
from survtui.present.sheet import (
    Entry,
    Field,
    Sheet,
    context_fields,
    factor_fields,
    figure_fields,
    label_field,
    sampled,
)
from survtui.present.stats import Stat
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup, grouped

OPERATING, PERFORMANCE, METRICS = "operating characteristics", "performance", "all metrics"
OPERATING_TITLE = "Operating characteristics"

# Each measure's short heading and its title, in the order of the columns.
_OF_ESTIMATES = {
    "bias": ("bias", "Bias"),
    "empse": ("emp SE", "Empirical SE"),
    "modelse": ("mod SE", "Model SE"),
    "cover": ("cover", "Coverage"),
    "power": ("power", "Power"),
    "mse": ("MSE", "MSE"),
    "relerror": ("SE error %", "Error of model SE (%)"),
    "becover": ("BE cover", "Bias-eliminated coverage"),
}
_OF_TRIALS = {
    "power": ("power", "Power"),
    "reject": ("rej", "Reject at look"),
    "futile": ("fut", "Futile at look"),
    "duration": ("duration", "Mean duration"),
    "events": ("events", "Mean events"),
    "enrolled": ("enrolled", "Mean enrolled"),
    "short": ("short", "Short of events"),
}
_PLOTTED_OF_TRIALS = ("power", "duration", "events")
_EXTRA = ("mse", "relerror", "becover")
_ONLY_IF_SEEN = ("futile", "short")
_MOST_SEARCHED = 200  # scenarios, for a figure that is not 0
_AT_STOPPING = "Shares at each look are not cumulative. Duration, events and enrolled are means at stopping."


class Glance(NamedTuple):
    name: str
    title: str
    stats: list[Stat]

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(stat.term for stat in self.stats))

    def of_term(self, term: str) -> "Glance":
        stats = [stat for stat in self.stats if stat.term == term]
        return Glance(self.name, f"{self.title}, for {term}", stats)


def glances_of(stats: list[Stat]) -> list[Glance]:
    """Those that gather more than one statistic, the most telling first."""

    def measures(names: Collection[str]) -> list[Stat]:
        return [stat for name in names for stat in stats if (stat.kind, stat.stat) == (Kind.MEASURE, name)]

    glances = [
        Glance(OPERATING, OPERATING_TITLE, measures(_OF_TRIALS)),
        Glance(PERFORMANCE, "Performance", measures(_OF_ESTIMATES)),
        Glance(METRICS, "Every metric", [stat for stat in stats if stat.kind is Kind.METRIC]),
    ]
    return [glance for glance in glances if len({stat.stat for stat in glance.stats}) > 1]


def opening_glance(results: Results, glances: list[Glance], solved: Stat | None) -> Glance | None:
    """What a run opens on. Metrics in several scenarios read better one at a time, with methods side by side."""
    for glance in glances:
        if glance.name == METRICS and results.manifest.factors:
            continue
        if solved is None or solved in glance.stats:
            return glance
    return None


class GlanceSheet(Sheet):
    def __init__(
        self,
        results: Results,
        glance: Glance,
        averaged: Collection[str] = (),
        groups: list[ScenarioGroup] | None = None,
    ) -> None:
        groups = groups or grouped(results.scenarios, averaged)
        self.title, self._glance = glance.title, glance
        self._overviews = [Overview(results, stat, averaged, groups) for stat in glance.stats]
        self.lead = self._overviews[0]
        if len(glance.terms) == 1 and glance.name == PERFORMANCE:
            self.title = f"Performance, for {glance.terms[0]}"
        self._is_trial = any(info.analyses for info in results.manifest.scenarios)
        self._subjects = self._subjects_in_order()
        self.entries = self._entries(groups)

    def _of_groups(self, averaged: Collection[str], groups: list[ScenarioGroup]) -> Sheet:
        return GlanceSheet(self.lead.results, self._glance, averaged, groups)

    def _subjects_in_order(self) -> list[tuple[str, str, str]]:
        """Method, rival and term. Estimates go by their estimand, and a trial's tests by their method."""
        methods, terms = list(self.lead.results.manifest.methods), self._glance.terms
        found = dict.fromkeys(
            (column.method, column.versus, column.term) for overview in self._overviews for column in overview.columns
        )
        subjects = sorted(found, key=lambda each: (bool(each[1]), methods.index(each[0])))
        if self._glance.name != PERFORMANCE:
            return subjects
        if self._is_trial:  # its tests have their own table
            biases = [column for each in self._overviews if each.stat.stat == "bias" for column in each.columns]
            subjects = [(column.method, "", column.term) for column in biases]
        subjects.sort(key=lambda each: terms.index(each[2]))
        return subjects

    def _entries(self, groups: list[ScenarioGroup]) -> list[Entry]:
        return [Entry(group, *subject) for group in groups for subject in self._subjects]

    def fields(self) -> list[Field]:
        sample = self._entries(sampled(self.lead.rows))
        fields = factor_fields(self.lead.factors, [row.levels for row in self.lead.rows])
        fields.append(label_field("method", "method", "Method", _method_name))
        if len(self._glance.terms) > 1:
            name = "estimand" if self._glance.name == PERFORMANCE else "term"
            fields.append(label_field(name, name, name.title(), lambda entry: entry.term))
        fields += context_fields(self._overviews, sample)
        by_column: dict[tuple[str, int], list[Overview]] = {}
        for overview in self._overviews:
            by_column.setdefault((overview.stat.stat, overview.stat.look), []).append(overview)
        for overviews in by_column.values():
            if self._says_something(overviews):
                fields += self._figures(overviews, sample)
        return fields

    def _says_something(self, overviews: list[Overview]) -> bool:
        stat, groups = overviews[0].stat, self.lead.rows
        if stat.is_of_stops and stat.stat == "reject":  # with one analysis, it is the power
            return any(info.analyses > 1 for info in self.lead.results.manifest.scenarios)
        if not stat.is_of_stops or stat.stat not in _ONLY_IF_SEEN or len(groups) > _MOST_SEARCHED:
            return True
        cells = (group.cell(column) for each in overviews for column in each.columns for group in groups)
        return any(cell and cell.est > 0 for cell in cells)

    def _figures(self, overviews: list[Overview], sample: list[Entry]) -> list[Field]:
        stat = overviews[0].stat
        key = Column(stat.kind, stat=stat.stat, look=stat.look).full_stat
        heading, title = key, stat.title
        if stat.kind is Kind.MEASURE:
            heading, title = (_OF_ESTIMATES | _OF_TRIALS)[stat.stat]
        if stat.look:
            heading, title = f"{heading} {stat.look}", f"{title} {stat.look}"
        places = {(col.method, col.versus, col.term): (each, col) for each in overviews for col in each.columns}

        def locate(entry: Entry) -> tuple[Overview, Column] | None:
            return places.get((entry.method, entry.versus, entry.term))

        cells = (found[0].cell(entry.group, found[1]) for entry in sample if (found := locate(entry)))
        fields = figure_fields((key, heading, title), locate, sample, decimals_for(cells))
        return [field._replace(is_extra=stat.kind is Kind.MEASURE and stat.stat in _EXTRA) for field in fields]

    def _of(self, entry: Entry | None) -> list[Overview]:
        return [overview for overview in self._overviews if entry is None or overview.stat.term == entry.term]

    def plotted(self, entry: Entry) -> list[Overview]:
        if self._glance.name != OPERATING:
            plotted = [overview for overview in self._of(entry) if overview.stat.is_plotted]
            return [each for each in plotted if not (self._is_trial and each.stat.stat == "power")] or plotted
        measures = [[each for each in self._overviews if each.stat.stat == name] for name in _PLOTTED_OF_TRIALS]
        if not any(info.analyses > 1 for info in self.lead.results.manifest.scenarios):
            measures = measures[:1]  # every test stops at the same time
        return [first.joined_with(others) for first, *others in measures]

    def verdict(self, groups: list[ScenarioGroup], entry: Entry | None = None) -> str:
        judged = self._of(entry)
        if self._glance.name != METRICS:
            judged = [each for each in judged if each.stat.stat == self.lead.stat.stat]
        sentences = []
        for overview in judged:
            verdict = overview.verdict(groups[0]) if len(groups) == 1 else overview.tally(groups)
            if verdict:
                sentences.append(f"{overview.stat.short_title}: {verdict}")
            if overview.stat.stat == "bias" and len(groups) == 1:
                sentences.append(overview.precision_of_pairs(groups[0]))
        return " ".join(filter(None, sentences))

    def notes(self, groups: list[ScenarioGroup], entry: Entry | None = None) -> list[str]:
        notes = [note for overview in self._of(entry) for note in overview.notes(groups, with_missing=False)]
        if self._glance.name == OPERATING and any(each.info.analyses > 1 for each in groups[0].scenarios):
            notes.append(_AT_STOPPING)
        return list(dict.fromkeys(notes))


def _method_name(entry: Entry) -> str:
    return f"{entry.method} − {entry.versus}" if entry.versus else entry.method
