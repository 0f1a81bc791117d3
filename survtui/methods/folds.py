"""Folds for a model's own tuning, and the partial likelihood of what they hold out."""

from collections.abc import Iterator

import numpy as np

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.errors import UnfitData
from survtui.methods.sandwich import independent_units
from survtui.numerics.partial_likelihood import log_likelihoods


def training_parts(rows: Rows, folds: int, random: np.random.Generator | None = None) -> Iterator[Rows]:
    """The rows outside each fold. Events are spread evenly, and a subject's or a cluster's rows stay together."""
    # Dealing sorted rows out to the folds makes them independent of the order of the file.
    dealt = np.lexsort((*rows.x[:50], rows.data.time, rows.data.event))
    if random is not None:
        censored = len(rows) - rows.data.events
        random.shuffle(dealt[:censored])
        random.shuffle(dealt[censored:])
    turn = np.arange(len(rows))
    units = independent_units(rows.data)
    if units is not None:
        _, first_rows, unit = np.unique(units[dealt], return_index=True, return_inverse=True)
        turn = first_rows.argsort().argsort()[unit]
    if not turn.any():
        raise UnfitData("too_few", "cross-validation needs at least two subjects or clusters")
    for fold in range(min(folds, turn.max() + 1)):
        yield rows.take(dealt[turn % folds != fold])


def held_out_costs(rows: Rows, part: Rows, efron: float, columns: Array, betas: Array, logliks: Array) -> Array:
    """Minus what the rows outside the part add to the log partial likelihood (Verweij and van Houwelingen).

    Each row of `betas` is a fit to those standardised columns of the part, where it has that one of `logliks`.
    """
    x, _, spread = rows.standardised
    rescaled = np.ascontiguousarray(betas * (spread[columns] / part.standardised.spread[columns]))
    return logliks - log_likelihoods(x[columns], rescaled, rows.data.risk_sets, efron)
