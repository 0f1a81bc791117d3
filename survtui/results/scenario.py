"""The replicates of one scenario that are in so far."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from survtui.arrays import Array
from survtui.store.chunks import Block
from survtui.store.manifest import Manifest, Series

FIRST_PRECISION_CHECK = 50


class ScenarioResults:
    def __init__(self, manifest: Manifest, index: int) -> None:
        self.manifest, self.index, self.info = manifest, index, manifest.scenarios[index]
        self.layout = manifest.layouts[self.info.layout]
        self.calibration: tuple[float | None, float | None] | None = None
        self.reasons: dict[tuple[str, str], int] = {("ok", ""): 0}
        self._done = np.zeros(0, bool)
        self._values = np.empty((0, self.info.folds, len(self.layout.columns)))
        self._picks = np.empty((0, self.info.folds, self.layout.pick_bytes), np.uint8)
        self._codes: Array | None = None
        self._next_check = FIRST_PRECISION_CHECK
        self._precise_at: int | None = None
        self._count = 0

    @property
    def target(self) -> int:
        """How many replicates the scenario is to have."""
        return self._precise_at or self.manifest.replicates

    @property
    def count(self) -> int:
        return self._precise_at or self._count

    def add(self, block: Block) -> None:
        end = block.start + len(block.values)
        if end > len(self._done):
            self._grow(max(end, min(2 * end, self.manifest.replicates)))
        place = slice(block.start, end)
        self._count += len(block.values) - int(np.count_nonzero(self._done[place]))
        self._values[place], self._picks[place], self._done[place] = block.values, block.picks, True
        self.calibration = block.calibration or self.calibration
        if block.codes is not None:
            if self._codes is None:
                self._codes = np.zeros((len(self._done), len(self.layout.columns)), np.uint32)
            known = [0, *(self.reasons.setdefault(reason, len(self.reasons)) for reason in block.reasons)]
            self._codes[place] = np.array(known)[block.codes]
        if self.manifest.precision:
            self._check_precision(self.manifest.precision)

    def _grow(self, size: int) -> None:
        def grown(array: Array) -> Array:
            larger = np.zeros((size, *array.shape[1:]), array.dtype)
            larger[: len(array)] = array
            return larger

        self._done, self._values, self._picks = grown(self._done), grown(self._values), grown(self._picks)
        self._codes = None if self._codes is None else grown(self._codes)

    def _check_precision(self, wanted: float) -> None:
        """Only unbroken prefixes of fixed lengths are looked at, so the order of arrival cannot matter."""
        stat = "estimate"
        for metric in self.manifest.metrics:
            if any(series.stat == metric for series in self.layout.columns):
                stat = metric
                break
        watched = [index for series, index in self.layout.position.items() if series.stat == stat]
        while not self._precise_at and (size := self._next_check) <= self._count and self._done[:size].all():
            values = self._values[:size, :, watched].mean(axis=1).T
            if (mean_and_mcse(np.ascontiguousarray(values))[1] <= wanted).all():
                self._precise_at = size
            self._next_check += 10 * math.ceil(size / 250)

    def first_gap(self, start: int, most: int) -> tuple[int, int]:
        """The start and length of the first run of missing replicates from `start` on."""
        if start < len(self._done) and self._done[start]:
            ahead = self._done[start:]
            start += len(ahead) if ahead.all() else int(ahead.argmin())
        window = self._done[start : start + most]
        return start, max(0, min(int(window.argmax()) if window.any() else most, self.target - start))

    def _kept(self) -> slice | Array:
        return slice(self.count) if self._done[: self.count].all() else np.flatnonzero(self._done)

    def replicate_numbers(self) -> Array:
        return np.flatnonzero(self._done[: self.target]) + 1

    def fold_values(self, series: Series) -> Array | None:
        """Replicates x folds. A difference is worked out from its two methods."""
        position = self.layout.position
        if series in position:
            return self._values[self._kept(), :, position[series]]
        first, second = (series._replace(method=method, versus="") for method in series[:2])
        if series.versus and first in position and second in position:
            kept = self._kept()
            return self._values[kept, :, position[first]] - self._values[kept, :, position[second]]
        return None

    def values(self, series: Series) -> Array | None:
        folds = self.fold_values(series)
        return None if folds is None else folds[:, 0] if folds.shape[1] == 1 else folds.mean(axis=1)

    def codes(self, series: Series) -> Array | None:
        """Each replicate's position in `reasons`, or None if nothing in the scenario has failed."""
        if self._codes is None:
            return None
        if series in self.layout.position:
            return self._codes[self._kept(), self.layout.position[series]]
        first, second = (self.codes(series._replace(method=method, versus="")) for method in series[:2])
        assert first is not None and second is not None
        return np.where(first > 0, first, second)

    def selection_shares(self) -> Iterator[tuple[Series, Array]]:
        """For each term of each selecting method, the share of each replicate's folds that kept it."""
        picks, bit = self._picks[self._kept()], 0
        for method, terms in self.layout.selections:
            failed = self.values(Series(method, "", "", "selected"))  # 0, or NaN where the fit failed
            for term in terms:
                kept = (picks[:, :, bit // 8] >> (7 - bit % 8)) & 1
                yield Series(method, "", term, "selected"), kept.mean(axis=1) + failed
                bit += 1

    def failed_replicates(self) -> Array:
        if self._codes is None:
            return np.empty(0, int)
        return np.flatnonzero(self._codes[: self.target].any(axis=1)) + 1

    def reason_of(self, replicate: int) -> tuple[str, str]:
        """Why the replicate as a whole failed, or "ok"."""
        codes = self._codes
        return list(self.reasons)[int(codes[replicate - 1, 0]) if codes is not None and replicate <= len(codes) else 0]

    def failures(self) -> Counter[tuple[str, str]]:
        """How many replicates each method failed in, by status."""
        found: Counter[tuple[str, str]] = Counter()
        if self._codes is None:
            return found
        codes, reasons = self._codes[self.failed_replicates() - 1], list(self.reasons)
        for method in self.manifest.methods:
            own = [i for i, series in enumerate(self.layout.columns) if series.method == method and not series.versus]
            if own:
                first = codes[:, own][np.arange(len(codes)), (codes[:, own] > 0).argmax(axis=1)]
                for code, total in zip(*np.unique(first[first > 0], return_counts=True)):
                    found[method, reasons[code][0]] += int(total)
        return found


def mean_and_mcse(values: Array) -> tuple[Array, Array, Array]:
    """Along the last axis, leaving out NaN. Also returns how many values remain."""
    valid = ~np.isnan(values)
    count = valid.sum(axis=-1)
    with np.errstate(all="ignore"):
        mean = np.where(valid, values, 0).sum(axis=-1) / count
        squares = (np.where(valid, values - mean[..., None], 0) ** 2).sum(axis=-1)
        return mean, np.where(count > 1, np.sqrt(squares / (count - 1) / count), np.nan), count
