"""Draw, fit and score the replicates of one scenario, a batch at a time."""

import ctypes
from contextlib import suppress

import numpy as np

from survtui.core.calibration import Calibration
from survtui.evaluate.evaluators import evaluators_of, layout_of
from survtui.evaluate.fits import Fits, Fitter
from survtui.evaluate.sheet import Sheet
from survtui.simulate.sources import source_of
from survtui.store.chunks import Block
from survtui.study.scenario import Scenario

# A batch shares Python's overhead among its replicates, but has to stay in the processor's cache.
_BATCH_CELLS, _BATCH_REPLICATES = 160_000, 80
_OUTCOME_CELLS = 2

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for these settings


def _keep_freed_memory() -> None:
    """Otherwise each batch faults its memory in anew. With Dask's setting, a trial takes 4 times as long."""
    with suppress(AttributeError):  # another C library
        set_option = ctypes.CDLL(None).mallopt
        set_option(_MMAP_THRESHOLD, 24 << 20)
        set_option(_TRIM_THRESHOLD, 48 << 20)


_keep_freed_memory()


class Replicator:
    """`backwards` takes the methods in reverse, so that two workers on a cold cache compile different kernels."""

    def __init__(self, scenario: Scenario, seed: int, calibration: Calibration, backwards: bool = False) -> None:
        self.scenario, self.layout = scenario, layout_of(scenario)
        self.source = source_of(scenario, seed, calibration)
        self.fitter = Fitter(self.source)
        self._evaluators = list(evaluators_of(scenario))
        if backwards:
            self._evaluators.reverse()
        width = len(scenario.variables) + _OUTCOME_CELLS + max(method.width for method in scenario.methods)
        cells = (scenario.rows + scenario.further_rows) * width
        self._batch_size = max(1, min(_BATCH_REPLICATES, _BATCH_CELLS // cells))

    def run(self, start: int, count: int) -> Block:
        """Replicates `start` + 1 to `start` + `count`."""
        folds = self.scenario.folds or 1
        sheet = Sheet(self.layout, count, folds)
        with np.errstate(all="ignore"):
            for first in range(0, count, self._batch_size):
                batch = slice(first, min(count, first + self._batch_size))
                samples = self.source.draw(range(start + batch.start + 1, start + batch.stop + 1))
                for fold in range(folds):
                    sheet.turn_to(batch, fold)
                    self._fill(Fits(self.fitter, samples, fold), sheet)
        sheet.blank_failures()
        codes = sheet.codes if sheet.reasons else None
        index = self.scenario.number - 1
        return Block(index, start, sheet.values, sheet.selected, list(sheet.reasons), codes, self.source.calibration)

    def _fill(self, fits: Fits, sheet: Sheet) -> None:
        for replicate, failure in fits.samples.failures.items():
            sheet.fail(replicate, self.layout.columns, failure)
        for evaluator in self._evaluators:
            evaluator.fill(fits, sheet)
