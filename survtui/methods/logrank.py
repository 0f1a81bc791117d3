"""The log-rank test, with or without weights and strata, and MaxCombo."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimand, Estimate, Side
from survtui.core.fits import BatchEstimates
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.arms import table_of
from survtui.numerics.largest_normal import largest_normal_tail
from survtui.numerics.two_arms import weighted_scores
from survtui.study.method_settings import LogRank, MaxCombo

_NO_VARIANCE = Failure("no_variance", "the test has no variance: there is no event while both arms are at risk")


def _scores(batch: Rows, column: int | None, pairs: Array, modest: float = 0.0) -> tuple[Array, Array]:
    """Expected minus observed events in arm 1 under each (rho, gamma), and their covariance."""
    table = table_of(batch, column)
    replicates = len(table.entries)
    scores = np.empty((replicates, len(pairs)))
    covariance = np.empty((replicates, len(pairs), len(pairs)))
    weighted_scores(table, pairs, modest, scores, covariance)
    return scores, covariance


def logrank(batch: Rows, settings: LogRank, estimand: Estimand, column: int | None, side: Side) -> BatchEstimates:
    scores, covariance = _scores(
        batch, column, np.array([[settings.rho, settings.gamma]], float), settings.modest or 0.0
    )
    variance = covariance[:, 0, 0]
    # Without weights, information goes with the events, and that is how such trials are planned.
    information = variance if settings.is_weighted else None
    return BatchEstimates(Estimate(z=scores[:, 0] / np.sqrt(variance)), [(~(variance > 0), _NO_VARIANCE)], information)


def maxcombo(batch: Rows, settings: MaxCombo, estimand: Estimand, column: int | None, side: Side) -> BatchEstimates:
    """Its z is the most extreme of the tests' on that side, and its p allows for having chosen it."""
    scores, covariance = _scores(batch, column, np.array(settings.pairs, float))
    spread = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    has_variance = (spread > 0).all(axis=1)
    each = scores[has_variance] / spread[has_variance]
    correlation = covariance[has_variance] / spread[has_variance, None] / spread[has_variance, :, None]
    extremity = {"benefit": each, "harm": -each, "two": abs(each)}[side]

    z, p = np.full((2, len(scores)), math.nan)
    z[has_variance] = each[np.arange(len(each)), extremity.argmax(axis=1)]
    p[has_variance] = largest_tail(correlation, extremity.max(axis=1), side == "two")
    return BatchEstimates(Estimate(z=z, p=p), [(~has_variance, _NO_VARIANCE)])


def largest_tail(correlation: Array, z: Array, two_sided: bool) -> Array:
    """For each replicate, the chance that some statistic passes z."""
    variances, directions = np.linalg.eigh(correlation)
    loadings = (directions * np.sqrt(variances.clip(0))[:, None])[:, :, ::-1].copy()
    loadings[:, :, 0] = abs(loadings[:, :, 0]).clip(1e-6)
    tails = np.empty(len(z))
    largest_normal_tail(loadings, z, two_sided, tails)
    return tails
