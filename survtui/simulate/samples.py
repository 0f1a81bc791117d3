"""Draw a replicate's sample and split it for training and testing."""

from dataclasses import dataclass

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.errors import Failure
from survtui.simulate.calibration import Calibration, unit_censoring_times
from survtui.simulate.covariates import Covariates
from survtui.simulate.event_times import EventTimes
from survtui.simulate.streams import Stream, data_key
from survtui.study.scenario import Scenario

Index = slice | Array


@dataclass(slots=True)
class Sample:
    values: Array  # one row for each covariate
    time: Array
    event: Array
    latent: Array | None
    splits: list[tuple[Index, Index]]  # training and test rows; several under cross-validation


class Sampler:
    def __init__(self, scenario: Scenario, seed: int, calibration: Calibration) -> None:
        self.scenario, self.calibration = scenario, calibration
        self.key = data_key(scenario, seed)
        self.covariates = Covariates(scenario)
        with np.errstate(all="ignore"):
            self.truth = EventTimes(scenario, self.covariates) if scenario.time else None
        self._censoring_risk = Formula(scenario.censoring_risk, self.covariates.positions)
        self._is_cut_off = scenario.censoring.law == "fixed" and scenario.censoring_risk.value == 0
        self._stream = Stream()

    def draw(self, replicate: int) -> Sample:
        """Call with NumPy's floating-point warnings off: times that overflow are handled here."""
        rng = self._stream.named(f"{self.key} {replicate}")
        return self._simulate(self.truth, rng) if self.truth else self._resample(rng)

    def _simulate(self, truth: EventTimes, rng: np.random.Generator) -> Sample:
        scenario, scale = self.scenario, self.calibration.censoring_time
        values = self.covariates.draw(rng, scenario.rows)
        latent = truth.draw(values, rng)
        limit: Array | float = scale or np.inf
        if scale and not self._is_cut_off:
            unit = unit_censoring_times(scenario.censoring.law, 1 - rng.random(scenario.rows))
            limit = scale * np.exp(-self._censoring_risk(values)) * unit
        if scenario.censoring.end:
            limit = np.minimum(limit, scenario.censoring.end)
        time = np.minimum(latent, limit)
        if not time.max() < np.inf:
            raise Failure("bad_data", "a simulated time is infinite or undefined: check the risk, or add censoring")
        cut = scenario.rows - scenario.test_rows
        return Sample(values, time, latent <= limit, latent, [(slice(0, cut), slice(cut, None))])

    def _resample(self, rng: np.random.Generator) -> Sample:
        cohort, folds = self.scenario.cohort, self.scenario.folds
        assert cohort
        shuffled = rng.permutation(len(cohort.time))
        # Events first and then the censored, so that dealing the rows out stratifies on the event.
        dealt = np.empty(len(shuffled), int)
        dealt[shuffled[np.argsort(~cohort.event[shuffled], kind="stable")]] = np.arange(len(shuffled))
        if folds:
            held_out = [dealt % folds == fold for fold in range(folds)]
        else:
            count = self.scenario.test_rows
            held_out = [(dealt * count + rng.integers(len(dealt))) % len(dealt) < count]
        splits: list[tuple[Index, Index]] = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in held_out]
        return Sample(cohort.values, cohort.time, cohort.event, None, splits)
