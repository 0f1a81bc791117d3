"""The evaluators of estimands: at one analysis, or at each look of a trial."""

import math
from typing import TYPE_CHECKING

import numpy as np

from survtui.arrays import Array
from survtui.core.columns import Column, Kind
from survtui.core.estimates import CURVE_MEASURES, TEST_FIELDS, Estimate
from survtui.core.fits import BatchEstimates
from survtui.core.stops import FUTILE, NOT_REJECTED, REJECTED, Stops
from survtui.errors import Failure
from survtui.evaluate.sheet import Sheet, as_failure
from survtui.study.catalog import BATCH_FEATURES, Output
from survtui.study.scenario import ResolvedMethod, Scenario, Target

if TYPE_CHECKING:  # a runner needs the columns, and must not wait for Numba
    from survtui.evaluate.fits import Fits


class SingleAnalysis:
    def __init__(self, scenario: Scenario, method: ResolvedMethod, target: Target) -> None:
        self._method, self._target, self._evaluate = method, target, scenario.evaluate
        fields: tuple[str, ...] = Estimate._fields
        if Output.TEST in method.model.outputs:
            fields = TEST_FIELDS
        elif not method.model.has_intervals:
            fields = ("value",)
        self._estimate_columns = self._columns_for(Kind.ESTIMATE, fields)
        self.columns = list(self._estimate_columns)
        self._is_batched = bool(method.model.batch_code) and scenario.features_of(method) in BATCH_FEATURES

    def _columns_for(self, kind: Kind, fields: tuple[str, ...]) -> list[Column]:
        return [Column(kind, self._method.label, term=self._target.estimand.name, stat=name) for name in fields]

    def fill(self, fits: "Fits", sheet: Sheet) -> None:
        everywhere = np.ones(len(fits.samples), bool)
        self._write(self._analyse(fits, everywhere), everywhere, sheet)

    def _write(self, found: BatchEstimates, where: Array, sheet: Sheet) -> None:
        for column in self._estimate_columns:
            sheet.write(column, getattr(found.estimates, column.stat), where)
        for has_failed, reason in found.failures:
            for replicate in np.flatnonzero(has_failed & where).tolist():
                sheet.fail(replicate, self.columns, reason)

    def _analyse(self, fits: "Fits", wanted: Array) -> BatchEstimates:
        """It may also answer for the replicates that are not wanted."""
        if self._is_batched:
            found = self._all_at_once(fits, len(wanted))
        else:
            found = self._fit_by_fit(fits, wanted)
        return found._replace(estimates=found.estimates.completed(self._target.estimand, self._evaluate.side))

    def _fit_by_fit(self, fits: "Fits", wanted: Array) -> BatchEstimates:
        estimates, failures = [Estimate()] * len(wanted), []
        for replicate in np.flatnonzero(wanted).tolist():
            try:
                estimates[replicate] = fits.on_all_rows(replicate, self._method.label).estimate(*self._target)
            except (Exception, SystemExit) as error:
                failures.append((np.arange(len(wanted)) == replicate, as_failure(error)))
        found = Estimate(*np.array(estimates).T)
        if self._target.estimand.measure in CURVE_MEASURES:  # their information does not go with the events
            return BatchEstimates(found, failures, information=1 / found.se**2)
        return BatchEstimates(found, failures)

    def _all_at_once(self, fits: "Fits", count: int) -> BatchEstimates:
        method = self._method
        estimator = method.model.load_batch_estimator()
        try:
            found = estimator(fits.batch(method.label), method.settings, *self._target, self._evaluate.side)
        except Failure as failure:
            found = BatchEstimates(Estimate(), [(np.ones(count, bool), failure)])
        return found._replace(estimates=found.filled(count))


class MonitoredAnalyses(SingleAnalysis):
    """One method and estimand stop on their own, and report what they had at that look.

    At an interim look with no answer the trial goes on.
    """

    def __init__(self, scenario: Scenario, method: ResolvedMethod, target: Target) -> None:
        super().__init__(scenario, method, target)
        assert scenario.trial
        self._trial = scenario.trial
        self._stop_columns = self._columns_for(Kind.STOP, Stops._fields)
        self.columns += self._stop_columns

    def fill(self, fits: "Fits", sheet: Sheet) -> None:
        trial, count = self._trial, len(fits.samples)
        is_running, bounds = np.ones(count, bool), None
        if trial.looks or trial.bounds:
            from survtui.evaluate.bounds import Bounds

            bounds = Bounds(trial, self._evaluate, count)
        for number, look in enumerate(fits.samples.looks, 1):
            is_due = is_running & look.is_held
            seen = fits.at_look(number)
            found = self._analyse(seen, is_due)
            has_answer = is_due & ~np.isnan(found.estimates.p)
            for has_failed, _ in found.failures:
                has_answer &= ~has_failed
            events = seen.samples.events
            if bounds:
                information = events if found.information is None else found.information
                decision = self._decide(found.estimates.z, bounds.next(has_answer, information), number)
            else:
                decision = np.where(found.estimates.p < self._evaluate.alpha, REJECTED, NOT_REJECTED)

            is_final = number == trial.analyses
            stops_here = is_running if is_final else has_answer & (decision != NOT_REJECTED)
            is_short = is_final & (events < (trial.events or 0))
            decision = np.where(has_answer, decision, math.nan)
            stops = (number, look.date, events, seen.samples.enrolled, decision, is_short)
            self._write(found, stops_here, sheet)
            for column, values in zip(self._stop_columns, stops):
                sheet.write(column, values, stops_here)
            is_running = is_running & ~stops_here
            if not is_running.any():
                return

    def _decide(self, z: Array, bound: Array, number: int) -> Array:
        side, futility = self._evaluate.side, self._trial.futility
        hoped_for = -z if side == "harm" else z
        decision = np.full(len(z), NOT_REJECTED)
        if number <= len(futility):
            decision[hoped_for < futility[number - 1]] = FUTILE
        decision[(abs(z) if side == "two" else hoped_for) >= bound] = REJECTED
        return decision
