"""Tests that several groups share one curve: the log-rank test of hazards, and Gray's of cumulative incidences."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.chi_squared import chi_squared_p
from survtui.core.data import SurvivalData
from survtui.core.fits import ChiSquaredTest
from survtui.errors import UnfitData
from survtui.methods.aalen_johansen import IncidenceCurve
from survtui.methods.sandwich import needs_sandwich
from survtui.numerics.product_limit import COMPETED, EVENT

_NO_VARIANCE = 1e-10  # as a share of the largest eigenvalue


class _Counts(NamedTuple):
    """Each is groups x the times with an event of any cause."""

    at_risk: Array
    events: Array
    competing: Array


def logrank_test(data: SurvivalData, groups: Array) -> ChiSquaredTest:
    """With entry times and strata. Other causes count as censoring."""
    return _test(data, groups, _logrank_scores)


def gray_test(data: SurvivalData, groups: Array) -> ChiSquaredTest:
    """Gray (1988), for the cause that is being studied, with entry times and strata."""
    return _test(data, groups, _gray_scores)


def _test(data: SurvivalData, groups: Array, scores_of: Callable[[_Counts], tuple[Array, Array]]) -> ChiSquaredTest:
    if needs_sandwich(data):
        raise UnfitData("bad_data", "the test of groups cannot allow for weights or clusters: use a Cox model")
    data.require_events()
    levels, codes = np.unique(groups, return_inverse=True)
    scores, covariance = np.zeros(len(levels)), np.zeros((len(levels), len(levels)))
    for rows in _strata(data):
        own_scores, own_covariance = scores_of(_count(data.take(rows), codes[rows], len(levels)))
        scores += own_scores
        covariance += own_covariance
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > _NO_VARIANCE * max(variances[-1], 1)
    if not varies.any():
        raise UnfitData("no_variance", "no two groups are at risk at the time of an event, so there is no test")
    chi_squared = float(((scores @ directions[:, varies]) ** 2 / variances[varies]).sum())
    df = int(varies.sum())
    return ChiSquaredTest(chi_squared, df, chi_squared_p(chi_squared, df))


def _strata(data: SurvivalData) -> list[Array]:
    if data.stratum is None:
        return [np.arange(len(data))]
    order = data.stratum.argsort()
    return np.split(order, np.flatnonzero(np.diff(data.stratum[order])) + 1)


def _count(data: SurvivalData, codes: Array, groups: int) -> _Counts:
    table, (enters, leaves), ending, _ = IncidenceCurve(data).steps
    positions = table.shape[1]

    def tally(position: Array, counted: Array | None = None) -> Array:
        return np.bincount(codes * positions + position, counted, groups * positions).reshape(groups, positions)

    at_risk = np.cumsum(tally(enters) - tally(leaves), axis=1)[:, :-1]
    return _Counts(at_risk, tally(leaves, ending == EVENT)[:, 1:], tally(leaves, ending == COMPETED)[:, 1:])


def _ratio(top: Array, bottom: Array) -> Array:
    """0 where nobody is left to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _before(curve: Array, start: float) -> Array:
    return np.insert(curve, 0, start, axis=-1)[..., :-1]


def _logrank_scores(counts: _Counts) -> tuple[Array, Array]:
    at_risk, events = counts.at_risk.sum(axis=0), counts.events.sum(axis=0)
    shares = counts.at_risk / at_risk
    spread = shares * _ratio(events * (at_risk - events), at_risk - 1)
    return (counts.events - shares * events).sum(axis=1), np.diag(spread.sum(axis=1)) - spread @ shares.T


def _gray_scores(counts: _Counts) -> tuple[Array, Array]:
    at_risk, events, competing = counts
    all_events = events.sum(axis=0)
    event_free = np.cumprod(1 - _ratio(events + competing, at_risk), axis=1)
    free_before = _before(event_free, 1)
    size = _ratio(at_risk, free_before)  # the paper's h: the group as it would be if nobody had had an event
    incidence = np.cumsum(_ratio(events, size), axis=1)
    if ((at_risk > 0) & (free_before == 0)).any():
        raise UnfitData("no_variance", "a group's curve ends before all its rows have entered, so there is no test")
    risk_set = size * (1 - _before(incidence, 0))
    scores = (events - all_events * _ratio(risk_set, risk_set.sum(axis=0))).sum(axis=1)

    total_size = size.sum(axis=0)
    common_jump = all_events / total_size  # of the incidence that the groups share under the null
    spared = 1 - np.cumsum(common_jump)
    common_hazard = _ratio(common_jump, _before(spared, 1))
    # Tied events are binomial, which makes them vary less than a Poisson count.
    event_variance = _ratio(common_jump, size) * (1 - _ratio(all_events - 1, total_size * free_before - 1))
    competing_variance = _ratio(competing, size**2) * (1 - _ratio(competing - 1, at_risk - 1))
    covariance = np.zeros((len(size), len(size)))
    for group in range(len(size)):
        direct = -size * size[group] / total_size  # the paper's d, and then what remains of its c
        direct[group] += size[group]
        accrued = np.cumsum(direct * common_hazard, axis=1)
        later = accrued[:, -1:] - accrued
        by_competing = -later * _ratio(spared, event_free[group])
        by_event = direct + later + by_competing
        covariance += (by_event * event_variance[group]) @ by_event.T
        covariance += (by_competing * competing_variance[group]) @ by_competing.T
    return scores, covariance
