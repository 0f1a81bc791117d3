"""What a worker needs to compute any batch of a run, on this machine or on one that shares no disk with it."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from survtui.core.calibration import Calibration
from survtui.engine import provenance
from survtui.simulate.truths import calibrate_with_truths
from survtui.store.chunks import Block
from survtui.study import plugins
from survtui.study.loading import Study, parse_study
from survtui.study.source import DataSource

_KEPT_SCENARIOS = 64


class Batch(NamedTuple):
    scenario: int
    start: int
    size: int
    calibration: Calibration | None  # None until some worker has solved it


class Done(NamedTuple):
    batch: Batch
    block: Block
    seconds: float


class Lost(NamedTuple):
    batch: Batch
    was_running: bool  # otherwise it was only queued behind the batch that was


class Pool(Protocol):
    @property
    def activity(self) -> str: ...

    def workers(self) -> int: ...

    def has_room(self) -> bool: ...

    def submit(self, batch: Batch) -> None: ...

    def collect(self, timeout: float) -> list[Done | Lost]: ...

    def close(self) -> None: ...


@dataclass
class Job:
    study: Study
    backwards: bool = False
    _replicators: dict[int, Any] = field(default_factory=dict)

    def parcel(self) -> dict[str, Any]:
        """Plain data, from which any worker can make the same job."""
        study = self.study
        return {
            "text": study.text,
            "origin": study.origin,
            "data": study.source and (study.source.name, study.source.content),
            "plugins": [(plugin.name, plugin.source) for plugin in provenance.plugin_files(study)],
            "numerics": provenance.numerics(study),
        }

    @classmethod
    def from_parcel(cls, parcel: dict[str, Any]) -> "Job":
        for name, source in parcel["plugins"]:
            plugins.activate(plugins.Plugin(name, source))
        data = parcel["data"] and DataSource(*parcel["data"])
        study = parse_study(parcel["text"], origin=parcel["origin"], source=data)
        provenance.require_same_numbers(parcel["numerics"], study, "a worker cannot take part")
        return cls(study)

    def run(self, batch: Batch) -> Done:
        from survtui.engine.replicate import Replicator  # only workers pay for importing Numba

        replicator = self._replicators.get(batch.scenario)
        if replicator is None:
            scenario = self.study.scenarios[batch.scenario]
            with self.study.blaming(scenario):
                calibration = batch.calibration or calibrate_with_truths(scenario)
            replicator = Replicator(scenario, self.study.seed, calibration, self.backwards)
            if len(self._replicators) >= _KEPT_SCENARIOS:
                self._replicators.popitem()  # scenarios come in turn, so the oldest are the next to be needed
            self._replicators[batch.scenario] = replicator
        started = time.perf_counter()
        with self.study.blaming(replicator.scenario):
            block = replicator.run(batch.start, batch.size)
        return Done(batch, block, time.perf_counter() - started)
