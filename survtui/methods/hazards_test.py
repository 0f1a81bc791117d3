"""The score test of proportional hazards: whether adding x g(t) to a fitted Cox model improves it.

g is one minus the Kaplan-Meier curve just before t, centred on the events. Rows are in timeline order, so each sum
over a risk set is a running sum.
"""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.fits import ChiSquaredTest
from survtui.methods.kaplan_meier import Curve
from survtui.numerics.partial_likelihood import DENOMINATOR, WEIGHT, evaluate_at
from survtui.numerics.timeline import Timeline

_NO_INFORMATION = 1e-10  # as a share of what a standardised column usually has


class _RiskSets(NamedTuple):
    """An event's risk set is the first `end` rows, less `share` of those from `start` on, which are tied with it."""

    row: Array
    start: Array
    end: Array
    share: Array

    def totals(self, values: Array) -> Array:
        """From columns x rows to columns x events."""
        running = np.zeros((len(values), values.shape[1] + 1))
        np.cumsum(values, axis=1, out=running[:, 1:])
        return running[:, self.end] * (1 - self.share) + running[:, self.start] * self.share

    def accumulated(self, by_event: Array, rows: int) -> Array:
        """For each row, the sum over the events at which it is at risk."""
        steps = np.bincount(self.end, by_event * (1 - self.share), rows + 1)
        steps += np.bincount(self.start, by_event * self.share, rows + 1)
        return np.cumsum(steps[::-1])[::-1][1:]


def _risk_sets(timeline: Timeline, efron: float) -> _RiskSets:
    row = np.flatnonzero(timeline.event)
    rising = -timeline.time[row]
    start = row[np.searchsorted(rising, rising, side="left")]
    end = row[np.searchsorted(rising, rising, side="right") - 1] + 1
    return _RiskSets(row, start, end, efron * (row - start) / (end - start))


class HazardsTest:
    """`x` is standardised, and `risk` is the fitted linear predictor."""

    def __init__(self, x: Array, risk: Array, data: SurvivalData, efron: float) -> None:
        timeline = data.timeline
        sets = _risk_sets(timeline, efron)
        _, work = evaluate_at(risk, timeline.event, timeline.ties, efron)
        weight, denominator = work[WEIGHT], work[DENOMINATOR, sets.row]
        means = sets.totals(x * weight) / denominator
        residuals = x[:, sets.row] - means
        g = 1 - Curve(data).just_before(timeline.time[sets.row])
        g -= g.mean()

        def information(by_event: Array) -> Array:
            """The sum over events of `by_event` times the variance of x in the risk set."""
            expected = weight * sets.accumulated(by_event / denominator, len(weight))
            return (x * expected) @ x.T - (means * by_event) @ means.T

        # Take out what the fitted coefficients explain. Their own score is 0, unless they are penalised.
        cross = information(g)
        explained = cross @ np.linalg.pinv(information(np.ones(len(g))), _NO_INFORMATION, hermitian=True)
        self._score = residuals @ g - explained @ residuals.sum(axis=1)
        self._variance = information(g * g) - explained @ cross
        self._least_variance = _NO_INFORMATION * float(g @ g)

    def of(self, columns: Array) -> ChiSquaredTest:
        """The test of these columns together. A direction with no information costs no degree of freedom."""
        from scipy.special import chdtrc

        variances, directions = np.linalg.eigh(self._variance[np.ix_(columns, columns)])
        is_informed = variances > self._least_variance
        df = int(is_informed.sum())
        if not df:
            return ChiSquaredTest(math.nan, 0, math.nan)
        scores = self._score[columns] @ directions[:, is_informed]
        statistic = float(np.sum(scores**2 / variances[is_informed]))
        return ChiSquaredTest(statistic, df, float(chdtrc(df, statistic)))
