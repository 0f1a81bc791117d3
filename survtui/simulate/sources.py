"""The two sources of replicates."""

import numpy as np

from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.core.data import Split, SurvivalData
from survtui.errors import Failure
from survtui.simulate.accrual import Accrual
from survtui.simulate.calibration import share_seen
from survtui.simulate.censoring import CensoringTimes
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.entry import Recruitment, entry_times
from survtui.simulate.event_times import EventTimes
from survtui.simulate.looks import looks_of
from survtui.simulate.samples import Samples, Source
from survtui.simulate.streams import Streams, data_key
from survtui.study.laws import Randomised
from survtui.study.scenario import Scenario


def source_of(scenario: Scenario, seed: int, calibration: Calibration) -> Source:
    if scenario.time:
        return Simulated(scenario, seed, calibration)
    return Resampled(scenario, seed, calibration)


class _Seeded:
    truth: EventTimes | None = None

    def __init__(self, scenario: Scenario, seed: int, calibration: Calibration) -> None:
        self.scenario = scenario
        self.calibration = calibration
        self.key = data_key(scenario, seed)
        self._streams = Streams()

    def _generators(self, numbers: range, purpose: str = "") -> list[np.random.Generator]:
        return self._streams.named([f"{self.key} {number}{purpose}" for number in numbers])


class Simulated(_Seeded):
    """Subjects drawn from the scenario's mechanism, and then censored."""

    def __init__(self, scenario: Scenario, seed: int, calibration: Calibration) -> None:
        super().__init__(scenario, seed, calibration)
        self._covariates = Covariates(scenario)
        with np.errstate(all="ignore"):
            self.truth = self._event_times = EventTimes(scenario, self._covariates)
        self._censoring = CensoringTimes(scenario, self._covariates.positions, calibration.censoring_time)
        self._recruitment = None
        if scenario.entry:
            self._recruitment = Recruitment(self._people, share_seen(scenario, calibration.censoring_time))
        self._accrual = Accrual(scenario.trial) if scenario.trial else None
        self._has_blocks = any(
            isinstance(block.settings, Randomised) and block.settings.block for block in scenario.blocks
        )

    def draw(self, numbers: range) -> Samples:
        scenario = self.scenario
        data = self._subjects(Draws(self._generators(numbers)), scenario.rows)
        further = None
        if scenario.further_rows:  # from streams of their own, so that asking for them changes no other row
            further = self._subjects(Draws(self._generators(numbers, " test")), scenario.further_rows, data.values)
        training_rows = scenario.rows - scenario.test_rows
        split = Split(slice(0, training_rows), slice(training_rows, None))
        samples = Samples(numbers, data, [[split]] * len(numbers), further, covariates=self._covariates)
        latest = np.max([part.time.max(axis=1) for part in (data, further) if part is not None], axis=0)
        is_undefined = ~np.isfinite(latest)
        if scenario.trial:
            samples.looks = looks_of(scenario.trial, data)
            is_undefined = np.isnan(latest)
        for position in np.flatnonzero(is_undefined).tolist():
            message = "a simulated time is infinite or undefined: check the risk, or add censoring"
            samples.failures[position] = Failure("bad_data", message)
        return samples

    def _people(self, draws: Draws, rows: int, earlier: Array | None) -> SurvivalData:
        """With those who leave before their entry."""
        values = self._covariates.draw(draws, rows, earlier=earlier)
        latent, latent_cause = self._event_times.draw(values, draws)
        censoring = self._censoring.draw(values, draws)
        data = SurvivalData(np.minimum(latent, censoring), latent <= censoring, values, latent)
        if latent_cause is not None:
            data.latent_cause, data.cause = latent_cause, latent_cause * data.event
            data.event = data.cause == 1
        if self.scenario.entry:
            data.entry = entry_times(self.scenario, self._covariates.positions, values)
        return data

    def _subjects(self, draws: Draws, rows: int, earlier: Array | None = None) -> SurvivalData:
        if self._recruitment:
            data = self._recruitment.draw(draws, rows, earlier)
        else:
            data = self._people(draws, rows, earlier)
        data.values = self._covariates.at_time(data.values, data.time)
        if self._accrual:  # drawn last, so that a trial's design changes nothing else about its people
            shares = draws.uniform(rows)
            if self._has_blocks:
                shares.sort(axis=1)
            data.enrolled = self._accrual.date_at(shares)
        return data


class Resampled(_Seeded):
    """A file's own rows and outcomes, split afresh for each replicate."""

    def draw(self, numbers: range) -> Samples:
        assert self.scenario.cohort
        data = self.scenario.cohort.data
        units = self.scenario.cohort.units
        if units is None:
            units = np.arange(len(data))
        has_event = np.bincount(units, data.event) > 0
        splits = []
        for generator in self._generators(numbers):
            held_out = self._held_out(has_event, generator)
            splits.append([Split(np.flatnonzero(~test[units]), np.flatnonzero(test[units])) for test in held_out])
        return Samples(numbers, data.repeated(len(numbers)), splits)

    def _held_out(self, has_event: Array, generator: np.random.Generator) -> list[Array]:
        """For each split, which units it is scored on. A unit is a row, or the rows of a subject or a cluster."""
        units, folds = len(has_event), self.scenario.folds
        shuffled = generator.permutation(units)
        # Events first and then the censored, so that dealing the units out stratifies on the event.
        dealt = np.empty(units, int)
        dealt[shuffled[np.argsort(~has_event[shuffled], kind="stable")]] = np.arange(units)
        if folds:
            return [dealt % folds == fold for fold in range(folds)]
        count = self.scenario.test_rows
        if count:
            count = np.clip(round(count * units / self.scenario.rows), 1, units - 1)
        return [(dealt * count + generator.integers(units)) % units < count]
