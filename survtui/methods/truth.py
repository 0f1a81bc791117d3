"""The data-generating model itself: the ceiling for every other."""

from survtui.arrays import Array
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.methods.curves import CurveFit
from survtui.study.catalog import Method


class Truth(CurveFit):
    def __init__(self, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        assert context.truth
        self._truth = context.truth

    def risk(self, rows: Rows) -> Array:
        return self.risk_between(rows, 0, float(rows.data.time.max()))

    def risk_between(self, rows: Rows, start: float, end: float) -> Array:
        return self._truth.risk(rows.data.values, start, end)

    def survival(self, rows: Rows, times: Array) -> Array:
        return self._truth.survival(rows.data.values, times)

    def support(self) -> frozenset[str]:
        return self._truth.support


fit = Truth
