"""Harrell's and Uno's concordance, in O(n log n)."""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.methods.kaplan_meier import Curve
from survtui.methods.pairs import concordant_share, pair_counts
from survtui.methods.sandwich import independent_units
from survtui.numerics.ranks import count_before, dense_ranks
from survtui.numerics.risk_pairs import weigh_pairs
from survtui.numerics.timeline import Timeline

_ROUNDING = 1e-13  # of sums of weights, as a share of the weight of all pairs


class Concordance(NamedTuple):
    value: float
    se: float
    concordant: float
    discordant: float
    tied_risk: float


class _RiskSets(NamedTuple):
    """Each row is at risk, and outlasts the case, for `cases[enters:leaves]`."""

    cases: Array  # by stratum, and then by time
    enters: Array
    leaves: Array
    stratum_ends: Array


def _risk_sets(data: SurvivalData) -> _RiskSets:
    curve = Curve(data)
    enters, leaves = curve.steps.spans
    offset = np.zeros(len(data), np.int64)
    if data.stratum is not None:
        offset += data.stratum * np.int64(len(curve.times) + 1)
    cases = np.flatnonzero(data.event)
    keys = (offset + leaves)[cases]
    order = keys.argsort()
    bounds = offset + np.array([enters, leaves - data.event, np.full(len(data), len(curve.times))])
    return _RiskSets(cases[order], *np.searchsorted(keys[order], bounds, side="right"))


def _cohort_pairs(ranks: Array, data: SurvivalData, sets: _RiskSets, of_incidence: bool) -> Array:
    """As `weigh_pairs` gives them. For an incidence, a row stays a control after its competing event."""
    weight, leaves = data.weight, sets.leaves
    if weight is None:
        weight = np.ones(len(data))
    if of_incidence:
        leaves = np.where(data.competed, sets.stratum_ends, leaves)
    pairs = weigh_pairs(ranks, sets.cases, weight, np.array([sets.enters, leaves]), weight)
    if pairs[0, 2].sum() < _ROUNDING * weight.sum() ** 2:
        pairs[:] = 0
    return pairs


def _is_plain(data: SurvivalData) -> bool:
    return data.entry is None and data.cause is None and data.stratum is None and data.weight is None


def _test_sets(held_out: HeldOut) -> _RiskSets:
    if "risk sets" not in held_out.shared:
        held_out.shared["risk sets"] = _risk_sets(held_out.test)
    return held_out.shared["risk sets"]


def _test_pairs(prediction: Prediction) -> Array:
    timeline = prediction.held_out.test.timeline
    return pair_counts(dense_ranks(prediction.risk, prediction.rising)[timeline.order], timeline)


def harrell_c(prediction: Prediction) -> float:
    held_out = prediction.held_out
    if _is_plain(held_out.test):
        return concordant_share(*_test_pairs(prediction).sum(axis=1, dtype=np.int64).tolist())
    ranks = dense_ranks(prediction.risk, prediction.rising)
    return concordant_share(*_cohort_pairs(ranks, held_out.test, _test_sets(held_out), True)[0].sum(axis=1))


def uno_c(prediction: Prediction) -> float:
    """Under competing causes it is Wolbers's: a case is also set against each earlier competing event."""
    held_out = prediction.held_out
    prediction, weights = prediction.between(0, held_out.horizon), held_out.event_weights
    sums = (_test_pairs(prediction) * weights[held_out.test.timeline.order] ** 2).sum(axis=1)
    if held_out.test.cause is not None:
        sets = _test_sets(held_out)
        ranks = dense_ranks(prediction.risk, prediction.rising)
        spans = np.array([sets.leaves, np.where(held_out.test.competed, sets.stratum_ends, 0)])
        sums += weigh_pairs(ranks, sets.cases, weights, spans, held_out.ending_weights)[0].sum(axis=1)
    return concordant_share(*sums.tolist())


def cohort_concordance(risk: Array, data: SurvivalData, of_incidence: bool = False) -> Concordance:
    """`concordance` with entry times, strata, weights and clusters.

    Competing events count as censoring, unless the risk is `of_incidence`.
    """
    units = independent_units(data)
    if _is_plain(data) and units is None:
        return concordance(risk, data.timeline)
    pairs = _cohort_pairs(dense_ranks(risk, risk.argsort()), data, _risk_sets(data), of_incidence)
    lower, equal, total = pairs[0].sum(axis=1).tolist()
    value = concordant_share(lower, equal, total)
    influence = np.array([1, 0.5, -value]) @ pairs.sum(axis=0) / total
    if units is not None:
        influence = np.bincount(units, influence)
    return Concordance(value, math.sqrt(influence @ influence), lower, total - lower - equal, equal)


def concordance(risk: Array, timeline: Timeline) -> Concordance:
    """Harrell's C of right-censored rows, with the infinitesimal jackknife's standard error."""
    ranks, n = dense_ranks(risk, risk.argsort())[timeline.order], len(risk)
    pairs = pair_counts(ranks, timeline)
    lower, equal, total = pairs.sum(axis=1, dtype=np.int64).tolist()
    value = concordant_share(lower, equal, total)
    # Each row also belongs to the pairs in which it is the later one: count those with time and risk reversed.
    later = np.zeros((3, n), np.int32)
    flipped_ties = (n - timeline.ties[::-1, ::-1]).copy()
    count_before(n - 1 - ranks[::-1], flipped_ties, timeline.event[::-1] > 0, np.ones(n, bool), later)
    pairs += later[:, ::-1]
    influence = (pairs[0] + pairs[1] / 2 - value * pairs[2]) / total
    return Concordance(value, math.sqrt((influence**2).sum()), lower, total - lower - equal, equal)
