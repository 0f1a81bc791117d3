"""A batch of replicates' data, and where batches come from."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from survtui.core.calibration import Calibration
from survtui.core.data import Split, SurvivalData
from survtui.errors import Failure
from survtui.simulate.event_times import EventTimes
from survtui.study.scenario import Scenario


class Sample(NamedTuple):
    """One replicate."""

    data: SurvivalData
    splits: list[Split]  # one for each fold


@dataclass
class Samples:
    """Consecutive replicates of one scenario."""

    numbers: range  # counting from 1
    data: SurvivalData
    splits: list[list[Split]]
    further: SurvivalData | None = None  # test rows beyond those of `data`
    failures: dict[int, Failure] = field(default_factory=dict)  # by position, for data that could not be drawn

    def __len__(self) -> int:
        return len(self.numbers)

    def own_rows(self, position: int) -> SurvivalData:
        """One replicate, without any further rows."""
        if position in self.failures:
            raise self.failures[position]
        return self.data.replicate(position)

    def replicate(self, position: int) -> Sample:
        data = self.own_rows(position)
        if self.further is not None:
            data = data.joined(self.further.replicate(position))
        return Sample(data, self.splits[position])


class Source(Protocol):
    """Simulated or resampled data."""

    scenario: Scenario
    calibration: Calibration
    key: str  # names the streams of its replicates
    truth: EventTimes | None

    def draw(self, numbers: range) -> Samples:
        """Call with NumPy's floating-point warnings off: times that overflow are handled here."""
