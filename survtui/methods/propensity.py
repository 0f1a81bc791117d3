"""Stabilised inverse probability of treatment weights, from a logistic regression."""

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.errors import Failure
from survtui.numerics import newton
from survtui.numerics.binary import BinaryProblem, fit_logistic
from survtui.numerics.linear import standardise


def inverse_propensity(design: Design, data: SurvivalData) -> Array:
    """P(treatment) / P(treatment | terms) for the treatment that each row got. It is the design's first column."""
    raw, name = design.matrix(data.values, data.time), design.columns[0]
    treated = raw[0]
    if not ((treated == 0) | (treated == 1)).all():
        raise Failure("bad_data", f"{name} has values other than 0 and 1, so it has no propensity score")
    weight = np.ones(len(data)) if data.weight is None else data.weight
    share = treated @ weight / weight.sum()
    if treated.min() == treated.max():
        raise Failure("dropped", f"{name} is the same in every row, so it has no propensity score")

    x, centre = np.empty(raw.shape), np.empty(len(raw))
    standardise(raw, np.arange(len(data)), x, centre, np.empty(len(raw)))
    if not np.isfinite(centre).all():
        raise Failure("bad_data", "a term of the propensity score is infinite or undefined in some rows")
    x[0] = 1  # the intercept takes the treatment's place
    beta, states = np.zeros(len(x)), np.zeros(len(x), np.int64)
    beta[0] = np.log(share / (1 - share))
    fit_logistic(BinaryProblem(x, treated, weight, np.empty((3, len(data)))), beta, states)
    if states.max() >= newton.INFINITE:
        raise Failure("infinite", f"the terms of the propensity score determine {name} in some rows")
    sign = 2 * treated - 1
    return np.where(treated, share, 1 - share) * (1 + np.exp(-sign * (beta @ x)))
