"""The true law of the event time given the covariates."""

from collections.abc import Mapping

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.core.expressions import Node
from survtui.simulate.baselines import baseline_of
from survtui.simulate.covariates import Covariates
from survtui.simulate.streams import Stream
from survtui.study.binding import TIME
from survtui.study.scenario import Scenario

_REFINING_ROWS = 256


class EventTimes:
    def __init__(self, scenario: Scenario, covariates: Covariates) -> None:
        assert scenario.time
        self.settings = scenario.time
        self.support = frozenset(scenario.risk.names() & set(scenario.variables))
        self._baseline = baseline_of(scenario.time)
        self._risk = Formula(scenario.risk, covariates.positions)
        self._varying = None
        if TIME in scenario.risk.names() - self.support:
            from survtui.simulate.time_varying import TimeVaryingHazard

            needed = Covariates(scenario, self.support)
            sample = _placed(needed.draw(Stream().named("panels"), _REFINING_ROWS), needed, covariates.positions)
            self._varying = TimeVaryingHazard(self._baseline, self._risk, _change_times(scenario.risk), sample)

    def draw(
        self, values: Array, rng: np.random.Generator, hazard: Array | None = None, lots: Array | None = None
    ) -> Array:
        """Event times. The caller may supply the unit exponential draws, and the uniform ones that decide cure."""
        rows, frailty, cure = values.shape[1], self.settings.frailty, self.settings.cure
        if self.settings.effect == "aft" and self._baseline.draw and not frailty:
            times = self._baseline.draw(rng, rows) * np.exp(-self._risk(values))
        else:
            hazard = rng.standard_exponential(rows) if hazard is None else hazard
            times = self.time_at(
                values, hazard / (frailty * rng.standard_gamma(1 / frailty, rows)) if frailty else hazard
            )
        if cure:
            times[(rng.random(rows) if lots is None else lots) < cure] = np.inf
        return times

    def time_at(self, values: Array, hazard: Array) -> Array:
        """When each row's cumulative hazard reaches the given value."""
        if self._varying:
            return self._varying.time_at(values, hazard)
        if self.settings.effect == "ph":
            return self._baseline.time_at(hazard * np.exp(-self._risk(values)))
        return self._baseline.time_at(hazard) * np.exp(-self._risk(values))

    def risk(self, values: Array, horizon: float) -> Array:
        """A risk that depends on time is summed up by the log cumulative hazard at the horizon."""
        if self._varying:
            return np.log(self._varying.cumulative_hazard(values, np.array([horizon]))[:, 0])
        return np.zeros(values.shape[1]) + self._risk(values)

    def survival(self, values: Array, times: Array) -> Array:
        """Rows x times, given the covariates alone: frailty and cure are averaged over."""
        if self._varying:
            hazard = self._varying.cumulative_hazard(values, times)
        elif self.settings.effect == "ph":
            hazard = np.outer(np.exp(self.risk(values, 0)), self._baseline.cumulative_hazard(times))
        else:
            hazard = self._baseline.cumulative_hazard(np.outer(np.exp(self.risk(values, 0)), times))
        frailty, cure = self.settings.frailty, self.settings.cure
        survival = np.exp(-np.log1p(frailty * hazard) / frailty if frailty else -hazard)
        return cure + (1 - cure) * survival if cure else survival


def _placed(values: Array, drawn: Covariates, positions: Mapping[str, int]) -> Array:
    full = np.zeros((len(positions), values.shape[1]))
    full[[positions[name] for name in drawn.positions]] = values
    return full


def _change_times(risk: Node) -> list[float]:
    """The constants that t is set against, as in (t > 2) or min(t, 2), where the risk may jump or bend."""
    return [
        operand.value
        for node in risk.walk()
        if Node("name", TIME) in node.operands
        for operand in node.operands
        if operand.kind == "number"
    ]
