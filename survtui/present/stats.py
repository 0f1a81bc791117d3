"""The statistics that a run can show, each as one table."""

import math
from typing import NamedTuple

from survtui.core.columns import Column, Kind
from survtui.evaluate.best import IDEALS
from survtui.evaluate.measures import MEASURES, in_reading_order
from survtui.results import summary
from survtui.results.run import Results
from survtui.store.manifest import Manifest

_DELONG_TITLES = {"delong_p": "Mean p-value of DeLong's test", "delong_reject": "Share of DeLong's tests with p < 0.05"}


class Stat(NamedTuple):
    """A metric, or a measure of one estimand."""

    kind: Kind
    stat: str
    term: str
    title: str
    ideal: float | None = None
    look: int = 0
    is_timed: bool = False
    is_printed: bool = True
    is_plotted: bool = False
    is_prediction: bool = False
    is_weighted: bool = False
    reads_censored_times: bool = False

    @property
    def name(self) -> str:
        stat = Column(self.kind, stat=self.stat, look=self.look).full_stat
        return f"{stat} of {self.term}" if self.term else stat

    @property
    def short_title(self) -> str:
        """Without its estimand."""
        return self.title.removesuffix(f", for {self.term}")

    @property
    def target(self) -> float | None:
        """What a faultless method has, such as no bias."""
        if self.kind is Kind.MEASURE and self.ideal is not None and math.isfinite(self.ideal):
            return self.ideal
        return None

    def has_truth(self, manifest: Manifest) -> bool:
        if self.kind is not Kind.MEASURE or self.is_of_stops or MEASURES[self.stat].paired:
            return False
        return self.term in manifest.estimands

    @property
    def is_of_stops(self) -> bool:
        """It is one of a trial's operating characteristics, which have a table of their own."""
        return self.kind is Kind.MEASURE and MEASURES[self.stat].of_stops

    def covers(self, column: Column) -> bool:
        return (column.kind, column.stat, column.term, column.look) == (self.kind, self.stat, self.term, self.look)


def all_columns(results: Results) -> list[Column]:
    """Those that the summary has in any scenario, apart from the power of a test that nobody asks for."""
    one_of_each = {scenario.info.layout: scenario for scenario in results.scenarios}.values()
    columns = dict.fromkeys(column for scenario in one_of_each for column in summary.summary_columns(scenario))
    untested = [name for name, estimand in results.manifest.estimands.items() if not estimand.is_tested]
    if results.manifest.solve and results.manifest.solve.stat == "power":
        untested = []
    return [column for column in columns if column.stat != "power" or column.term not in untested]


def _measure_stat(name: str, term: str, look: int) -> Stat:
    measure = MEASURES[name]
    title = f"{measure.title} {look}" if look else measure.title
    shown = {"is_printed": measure.is_printed, "is_plotted": measure.is_plotted}
    return Stat(Kind.MEASURE, name, term, f"{title}, for {term}", measure.ideal, look, **shown)


def stats_of(results: Results) -> list[Stat]:
    """The metrics, then the measures, then the tests of differences."""
    columns = all_columns(results)
    stats = [
        Stat(
            Kind.METRIC,
            name,
            "",
            metric["title"],
            IDEALS.get(metric["best"]),
            is_timed=metric["timed"],
            is_plotted=True,
            is_prediction=metric["predicts"],
            is_weighted=metric["weighted"],
            reads_censored_times=metric["reads_censored_times"],
        )
        for name, metric in results.manifest.metrics.items()
    ]
    measured = dict.fromkeys(
        (column.stat, column.term, column.look) for column in columns if column.kind is Kind.MEASURE
    )
    order = in_reading_order()
    if any(info.analyses for info in results.manifest.scenarios):
        order.insert(0, "power")
    stats += [_measure_stat(*each) for each in sorted(measured, key=lambda each: order.index(each[0]))]
    for name, title in _DELONG_TITLES.items():
        stats.append(Stat(Kind.DELONG, name, "", title, is_printed=name == "delong_p", is_prediction=True))
    return [stat for stat in stats if any(map(stat.covers, columns))]
