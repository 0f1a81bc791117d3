"""A scenario's whole population as a few thousand weighted rows, and its true curves."""

from collections.abc import Mapping

import numpy as np
from numpy.polynomial import legendre

from survtui.arrays import Array
from survtui.simulate.cause_times import bends_of
from survtui.simulate.censoring import CensoringTimes
from survtui.simulate.covariates import Covariates
from survtui.simulate.entry import entry_times
from survtui.simulate.event_times import EventTimes
from survtui.simulate.lattice import COARSE, FINE, Lattice
from survtui.study.scenario import Scenario

_FINE_COVARIATES = 30  # past this many, the fine lattice would take too long to draw
_BIN_WIDTH = 1 / 128  # rows whose risks are this close count as one
_PANEL_EDGES = np.r_[0, 2.0 ** np.arange(-12, -2), np.arange(2, 9) / 8]
_ENTRY_SHARES = np.r_[0, 0.003, 0.01, np.arange(1, 33) / 32]
_NODES, _WEIGHTS = legendre.leggauss(4)


class Population:
    """`fixed` sets covariates to one value for everyone. Those that are made from them follow.

    Under delayed entry it includes the people who are never seen.
    """

    def __init__(self, scenario: Scenario, fixed: Mapping[str, float], censoring_time: float | None = None) -> None:
        covariates = Covariates(scenario, scenario.outcome_covariates())
        self._events = EventTimes(scenario, covariates)
        self._bends = bends_of(scenario)
        self._has_competing = bool(scenario.competing)
        self._censoring = CensoringTimes(scenario, covariates.positions, censoring_time)
        self._entrants = None  # rows that are not merged, with their entry times
        if scenario.entry:
            values = covariates.draw(Lattice(COARSE), COARSE, fixed)[0]
            self._entrants = values, entry_times(scenario, covariates.positions, values)
        if len(covariates.positions) <= _FINE_COVARIATES:
            self._values, self._weights = self._merged(covariates.draw(Lattice(FINE), FINE, fixed)[0])
            if len(self._weights) <= COARSE:
                return
        self._values = covariates.draw(Lattice(COARSE), COARSE, fixed)[0]
        self._weights = np.full(COARSE, 1 / COARSE)

    def _merged(self, values: Array) -> tuple[Array, Array]:
        """One row, and a weight, for each set of rows with nearly the same curves."""
        rows = values.shape[1]
        keys, off_centre = np.zeros(rows, np.int64), np.zeros(rows)
        for trait in (*self._events.traits(values), self._censoring.risk(values)):
            scaled = np.broadcast_to(trait / _BIN_WIDTH, rows)
            keys = keys * 1_000_003 + np.rint(scaled).astype(np.int64)
            off_centre += abs(scaled - np.rint(scaled))
        order = np.lexsort((off_centre, keys))
        _, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        return values[:, order[starts]], sizes / rows

    def survival(self, times: Array) -> Array:
        """The share with no event of any cause."""
        return self._weights @ self._events.event_free(self._values, times)

    def incidence(self, times: Array) -> Array:
        """Of the main cause."""
        return 1 - self._weights @ self._events.survival(self._values, times)

    def entry_quantiles(self) -> Array:
        """Times between which few people enter."""
        if self._entrants is None:
            return np.empty(0)
        return np.quantile(self._entrants[1], _ENTRY_SHARES, method="lower")

    def restricted_mean(self, end: float) -> float:
        bends = [time for time in self._bends if 0 < time < end]
        edges = np.unique(np.r_[end * _PANEL_EDGES, bends])
        half_widths = np.diff(edges)[:, None] / 2
        times = edges[:-1, None] + half_widths * (1 + _NODES)
        return float(self.survival(times.ravel()) @ (half_widths * _WEIGHTS).ravel())

    def follow_up(self, edges: Array, is_subdistribution: bool) -> tuple[Array, Array]:
        """In each interval: the share of the population that is seen to have the main event, and the share at risk.

        For a subdistribution hazard, those who have had another cause stay at risk.
        """
        incidence = self.incidence(edges)
        at_risk = 1 - incidence
        if self._has_competing and not is_subdistribution:
            at_risk = self.survival(edges)
        followed = self._followed(edges)
        return np.diff(incidence) * followed, (at_risk[:-1] + at_risk[1:]) / 2 * followed

    def _followed(self, edges: Array) -> Array:
        """Taken as independent of the event time, or informative censoring or entry would pass for an effect."""
        middles = (edges[:-1] + edges[1:]) / 2
        if self._entrants is None:
            followed = self._censoring.survival(self._values, middles)
            return self._weights @ followed if len(followed) > 1 else followed[0]
        values, entry = self._entrants
        entered = ((edges[1:] - entry[:, None]) / np.diff(edges)).clip(0, 1)
        return np.mean(entered * self._censoring.survival(values, middles), axis=0)
