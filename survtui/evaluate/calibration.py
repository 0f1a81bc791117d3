"""Whether predicted probabilities are too extreme, or too timid."""

import math

import numpy as np

from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction
from survtui.methods.convergence import require_settled
from survtui.numerics.binary import BinaryProblem, fit_complementary_log_log


def calibration_slope(prediction: Prediction) -> float:
    """Only the event by the horizon is modelled, so the true model has slope 1 whatever its hazards do."""
    held_out = prediction.held_out
    weights = held_out.horizon_weights
    held_out.require_cases()
    is_known = weights > 0
    predictor = prediction.fit.log_cumulative_hazard(prediction.rows, held_out.horizon)[is_known]
    if not np.ptp(predictor) > 0:
        raise Failure("constant", "every test row has the same prediction, so there is no slope")

    weights = weights[is_known]
    is_case = held_out.event_weights[is_known] > 0
    spread = predictor.std()
    x = np.array([np.ones(len(weights)), (predictor - predictor.mean()) / spread])
    case_share = weights[is_case].sum() / weights.sum()
    beta = np.array([math.log(-math.log1p(-case_share)), 0.0])
    states = np.zeros(2, np.int64)
    problem = BinaryProblem(x, is_case.astype(float), weights, np.empty((3, len(weights))))
    fit_complementary_log_log(problem, beta, states, np.zeros((2, 2)))
    require_settled(states, lambda: ["intercept", "the calibration slope"])
    return float(beta[1] / spread)
