"""When a variance must be robust, and which rows are independent of each other then."""

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData


def needs_sandwich(data: SurvivalData) -> bool:
    return data.weight is not None or data.cluster is not None


def independent_units(data: SurvivalData) -> Array | None:
    """Each row's cluster, or else its subject. None where each row stands alone."""
    if data.cluster is not None:
        return data.cluster
    return data.subject


def summed_by_unit(influence: Array, units: Array) -> Array:
    """From parameters x rows to parameters x independent units."""
    return np.array([np.bincount(units, row) for row in influence], ndmin=2)
