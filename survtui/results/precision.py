"""When a scenario with `evaluate.precision` has enough replicates."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.columns import Column, Kind, Layout
from survtui.evaluate.means import mean_and_mcse
from survtui.store.manifest import Manifest, ScenarioInfo

UNSEEN_VALUES = 3
_FIRST_CHECK = 50


class PrecisionRule:
    """Only unbroken runs of fixed lengths from the first replicate are looked at, so arrival order cannot matter."""

    def __init__(self, manifest: Manifest, info: ScenarioInfo) -> None:
        layout = manifest.layouts[info.layout]
        watched = _watched(manifest, layout)
        self._places = [layout.position[column] for column in watched]
        self._is_p_value = np.array([(column.kind, column.stat) == (Kind.ESTIMATE, "p") for column in watched])
        self._wanted, self._unseen, self._alpha = manifest.precision, manifest.unseen_values, info.alpha
        self._next_check = _FIRST_CHECK

    def stopping_point(self, values: Array, done: Array) -> int | None:
        """`values` are replicates x folds x columns."""
        while self._next_check <= len(done) and done[: self._next_check].all():
            size = self._next_check
            if (self._errors(values[:size, :, self._places].mean(axis=1).T.copy()) <= self._wanted).all():
                return size
            self._next_check += 10 * math.ceil(size / 250)
        return None

    def _errors(self, values: Array) -> Array:
        """`values` are columns x replicates."""
        p_values = values[self._is_p_value]
        values[self._is_p_value] = np.where(np.isnan(p_values), np.nan, p_values < self._alpha)
        _, errors, counts = mean_and_mcse(values)
        # A long run of equal values does not rule out a few that differ by 1: the rule of three.
        middle = np.sort(values, axis=1)[np.arange(len(values)), counts // 2]
        is_mostly_equal = (values == middle[:, None]).sum(axis=1) > counts / 2
        return np.hypot(errors, is_mostly_equal * self._unseen / np.maximum(counts, 1))


def _watched(manifest: Manifest, layout: Layout) -> list[Column]:
    """The columns of the first metric, or else the estimates, or else the tests."""
    choices = [(Kind.METRIC, metric) for metric in manifest.metrics] + [(Kind.ESTIMATE, "value"), (Kind.ESTIMATE, "p")]
    for kind, stat in choices:
        columns = [column for column in layout.of_kind(kind) if column.stat == stat]
        if columns:
            return columns
    return []
