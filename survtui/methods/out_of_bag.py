"""Score a forest on its own rows, each by the trees that were grown without it."""

import numpy as np

from survtui.arrays import Array
from survtui.methods.pairs import concordant_share, pair_counts
from survtui.numerics.ranks import dense_ranks
from survtui.numerics.timeline import Timeline, make_timeline
from survtui.numerics.trees import Trees, summed_risks

NONE_SKIPPED = np.empty((0, 0), bool)
_SHUFFLES = 5


def _centred(trees: Trees, x: Array) -> Trees:
    """With each tree's mean risk taken away.

    A tree that lacks an early event has lower hazards throughout. Left in, that would rank the row as safe, and
    give a forest that can hardly split a C far below 0.5.
    """
    risk = trees.risk.copy()
    for tree in range(len(risk)):
        of_rows = summed_risks(trees, np.array([tree]), x, NONE_SKIPPED)
        risk[tree] -= of_rows[0] + np.mean(of_rows - of_rows[0])  # exactly 0 for a tree with one leaf
    return trees._replace(risk=risk)


class OutOfBag:
    """`x` and `in_bag` have their rows in the timeline's order. It fails if no two rows can be compared."""

    def __init__(self, trees: Trees, x: Array, in_bag: Array, timeline: Timeline) -> None:
        self._trees = _centred(trees, x)
        self._x = x.copy()
        self._in_bag = in_bag
        self._voters = len(in_bag) - np.count_nonzero(in_bag, axis=0)
        self._scored = np.flatnonzero(self._voters)
        self._timeline = make_timeline(timeline.time[self._scored], timeline.event[self._scored] > 0)
        self._sums = self._summed(np.arange(len(in_bag)))
        self.concordance = self._concordance(self._sums)

    def _summed(self, chosen: Array) -> Array:
        return summed_risks(self._trees, chosen, self._x, self._in_bag)

    def _concordance(self, sums: Array) -> float:
        risk = sums[self._scored] / self._voters[self._scored]
        pairs = pair_counts(dense_ranks(risk, risk.argsort())[self._timeline.order], self._timeline)
        return concordant_share(*pairs.sum(axis=1, dtype=np.int64).tolist())

    def importance(self, term: int, rng: np.random.Generator) -> float:
        """How far the concordance falls when the term's values are shuffled."""
        users = np.flatnonzero((self._trees.term == term).any(axis=1))
        if not len(users):
            return 0.0
        original, of_other_trees = self._x[term].copy(), self._sums - self._summed(users)
        shuffled = []
        for _ in range(_SHUFFLES):
            self._x[term] = rng.permutation(original)
            shuffled.append(self._concordance(of_other_trees + self._summed(users)))
        self._x[term] = original
        return self.concordance - float(np.mean(shuffled))
