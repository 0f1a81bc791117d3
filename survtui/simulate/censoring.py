"""The law of the censoring time given the covariates."""

from collections.abc import Mapping

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.simulate.draws import Draws
from survtui.study.scenario import Scenario


def unit_censoring_times(law: str | None, uniform: Array) -> Array:
    """Censoring times at censoring.time = 1."""
    if law == "exponential":
        return -np.log(uniform)
    if law == "uniform":
        return uniform
    return np.ones(uniform.shape)


class CensoringTimes:
    """`scale` is the law's time, given or solved. None leaves only the end of follow-up."""

    def __init__(self, scenario: Scenario, positions: Mapping[str, int], scale: float | None) -> None:
        self._law, self._end, self._scale = scenario.censoring.law, scenario.censoring.end, scale
        self.risk = Formula(scenario.censoring_risk, positions)
        self._is_cut_off = self._law == "fixed" and scenario.censoring_risk.value == 0

    def draw(self, values: Array, draws: Draws) -> Array | float:
        times: Array | float = self._scale or np.inf
        if self._scale and not self._is_cut_off:
            unit = unit_censoring_times(self._law, 1 - draws.uniform(values.shape[-1]))
            times = self._scale * np.exp(-self.risk(values)) * unit
        if self._end:
            times = np.minimum(times, self._end)
        return times

    def survival(self, values: Array, times: Array) -> Array:
        """The chance of not yet being censored. It broadcasts against rows x times."""
        followed = times[None] <= (self._end or np.inf)
        if not self._scale:
            return followed
        scaled = np.outer(np.exp(self.risk(values)), times) / self._scale
        if self._law == "exponential":
            return followed * np.exp(-scaled)
        if self._law == "uniform":
            return followed * np.maximum(1 - scaled, 0)
        return followed * (scaled <= 1)
