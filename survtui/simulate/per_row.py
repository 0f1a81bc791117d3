"""The values of settings that may depend on a row's covariates."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.errors import StudyError
from survtui.study.numbers import PerRow
from survtui.study.settings import Table

UNDEFINED = "is undefined for some rows. Look for the log or root of a negative, or 0 / 0"
_BOUNDS = {
    "gt": (operator.gt, "above"),
    "ge": (operator.ge, "at least"),
    "lt": (operator.lt, "below"),
    "le": (operator.le, "at most"),
}


class RowSettings:
    """A table whose numbers are read for given rows. `where` is its key in the study."""

    def __init__(self, table: Table, where: str, positions: Mapping[str, int]) -> None:
        self._table, self.where, self._positions = table, where, positions

    def value(self, key: str, values: Array) -> Any:
        """A number, or an array with an entry for each row; or a list of those."""
        setting = getattr(self._table, key)
        if isinstance(setting, list):
            return [self._read(key, entry, values) for entry in setting]
        return self._read(key, setting, values)

    def _read(self, key: str, setting: Any, values: Array) -> Any:
        if not isinstance(setting, PerRow):
            return setting
        found = Formula(setting.expression, self._positions)(values)
        self.require(key, np.isfinite(found), f"{setting} is infinite or undefined")
        for rule in type(self._table).model_fields[key].metadata:
            for name, (holds, words) in _BOUNDS.items():
                if hasattr(rule, name):
                    bound = getattr(rule, name)
                    self.require(key, holds(found, bound), f"{setting} is not {words} {bound}")
        return found

    def require(self, key: str, holds: Any, problem: str) -> None:
        if not np.all(holds):
            raise StudyError(f"{self.where}.{key}", f"{problem} in some rows")
