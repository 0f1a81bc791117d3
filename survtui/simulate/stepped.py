"""The cumulative hazard, and its inverse, when the risk is constant between jumps. Both are exact."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.baselines import Baseline
from survtui.core.design import Formula
from survtui.core.expressions import Node
from survtui.simulate.risk import Risk


class SteppedHazard:
    def __init__(self, baseline: Baseline, risk: Risk, jumps: list[Node], positions: Mapping[str, int]) -> None:
        self._baseline, self._risk = baseline, risk
        self._jumps = [Formula(jump, positions) for jump in jumps]

    def _pieces(self, values: Array) -> Iterator[tuple[Any, Any, Any]]:
        """For each stretch of constant risk: the baseline's cumulative hazard at its ends, and exp(risk)."""
        times = np.sort(np.broadcast_arrays(*(np.atleast_1d(jump(values)) for jump in self._jumps)), axis=0)
        times = times.clip(0, 1e150)
        reached = [0.0, *self._baseline.cumulative_hazard(times), np.inf]
        inside = [(start + end) / 2 for start, end in pairwise([0.0, *times, 2 * times[-1] + 1])]
        for (start, end), time in zip(pairwise(reached), inside):
            yield start, end, np.clip(self._risk.ratio(values, t=time), 1e-150, 1e150)

    def cumulative_hazard(self, values: Array, times: Array) -> Array:
        """Rows x times."""
        baseline = self._baseline.cumulative_hazard(times)[:, None]
        total = np.zeros((len(times), values.shape[1]))
        for start, end, ratio in self._pieces(values):
            total += ratio * np.nan_to_num(np.minimum(baseline, end) - start).clip(0)
        return total.T

    def time_at(self, values: Array, hazard: Array) -> Array:
        """When each row's cumulative hazard reaches the given value, for a batch."""
        # On the baseline's scale the cumulative hazard is a broken line, and each piece adds what is spent in it.
        reached, remaining = 0.0, hazard
        for start, end, ratio in self._pieces(values):
            length = np.nan_to_num(end - start, posinf=np.inf)
            reached = reached + np.minimum(remaining / ratio, length)
            if np.all(length == np.inf):
                break
            remaining = np.maximum(remaining - ratio * length, 0)
        return self._baseline.time_at(np.asarray(reached))
