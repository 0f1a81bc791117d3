"""Survival curves for new rows, also where a model has strata or terms in the time t."""

from itertools import pairwise
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.methods.curves import CurveFit
from survtui.methods.proportional import ProportionalHazards


def with_personal_curves(fit: Any) -> CurveFit:
    changes = fit.design.changes_with_time
    if isinstance(fit, ProportionalHazards) and (changes or fit.trained_on.stratum is not None):
        return _SummedJumps(fit)
    if changes:
        return _JoinedPieces(fit)
    return fit


class _Wrapped(CurveFit):
    def __init__(self, fit: Any) -> None:
        self._fit, self.design, self.trained_on = fit, fit.design, fit.trained_on

    def _row_at(self, rows: Rows, row: int, times: Array) -> Rows:
        """One row as it is at each of these times."""
        copies = rows.data.take(np.full(len(times), row))
        return Rows(self.design, copies, self.design.matrix(copies.values, times, times))


class _SummedJumps(_Wrapped):
    """The jumps of the baseline of the row's stratum, each times the row's relative hazard at that moment."""

    def __init__(self, fit: ProportionalHazards) -> None:
        super().__init__(fit)
        data = self.trained_on
        jumps, self._baseline_risk = fit.baseline_jumps()
        rising = np.flatnonzero(jumps)[::-1]
        self._jumps, self._times = jumps[rising], data.merged_time[data.order][rising]
        self._strata = _strata(data.stratum, len(data))[data.order][rising]

    def _relative(self, rows: Rows) -> Array:
        return np.exp(np.minimum(self._fit.risk(rows) - self._baseline_risk, 700))

    def survival(self, rows: Rows, times: Array) -> Array:
        hazard, strata = np.empty((len(rows), len(times))), _strata(rows.data.stratum, len(rows))
        for stratum in np.unique(strata):
            moments, jumps = self._times[self._strata == stratum], self._jumps[self._strata == stratum]
            reached, members = np.searchsorted(moments, times, side="right"), np.flatnonzero(strata == stratum)
            if not self.design.changes_with_time:
                hazard[members] = np.outer(self._relative(rows.take(members)), _running_sum(jumps)[reached])
                continue
            for row in members.tolist():
                hazard[row] = _running_sum(jumps * self._relative(self._row_at(rows, row, moments)))[reached]
        return np.exp(-hazard)


class _JoinedPieces(_Wrapped):
    """Between two steps of its terms, a row has the hazard of one whose terms never change."""

    def survival(self, rows: Rows, times: Array) -> Array:
        curves, last = np.ones((len(rows), len(times))), times.max()
        for row, steps in enumerate(self.design.jump_times(rows.data.values, rows.data.time).T):
            for start, end in pairwise(np.unique([0, *steps.clip(0, last), last])):
                piece = self._row_at(rows, row, np.array([(start + end) / 2]))
                with np.errstate(divide="ignore"):  # some laws take the log of time 0
                    heights = self._fit.survival(piece, np.append(start, times.clip(start, end)))[0]
                curves[row] *= heights[1:] / max(heights[0], 1e-300)
        return curves


def _strata(stratum: Array | None, rows: int) -> Array:
    return np.zeros(rows, int) if stratum is None else stratum


def _running_sum(values: Array) -> Array:
    return np.append(0, np.cumsum(values))
