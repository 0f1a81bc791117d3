"""The z that a trial's tests must pass at each look."""

import math
from statistics import NormalDist

import numpy as np

from survtui.arrays import Array
from survtui.numerics.sequential import next_bounds
from survtui.study.schema import Evaluate
from survtui.study.trial import Trial


def spent_by(trial: Trial, alpha: float, share: float) -> float:
    """The part of a one-sided alpha that may have been used at this share of the events."""
    if trial.spending == "pocock":
        return alpha * math.log1p((math.e - 1) * share)
    if trial.spending == "hwang_shih_decani":
        if not trial.gamma:
            return alpha * share
        return alpha * math.expm1(-trial.gamma * share) / math.expm1(-trial.gamma)
    return math.erfc(-NormalDist().inv_cdf(alpha / 2) / math.sqrt(2 * share))


class Bounds:
    """Lan-DeMets bounds for a batch, a look at a time. Futility is non-binding, so they ignore it.

    What a look that is not held would have spent goes to the next one, and the final analysis spends what is left.
    """

    def __init__(self, trial: Trial, evaluate: Evaluate, replicates: int) -> None:
        self._given, self._two_sided = trial.bounds, evaluate.side == "two"
        alpha = evaluate.alpha / 2 if self._two_sided else evaluate.alpha
        self._allowed = [
            *(spent_by(trial, alpha, events / (trial.events or 1)) for events in trial.interim_events()),
            alpha,
        ]
        self._spent = np.zeros(replicates)
        self._information, self._bounds = np.empty((2, replicates, 0))

    def next(self, is_held: Array, information: Array) -> Array:
        """NaN where the look is not held."""
        look = self._bounds.shape[1]
        self._information = np.column_stack([self._information, information])
        self._bounds = np.column_stack([self._bounds, np.full(len(is_held), math.nan)])
        if self._given:
            self._bounds[is_held, look] = self._given[look]
        else:
            alpha = np.where(is_held, self._allowed[look] - self._spent, math.nan)
            next_bounds(self._information, self._bounds, alpha, self._two_sided)
            self._spent[is_held] = self._allowed[look]
        return self._bounds[:, look]


def planned_bounds(trial: Trial, evaluate: Evaluate, final_events: float | None = None) -> list[float]:
    """For a test whose information goes with the events. NaN for a look that the final analysis comes before."""
    bounds, final = Bounds(trial, evaluate, 1), final_events or trial.events or 1
    looks = [*((events < final, events) for events in trial.interim_events()), (True, final)]
    return [float(bounds.next(np.array([is_held]), np.array([float(events)]))[0]) for is_held, events in looks]
