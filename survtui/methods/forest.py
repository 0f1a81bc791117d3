"""A random survival forest."""

import math
from dataclasses import replace

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.core.fits import Context, FitSummary
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods.curves import CurveFit
from survtui.methods.out_of_bag import NONE_SKIPPED, OutOfBag
from survtui.numerics import trees as kernels
from survtui.study.method_settings import Forest

_IN_BAG = 162  # of 256: the share of distinct rows in a bootstrap sample


def _term_values(rows: Rows) -> Array:
    """Terms x rows. Levels count from 0, and the number after the last is for one that the training rows lack."""
    design = rows.design
    values = np.empty((len(design.terms), len(rows)))
    for index, term in enumerate(design.terms):
        columns = rows.x[design.starts[index] : design.starts[index + 1]]
        if not np.isfinite(columns).all():
            raise Failure("bad_data", f"{term.name} is infinite or undefined in some rows")
        if term.levels:
            is_unseen = ((columns > 0) & (columns < 1)).any(axis=0)
            values[index] = np.where(is_unseen, len(term.levels), np.arange(1, len(term.levels)) @ columns)
        else:
            values[index] = columns[0]
    return values


def _bare_trees(train: Rows, in_bag: Array, leaf: int) -> kernels.Trees:
    places = [len(term.levels) + 1 if term.levels else 0 for term in train.design.terms]
    count, largest_bag = len(in_bag), int(np.count_nonzero(in_bag, axis=1).max())
    nodes = (count, 2 * (largest_bag // leaf) + 1)
    return kernels.Trees(
        level_starts=np.cumsum([0, *places]),
        level_ratios=np.empty((count, sum(places))),
        term=np.full(nodes, kernels.LEAF, np.int32),
        cut=np.empty(nodes),
        left=np.empty(nodes, np.int32),
        start=np.empty(nodes, np.int32),
        end=np.empty(nodes, np.int32),
        risk=np.zeros(nodes),
        members=np.empty((count, largest_bag), np.uint32),
        jumps=np.empty((count, largest_bag), np.float32),
    )


class ForestFit(CurveFit):
    def __init__(self, train: Rows, settings: Forest, context: Context) -> None:
        super().__init__(train)
        train.data.require_events()
        if settings.trees * len(train) > limits.FOREST_ROWS:
            raise UnfitData("too_wide", f"trees x rows is past the limit of {limits.FOREST_ROWS:,}: use fewer trees")
        order, self._time, event, _ = train.data.timeline
        terms, rng = len(self.design.terms), context.random()
        self.leaf = settings.leaf or round(len(train) ** (1 / 3))
        self.features = min(settings.features or math.ceil(math.sqrt(terms)), terms)
        self._x = np.ascontiguousarray(_term_values(train)[:, order])
        self._in_bag = rng.integers(256, size=(settings.trees, len(train)), dtype=np.uint8) < _IN_BAG
        self._trees = _bare_trees(train, self._in_bag, self.leaf)
        growing_seed, self._shuffling_seed = rng.integers(2**63, size=(2, 1), dtype=np.uint64)
        # Tied events come last among their rows, so each row takes the count at the end of its run.
        later_events = np.cumsum(event)[np.searchsorted(-self._time, -self._time, side="right") - 1] / event.sum()
        sample = kernels.Sample(self._x, self._time, event.astype(np.int8), later_events)
        kernels.grow(sample, self._in_bag, self.leaf, self.features, growing_seed, self._trees)

    def risk(self, rows: Rows) -> Array:
        """The cumulative hazard, averaged over the times of the training events."""
        count = len(self._in_bag)
        return kernels.summed_risks(self._trees, np.arange(count), _term_values(rows), NONE_SKIPPED) / count

    def _cumulative_hazard(self, rows: Rows, times: Array) -> Array:
        rising, places = np.unique(times, return_inverse=True)
        sums = np.zeros((len(rows), len(rising) + 1))  # the last column takes the jumps after every time
        kernels.add_jumps(self._trees, _term_values(rows), np.searchsorted(rising, self._time), sums)
        return sums.cumsum(axis=1)[:, places] / len(self._in_bag)

    def survival(self, rows: Rows, times: Array) -> Array:
        return np.exp(-self._cumulative_hazard(rows, times))

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        """A row whose leaves have no event yet gets the hazard of half an event among all the training rows."""
        return np.log(np.maximum(self._cumulative_hazard(rows, np.array([time]))[:, 0], 0.5 / len(self.trained_on)))

    def summary(self) -> FitSummary:
        figures = {"Trees": f"{len(self._in_bag):,}", "Leaf": f"{self.leaf:,}", "Features": f"{self.features:,}"}
        details = {"trees": len(self._in_bag), "leaf": self.leaf, "features": self.features}
        bare = FitSummary(len(self.trained_on), figures=figures, details=details)
        try:
            out_of_bag = OutOfBag(self._trees, self._x, self._in_bag, self.trained_on.timeline)
        except Failure:
            return replace(bare, notices=["There is no out-of-bag C or importance: too few rows or trees."])
        rng = np.random.default_rng(self._shuffling_seed)
        losses = {term.name: out_of_bag.importance(index, rng) for index, term in enumerate(self.design.terms)}
        importance = dict(sorted(losses.items(), key=lambda item: -item[1]))
        return replace(bare, out_of_bag_c=out_of_bag.concordance, importance=importance)


fit = ForestFit
