"""Fit a scenario's methods to a batch, each at most once however many evaluators ask."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from survtui.core.design import Design, Term
from survtui.core.episodes import episodes
from survtui.core.features import Feature
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.evaluate.sheet import as_failure
from survtui.methods.cause_specific import CauseSpecific
from survtui.methods.preparation import Preparer
from survtui.simulate.samples import Samples, Source
from survtui.simulate.streams import Stream
from survtui.study.catalog import Output
from survtui.study.method_settings import Method
from survtui.study.steps import Preparation
from survtui.study.support import Support


class _LoadedMethod(NamedTuple):
    fit: Callable[..., Any]
    settings: Method
    preparer: Preparer
    splits_rows: bool
    fits_each_cause: bool  # to predict


class Fitter:
    """A scenario's methods, with everything looked up that does not change between replicates."""

    def __init__(self, source: Source) -> None:
        self.source, scenario = source, source.scenario
        self.support = Support(scenario)
        self._stream = Stream()
        self.methods: dict[str, _LoadedMethod] = {}
        preparers: dict[tuple[tuple[Term, ...], Preparation], Preparer] = {}
        for method in scenario.methods:
            model, key = method.model, (method.terms, method.preparation)
            if key not in preparers:
                preparers[key] = Preparer(*key, scenario.variables, scenario.causes)
            splits_rows = Feature.CHANGING in scenario.features_of(method)
            fits_each_cause = (
                bool(scenario.causes) and Output.SURVIVAL in model.outputs and not model.predicts_incidence
            )
            self.methods[method.label] = _LoadedMethod(
                model.load(), method.settings, preparers[key], splits_rows, fits_each_cause
            )

    def fit(self, label: str, train: Rows, number: int, fold: int) -> Any:
        source, method = self.source, self.methods[label]
        random = partial(self._stream.named, f"{source.key} {number} {fold} {label}")
        return method.fit(train, method.settings, Context(random, source.truth))


class Fits:
    """One fold of a batch. Replicates count from the start of the batch. Each method raises why it has no answer."""

    def __init__(self, fitter: Fitter, samples: Samples, fold: int) -> None:
        self.fitter, self.samples, self._fold = fitter, samples, fold
        self._known: dict[tuple[Any, ...], Any] = {}

    def _once(self, make: Callable[..., Any], *arguments: Any) -> Any:
        key = (make.__name__, *arguments)
        found = self._known.get(key)
        if found is None:
            try:
                found = make(*arguments)
            except (Exception, SystemExit) as error:
                found = as_failure(error)
            self._known[key] = found
        if isinstance(found, Failure):
            raise found
        return found

    def at_look(self, number: int) -> "Fits":
        """The same trials at one of their analyses."""
        if number == len(self.samples.looks):
            return self
        return self._once(self._at_look, number)

    def _at_look(self, number: int) -> "Fits":
        return Fits(self.fitter, self.samples.at_look(number), self._fold)

    def prediction(self, replicate: int, label: str) -> Prediction:
        """The method fitted to the training rows, with the test rows."""
        return self._once(self._predict, replicate, label)

    def on_all_rows(self, replicate: int, label: str) -> Any:
        """The fit behind estimates and supports. A file's rows are the same each time, so there it is the fold's."""
        scenario = self.fitter.source.scenario
        on_part = bool(scenario.test_rows) and scenario.time is None
        return self._once(self._fit, replicate, label, on_part)

    def batch(self, label: str) -> Rows:
        """All the rows of all the replicates, as the method sees them."""
        return self._once(self._batch, self.fitter.methods[label].preparer)

    def _batch(self, preparer: Preparer) -> Rows:
        return Rows(preparer.design, preparer.batch(self.samples.data))

    def _fit(self, replicate: int, label: str, on_part: bool) -> Any:
        return self._fit_to(self._rows_of(replicate, label, on_part), replicate, label)

    def _fit_to(self, train: Rows, replicate: int, label: str) -> Any:
        return self.fitter.fit(label, train, self.samples.numbers[replicate], self._fold)

    def _rows_of(self, replicate: int, label: str, on_part: bool) -> Rows:
        method = self.fitter.methods[label]
        return self._once(self._training_rows, replicate, method.preparer, method.splits_rows, on_part)

    def _training_rows(self, replicate: int, preparer: Preparer, splits_rows: bool, on_part: bool) -> Rows:
        if on_part:
            data = preparer.one(self._once(self._split, replicate).train)
        else:
            data = preparer.one(self._once(self._all_rows, replicate))
        if splits_rows:
            return episodes(preparer.design, data)
        return Rows(preparer.design, data)

    def _all_rows(self, replicate: int) -> Any:
        return self.samples.own_rows(replicate)

    def _test_rows(self, replicate: int, design: Design) -> Rows:
        held_out = self._once(self._split, replicate)
        rows = Rows(design, held_out.test)
        design.average_unseen_levels(rows.x, held_out.train.values, held_out.test.values)
        return rows

    def _predict(self, replicate: int, label: str) -> Prediction:
        method = self.fitter.methods[label]
        on_part = bool(self.fitter.source.scenario.test_rows)
        fit = self._once(self._fit, replicate, label, on_part)
        if method.fits_each_cause:
            train = self._rows_of(replicate, label, on_part)
            others = [self._fit_to(rows, replicate, label) for rows in train.for_other_causes]
            fit = CauseSpecific([fit, *others])
        test = self._once(self._test_rows, replicate, method.preparer.design)
        return Prediction(fit, test, self._once(self._split, replicate))

    def _split(self, replicate: int) -> HeldOut:
        source = self.fitter.source
        data, splits = self.samples.replicate(replicate)
        train, test = splits[self._fold]
        return HeldOut(data.take(train), data.take(test), source.calibration.horizon, source.truth, data.latent)
