"""Where evaluators write the numbers of some replicates, and why any are missing."""

import math
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from survtui.core.columns import Column, Layout
from survtui.errors import Failure, SurvtuiError, explain


def as_failure(error: BaseException) -> Failure:
    """What a method or metric raised, as the status of a result.

    Outside code raises only `Failure`, through `watched`. So anything else is a fault of ours or of the machine,
    which says nothing about the method and stops the run.
    """
    if isinstance(error, Failure):
        return error
    if isinstance(error, SurvtuiError):
        raise error
    if isinstance(error, MemoryError):
        raise SurvtuiError("out of memory. Resume with fewer workers") from error
    if isinstance(error, OSError):
        raise SurvtuiError(f"a worker cannot go on: {explain(error)}") from error
    place = traceback.extract_tb(error.__traceback__)[-1]
    raise SurvtuiError(f"a fault in survtui, at {place.filename}:{place.lineno}: {explain(error)}") from error


class Sheet:
    """Evaluators fill one batch and one fold at a time, and count replicates from the start of that batch."""

    def __init__(self, layout: Layout, replicates: int, folds: int) -> None:
        self._layout = layout
        self.values = np.full((replicates, folds, len(layout.columns)), math.nan)
        self.selected = np.zeros((replicates, folds, layout.selection_bytes), np.uint8)
        self.codes = np.zeros((replicates, len(layout.columns)), np.uint32)  # 0, or a value of `reasons`
        self.reasons: dict[tuple[str, str], int] = {}
        self._batch, self._fold = slice(0, replicates), 0

    def turn_to(self, batch: slice, fold: int) -> None:
        self._batch, self._fold = batch, fold

    def write(self, column: Column, values: Any, where: Any = True) -> None:
        """A value for each replicate of the batch."""
        np.copyto(self.values[self._batch, self._fold, self._layout.position[column]], values, where=where)

    def attempt(self, columns: Sequence[Column], compute: Callable[[int], Any]) -> list[Any]:
        """Compute something for each replicate of the batch. Where that has no answer, the columns fail."""
        found = []
        for replicate in range(self._batch.stop - self._batch.start):
            try:
                found.append(compute(replicate))
            except Exception as error:
                self.fail(replicate, columns, as_failure(error))
                found.append(math.nan)
        return found

    def fail(self, replicate: int, columns: Sequence[Column], failure: Failure) -> None:
        """A column keeps the first reason that it is given."""
        code = self.reasons.setdefault((failure.status, failure.message), len(self.reasons) + 1)
        codes = self.codes[self._batch.start + replicate]
        for column in columns:
            place = self._layout.position[column]
            codes[place] = codes[place] or code

    def select(self, replicate: int, method: str, terms: Sequence[int]) -> None:
        bits = self.selected[self._batch.start + replicate, self._fold]
        for term in terms:
            byte, bit = divmod(self._layout.first_bit[method] + term, 8)
            bits[byte] |= 128 >> bit

    def blank_failures(self) -> None:
        """What failed in one fold has no value in any."""
        self.values.swapaxes(1, 2)[self.codes > 0] = math.nan
