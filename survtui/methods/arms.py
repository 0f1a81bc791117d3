"""The two arms of a term, in one data set or a whole batch, and why they may give no estimate."""

import numpy as np

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.numerics.two_arms import ABSENT, RiskTable, risk_table


def arms_of(batch: Rows, column: int | None) -> Array:
    """Each row's arm. A level is set against the reference level, and without a term all rows are arm 1."""
    if column is None:
        return np.ones(batch.data.time.shape, np.int8)
    values = batch.x[..., column, :]
    arms = (values == 1).view(np.int8)
    if np.count_nonzero(values) != np.count_nonzero(arms):
        raise Failure("bad_data", f"{batch.design.columns[column]} has values other than 0 and 1")
    for other in batch.design.other_levels(column):
        arms[batch.x[..., other, :] == 1] = ABSENT
    return arms


def table_of(batch: Rows, column: int | None) -> RiskTable:
    """Made once for all the methods that need it."""
    key = ("risk table", column)
    if key not in batch.shared_fits:
        batch.shared_fits[key] = risk_table(
            batch.data.time, batch.data.event, arms_of(batch, column), batch.data.stratum
        )
    return batch.shared_fits[key]


def empty_arm() -> Failure:
    return Failure("dropped", "one arm has no rows")


def past_follow_up(time: float) -> Failure:
    return Failure("past_follow_up", f"time {time:g} is past the follow-up of an arm")


def no_variance(time: float) -> Failure:
    return Failure("no_variance", f"the curves have no variance up to time {time:g}")
