"""Fit a scenario's methods to a batch, each at most once however many evaluators ask."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from survtui.core.design import Design, Term
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.evaluate.sheet import as_failure
from survtui.simulate.samples import Samples, Source
from survtui.simulate.streams import Stream
from survtui.study.catalog import Method


class _Loaded(NamedTuple):
    fit: Callable[..., Any]
    settings: Method
    design: Design


class Fitter:
    """A scenario's methods, with everything looked up that does not change between replicates."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._stream = Stream()
        self.methods: dict[str, _Loaded] = {}
        designs: dict[tuple[Term, ...], Design] = {}
        for method in source.scenario.methods:
            if method.terms not in designs:
                designs[method.terms] = Design(method.terms, source.scenario.variables)
            self.methods[method.label] = _Loaded(method.model.load(), method.settings, designs[method.terms])

    def fit(self, label: str, train: Rows, number: int, fold: int) -> Any:
        source, method = self.source, self.methods[label]
        random = partial(self._stream.named, f"{source.key} {number} {fold} {label}")
        return method.fit(train, method.settings, Context(random, source.truth, source.calibration.horizon))


class Fits:
    """One fold of a batch. Replicates count from the start of the batch."""

    def __init__(self, fitter: Fitter, samples: Samples, fold: int) -> None:
        self._fitter, self.samples, self._fold = fitter, samples, fold
        self._held_out: dict[int, HeldOut] = {}
        self._rows: dict[tuple[int, Design], tuple[Rows, Rows]] = {}
        self._predictions: dict[tuple[int, str], Prediction | Failure] = {}

    def prediction(self, replicate: int, label: str) -> Prediction:
        """A method fitted to the training rows. Raises why it could not be."""
        found = self._predictions.get((replicate, label))
        if found is None:
            try:
                found = self._predict(replicate, label)
            except (Exception, SystemExit) as error:
                found = as_failure(error)
            self._predictions[replicate, label] = found
        if isinstance(found, Failure):
            raise found
        return found

    def _predict(self, replicate: int, label: str) -> Prediction:
        held_out, design = self._split(replicate), self._fitter.methods[label].design
        if (replicate, design) not in self._rows:
            self._rows[replicate, design] = Rows(design, held_out.train), Rows(design, held_out.test)
        train, test = self._rows[replicate, design]
        return Prediction(self._fitter.fit(label, train, self.samples.numbers[replicate], self._fold), test, held_out)

    def _split(self, replicate: int) -> HeldOut:
        if replicate not in self._held_out:
            source = self._fitter.source
            data, splits = self.samples.replicate(replicate)
            train, test = splits[self._fold]
            self._held_out[replicate] = HeldOut(
                data.take(train), data.take(test), source.calibration.horizon, source.truth, data.latent
            )
        return self._held_out[replicate]
