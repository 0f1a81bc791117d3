"""The score test of proportional hazards: whether adding x g(t) to a fitted Cox model improves it.

g is one minus the Kaplan-Meier curve just before t, centred on the events.
"""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.chi_squared import chi_squared_p
from survtui.core.data import SurvivalData
from survtui.core.fits import ChiSquaredTest
from survtui.methods.kaplan_meier import Curve
from survtui.methods.residuals import Residuals

_NO_INFORMATION = 1e-10  # as a share of what a standardised column usually has


class HazardsTest:
    """The residuals are those of standardised columns."""

    def __init__(self, fitted: Residuals, data: SurvivalData) -> None:
        is_event = data.event[data.order]
        g = 1 - Curve(data.changed(weight=None)).just_before(data.merged_time[data.order])
        g = (g - g[is_event].mean()) * is_event
        residuals, information = fitted.of_events(), fitted.information

        # Take out what the fitted coefficients explain. Their own score is 0, unless they are penalised.
        cross = information(g)
        explained = cross @ np.linalg.pinv(information(np.ones(len(g))), _NO_INFORMATION, hermitian=True)
        self._score = residuals @ g - explained @ residuals.sum(axis=1)
        self._variance = information(g * g) - explained @ cross
        self._least_variance = _NO_INFORMATION * float(data.risk_sets.event @ g**2)

    def of(self, columns: Array) -> ChiSquaredTest:
        """The test of these columns together. A direction with no information costs no degree of freedom."""
        variances, directions = np.linalg.eigh(self._variance[np.ix_(columns, columns)])
        is_informed = variances > self._least_variance
        df = int(is_informed.sum())
        if not df:
            return ChiSquaredTest(math.nan, 0, math.nan)
        scores = self._score[columns] @ directions[:, is_informed]
        statistic = float(np.sum(scores**2 / variances[is_informed]))
        return ChiSquaredTest(statistic, df, chi_squared_p(statistic, df))
