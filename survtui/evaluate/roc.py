"""Areas under ROC curves, and DeLong's paired test."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction
from survtui.numerics.ranks import dense_ranks, placement_variance, placements


def auc_median(prediction: Prediction) -> float:
    return prediction.median_roc[0]


def delong_test(first: Array, second: Array, case: Array) -> tuple[float, float]:
    """z and the two-sided p-value, from two methods' placements."""
    difference, variance = placement_variance(first - second, case)
    if math.isnan(variance):
        raise Failure("one_class", "a class of the label has one row, so there is no DeLong test")
    if variance:
        z = difference / math.sqrt(variance)
    elif difference:
        z = math.copysign(math.inf, difference)
    else:
        z = 0.0
    return z, math.erfc(abs(z) / math.sqrt(2))


def delong_p(first: Prediction, second: Prediction) -> float:
    """Of the difference between two methods' `auc_median`."""
    _, p = delong_test(first.median_roc[1], second.median_roc[1], first.held_out.early)
    return p


def delong_notices(placements_by_name: dict[str, Array]) -> list[str]:
    """What makes a test's result mean less than it seems to."""
    notices = [
        f"{name} separates the classes perfectly, so its own variance is 0 and it has no meaningful interval."
        for name, values in placements_by_name.items()
        if values.min() > 1 - 1e-12 or values.max() < 1e-12
    ]
    first, second = placements_by_name.values()
    if np.array_equal(first, second):
        notices.append(f"{' and '.join(placements_by_name)} give identical rankings, so z = 0 and p = 1.")
    return notices


def auc_t(prediction: Prediction) -> float:
    """A weighted mean of the cases' placements. Without competing causes, every control has the same weight."""
    held_out = prediction.held_out
    controls, weights = held_out.controls, held_out.event_weights
    held_out.require_cases()
    prediction = prediction.between(held_out.horizon, held_out.horizon)
    if held_out.test.cause is None:
        values = np.empty(len(weights))
        placements(prediction.risk, prediction.rising, ~controls, values)
    else:
        ranks = dense_ranks(prediction.risk, prediction.rising)
        at_rank = np.bincount(ranks, held_out.horizon_weights - weights)
        values = (at_rank.cumsum() - at_rank / 2)[ranks] / at_rank.sum()
    return float((values * weights).sum() / weights.sum())


def roc_points(risk: Array, case: Array) -> tuple[Array, Array]:
    """False and true positive rates, with one point for each distinct risk."""
    falling = np.argsort(-risk)
    last = np.append(risk[falling][1:] != risk[falling][:-1], True)
    false, true = (np.append(0, np.cumsum(flags[falling])[last]) for flags in (~case, case))
    return false / false[-1], true / true[-1]
