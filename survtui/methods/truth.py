"""The data-generating model itself: the ceiling for every other."""

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import Context, TrueModel
from survtui.core.rows import Rows
from survtui.methods.curves import CurveFit, log_minus_log
from survtui.numerics.curves import proportional_curves
from survtui.study.method_settings import Method


def true_log_hazard(truth: TrueModel, rows: Rows, time: float) -> Array:
    """Cumulated up to that time, and up to a constant."""
    if truth.has_proportional_hazards:  # exact even where survival rounds to 0 or 1
        return truth.risk(rows.data.values, 0, time)
    return log_minus_log(truth.survival(rows.data.values, np.array([time]))[:, 0])


def true_curves(truth: TrueModel, rows: Rows, times: Array) -> Array:
    if truth.has_proportional_hazards:  # the same numbers, sooner
        return proportional_curves(np.exp(truth.risk(rows.data.values, 0, 0)), truth.baseline_hazard(times))
    return truth.survival(rows.data.values, times)


class Truth(CurveFit):
    def __init__(self, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        assert context.truth
        self._truth = context.truth

    def risk(self, rows: Rows) -> Array:
        return self.risk_between(rows, 0, float(rows.data.time.max()))

    def risk_between(self, rows: Rows, start: float, end: float) -> Array:
        return self._truth.risk(rows.data.values, start, end)

    def survival(self, rows: Rows, times: Array) -> Array:
        return true_curves(self._truth, rows, times)

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return true_log_hazard(self._truth, rows, time)

    def support(self) -> frozenset[str]:
        return self._truth.support


fit = Truth
