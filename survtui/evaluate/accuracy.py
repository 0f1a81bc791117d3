"""How close predicted probabilities and times come to what happened, or to the truth."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction
from survtui.methods.truth import true_curves, true_log_hazard
from survtui.numerics.curves import squared_distance, squared_distance_from_log, variance_of_difference

GRID_POINTS = 50


def time_grid(horizon: float) -> Array:
    """Midpoints of equal steps, whose mean stands for the integral over (0, horizon] divided by its length."""
    return (np.arange(GRID_POINTS) + 0.5) * (horizon / GRID_POINTS)


def brier_scores(prediction: Prediction, times: Array) -> Array:
    held_out = prediction.held_out
    control_weights, totals = held_out.control_weights(times), np.zeros(len(times))
    for part, rows in prediction.rows.in_slices():
        key = ("brier", len(times), part.start)
        if key not in held_out.shared:
            spared = held_out.test.time[part, None] > times
            weights = np.where(spared, control_weights, held_out.ending_weights[part, None])
            if held_out.test.cause is not None:
                spared |= held_out.test.competed[part, None]
            if part.start is None:  # keeping every slice of a large test set would cost more than it saves
                held_out.shared[key] = spared, weights
        else:
            spared, weights = held_out.shared[key]
        errors = prediction.fit.survival(rows, times) - spared
        totals += np.einsum("it,it,it->t", errors, errors, weights)
    return totals / len(held_out.test.time)


def brier(prediction: Prediction) -> float:
    return float(brier_scores(prediction, np.array([prediction.held_out.horizon]))[0])


def ibs(prediction: Prediction) -> float:
    return float(brier_scores(prediction, time_grid(prediction.held_out.horizon)).mean())


def survival_error(prediction: Prediction) -> float:
    held_out, total = prediction.held_out, 0.0
    assert held_out.truth
    times = time_grid(held_out.horizon)
    for part, rows in prediction.rows.in_slices():
        true = held_out.shared.get("true curves")
        if true is None:
            true = true_curves(held_out.truth, rows, times)
            if part.start is None:
                held_out.shared["true curves"] = true
        total += squared_distance(prediction.fit.survival(rows, times).ravel(), true.ravel())
    return total / (len(times) * len(held_out.test.time))


def risk_error(prediction: Prediction) -> float:
    """Under proportional hazards the log cumulative hazard is the log hazard plus a constant, at any horizon."""
    held_out = prediction.held_out
    assert held_out.truth
    if "true risk" not in held_out.shared:
        held_out.shared["true risk"] = true_log_hazard(held_out.truth, prediction.rows, held_out.horizon)
    predicted = prediction.fit.log_cumulative_hazard(prediction.rows, held_out.horizon)
    return variance_of_difference(predicted, held_out.shared["true risk"])


def rmse(prediction: Prediction) -> float:
    time = prediction.held_out.test.time
    total = squared_distance_from_log(prediction.fit.log_time(prediction.rows), time)
    if math.isnan(total) and not time.all():
        raise Failure("time_zero", "a time of zero has no log time")
    return math.sqrt(total / len(time))
