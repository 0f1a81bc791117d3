"""A cause's risk, and its exponential, which is most of the cost of drawing an event time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.core.expressions import Node
from survtui.study.laws import Bernoulli, Randomised
from survtui.study.scenario import Scenario


class Risk(Formula):
    def __init__(self, scenario: Scenario, risk: Node, positions: Mapping[str, int]) -> None:
        super().__init__(risk, positions)
        names = risk.names() & set(scenario.variables)
        binary = [block.names for block in scenario.blocks if isinstance(block.settings, Bernoulli | Randomised)]
        self._arm = None  # the position of the risk's only covariate, if that is 0 or 1, as in most trials
        if tuple(names) in binary and len(names) == 1:
            self._arm = positions[names.pop()]
        self._both_arms = np.broadcast_to([0.0, 1.0], (len(positions), 2))

    def ratio(self, values: Array, sign: int = 1, **time: Any) -> Any:
        """exp(sign x risk)."""
        if self._arm is None or any(np.size(each) > 1 for each in time.values()):
            return np.exp(sign * self(values, **time))
        of_each_arm = np.exp(sign * self(self._both_arms, **time))
        return of_each_arm.take(values[..., self._arm, :].astype(np.intp))
