"""The replicates of one scenario that are in so far."""

from collections.abc import Iterator

import numpy as np

from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.core.columns import Column, Kind, selection_of
from survtui.core.estimates import Estimand, Estimate
from survtui.core.stops import Stops
from survtui.results.precision import PrecisionRule
from survtui.store.chunks import Block
from survtui.store.manifest import Manifest
from survtui.store.searches import SearchRecord

OK = ("ok", "")


class ScenarioResults:
    """What it returns has a row for each replicate that is in, with NaN where that failed."""

    def __init__(self, manifest: Manifest, index: int) -> None:
        self.manifest, self.index, self.info = manifest, index, manifest.scenarios[index]
        self.layout = manifest.layouts[self.info.layout]
        self.calibration: Calibration | None = None
        self.search = SearchRecord()  # which stays empty unless the study solves for a setting
        self.reasons: dict[tuple[str, str], int] = {OK: 0}
        self._done = np.zeros(0, bool)
        self._values = np.empty((0, self.info.folds, len(self.layout.columns)))
        self._selected = np.empty((0, self.info.folds, self.layout.selection_bytes), np.uint8)
        self._codes: Array | None = None
        self._precision = PrecisionRule(manifest, self.info) if manifest.precision else None
        self._precise_at: int | None = None
        self._count = 0

    @property
    def target(self) -> int:
        """How many replicates the scenario is to have."""
        if self.search.solution and self.solved_value is None:
            return 0
        return self._precise_at or self.manifest.replicates

    @property
    def count(self) -> int:
        return self._precise_at or self._count

    @property
    def solved_value(self) -> float | None:
        """Of the setting that is solved for. The replicates are those at this value."""
        return self.search.solution.value if self.search.solution else None

    @property
    def horizon(self) -> float | None:
        return self.calibration and self.calibration.horizon

    def true_value(self, term: str) -> float | None:
        """None for a term that is only tested, and until a replicate has brought the value that was worked out."""
        worked_out = (self.calibration and self.calibration.true_values) or {}
        return self.info.true.get(term, worked_out.get(term))

    def add(self, block: Block) -> None:
        end = block.start + len(block.values)
        if end > len(self._done):
            self._grow(max(end, min(2 * end, self.manifest.replicates)))
        place = slice(block.start, end)
        self._count += len(block.values) - int(np.count_nonzero(self._done[place]))
        self._values[place] = block.values
        self._selected[place] = block.selected
        self._done[place] = True
        self.calibration = block.calibration or self.calibration
        if block.codes is not None:
            if self._codes is None:
                self._codes = np.zeros((len(self._done), len(self.layout.columns)), np.uint32)
            known = [0, *(self.reasons.setdefault(reason, len(self.reasons)) for reason in block.reasons)]
            self._codes[place] = np.array(known)[block.codes]
        if self._precision and not self._precise_at:
            self._precise_at = self._precision.stopping_point(self._values, self._done)

    def _grow(self, size: int) -> None:
        def grown(array: Array) -> Array:
            larger = np.zeros((size, *array.shape[1:]), array.dtype)
            larger[: len(array)] = array
            return larger

        self._done, self._values, self._selected = grown(self._done), grown(self._values), grown(self._selected)
        if self._codes is not None:
            self._codes = grown(self._codes)

    def first_gap(self, start: int, most: int) -> tuple[int, int]:
        """The start and length of the first run of missing replicates from `start` on."""
        if start < len(self._done) and self._done[start]:
            start += _first_true(~self._done[start:])
        window = self._done[start : start + most]
        length = _first_true(window) if window.any() else most
        return start, max(0, min(length, self.target - start))

    def _kept(self) -> slice | Array:
        if self._done[: self.count].all():
            return slice(self.count)
        return np.flatnonzero(self._done)

    def replicate_numbers(self) -> Array:
        return np.flatnonzero(self._done[: self.target]) + 1

    def has(self, column: Column) -> bool:
        """Whether the column is kept, or is the difference of two that are."""
        position = self.layout.position
        if column.kind is Kind.METRIC and column.versus:
            return all(side in position for side in column.sides())
        return column in position

    def fold_values(self, column: Column) -> Array:
        """Replicates x folds."""
        if column in self.layout.position:
            return self._values[self._kept(), :, self.layout.position[column]]
        first, second = column.sides()
        return self.fold_values(first) - self.fold_values(second)

    def values(self, column: Column) -> Array:
        folds = self.fold_values(column)
        if self.info.folds == 1:
            return folds[:, 0]
        return folds.mean(axis=1)

    def estimate_fields(self, method: str, term: str) -> set[str]:
        """Those that the method has for the term. An interval and a test follow from any standard error."""
        fields = {field for field in Estimate._fields if self.has(Column(Kind.ESTIMATE, method, term=term, stat=field))}
        if "se" in fields:
            return set(Estimate._fields)
        return fields

    def estimates(self, method: str, term: str) -> Estimate:
        """A field that the method does not have is NaN throughout."""
        missing = np.broadcast_to(np.nan, self.count)
        columns = [Column(Kind.ESTIMATE, method, term=term, stat=field) for field in Estimate._fields]
        found = Estimate(*(self.values(column) if self.has(column) else missing for column in columns))
        if found.p is missing and found.se is not missing:  # format 1 kept no interval or test, as both were Wald's
            return found.completed(Estimand(term, term))
        return found

    def stops(self, method: str, term: str) -> Stops | None:
        """None unless the scenario is a trial."""
        if not self.info.analyses:
            return None
        return Stops(*(self.values(Column(Kind.STOP, method, term=term, stat=field)) for field in Stops._fields))

    def codes(self, column: Column) -> Array | None:
        """Each replicate's position in `reasons`, or None if nothing in the scenario has failed."""
        if self._codes is None:
            return None
        position, codes = self.layout.position, self._codes[self._kept()]
        if column in position:
            return codes[:, position[column]]
        first, second = (codes[:, position[side]] for side in column.sides())
        return np.where(first > 0, first, second)

    def selection_shares(self) -> Iterator[tuple[Column, Array]]:
        """For each term of each selecting method, the share of each replicate's folds that kept it."""
        selected = self._selected[self._kept()]
        for method, terms in self.layout.selections:
            failed = np.isnan(self.values(selection_of(method)))
            for place, term in enumerate(terms, self.layout.first_bit[method]):
                byte, bit = divmod(place, 8)
                kept = (selected[:, :, byte] & (128 >> bit)) > 0
                yield selection_of(method, term), np.where(failed, np.nan, kept.mean(axis=1))

    def failed_replicates(self) -> Array:
        if self._codes is None:
            return np.empty(0, int)
        return np.flatnonzero(self._codes[: self.target].any(axis=1)) + 1

    def reason_of(self, replicate: int) -> tuple[str, str]:
        """Why the replicate as a whole failed, or `OK`."""
        if self._codes is None or replicate > len(self._codes):
            return OK
        return list(self.reasons)[self._codes[replicate - 1, 0]]


def _first_true(flags: Array) -> int:
    """Their length, if none is."""
    if flags.any():
        return int(flags.argmax())
    return len(flags)
