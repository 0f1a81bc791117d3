"""Count the pairs of right-censored rows that a risk puts in the right order."""

import numpy as np

from survtui.arrays import Array
from survtui.errors import Failure
from survtui.numerics.ranks import count_before
from survtui.numerics.timeline import Timeline


def pair_counts(ranks: Array, timeline: Timeline) -> Array:
    """For each event, the rows that outlast it: those of lower risk, those of equal risk, and all."""
    counts = np.zeros((3, len(ranks)), np.int32)
    count_before(ranks, timeline.ties, np.ones(len(ranks), bool), timeline.event > 0, counts)
    return counts


def concordant_share(lower: float, equal: float, total: float) -> float:
    if not total:
        raise Failure("no_pairs", "there are no comparable pairs: no event is known to precede another time")
    return float((lower + equal / 2) / total)
