"""Fine and Gray's regression on the cumulative incidence, with the conventions of R's cmprsk.

After a competing event at T a row stays at risk, with weight G(t-) / G(T-), where G is the chance of being uncensored.
"""

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import Context, FitSummary
from survtui.core.rows import Rows
from survtui.methods.cox import PartialLikelihoodFit
from survtui.methods.residuals import Residuals
from survtui.study.method_settings import Method


def _from_last(values: Array) -> Array:
    """Running sums from the last row, which is the earliest."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


class _Censoring:
    """The Kaplan-Meier curve of censoring. Events tied with a censoring time are still at risk of it."""

    def __init__(self, train: Rows) -> None:
        data, (order, time, _, _) = train.data, train.data.timeline
        self.weight = np.ones(len(data)) if data.weight is None else data.weight[order]
        self.is_censored = ~(data.event | data.competed)[order]
        is_first = np.concatenate([[True], time[1:] != time[:-1]])
        self.moment = np.cumsum(is_first) - 1  # each row's distinct time, from the latest
        self.last_rows = np.append(np.flatnonzero(is_first)[1:], len(time)) - 1
        self.at_risk = np.cumsum(self.weight)[self.last_rows]
        self.hazard = np.bincount(self.moment, self.weight * self.is_censored) / self.at_risk
        through = np.cumprod((1 - self.hazard)[::-1])[::-1]
        self.just_before = np.append(through[1:], 1.0)[self.moment]


class FineGrayFit(PartialLikelihoodFit):
    """Its `survival` is one minus the cumulative incidence."""

    def __init__(self, train: Rows) -> None:
        self._censoring = _Censoring(train)
        followed = self._censoring.just_before
        lingering = train.data.competed[train.data.order] / followed
        sets = train.data.risk_sets._replace(carry=np.ones(len(train)), followed=followed, lingering=lingering)
        super().__init__(train, sets, efron=0.0)

    def _needs_sandwich(self) -> bool:
        return True

    def _influence(self, residuals: Residuals) -> Array:
        return residuals.of_rows() + self._through_censoring(residuals)

    def _through_censoring(self, residuals: Residuals) -> Array:
        """What each row does to the score through its part in G."""
        censoring, last_rows = self._censoring, self._censoring.last_rows
        lingering = self.risk_sets.lingering * residuals.relative_hazard
        hazard = self.risk_sets.followed * residuals.hazard

        def earlier(values: Array) -> Array:
            return (_from_last(values) - values)[..., last_rows]

        def from_then_on(values: Array) -> Array:
            return np.cumsum(values, axis=-1)[..., last_rows]

        # For each time, the part of the score that pairs competing events before it with events from it on.
        straddling = earlier(residuals.x * lingering) * from_then_on(hazard)
        straddling -= earlier(lingering) * from_then_on(residuals.means * hazard)
        straddling /= censoring.at_risk
        expected = _from_last(straddling * censoring.hazard)
        observed = straddling[:, censoring.moment] * censoring.is_censored
        return (observed - expected[:, censoring.moment]) * censoring.weight

    def summary(self) -> FitSummary:
        return self._summary("log subdistribution hazard", "subdistribution_hazard_ratio")


def fit(train: Rows, settings: Method, context: Context) -> FineGrayFit:
    train.require_identifiable()
    return FineGrayFit(train)
