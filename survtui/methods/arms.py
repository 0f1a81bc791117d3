"""The two arms of a term, for methods that work on a whole batch."""

import numpy as np

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.numerics.two_arms import ABSENT, RiskTable, risk_table


def _arms(batch: Rows, column: int | None) -> Array:
    """Each row's arm. A level is set against the reference level, and without a term all rows are arm 1."""
    if column is None:
        return np.ones(batch.data.time.shape, np.int8)
    values = batch.x[:, column]
    arms = (values == 1).view(np.int8)
    if np.count_nonzero(values) != np.count_nonzero(arms):
        raise Failure("bad_data", f"{batch.design.columns[column]} has values other than 0 and 1")
    for other in batch.design.other_levels(column):
        arms[batch.x[:, other] == 1] = ABSENT
    return arms


def table_of(batch: Rows, column: int | None) -> RiskTable:
    """Made once for all the methods that need it."""
    key = ("risk table", column)
    if key not in batch.shared_fits:
        batch.shared_fits[key] = risk_table(batch.data.time, batch.data.event, _arms(batch, column), batch.data.stratum)
    return batch.shared_fits[key]
