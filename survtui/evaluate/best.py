"""Name the best of several methods, if the replicates can tell."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.evaluate.means import corrected_se, pooled_mean, t_quantile

IDEALS = {"high": math.inf, "low": -math.inf, "one": 1.0}  # for the words of the catalog
FEWEST_TO_JUDGE = 10  # replicates
_OFTEN = 0.05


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
    unscored: list[str]  # methods that failed in every replicate. With any of those there is no ranking
    left_out: int  # replicates in which some method failed
    is_unreliable: bool = False  # the first often failed where another did not, which may be all that flatters it

    @property
    def has_enough_replicates(self) -> bool:
        return all(math.isfinite(lead.margin) for lead in self.leads.values())

    @property
    def is_clear(self) -> bool:
        return bool(self.leads) and not self.is_unreliable and all(lead.is_clear for lead in self.leads.values())


@dataclass
class Contest:
    """Each list has an entry for each of the scenarios that are judged together.

    Methods are ranked, and their leads measured, on the replicates in which all of them succeeded.
    """

    scores: dict[str, list[Array]]  # for each method, replicates x folds
    numbers: list[Array]  # of those replicates
    test_ratios: list[float]  # test rows / training rows, when real data are resampled
    ideal: float

    def ranking(self) -> Ranking | None:
        """None unless there are two methods, and replicates of each scenario."""
        if len(self.scores) < 2 or not all(map(len, self.numbers)):
            return None
        succeeded = {method: [~np.isnan(folds).any(axis=1) for folds in own] for method, own in self.scores.items()}
        unscored = [method for method, own in succeeded.items() if not all(flags.any() for flags in own)]
        common = [np.logical_and.reduce(flags) for flags in zip(*succeeded.values())]
        left_out = sum(int((~flags).sum()) for flags in common)
        if not all(flags.any() for flags in common):
            return Ranking("", {}, unscored, left_out)
        scores = {method: [folds[kept] for folds, kept in zip(own, common)] for method, own in self.scores.items()}
        numbers = [own[kept] for own, kept in zip(self.numbers, common)]
        first, leads = replace(self, scores=scores, numbers=numbers)._leads()
        flags = {method: np.concatenate(own) for method, own in succeeded.items()}
        is_unreliable = any(np.mean(other & ~flags[first]) > _OFTEN for other in flags.values())
        return Ranking(first, leads, unscored, left_out, is_unreliable)

    def _leads(self) -> tuple[str, dict[str, Lead]]:
        means = {method: float(np.mean([folds.mean() for folds in own])) for method, own in self.scores.items()}
        first, *others = sorted(means, key=lambda method: self._distance(means[method]))
        sides = {method: math.copysign(1, mean - self.ideal) for method, mean in means.items()}
        return first, {other: self._lead(first, sides[first], other, sides[other]) for other in others}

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
            count = min(folds.size for folds in gains)
        if count < FEWEST_TO_JUDGE:
            return Lead(size, math.inf)
        return Lead(size, t_quantile(count - 1) * error)
