"""Harrell's and Uno's concordance, in O(n log n)."""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction
from survtui.numerics.ranks import count_before, dense_ranks
from survtui.numerics.timeline import Timeline


class Concordance(NamedTuple):
    value: float
    se: float
    concordant: int
    discordant: int
    tied_risk: int


def _pairs(ranks: Array, timeline: Timeline) -> Array:
    """For each event, the rows that outlast it: those of lower risk, those of equal risk, and all."""
    counts = np.zeros((3, len(ranks)), np.int32)
    count_before(ranks, timeline.ties, np.ones(len(ranks), bool), timeline.event > 0, counts)
    return counts


def _share(lower: float, equal: float, total: float) -> float:
    if not total:
        raise Failure("no_pairs", "there are no comparable pairs: no event is known to precede another time")
    return float((lower + equal / 2) / total)


def _test_pairs(prediction: Prediction) -> Array:
    timeline = prediction.held_out.test.timeline
    return _pairs(dense_ranks(prediction.risk, prediction.rising)[timeline.order], timeline)


def harrell_c(prediction: Prediction) -> float:
    return _share(*_test_pairs(prediction).sum(axis=1, dtype=np.int64).tolist())


def uno_c(prediction: Prediction) -> float:
    prediction = prediction.between(0, prediction.held_out.horizon)
    weights = prediction.held_out.event_weights[prediction.held_out.test.timeline.order]
    return _share(*(_test_pairs(prediction) * weights**2).sum(axis=1).tolist())


def concordance(risk: Array, timeline: Timeline) -> Concordance:
    """Harrell's C, with the infinitesimal jackknife's standard error."""
    ranks, n = dense_ranks(risk, risk.argsort())[timeline.order], len(risk)
    pairs = _pairs(ranks, timeline)
    lower, equal, total = pairs.sum(axis=1, dtype=np.int64).tolist()
    value = _share(lower, equal, total)
    # Each row also belongs to the pairs in which it is the later one: count those with time and risk reversed.
    later, flipped_ties = np.zeros((3, n), np.int32), (n - timeline.ties[::-1, ::-1]).copy()
    count_before(n - 1 - ranks[::-1], flipped_ties, timeline.event[::-1] > 0, np.ones(n, bool), later)
    pairs += later[:, ::-1]
    influence = (pairs[0] + pairs[1] / 2 - value * pairs[2]) / total
    return Concordance(value, math.sqrt((influence**2).sum()), lower, total - lower - equal, equal)
