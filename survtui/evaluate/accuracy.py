"""How close predicted probabilities and times come to what happened, or to the truth."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction
from survtui.methods.cox import CoxFit

GRID_POINTS = 50
_SLOPE_DESIGN = Design.of_all({"the calibration slope": None})


def time_grid(horizon: float) -> Array:
    """Midpoints of equal steps, whose mean stands for the integral over (0, horizon] divided by its length."""
    return (np.arange(GRID_POINTS) + 0.5) * (horizon / GRID_POINTS)


def brier_scores(prediction: Prediction, times: Array) -> Array:
    held_out = prediction.held_out
    control_weights, totals = held_out.control_weights(times), np.zeros(len(times))
    for part, rows in prediction.rows.in_slices():
        key = ("brier", len(times), part.start)
        if key not in held_out.shared:
            alive = held_out.test.time[part, None] > times
            weights = np.where(alive, control_weights, held_out.event_weights[part, None])
            if part.start is None:  # keeping every slice of a large test set would cost more than it saves
                held_out.shared[key] = alive, weights
        else:
            alive, weights = held_out.shared[key]
        errors = prediction.fit.survival(rows, times) - alive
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


def calibration_slope(prediction: Prediction) -> float:
    held_out = prediction.held_out
    predictor = prediction.fit.log_cumulative_hazard(prediction.rows, held_out.horizon)
    if not np.ptp(predictor) > 0:
        raise Failure("constant", "every test row has the same prediction, so there is no slope")
    held_out.test.require_events()
    data = SurvivalData(held_out.test.time, held_out.test.event, predictor[None])
    data.timeline = held_out.test.timeline
    return float(CoxFit(Rows(_SLOPE_DESIGN, data), 1.0).coef[0])


def rmse(prediction: Prediction) -> float:
    time = prediction.held_out.test.time
    if not time.all():
        raise Failure("time_zero", "a time of zero has no log time")
    return math.sqrt(np.square(prediction.fit.log_time(prediction.rows) - np.log(time)).mean())
