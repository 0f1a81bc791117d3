"""When a scenario with `evaluate.precision` has enough replicates."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.columns import Kind, Layout
from survtui.evaluate.means import mean_and_mcse
from survtui.store.manifest import Manifest

_FIRST_CHECK = 50


class PrecisionRule:
    """Only unbroken runs of fixed lengths from the first replicate are looked at, so arrival order cannot matter."""

    def __init__(self, manifest: Manifest, layout: Layout) -> None:
        self._wanted = manifest.precision
        self._watched = _watched(manifest, layout)
        self._next_check = _FIRST_CHECK

    def stopping_point(self, values: Array, done: Array) -> int | None:
        """`values` are replicates x folds x columns."""
        while self._next_check <= len(done) and done[: self._next_check].all():
            size = self._next_check
            watched = np.ascontiguousarray(values[:size, :, self._watched].mean(axis=1).T)
            _, errors, _ = mean_and_mcse(watched)
            if (errors <= self._wanted).all():
                return size
            self._next_check += 10 * math.ceil(size / 250)
        return None


def _watched(manifest: Manifest, layout: Layout) -> list[int]:
    """The columns of the first metric, or else the estimates."""
    for metric in manifest.metrics:
        columns = [column for column in layout.of_kind(Kind.METRIC) if column.stat == metric]
        if columns:
            return [layout.position[column] for column in columns]
    return [layout.position[column] for column in layout.of_kind(Kind.ESTIMATE) if column.stat == "value"]
