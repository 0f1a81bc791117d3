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
_SEEDS = 2**63  # a study's seed is below this, so no probe shares data with another or with any study


class Batch(NamedTuple):
    scenario: int
    start: int
    size: int
    calibration: Calibration | None  # None until some worker has solved it
    value: float | None = None  # of the setting that is solved for
    probe: int = 0  # of the scenario's search, counting from 1; 0 for its own replicates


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
    _replicators: dict[tuple[int, int], Any] = field(default_factory=dict)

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
        replicator = self._replicator_of(batch)
        started = time.perf_counter()
        with self.study.blaming(replicator.scenario, batch.value):
            block = replicator.run(batch.start, batch.size)
        return Done(batch, block, time.perf_counter() - started)

    def _replicator_of(self, batch: Batch) -> Any:
        from survtui.engine.replicate import Replicator  # only workers pay for importing Numba

        key = batch.scenario, batch.probe
        if key in self._replicators:
            return self._replicators[key]
        scenario = self.study.scenario_at(batch.scenario + 1, batch.value)
        with self.study.blaming(scenario, batch.value):
            calibration = batch.calibration or calibrate_with_truths(scenario)
        if len(self._replicators) >= _KEPT_SCENARIOS:
            # Scenarios come in turn, so the oldest are the next to be needed. A probe is soon over.
            oldest_probe = next((kept for kept in self._replicators if kept[1]), None)
            del self._replicators[oldest_probe or next(reversed(self._replicators))]
        seed = self.study.seed + batch.probe * _SEEDS
        self._replicators[key] = Replicator(scenario, seed, calibration, self.backwards)
        return self._replicators[key]
