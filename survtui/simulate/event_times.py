"""The true law of the event time given the covariates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.expressions import Node
from survtui.core.jumps import jumps_in
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.per_row import RowSettings
from survtui.simulate.risk import Risk
from survtui.simulate.stepped import SteppedHazard
from survtui.simulate.streams import Stream
from survtui.simulate.time_laws import DRAWN_DIRECTLY, baseline_of, draw_directly
from survtui.simulate.time_varying import TimeVaryingHazard
from survtui.study.binding import TIME
from survtui.study.numbers import PerRow
from survtui.study.scenario import Scenario

_REFINING_ROWS = 256
_RANKING_TIMES, _RANKING_ROWS = 48, 2048


class EventTimes:
    """`values` are the covariates x rows of the `Covariates` that it is made with."""

    def __init__(self, scenario: Scenario, covariates: Covariates) -> None:
        assert scenario.time
        self.settings = scenario.time
        self.support = frozenset(scenario.event_covariates())
        self._per_row = RowSettings(scenario.time, "time", covariates.positions)
        self._baseline = baseline_of(scenario.time)
        self._risk = Risk(scenario, covariates.positions)
        self._varying: SteppedHazard | TimeVaryingHazard | None = None
        if TIME in scenario.risk.names() - self.support:
            self._varying = self._varying_hazard(scenario, covariates)

    def _varying_hazard(self, scenario: Scenario, covariates: Covariates) -> SteppedHazard | TimeVaryingHazard:
        if jumps := jumps_in(scenario.risk):
            return SteppedHazard(self._baseline, self._risk, jumps, covariates.positions)
        needed = Covariates(scenario, self.support)
        drawn = needed.draw(Draws([Stream().named("panels")]), _REFINING_ROWS)[0]
        sample = _placed(drawn, needed, covariates.positions)
        return TimeVaryingHazard(self._baseline, self._risk, change_times(scenario.risk), sample)

    def draw(self, values: Array, draws: Draws, hazard: Array | None = None, cure_draws: Array | None = None) -> Array:
        """Event times for a batch. The caller may supply the unit exponential draws, and the uniform ones for cure."""
        rows, frailty, cure = values.shape[-1], self.settings.frailty, self.settings.cure
        if self.settings.effect == "aft" and self.settings.law in DRAWN_DIRECTLY and not frailty:
            times = draw_directly(self.settings, draws, rows) * self._risk.ratio(values, -1)
        else:
            if hazard is None:
                hazard = draws.exponential(rows)
            if frailty:
                hazard = hazard / (frailty * draws.gamma(1 / frailty, rows))
            times = self.time_at(values, hazard)
        if cure:
            if cure_draws is None:
                cure_draws = draws.uniform(rows)
            times[cure_draws < self._per_row.value("cure", values)] = np.inf
        return times

    def time_at(self, values: Array, hazard: Array) -> Array:
        """When each row's cumulative hazard reaches the given value, for a batch."""
        if self._varying:
            return self._varying.time_at(values, hazard)
        if self.settings.effect == "ph":
            return self._baseline.time_at(hazard * self._risk.ratio(values, -1))
        return self._baseline.time_at(hazard) * self._risk.ratio(values, -1)

    def _constant_risk(self, values: Array) -> Array:
        return np.zeros(values.shape[1]) + self._risk(values)

    def risk(self, values: Array, start: float, end: float) -> Array:
        """What ranks the rows best. Where curves can cross, that is minus their mean between the two times."""
        if not self._varying and not isinstance(self.settings.cure, PerRow):
            return self._constant_risk(values)
        times = start + (end - start) * (np.arange(_RANKING_TIMES) + 0.5) / _RANKING_TIMES
        parts = np.array_split(values, values.shape[1] // _RANKING_ROWS + 1, axis=1)
        means = np.concatenate([self.survival(part, np.unique(times)).mean(axis=1) for part in parts])
        return -means.round(12)  # rows with the same curve must tie, however BLAS rounded them

    def survival(self, values: Array, times: Array) -> Array:
        """Rows x times, given the covariates alone: frailty and cure are averaged over."""
        if self._varying:
            hazard = self._varying.cumulative_hazard(values, times)
        elif self.settings.effect == "ph":
            hazard = np.outer(np.exp(self._constant_risk(values)), self._baseline.cumulative_hazard(times))
        else:
            hazard = self._baseline.cumulative_hazard(np.outer(np.exp(self._constant_risk(values)), times))
        frailty = self.settings.frailty
        if frailty:
            hazard = np.log1p(frailty * hazard) / frailty
        survival = np.exp(-hazard)
        if self.settings.cure:
            cure = np.reshape(self._per_row.value("cure", values), (-1, 1))
            return cure + (1 - cure) * survival
        return survival

    def traits(self, values: Array) -> list[Any]:
        """Numbers on which a row's curve depends smoothly, and by about as much as on a log hazard."""
        if self._varying:
            return [row / (row.std() or 1) for row in values]
        steepness = 1 if self.settings.effect == "ph" else 2
        return [steepness * self._risk(values), 4 * self._per_row.value("cure", values)]


def bends_of(scenario: Scenario) -> list[float]:
    """The times at which every row's hazard may jump or bend."""
    return [*getattr(scenario.time, "breaks", ()), *change_times(scenario.risk)]


def _placed(values: Array, drawn: Covariates, positions: Mapping[str, int]) -> Array:
    full = np.zeros((len(positions), values.shape[1]))
    full[[positions[name] for name in drawn.positions]] = values
    return full


def change_times(risk: Node) -> list[float]:
    """The constants that t is set against, as in (t > 2) or min(t, 2), where the risk may jump or bend."""
    return [
        operand.value
        for node in risk.walk()
        if Node("name", TIME) in node.operands
        for operand in node.operands
        if operand.kind == "number"
    ]
