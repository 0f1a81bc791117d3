"""What the likelihoods in log time share: the AFT laws and the spline."""

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.rows import Rows
from survtui.errors import UnfitData
from survtui.methods.sandwich import independent_units, summed_by_unit
from survtui.text import count

CLIMBS = 3  # with entry times the way to the maximum can be a long, curved ridge


def rows_with_log_time(train: Rows, law: str) -> Array | None:
    """In timeline order, the rows that are not censored at time zero and have some weight. None if all are."""
    data = train.data
    if data.weight is None and data.log_time[-1] > -np.inf:
        return None
    kept, is_event = np.isfinite(data.log_time), data.timeline.event > 0
    if is_event[~kept].any():
        raise UnfitData("time_zero", f"an event at time zero has no log time, so {law} cannot fit it")
    if data.weight is not None:
        kept &= data.weight[data.timeline.order] > 0
        if not is_event[kept].any():
            raise UnfitData("no_events", "every event has a weight of 0, so there is nothing to estimate")
    return kept


def left_out_at_zero(data: SurvivalData) -> tuple[int, list[str]]:
    """How many rows have no log time, and a notice if any."""
    left_out = int(np.count_nonzero(data.time == 0))
    if not left_out:
        return 0, []
    return left_out, [f"Left out {count(left_out, 'row')} censored at time zero."]


def robust_covariance(inverse_information: Array, scores: Array, rows: Array, data: SurvivalData) -> Array:
    """`scores` are parameters x columns, and `rows` has the row of the data that each column comes from."""
    units = independent_units(data)
    influence = inverse_information @ summed_by_unit(scores, rows if units is None else units[rows])
    return influence @ influence.T
