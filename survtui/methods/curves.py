"""What follows from a model's survival curves."""

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import Fit
from survtui.core.rows import Rows

_LOG_TIME_POINTS = 64


def log_minus_log(survival: Array) -> Array:
    """The log cumulative hazard, kept finite."""
    return np.log(-np.log(survival.clip(1e-300, 1 - 1e-16)))


class CurveFit(Fit):
    """A model that has `survival` gets its other predictions from that."""

    def survival(self, rows: Rows, times: Array) -> Array:
        raise NotImplementedError

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return log_minus_log(self.survival(rows, np.array([time]))[:, 0])

    def log_time(self, rows: Rows) -> Array:
        """The mean log time under the predicted curve, within the range of the training times."""
        observed = self.trained_on.log_time
        observed = observed[np.isfinite(observed)]
        latest, earliest = observed[0], observed[-1]
        step = (latest - earliest) / _LOG_TIME_POINTS
        times = np.exp(earliest + step * (np.arange(_LOG_TIME_POINTS) + 0.5))
        areas = [self.survival(part, times).sum(axis=1) for _, part in rows.in_slices()]
        return earliest + step * np.concatenate(areas)
