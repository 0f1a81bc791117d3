"""A batch of replicates' data, and where batches come from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.core.data import Split, SurvivalData
from survtui.errors import Failure
from survtui.simulate.covariates import Covariates
from survtui.simulate.event_times import EventTimes
from survtui.simulate.looks import Look
from survtui.study.scenario import Scenario


class Sample(NamedTuple):
    """One replicate."""

    data: SurvivalData
    splits: list[Split]  # one for each fold


def _counts(flags: Array) -> Array:
    """For each replicate. This is several times as quick as NumPy's count along an axis."""
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.int64)


@dataclass
class Samples:
    """Consecutive replicates of one scenario. Trials are seen as at the last of their `looks`."""

    numbers: range  # counting from 1
    subjects: SurvivalData  # with their whole follow-up
    splits: list[list[Split]]
    further: SurvivalData | None = None  # test rows beyond the others
    looks: list[Look] = field(default_factory=list)
    failures: dict[int, Failure] = field(default_factory=dict)  # by position, for data that could not be drawn
    covariates: Covariates | None = None  # of simulated data, whose changing values follow each look

    def __len__(self) -> int:
        return len(self.numbers)

    def at_look(self, number: int) -> "Samples":
        return replace(self, looks=self.looks[:number])

    def _seen(self, subjects: SurvivalData) -> SurvivalData:
        if not self.looks:
            return subjects
        assert self.covariates
        seen = subjects.cut(self.looks[-1].date)
        seen.values = self.covariates.at_time(seen.values, seen.time)
        if seen.entry is not None:
            seen.time[seen.time <= seen.entry] = -1
        return seen

    @cached_property
    def data(self) -> SurvivalData:
        """What is observed. People who have not yet entered a trial have a negative time."""
        return self._seen(self.subjects)

    @cached_property
    def _further_seen(self) -> SurvivalData:
        assert self.further is not None
        return self._seen(self.further)

    @cached_property
    def events(self) -> Array:
        """Of the main cause."""
        return _counts(self.data.event)

    @cached_property
    def any_events(self) -> Array:
        """Of any cause. The other rows are the censored ones."""
        if self.data.cause is None:
            return self.events
        return _counts(self.data.cause > 0)

    @cached_property
    def enrolled(self) -> Array:
        rows = len(self.data)
        if self.looks and self.data.time.min() < 0:
            return rows - _counts(self.data.time < 0)
        return np.full(len(self), rows)

    def own_rows(self, position: int) -> SurvivalData:
        """One replicate, without any further rows."""
        if position in self.failures:
            raise self.failures[position]
        data = self.data.replicate(position)
        if self.looks and self.enrolled[position] < len(data):
            return data.take(data.time >= 0)
        return data

    def replicate(self, position: int) -> Sample:
        if position in self.failures:
            raise self.failures[position]
        data, splits = self.data.replicate(position), self.splits[position]
        if self.further is not None:
            data = data.joined(self._further_seen.replicate(position))
        if not self.looks:
            return Sample(data, splits)
        has_entered = data.time >= 0
        training_rows = int(np.count_nonzero(has_entered[splits[0].train]))
        return Sample(data.take(has_entered), [Split(slice(0, training_rows), slice(training_rows, None))])


class Source(Protocol):
    """Simulated or resampled data."""

    scenario: Scenario
    calibration: Calibration
    key: str  # names the streams of its replicates
    truth: EventTimes | None

    def draw(self, numbers: range) -> Samples:
        """Call with NumPy's floating-point warnings off: times that overflow are handled here."""
