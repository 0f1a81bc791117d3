"""One random Weibull time for each row, around its Cox risk. It matches the Cox column of Mokarram et al."""

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import Context, Fit
from survtui.core.rows import Rows
from survtui.methods.cox import shared_fit
from survtui.study.method_settings import PartialLikelihood


class CoxDraw(Fit):
    def __init__(self, train: Rows, settings: PartialLikelihood, context: Context) -> None:
        super().__init__(train)
        assert context.truth
        self._cox, self._random = shared_fit(train, settings.ties, 0), context.random
        self._shape = getattr(context.truth.settings, "shape", 1.0)

    def risk(self, rows: Rows) -> Array:
        noise = np.log(self._random().standard_exponential(len(rows)))
        return self._cox.risk(rows) - noise / self._shape

    def log_time(self, rows: Rows) -> Array:
        return -self.risk(rows)


fit = CoxDraw
