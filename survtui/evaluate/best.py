"""Name the best of several methods, if the replicates can tell."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.evaluate.means import corrected_se, pooled_mean, t_quantile

IDEALS = {"high": math.inf, "low": -math.inf, "one": 1.0}  # for the words of the catalog
_FEWEST_TO_JUDGE = 10


class Lead(NamedTuple):
    """By how much one method is nearer the ideal than another, paired by replicate."""

    size: float
    margin: float  # half the width of its 95% interval

    @property
    def is_clear(self) -> bool:
        return self.size > max(self.margin, 1e-12)


class Ranking(NamedTuple):
    """The method that looks best, and its lead over each of the others, the closest first."""

    first: str
    leads: dict[str, Lead]

    @property
    def is_clear(self) -> bool:
        return all(lead.is_clear for lead in self.leads.values())


@dataclass
class Contest:
    """Each list has an entry for each of the scenarios that are judged together."""

    scores: dict[str, list[Array]]  # for each method, replicates x folds
    numbers: list[Array]  # of those replicates
    test_ratios: list[float] | None  # test rows / training rows, when real data are resampled
    ideal: float

    def ranking(self) -> Ranking | None:
        """None unless two methods have a score."""
        means = {method: self._mean(scores) for method, scores in self.scores.items()}
        scored = [method for method, mean in means.items() if not math.isnan(mean)]
        if len(scored) < 2:
            return None
        first, *others = sorted(scored, key=lambda method: self._distance(means[method]))
        sides = {method: math.copysign(1, means[method] - self.ideal) for method in scored}
        return Ranking(first, {other: self._lead(first, sides[first], other, sides[other]) for other in others})

    def _mean(self, scores: list[Array]) -> float:
        means = []
        for folds in scores:
            values = folds.mean(axis=1)
            values = values[~np.isnan(values)]
            if not len(values):
                return math.nan
            means.append(values.mean())
        return float(np.mean(means))

    def _distance(self, mean: float) -> float:
        if math.isinf(self.ideal):
            return -math.copysign(1, self.ideal) * mean
        return abs(mean - self.ideal)

    def _lead(self, first: str, first_side: float, second: str, second_side: float) -> Lead:
        lead = self._lead_from_sides(first, first_side, second, second_side)
        if math.isinf(self.ideal):
            return lead
        flipped = self._lead_from_sides(first, -first_side, second, second_side)  # it may truly lie on the other side
        return Lead(lead.size, max(lead.margin, lead.size - flipped.size + flipped.margin))

    def _lead_from_sides(self, first: str, first_side: float, second: str, second_side: float) -> Lead:
        """A side is 1 for a method above the ideal, and -1 for one below it."""
        origin = 0 if math.isinf(self.ideal) else self.ideal
        gains = [
            second_side * (theirs - origin) - first_side * (ours - origin)
            for ours, theirs in zip(self.scores[first], self.scores[second])
        ]
        size, error, count = pooled_mean([folds.mean(axis=1) for folds in gains], self.numbers)
        if self.test_ratios:
            error = float(np.mean(list(map(corrected_se, gains, self.test_ratios))))
            count = min(folds[~np.isnan(folds).any(axis=1)].size for folds in gains)
        if count < _FEWEST_TO_JUDGE:
            return Lead(size, math.inf)
        return Lead(size, t_quantile(count - 1) * error)
