"""The Kaplan-Meier curve: as a summary, as the floor among models, and reversed for censoring weights."""

import numpy as np

from survtui.arrays import Z_95, Array
from survtui.core.data import SurvivalData
from survtui.core.fits import Context, FitSummary
from survtui.core.rows import Rows
from survtui.methods.curves import CurveFit
from survtui.study.catalog import Method


class Curve:
    """With `of_censoring`, the curve of the censoring times, with events leaving first at a tie."""

    def __init__(self, data: SurvivalData, of_censoring: bool = False) -> None:
        _, time, event, _ = data.timeline
        ends = np.flatnonzero(np.append(time[1:] != time[:-1], True))
        events = np.diff(np.cumsum(event)[ends], prepend=0)
        at_risk = ends + 1.0
        if of_censoring:
            at_risk, events = at_risk - events, np.diff(ends, prepend=-1) - events
        steps = np.flatnonzero(events)[::-1]
        self.times, self.at_risk, self.events = time[ends[steps]], at_risk[steps], events[steps]
        self.rows, self.last_time = len(time), float(time[0])
        self._padded = np.concatenate([[1], np.cumprod(1 - self.events / self.at_risk)])
        self.survival = self._padded[1:]

    def at(self, times: Array | float) -> Array:
        return self._padded[np.searchsorted(self.times, times, side="right")]

    def just_before(self, times: Array) -> Array:
        return self._padded[np.searchsorted(self.times, times, side="left")]

    def band(self) -> tuple[Array, Array]:
        """Pointwise 95% limits: Greenwood's variance on the log(-log) scale. NaN where the curve is 0."""
        with np.errstate(all="ignore"):
            greenwood = np.cumsum(self.events / (self.at_risk * (self.at_risk - self.events)))
            power = np.exp(Z_95 * np.sqrt(greenwood) / -np.log(self.survival))
            return self.survival**power, self.survival ** (1 / power)

    def median(self, heights: Array | None = None) -> float | None:
        """Where the curve, or one side of its band, reaches one half. On a plateau there, its midpoint."""
        if heights is None:
            heights = self.survival
        reached = np.flatnonzero(heights < 0.5 + 1e-9)
        if not len(reached):
            return None
        first = reached[0]
        if heights[first] < 0.5 - 1e-9:
            return float(self.times[first])
        return float(self.times[first] + np.append(self.times, self.last_time)[first + 1]) / 2


class KaplanMeier(CurveFit):
    def __init__(self, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        self._curve = Curve(train.data)

    def risk(self, rows: Rows) -> Array:
        return np.zeros(len(rows))

    def survival(self, rows: Rows, times: Array) -> Array:
        return np.broadcast_to(self._curve.at(times), (len(rows), len(times)))

    def summary(self) -> FitSummary:
        median, notices = self._curve.median(), []
        if median is None:
            notices.append("The median is not reached: the curve stays above one half.")
        details = {"median": median, "surv_last": float(self._curve.at(np.inf))}
        return FitSummary(len(self.trained_on), details=details, notices=notices)


fit = KaplanMeier
