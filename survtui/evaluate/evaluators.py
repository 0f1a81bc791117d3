"""Each evaluator declares some columns of a scenario's results, and fills them for a batch."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

from survtui.core.columns import CENSORED, Column, Kind, Layout, selection_of
from survtui.errors import Failure
from survtui.evaluate.estimation import MonitoredAnalyses, SingleAnalysis
from survtui.evaluate.sheet import Sheet
from survtui.study.catalog import METRICS, Output
from survtui.study.scenario import ResolvedMethod, Scenario

if TYPE_CHECKING:  # a runner needs the columns, and must not wait for Numba
    from survtui.evaluate.fits import Fits


class Evaluator(Protocol):
    columns: list[Column]

    def fill(self, fits: "Fits", sheet: Sheet) -> None: ...


class CensoredShare:
    columns = [CENSORED]

    def fill(self, fits: "Fits", sheet: Sheet) -> None:
        sheet.write(CENSORED, 1 - fits.samples.any_events / fits.samples.enrolled)


class MetricScores:
    def __init__(self, scenario: Scenario, method: ResolvedMethod, name: str) -> None:
        self._label, self._name, self._metric = method.label, name, METRICS[name]
        # Weights from one censoring curve for everyone would be wrong there, and a simulation does not need them.
        self._is_uncensored = self._metric.weighted and scenario.has_dependent_censoring
        self.columns = [Column(Kind.METRIC, method.label, stat=name)]

    def fill(self, fits: "Fits", sheet: Sheet) -> None:
        function, needs_test_rows = self._metric.load(), self._metric.needs_test_rows

        def score(replicate: int) -> float:
            if not needs_test_rows:
                return function(fits.on_all_rows(replicate, self._label).support(), fits.fitter.support)
            prediction = fits.prediction(replicate, self._label)
            value = function(prediction.uncensored if self._is_uncensored else prediction)
            if not math.isfinite(value):
                raise Failure("undefined", f"{self._name} has no finite value")
            return value

        sheet.write(self.columns[0], sheet.attempt(self.columns, score))


class Selections:
    def __init__(self, method: ResolvedMethod) -> None:
        self._label = method.label
        self.columns = [selection_of(method.label)]

    def fill(self, fits: "Fits", sheet: Sheet) -> None:
        def select(replicate: int) -> None:
            sheet.select(replicate, self._label, fits.on_all_rows(replicate, self._label).kept_terms)

        sheet.attempt(self.columns, select)
        sheet.write(self.columns[0], 0)


class DelongTests:
    def __init__(self, first: str, second: str) -> None:
        self._pair = first, second
        self.columns = [Column(Kind.DELONG, first, second, stat="delong_p")]

    def fill(self, fits: "Fits", sheet: Sheet) -> None:
        from survtui.evaluate.roc import delong_p

        def test(replicate: int) -> float:
            first, second = self._pair
            return delong_p(fits.prediction(replicate, first), fits.prediction(replicate, second))

        sheet.write(self.columns[0], sheet.attempt(self.columns, test))


def _selects(method: ResolvedMethod) -> bool:
    return Output.SELECTION in method.model.outputs


def evaluators_of(scenario: Scenario) -> Iterator[Evaluator]:
    analysis = MonitoredAnalyses if scenario.trial else SingleAnalysis
    yield CensoredShare()
    for method in scenario.methods:
        for name in scenario.evaluate.metrics:
            if METRICS[name].needs in method.model.outputs:
                yield MetricScores(scenario, method, name)
        for target in method.targets:
            yield analysis(scenario, method, target)
        if _selects(method):
            yield Selections(method)
    if "auc_median" in scenario.evaluate.metrics:
        ranking = {method.label for method in scenario.methods if Output.RISK in method.model.outputs}
        for first, second in scenario.evaluate.compare:
            if {first, second} <= ranking:
                yield DelongTests(first, second)


def layout_of(scenario: Scenario) -> Layout:
    """The one place that says what a scenario's replicates produce."""
    columns = tuple(column for evaluator in evaluators_of(scenario) for column in evaluator.columns)
    selections = tuple((method.label, method.term_names) for method in scenario.methods if _selects(method))
    return Layout(columns, selections)
