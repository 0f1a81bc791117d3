"""The true law of one cause's time given the covariates, were there no other cause."""

from collections.abc import Collection
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.expressions import Node
from survtui.core.jumps import TIME, jumps_in
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.per_row import RowSettings
from survtui.simulate.risk import Risk
from survtui.simulate.stepped import SteppedHazard
from survtui.simulate.streams import Stream
from survtui.simulate.time_laws import DRAWN_DIRECTLY, baseline_of, draw_directly
from survtui.simulate.time_varying import TimeVaryingHazard
from survtui.study.numbers import PerRow
from survtui.study.scenario import Cause, Scenario

_REFINING_ROWS = 256


class CauseTimes:
    """`values` are the covariates x rows of the `Covariates` that it is made with."""

    def __init__(self, scenario: Scenario, cause: Cause, covariates: Covariates) -> None:
        self.settings = cause.settings
        self.support = frozenset(scenario.covariates_of(cause))
        self._per_row = RowSettings(cause.settings, cause.key, covariates.positions)
        self.baseline = baseline_of(cause.settings)
        self._risk = Risk(scenario, cause.risk, covariates.positions)
        self._varying: SteppedHazard | TimeVaryingHazard | None = None
        if TIME in cause.risk.names() - self.support:
            self._varying = self._varying_hazard(scenario, cause.risk, covariates)

    def _varying_hazard(
        self, scenario: Scenario, risk: Node, covariates: Covariates
    ) -> SteppedHazard | TimeVaryingHazard:
        if jumps := jumps_in(risk):
            return SteppedHazard(self.baseline, self._risk, jumps, covariates.positions)
        sample = example_rows(scenario, self.support, covariates, _REFINING_ROWS)
        return TimeVaryingHazard(self.baseline, self._risk, change_times(risk), sample)

    @property
    def curves_can_cross(self) -> bool:
        return bool(self._varying) or isinstance(self.settings.cure, PerRow)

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
        if self.settings.effect != "aft":
            return self.baseline.time_at(hazard * self._risk.ratio(values, -1))
        return self.baseline.time_at(hazard) * self._risk.ratio(values, -1)

    def constant_risk(self, values: Array) -> Array:
        return np.zeros(values.shape[1]) + self._risk(values)

    def survival(self, values: Array, times: Array) -> Array:
        """Rows x times, given the covariates alone: frailty and cure are averaged over."""
        if self._varying:
            hazard = self._varying.cumulative_hazard(values, times)
        elif self.settings.effect != "aft":
            hazard = np.outer(np.exp(self.constant_risk(values)), self.baseline.cumulative_hazard(times))
        else:
            hazard = self.baseline.cumulative_hazard(np.outer(np.exp(self.constant_risk(values)), times))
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
        steepness = 1 if self.settings.effect != "aft" else 2
        return [steepness * self._risk(values), 4 * self._per_row.value("cure", values)]


def bends_of(scenario: Scenario) -> list[float]:
    """The times at which every row's hazard may jump or bend."""
    return [
        time
        for cause in scenario.simulated_causes
        for time in (*getattr(cause.settings, "breaks", ()), *change_times(cause.risk))
    ]


def example_rows(scenario: Scenario, wanted: Collection[str], covariates: Covariates, rows: int) -> Array:
    """The `covariates` x rows, with zeros in all but the wanted ones, so that no other covariate changes them."""
    needed = Covariates(scenario, wanted)
    values = np.zeros((len(covariates.positions), rows))
    places = [covariates.positions[name] for name in needed.positions]
    values[places] = needed.draw(Draws([Stream().named("panels")]), rows)[0]
    return values


def change_times(risk: Node) -> list[float]:
    """The constants that t is set against, as in (t > 2) or min(t, 2), where the risk may jump or bend."""
    return [
        operand.value
        for node in risk.walk()
        if Node("name", TIME) in node.operands
        for operand in node.operands
        if operand.kind == "number"
    ]
