"""One scenario, or the average of several."""

import math
from collections.abc import Collection, Iterable

import numpy as np

from survtui.arrays import Array
from survtui.core.columns import CENSORED, Column
from survtui.evaluate.best import Contest, Ranking
from survtui.evaluate.means import pooled_mean
from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.results.summary import Outcomes, Summary


class ScenarioGroup:
    """Its figures are worked out when they are asked for, and kept until more replicates come."""

    def __init__(self, levels: tuple[object, ...], scenarios: list[ScenarioResults]) -> None:
        self.levels, self.scenarios = levels, scenarios
        self._summaries: dict[Column, Summary | None] = {}
        self._rankings: dict[tuple[tuple[Column, ...], float], Ranking | None] = {}
        self._wrong_way: dict[Column, float] = {}
        self._known_at = -1

    @property
    def count(self) -> int:
        return sum(scenario.count for scenario in self.scenarios)

    @property
    def horizons(self) -> set[float]:
        """Of the scenarios that have begun."""
        return {scenario.horizon for scenario in self.scenarios if scenario.horizon}

    @property
    def is_censored(self) -> bool:
        return any(np.nansum(scenario.values(CENSORED)) > 0 for scenario in self.scenarios)

    def true_values(self, term: str) -> set[float]:
        return {value for scenario in self.scenarios if (value := scenario.true_value(term)) is not None}

    def _forget_if_stale(self) -> None:
        if self._known_at != self.count:
            self._summaries, self._rankings, self._wrong_way, self._known_at = {}, {}, {}, self.count

    def cell(self, column: Column) -> Summary | None:
        """None unless every scenario has the column."""
        self._forget_if_stale()
        if column not in self._summaries:
            self._summaries[column] = self._summarise(column)
        return self._summaries[column]

    def wrong_way_share(self, power: Column) -> float:
        self._forget_if_stale()
        if power not in self._wrong_way:
            shares = [summary.wrong_way_share(each, power.method, power.term) for each in self.scenarios]
            self._wrong_way[power] = sum(shares) / len(shares)
        return self._wrong_way[power]

    def outcomes(self, column: Column) -> list[Outcomes]:
        """Of each scenario. Empty if the cell is not a mean."""
        if not all(summary.has_summary(scenario, column) for scenario in self.scenarios):
            return []
        return list(filter(None, (summary.outcomes_of(scenario, column) for scenario in self.scenarios)))

    def _numbers(self) -> list[Array]:
        return [scenario.replicate_numbers() for scenario in self.scenarios]

    def _summarise(self, column: Column) -> Summary | None:
        parts = [summary.summarise(scenario, column) for scenario in self.scenarios]
        if len(parts) == 1:
            return parts[0]
        if None in parts:
            return None
        est, mcse, se, n_ok, n_failed = np.array(parts).T
        error = math.sqrt((mcse**2).sum()) / len(parts)
        if outcomes := self.outcomes(column):
            error = pooled_mean([each.values for each in outcomes], self._numbers()).mcse
        return Summary(est.mean(), error, se.mean(), int(n_ok.sum()), int(n_failed.sum()))

    def ranking(self, rivals: tuple[Column, ...], ideal: float) -> Ranking | None:
        self._forget_if_stale()
        if (rivals, ideal) not in self._rankings:
            scores = {column.method: [each.folds for each in self.outcomes(column)] for column in rivals}
            scores = {method: folds for method, folds in scores.items() if folds}
            ratios = [each.info.test_ratio for each in self.scenarios if each.info.test_ratio is not None]
            self._rankings[rivals, ideal] = Contest(scores, self._numbers(), ratios, ideal).ranking()
        return self._rankings[rivals, ideal]


def grouped(scenarios: Iterable[ScenarioResults], averaged: Collection[str]) -> list[ScenarioGroup]:
    """One group for each combination of the factors that are not averaged over."""
    groups: dict[tuple[object, ...], list[ScenarioResults]] = {}
    for scenario in scenarios:
        factors = zip(scenario.manifest.factors, scenario.info.levels)
        levels = tuple(level for factor, level in factors if factor not in averaged)
        groups.setdefault(levels, []).append(scenario)
    return [ScenarioGroup(levels, members) for levels, members in groups.items()]
