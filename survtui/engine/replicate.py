"""Draw, fit and score the replicates of one scenario."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Design
from survtui.engine.layout import layout_of
from survtui.errors import Failure, SurvtuiError, explain
from survtui.evaluate.roc import delong_test
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.methods.base import Context, Outcomes, Rows
from survtui.simulate.calibration import Calibration
from survtui.simulate.samples import Index, Sample, Sampler
from survtui.simulate.streams import Stream
from survtui.store.chunks import Block
from survtui.store.manifest import Series
from survtui.study.catalog import METRICS
from survtui.study.scenario import ResolvedMethod, Scenario


class _Plan(NamedTuple):
    """One method, with everything looked up that does not change between replicates."""

    method: ResolvedMethod
    fit: Callable[..., Any]
    design: Design
    metrics: list[tuple[int, Callable[[Prediction], float], bool]]  # column, function, whether it predicts
    estimates: list[tuple[int, int]]  # column of the results, column of the design
    selection: tuple[int, int] | None  # column, first bit
    columns: list[int]


def _as_failure(error: BaseException) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, MemoryError):  # this says nothing about the method, so it must not become a result
        raise SurvtuiError("out of memory. Resume with fewer workers")
    return Failure("not_converged" if "Convergence" in type(error).__name__ else "error", explain(error))


class Replicator:
    """`backwards` takes the methods in reverse, so that two workers on a cold cache compile different kernels."""

    def __init__(self, scenario: Scenario, seed: int, calibration: Calibration, backwards: bool = False) -> None:
        self.scenario, self.layout = scenario, layout_of(scenario)
        self.sampler, self._stream = Sampler(scenario, seed, calibration), Stream()
        position, designs, bit = self.layout.position, dict[object, Design](), 0
        self._plans = []
        for method in scenario.methods:
            terms = method.settings.terms and tuple(method.settings.terms)
            if (key := repr(terms)) not in designs:
                designs[key] = Design(method.terms, scenario.variables)
            own = {series: column for series, column in position.items() if series[:2] == (method.label, "")}
            metrics = [
                (column, METRICS[series.stat].load(), METRICS[series.stat].needs_test_rows)
                for series, column in own.items()
                if series.stat in scenario.evaluate.metrics
            ]
            estimates = [(own[Series(method.label, "", term, "estimate")], at) for term, at in method.estimated.items()]
            selected = own.get(Series(method.label, "", "", "selected"))
            selection = (selected, bit) if selected else None
            bit += len(method.terms) if selected else 0
            self._plans.append(
                _Plan(method, method.model.load(), designs[key], metrics, estimates, selection, [*own.values()])
            )
        self._plans = self._plans[::-1] if backwards else self._plans
        self._tests = [(column, *series[:2]) for series, column in position.items() if series.stat == "delong_p"]

    def run(self, start: int, count: int) -> Block:
        folds, width = self.scenario.folds or 1, len(self.layout.columns)
        values, picks = (np.empty((count, folds, width)), np.zeros((count, folds, self.layout.pick_bytes), np.uint8))
        reasons: dict[tuple[str, str], int] = {}
        codes = np.zeros((count, width), np.uint32)
        with np.errstate(all="ignore"):
            for offset in range(count):
                failures = self._replicate(start + offset + 1, values[offset], picks[offset])
                for column, failure in failures.items():
                    codes[offset, column] = reasons.setdefault((failure.status, failure.message), len(reasons) + 1)
                    values[offset, :, column] = math.nan
        index = self.scenario.number - 1
        return Block(index, start, values, picks, list(reasons), codes if reasons else None, self.sampler.calibration)

    def _replicate(self, number: int, values: Array, picks: Array) -> dict[int, Failure]:
        try:
            sample = self.sampler.draw(number)
        except Failure as failure:
            return dict.fromkeys(range(values.shape[1]), failure)
        failures: dict[int, Failure] = {}
        for fold in range(len(sample.splits)):
            row = [math.nan] * values.shape[1]
            row[0] = 1 - np.count_nonzero(sample.event) / len(sample.event)
            self._score(self.predictions(sample, number, fold), row, picks[fold], failures)
            values[fold] = row
        return failures

    def predictions(self, sample: Sample, number: int, fold: int = 0) -> dict[str, Prediction | Failure]:
        """Every method fitted on one split, or why it could not be."""
        train_index, test_index = sample.splits[fold]
        (train_values, train), (test_values, test) = _part(sample, train_index), _part(sample, test_index)
        truth, horizon = self.sampler.truth, self.sampler.calibration.horizon
        held_out = HeldOut(train, test, horizon, truth, None if sample.latent is None else (sample.latent, test_index))
        rows: dict[Design, tuple[Rows, Rows]] = {}
        results: dict[str, Prediction | Failure] = {}
        for method, fit, design, *_ in self._plans:
            name = f"{self.sampler.key} {number} {fold} {method.label}"
            try:
                if design not in rows:
                    rows[design] = Rows(design, train_values, train), Rows(design, test_values, test)
                context = Context(partial(self._stream.named, name), truth, horizon)
                results[method.label] = Prediction(
                    fit(rows[design][0], method.settings, context), rows[design][1], held_out
                )
            except (Exception, SystemExit) as error:
                results[method.label] = _as_failure(error)
        return results

    def _score(
        self, predictions: dict[str, Prediction | Failure], row: list[float], picks: Array, failures: dict[int, Failure]
    ) -> None:
        for method, _, _, metrics, estimates, selection, columns in self._plans:
            prediction = predictions[method.label]
            if isinstance(prediction, Failure):
                for column in columns:
                    failures.setdefault(column, prediction)
                continue
            for column, metric, predicts in metrics:
                try:
                    if predicts:
                        prediction.require_seen_levels()
                    row[column] = metric(prediction)
                    if not math.isfinite(row[column]):
                        raise Failure("undefined", f"{self.layout.columns[column].stat} has no finite value")
                except (Exception, SystemExit) as error:
                    failures.setdefault(column, _as_failure(error))
            for column, design_column in estimates:
                try:
                    row[column], row[column + 1] = prediction.fit.log_hazard_ratio(design_column)
                except Exception as error:
                    failures[column] = failures[column + 1] = _as_failure(error)
            if selection:
                row[selection[0]] = 0
                for bit in (selection[1] + term for term in prediction.fit.kept_terms or ()):
                    picks[bit // 8] |= 128 >> bit % 8
        for column, first, second in self._tests:
            try:
                row[column] = _delong_p(predictions[first], predictions[second])
            except Exception as error:
                failures.setdefault(column, _as_failure(error))


def _part(sample: Sample, index: Index) -> tuple[Array, Outcomes]:
    return np.ascontiguousarray(sample.values[:, index]), Outcomes(sample.time[index], sample.event[index])


def _delong_p(first: Prediction | Failure, second: Prediction | Failure) -> float:
    if isinstance(first, Failure):
        raise first
    if isinstance(second, Failure):
        raise second
    first.require_seen_levels()
    second.require_seen_levels()
    return delong_test(first.median_roc[1], second.median_roc[1], first.held_out.early)[1]
