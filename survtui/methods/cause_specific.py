"""The cumulative incidence of one cause, from a fitted model of each cause's hazard."""

from collections.abc import Sequence

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.rows import Rows
from survtui.methods.curves import CurveFit

_STEPS_BY_EVENTS = 48
_GROWTH = 1.1  # of the steps past the training rows' follow-up
_RANKING_TIMES = 16


class CauseSpecific(CurveFit):
    """`fits` share one design and their rows, and the studied cause is first. `survival` is 1 minus its incidence."""

    def __init__(self, fits: Sequence[CurveFit], steps: int = _STEPS_BY_EVENTS) -> None:
        self.design, self.trained_on = fits[0].design, fits[0].trained_on
        self._fits, self._steps = fits, steps

    def support(self) -> frozenset[str]:
        return self._fits[0].support()

    @once
    def _last_time(self) -> float:
        return float(self.trained_on.time.max()) or 1.0

    @once
    def _grid(self) -> Array:
        data = self.trained_on
        event_times = np.sort(data.time[data.event | data.competed])
        by_events = event_times[:: len(event_times) // self._steps + 1]
        return np.union1d(by_events, np.linspace(0, self._last_time, self._steps // 3 + 1))

    def _grid_up_to(self, end: float) -> Array:
        further = np.arange(1, np.log(max(end / self._last_time, 1)) / np.log(_GROWTH))
        return np.append(self._grid[self._grid <= end], self._last_time * _GROWTH**further)

    def survival(self, rows: Rows, times: Array) -> Array:
        """Each time is reached from the last point of a fixed grid, so it does not depend on the other times."""
        grid = self._grid_up_to(times.max())
        points = np.concatenate([grid, times])
        hazards = np.zeros((2, 1 + len(points), len(rows)))  # of the studied cause and of all, from before time 0
        hazards[0, 1:] = _cumulative_hazard(self._fits[0], rows, points)
        hazards[1] = hazards[0]
        for fit in self._fits[1:]:
            hazards[1, 1:] += _cumulative_hazard(fit, rows, points)
        on_grid, at_times = np.split(hazards, [1 + len(grid)], axis=1)
        incidence = np.cumsum(_gain(on_grid[:, :-1], on_grid[:, 1:]), axis=0)
        before = np.searchsorted(grid, times, side="right")
        return np.maximum(1 - incidence[before - 1] - _gain(on_grid[:, before], at_times), 0).T

    def risk(self, rows: Rows) -> Array:
        return self.risk_between(rows, 0, self._last_time)

    def risk_between(self, rows: Rows, start: float, end: float) -> Array:
        """The mean incidence between the two times."""
        times = np.unique(start + (end - start) * (np.arange(_RANKING_TIMES) + 0.5) / _RANKING_TIMES)
        return np.concatenate([1 - self.survival(part, times).mean(axis=1) for _, part in rows.in_slices()])

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        of_some_rows = super().log_cumulative_hazard
        return np.concatenate([of_some_rows(part, time) for _, part in rows.in_slices()])


def _cumulative_hazard(fit: CurveFit, rows: Rows, times: Array) -> Array:
    with np.errstate(divide="ignore"):  # some laws take the log of time 0
        return -np.log(np.maximum(fit.survival(rows, times), 1e-300)).T


def _gain(start: Array, end: Array) -> Array:
    """Whoever has an event during a step has the studied one by its share of the step's hazard."""
    studied, of_all = end - start
    return (np.exp(-start[1]) - np.exp(-end[1])) * studied / np.maximum(of_all, 1e-300)
