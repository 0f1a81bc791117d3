"""When people enter a trial."""

import numpy as np

from survtui.arrays import Array
from survtui.study.trial import Trial


class Accrual:
    """The number of people is fixed, and each one's date is drawn from a density that is constant between breaks."""

    def __init__(self, trial: Trial) -> None:
        self._dates = np.array([0, *trial.accrual_breaks, trial.accrual], float)
        entering = np.diff(self._dates) * (trial.accrual_rates or 1)
        self._shares = np.array([0.0, 1.0])
        if trial.accrual:
            self._shares = np.r_[0, np.cumsum(entering)] / entering.sum()

    def date_at(self, share: Array) -> Array:
        """When this share of the people has entered."""
        if len(self._dates) == 2:
            return share * self._dates[1]
        return np.interp(share, self._shares, self._dates)

    def share_by(self, date: Array) -> Array:
        return np.interp(date, self._dates, self._shares, left=0, right=1)
