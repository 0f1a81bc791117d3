"""The runner: it holds a folder's lock, feeds the workers and saves what they return."""

import os
import signal
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from survtui.engine import setup
from survtui.engine.job import Done, Job, Pool
from survtui.engine.local_pool import LocalPool
from survtui.engine.schedule import Schedule, Task
from survtui.engine.solver import Solver
from survtui.errors import SurvtuiError, explain
from survtui.results import csv_files
from survtui.results.run import Results
from survtui.store import registry
from survtui.store.chunks import Block, ChunkWriter
from survtui.store.folder import FINISHED, RUNNING, STOPPED, RunFolder, Status
from survtui.study.loading import Study

INTERRUPTED_EXIT = 130
_POLL_SECONDS = 0.05
_SAVE_SECONDS = 0.5
_RATE_WINDOW = 10  # saves


class _Stopped(Exception):
    pass


class Runner:
    """It takes over the process's signals, so it has a process to itself."""

    def __init__(
        self,
        folder: RunFolder,
        study: Study,
        workers: int | None = None,
        scheduler: str | None = None,
        parent: int | None = None,
        report: Callable[[Status], None] = lambda status: None,
    ) -> None:
        self._folder, self._study, self._workers, self._scheduler = folder, study, workers, scheduler
        self._parent, self._report = parent, report
        self._signalled = False
        self._saved_at = 0.0
        self._started = time.monotonic()
        self._progress: deque[tuple[float, int]] = deque(maxlen=_RATE_WINDOW)
        self._pool: Pool | None = None
        self._solver: Solver | None = None

    def run(self) -> tuple[Results, Status]:
        """Compute what is missing. A fault ends up in the status, with what was done kept."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning
                signal.signal(number, self._on_signal)
        with self._folder.locked():
            self._results, self._writer = Results(self._folder), ChunkWriter(self._folder)
            if self._results.is_unfinished:
                setup.require_resumable(self._folder, self._study)
            status = self._status = Status(RUNNING, "starting", sittings=self._folder.status().sittings)
            self._done_before = self._saved = self._results.done
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            status.sittings.append({"host": socket.gethostname(), "started": now})
            registry.remember(self._folder)
            try:
                self._work()
                status.state = FINISHED
            except _Stopped:
                status.state, status.exit_status = STOPPED, INTERRUPTED_EXIT
            except (SurvtuiError, OSError) as error:
                status.state = STOPPED
                status.exit_status = getattr(error, "exit_status", 1)
                status.error = explain(error)
                if isinstance(error, OSError):
                    status.error = f"cannot go on with {self._folder.path}: {error.strerror}. What is saved is kept"
            status.activity = ""
            with suppress(OSError):
                self._folder.stop_file.unlink(missing_ok=True)
                self._publish()
        return self._results, status

    def _on_signal(self, *_: object) -> None:
        self._signalled = True

    def _work(self) -> None:
        self._clear_up()
        self._save()
        try:
            if self._results.is_unfinished:
                self._compute()
        finally:
            if self._pool:
                self._pool.close()
            self._save_chunk()
        self._status.activity = "writing the CSV files"
        csv_files.write_all(self._results.scenarios, self._folder.path, self._tick)

    def _clear_up(self) -> None:
        self._folder.stop_file.unlink(missing_ok=True)
        for leftover in (*self._folder.path.glob(".*.tmp"), *self._folder.chunk_folder.glob(".*.tmp")):
            leftover.unlink()
        if loss := self._results.describe_loss():
            self._status.notices.append(f"{loss}, so they are recomputed.")
        while self._results.damaged:
            path = self._results.damaged.pop()
            self._status.notices.append(f"{path} was damaged, so its replicates are recomputed.")
            path.unlink()

    def _compute(self) -> None:
        job = Job(self._study)
        schedule = Schedule(self._results)
        pending = 0
        if self._study.solve:
            self._solver = Solver(self._study, self._results, schedule)
        else:
            for scenario in self._results.scenarios:
                schedule.add(Task(scenario))
        if self._scheduler:
            from survtui.engine.dask_pool import DaskPool

            self._pool = DaskPool(job, self._scheduler)
        else:
            self._pool = LocalPool(job, self._workers)
        pool, is_first = self._pool, True
        while True:
            while (has_room := pool.has_room()) and (batch := schedule.take(pool.workers())):
                pool.submit(batch)
                pending += 1
            if has_room and not pending:
                return
            for outcome in pool.collect(_POLL_SECONDS):
                pending -= 1
                if isinstance(outcome, Done):
                    schedule.record(outcome)
                    block: Block | None = outcome.block
                else:
                    block = schedule.retry(outcome)
                if block:
                    self._keep(block, outcome.batch.probe)
                    if is_first:  # someone is waiting for the first numbers
                        self._saved_at = time.monotonic() - _SAVE_SECONDS + 0.05
                        is_first = False
                        self._progress.clear()
            self._status.activity = pool.activity or ("starting" if is_first else "")
            self._status.workers = pool.workers()
            self._tick()

    def _keep(self, block: Block, probe: int) -> None:
        if self._solver and probe:
            self._solver.add(probe, block)
        else:
            self._results.add([block])
            self._writer.add(block)

    def _tick(self) -> None:
        if self._signalled or (self._parent and os.getppid() != self._parent):
            raise _Stopped
        if time.monotonic() - self._saved_at >= _SAVE_SECONDS:
            if self._folder.stop_file.exists():
                raise _Stopped
            self._save()

    def _save_chunk(self) -> None:
        if self._solver:
            self._solver.save()
        self._writer.save()
        self._saved = self._results.done  # the status never claims more than is on the disk

    def _save(self) -> None:
        self._save_chunk()
        self._publish()
        self._saved_at = time.monotonic()

    def _publish(self) -> None:
        status, now = self._status, time.monotonic()
        done = self._saved
        status.searched = self._solver.replicates if self._solver and self._results.searching else 0
        if done != status.done or status.activity or status.searched:
            if status.activity or status.searched:
                self._progress.clear()  # time spent compiling or searching says nothing about the time left
            self._progress.append((now, done))
            since, done_then = self._progress[0]
            status.rate = max(0, done - done_then) / (now - since) if now > since else 0
        status.done, status.total = done, self._results.total
        work = {"replicates": done - self._done_before, "workers": status.workers}
        status.sittings[-1].update(seconds=round(now - self._started, 2), **work)
        self._report(status)
        self._folder.write_status(status)
