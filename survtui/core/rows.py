"""Data as one design sees them: what every model is given."""

import math
from typing import Any, NamedTuple

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.data import Index, SurvivalData, some_rows
from survtui.core.design import Design
from survtui.errors import Failure, UnfitData
from survtui.numerics.linear import standardise

_SLICE_ROWS = 2048


class Standardised(NamedTuple):
    x: Array  # in the data's `order`
    centre: Array
    spread: Array


class Rows:
    """Methods with the same terms share one of these, and what it caches."""

    def __init__(self, design: Design, data: SurvivalData, x: Array | None = None) -> None:
        self.design = design
        self.data = data
        self.x = design.matrix(data.values, data.time) if x is None else x  # columns x rows
        self.shared_fits: dict[object, Any] = {}

    def __len__(self) -> int:
        return self.x.shape[-1]

    @once
    def standardised(self) -> Standardised:
        columns = len(self.x)
        result = Standardised(np.empty(self.x.shape), np.empty(columns), np.empty(columns))
        standardise(self.x, self.data.order, *result)
        if not all(map(math.isfinite, result.centre.tolist())):
            name = self.design.columns[int(np.argmin(np.isfinite(result.centre)))]
            raise Failure("bad_data", f"{name} is infinite or undefined in some rows")
        return result

    @once
    def for_other_causes(self) -> list["Rows"]:
        """With each competing cause that occurs as the event."""
        data = self.data
        codes = [] if data.cause is None else np.unique(data.cause[data.competed]).tolist()
        return [Rows(self.design, data.for_cause(code), self.x) for code in codes]

    def take(self, rows: Index) -> "Rows":
        return Rows(self.design, self.data.take(rows), some_rows(self.x, rows))

    def in_slices(self) -> list[tuple[slice, "Rows"]]:
        """Few enough rows at a time that their survival curves stay in the cache."""
        if len(self) <= _SLICE_ROWS:
            return [(slice(None), self)]
        parts = [slice(start, start + _SLICE_ROWS) for start in range(0, len(self), _SLICE_ROWS)]
        return [(part, self.take(part)) for part in parts]

    def require_identifiable(self, penalised: bool = False) -> None:
        """For a model with a coefficient for every column."""
        self.data.require_events()
        columns, rows = self.x.shape
        if columns > limits.DENSE_COLUMNS:
            raise UnfitData("too_wide", f"more covariates than the limit of {limits.DENSE_COLUMNS:,}: use sparse_cox")
        if columns >= rows and not penalised:
            raise UnfitData(
                "too_wide", f"more covariates than {rows} rows can identify ({columns}): use sparse_cox, or fewer"
            )
