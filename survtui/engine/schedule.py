"""Which replicates to compute next. Scenarios take turns, so the whole table fills and then sharpens."""

import math
from collections import Counter, deque
from typing import NamedTuple

import numpy as np

from survtui.engine.job import Batch, Done, Lost
from survtui.errors import SurvtuiError
from survtui.results.run import Results
from survtui.results.scenario import ScenarioResults
from survtui.store.chunks import Block
from survtui.study.plugins import BUILT_IN

_BATCH_SECONDS = 0.1
_GROWTH = 4
_DEATHS_OF_ONE_REPLICATE = 3
_DEATHS_IN_A_ROW = 40
WORKER_DIED = ("worker_died", "the worker process died each time that it ran this replicate")


class Task(NamedTuple):
    """Replicates to fill in: a scenario's own, or those of one probe of its search."""

    results: ScenarioResults
    value: float | None = None
    probe: int = 0


class Schedule:
    def __init__(self, results: Results) -> None:
        self._scenarios = results.scenarios
        self._turns: deque[tuple[Task, int]] = deque()  # each with the replicate that it has come to
        self._seconds: dict[tuple[int, float | None], float] = {}  # for one replicate, by scenario and value
        self._typical = math.inf
        self._again: deque[Batch] = deque()
        self._deaths: Counter[tuple[int, int, int]] = Counter()
        self._deaths_in_a_row = 0
        self._unassigned = 0
        self._has_precision = results.manifest.precision is not None

    def add(self, task: Task) -> None:
        self._turns.append((task, 0))
        self._unassigned += task.results.target - task.results.count

    def take(self, workers: int) -> Batch | None:
        if self._again:
            return self._again.popleft()
        while self._turns:
            task, reached = self._turns.popleft()
            start, size = task.results.first_gap(reached, self._size(task, reached, workers))
            if size:
                self._unassigned -= size
                self._turns.append((task, start + size))
                return Batch(task.results.index, start, size, task.results.calibration, task.value, task.probe)
        return None

    def _size(self, task: Task, reached: int, workers: int) -> int:
        so_far = max(reached, task.results.count)
        by_time = _BATCH_SECONDS / self._seconds.get((task.results.index, task.value), self._typical)
        by_growth = max(10, so_far // 4) if self._has_precision else _GROWTH * so_far
        fair_share = max(self._unassigned / (3 * workers), by_time / 10)  # so that the workers end together
        return max(1, int(min(by_time, by_growth, fair_share)))

    def record(self, done: Done) -> None:
        batch = done.batch
        self._typical = self._seconds[batch.scenario, batch.value] = max(done.seconds / batch.size, 1e-6)
        self._deaths_in_a_row = 0

    def retry(self, lost: Lost) -> Block | None:
        """Halve a lost batch until the replicate at fault is alone. Returns its failed row once that is certain."""
        batch = lost.batch
        self._deaths_in_a_row += lost.was_running
        if self._deaths_in_a_row > _DEATHS_IN_A_ROW:
            raise SurvtuiError("the workers keep dying, whatever they run. Is memory short? Try fewer workers")
        if lost.was_running and batch.size > 1:
            half = batch.size // 2
            self._again += [batch._replace(size=half), batch._replace(start=batch.start + half, size=batch.size - half)]
            return None
        replicate = batch.scenario, batch.probe, batch.start
        self._deaths[replicate] += lost.was_running
        if self._deaths[replicate] < _DEATHS_OF_ONE_REPLICATE:
            self._again.append(batch)
            return None
        scenario = self._scenarios[batch.scenario]
        manifest = scenario.manifest
        if BUILT_IN.issuperset([*manifest.metrics, *(method["model"] for method in manifest.methods.values())]):
            place = f"scenario {batch.scenario + 1}, replicate {batch.start + 1}"
            if manifest.solve:
                place += f", at {manifest.solve.setting} = {batch.value},"
            raise SurvtuiError(f"{place} kills every worker that runs it. Is memory short? Try fewer workers")
        shape, width = (1, scenario.info.folds), len(scenario.layout.columns)
        values = np.full((*shape, width), np.nan)
        selected = np.zeros((*shape, scenario.layout.selection_bytes), np.uint8)
        codes = np.ones((1, width), np.uint32)
        return Block(batch.scenario, batch.start, values, selected, [WORKER_DIED], codes, None)
