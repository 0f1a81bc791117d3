"""The statistics that a run can show, each as one table."""

from typing import NamedTuple

from survtui.core.columns import Column, Kind
from survtui.evaluate.best import IDEALS
from survtui.evaluate.measures import MEASURES, in_reading_order
from survtui.results import summary
from survtui.results.run import Results

_DELONG_TITLES = {"delong_p": "Mean p-value of DeLong's test", "delong_reject": "Share of DeLong's tests with p < 0.05"}


class Stat(NamedTuple):
    """A metric, or a measure of one estimand."""

    kind: Kind
    stat: str
    term: str
    title: str
    ideal: float | None = None
    is_timed: bool = False
    is_printed: bool = True
    is_plotted: bool = False
    is_prediction: bool = False
    is_weighted: bool = False
    reads_censored_times: bool = False

    @property
    def name(self) -> str:
        return f"{self.stat} of {self.term}" if self.term else self.stat

    def covers(self, column: Column) -> bool:
        return (column.kind, column.stat, column.term) == (self.kind, self.stat, self.term)


def all_columns(results: Results) -> list[Column]:
    """Those that the summary has in any scenario."""
    one_of_each = {scenario.info.layout: scenario for scenario in results.scenarios}.values()
    return list(dict.fromkeys(column for scenario in one_of_each for column in summary.summary_columns(scenario)))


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
    terms = dict.fromkeys(column.term for column in columns if column.kind is Kind.MEASURE)
    for name in in_reading_order():
        measure = MEASURES[name]
        for term in terms:
            title = f"{measure.title}, for {term}"
            stats.append(
                Stat(Kind.MEASURE, name, term, title, measure.ideal, False, measure.is_printed, measure.is_plotted)
            )
    for name, title in _DELONG_TITLES.items():
        stats.append(Stat(Kind.DELONG, name, "", title, is_printed=name == "delong_p", is_prediction=True))
    return [stat for stat in stats if any(map(stat.covers, columns))]
