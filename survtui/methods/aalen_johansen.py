"""The Aalen-Johansen estimate of the cumulative incidence of one cause among several."""

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import FitSummary
from survtui.methods.kaplan_meier import Curve, OneCurveFit
from survtui.numerics.product_limit import COMPETED, INCIDENCE

_COMPETED = np.int8(COMPETED)


class IncidenceCurve(Curve):
    """Its height is 1 minus the incidence. Its estimates of `survival` and `rmst` are free of every cause."""

    def _endings(self) -> Array:
        return np.where(self._data.competed, _COMPETED, super()._endings())

    def _heights(self) -> Array:
        return np.maximum(1 - self.steps.table[INCIDENCE], 0)

    def _uses_jackknife(self) -> bool:
        return True


class AalenJohansen(OneCurveFit):
    kind_of_curve = IncidenceCurve

    def summary(self) -> FitSummary:
        last_time = self.curve.last_time
        incidence, event_free = (self.curve.estimate(measure, last_time) for measure in ("incidence", "survival"))
        figures = {
            f"Incidence by time {last_time:g}": f"{incidence.value:.4f} (se {incidence.se:.4f})",
            "Free of every cause": f"{event_free.value:.4f} (se {event_free.se:.4f})",
        }
        details = {"incidence_last": incidence.value, "incidence_last_se": incidence.se, "surv_last": event_free.value}
        return FitSummary(len(self.trained_on), figures=figures, details=details, notices=self._notices())


fit = AalenJohansen
