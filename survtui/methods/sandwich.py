"""When a variance must be robust, and which rows are independent of each other then."""

from survtui.arrays import Array
from survtui.core.data import SurvivalData


def needs_sandwich(data: SurvivalData) -> bool:
    return data.weight is not None or data.cluster is not None


def independent_units(data: SurvivalData) -> Array | None:
    """Each row's cluster, or else its subject. None where each row stands alone."""
    if data.cluster is not None:
        return data.cluster
    return data.subject
