"""Folds for a model's own tuning."""

import numpy as np

from survtui.core.rows import Rows
from survtui.methods.sandwich import independent_units


def training_parts(rows: Rows, folds: int) -> list[Rows]:
    """The rows outside each fold. A subject's or a cluster's rows stay together."""
    # Dealing sorted rows out to the folds makes them independent of the order of the file.
    dealt = np.lexsort((*rows.x[:50], rows.data.time, rows.data.event))
    turn = np.arange(len(rows))
    units = independent_units(rows.data)
    if units is not None:
        _, first_rows, unit = np.unique(units[dealt], return_index=True, return_inverse=True)
        turn = first_rows.argsort().argsort()[unit]
    return [rows.take(dealt[turn % folds != fold]) for fold in range(folds)]
