"""How close predicted probabilities and times come to what happened, or to the truth."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction
from survtui.methods.truth import true_log_hazard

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
            true = held_out.truth.survival(rows.data.values, times)
            if part.start is None:
                held_out.shared["true curves"] = true
        total += np.square(prediction.fit.survival(rows, times) - true).sum()
    return total / (len(times) * len(held_out.test.time))


def risk_error(prediction: Prediction) -> float:
    """Under proportional hazards the log cumulative hazard is the log hazard plus a constant, at any horizon."""
    held_out = prediction.held_out
    assert held_out.truth
    if "true risk" not in held_out.shared:
        held_out.shared["true risk"] = true_log_hazard(held_out.truth, prediction.rows, held_out.horizon)
    predicted = prediction.fit.log_cumulative_hazard(prediction.rows, held_out.horizon)
    return float(np.var(predicted - held_out.shared["true risk"]))


def rmse(prediction: Prediction) -> float:
    time = prediction.held_out.test.time
    if not time.all():
        raise Failure("time_zero", "a time of zero has no log time")
    return math.sqrt(np.square(prediction.fit.log_time(prediction.rows) - np.log(time)).mean())
