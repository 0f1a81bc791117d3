"""The true law of the first event, and of its cause, given the covariates."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.simulate.cause_times import CauseTimes, bends_of, example_rows
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.streams import Stream
from survtui.study.scenario import Scenario

_RANKING_TIMES, _RANKING_ROWS = 48, 2048
_GRID_ROWS, _GRID_QUANTILES, _GRID_STEPS = 4096, 64, 64
_SLICE = 1 << 16  # numbers in one working array, so that it stays in the cache
_FOREVER = np.array([1e150])


class Events(NamedTuple):
    """Uncensored outcomes."""

    time: Array
    cause: Array | None  # 1 for the main cause, then 2, 3, ...; 0 for no event ever; None without competing causes


class EventTimes:
    """`values` are the covariates x rows of the `Covariates` that it is made with.

    Curves are rows x times, given the covariates alone: frailty and cure are averaged over.
    """

    def __init__(self, scenario: Scenario, covariates: Covariates) -> None:
        self._scenario, self._covariates = scenario, covariates
        self.main, *self._competing = (CauseTimes(scenario, cause, covariates) for cause in scenario.simulated_causes)
        self.settings, self.support = self.main.settings, self.main.support
        self._is_subdistribution = self.settings.effect == "subdistribution"
        self._is_race = bool(self._competing) and not self._is_subdistribution  # the earliest cause happens

    def draw(self, values: Array, draws: Draws, hazard: Array | None = None, cure_draws: Array | None = None) -> Events:
        """For a batch. The caller may supply the main cause's unit exponential draws, and its uniform ones for cure."""
        time = self.main.draw(values, draws, hazard, cure_draws)
        if not self._competing:
            return Events(time, None)
        has_main = time < np.inf
        cause = has_main.astype(np.int8)
        for code, competing in enumerate(self._competing, 2):
            own = competing.draw(values, draws)
            if self._is_subdistribution:
                own = np.where(has_main, np.inf, own)
            cause[own < time] = code
            time = np.minimum(time, own)
        return Events(time, cause)

    def undefined_cause(self, values: Array, draws: Draws) -> str:
        """The key of a table whose times are undefined for some of these rows."""
        for cause, times in zip(self._scenario.competing, self._competing):
            if np.isnan(times.draw(values, draws)).any():
                return cause.key
        return "time"

    @property
    def has_proportional_hazards(self) -> bool:
        """Whether `risk` is the log hazard of `survival`, up to a constant."""
        if self._competing or self.main.curves_can_cross:
            return False
        return self.settings.effect == "ph" and not self.settings.frailty and not self.settings.cure

    def risk(self, values: Array, start: float, end: float) -> Array:
        """What ranks the rows best. Where curves can cross, that is minus their mean between the two times."""
        if not self.main.curves_can_cross and not self._is_race:
            return self.main.constant_risk(values)
        times = start + (end - start) * (np.arange(_RANKING_TIMES) + 0.5) / _RANKING_TIMES
        parts = np.array_split(values, values.shape[1] // _RANKING_ROWS + 1, axis=1)
        means = np.concatenate([self.survival(part, np.unique(times)).mean(axis=1) for part in parts])
        return -means.round(12)  # rows with the same curve must tie, however BLAS rounded them

    def survival(self, values: Array, times: Array) -> Array:
        """One minus the cumulative incidence of the main cause."""
        if not self._is_race:
            return self.main.survival(values, times)
        edges = np.unique(np.r_[0, self._grid[self._grid < times.max()], times])
        places, step = np.searchsorted(edges, times), max(16, _SLICE // len(edges))
        curves = np.empty((values.shape[1], len(times)))
        for start in range(0, len(curves), step):
            curves[start : start + step] = 1 - self._incidence(values[:, start : start + step], edges)[:, places]
        return curves

    def baseline_hazard(self, times: Array) -> Array:
        """Cumulative, at a risk of 0."""
        return self.main.baseline.cumulative_hazard(times)

    def event_free(self, values: Array, times: Array) -> Array:
        """The chance of no event of any cause."""
        main = self.main.survival(values, times)
        if not self._competing:
            return main
        others = self._free_of_others(values, times)
        if self._is_subdistribution:
            return main - self.main.survival(values, _FOREVER) * (1 - others)
        return main * others

    def _free_of_others(self, values: Array, times: Array) -> Array:
        return np.prod([cause.survival(values, times) for cause in self._competing], axis=0)

    def _incidence(self, values: Array, edges: Array) -> Array:
        """Each interval's events are shared out by the causes' hazards in it, which is exact for constant ones."""
        main = self.main.survival(values, edges).clip(1e-150)
        free = main * self._free_of_others(values, edges).clip(1e-150)
        main_hazard, any_hazard = -np.diff(np.log(main)), -np.diff(np.log(free))
        incidence = np.zeros(main.shape)
        np.cumsum(-np.diff(free) * (main_hazard / any_hazard.clip(1e-300)).clip(0, 1), axis=1, out=incidence[:, 1:])
        return incidence

    @cached_property
    def _grid(self) -> Array:
        """Times that are close where events are many, and that reach beyond nearly every row's."""
        wanted = self.support.union(*(cause.support for cause in self._competing))
        values = example_rows(self._scenario, wanted, self._covariates, _GRID_ROWS)
        times = self.draw(values[None], Draws([Stream().named("grid")])).time
        times = times[(times > 0) & (times < np.inf)]
        if not len(times):
            return np.zeros(1)
        steps = np.geomspace(times.min() / 4, times.max() * 4, _GRID_STEPS)
        bends = [time for time in bends_of(self._scenario) if time > 0]
        return np.r_[np.quantile(times, np.linspace(0, 1, _GRID_QUANTILES)), steps, bends]

    def traits(self, values: Array) -> list[Any]:
        """Numbers on which a row's curves depend smoothly, and by about as much as on a log hazard."""
        return [trait for cause in (self.main, *self._competing) for trait in cause.traits(values)]
