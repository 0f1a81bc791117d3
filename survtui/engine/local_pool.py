"""Worker processes on this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from survtui.engine.job import Batch, Done, Job, Lost
from survtui.engine.launch import collect_garbage_seldom
from survtui.errors import SurvtuiError, explain

COMPILING = "compiling the kernels, once"
# Forking saves each worker the imports. It is safe because the runner starts no thread, but not on macOS.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_QUEUED = 2  # batches for each worker, so that none waits for the runner


def available_cores() -> int:
    """Within this process's CPU affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def exit_with_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _next_batch(pipe: Connection) -> Batch | None:
    try:
        return pipe.recv()
    except (EOFError, ConnectionError):
        return None


def _serve(pipe: Connection, job: Any, runner: int, backwards: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group, and the runner decides
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    exit_with_parent(runner)
    os.dup2(2, 1)  # what a plugin prints must not land among the results
    gc.disable()  # importing Numba makes many objects and frees none
    try:
        from survtui.numerics import jit

        jit.when_compiling(lambda: pipe.send(COMPILING))
        job = job if isinstance(job, Job) else Job.from_parcel(job)
        job.backwards = backwards
        while batch := _next_batch(pipe):
            pipe.send(job.run(batch))
            if not gc.isenabled():
                gc.freeze()
                collect_garbage_seldom()
                gc.enable()
    except Exception as error:
        with suppress(ConnectionError):  # the runner has gone
            pipe.send(error if isinstance(error, SurvtuiError) else SurvtuiError(f"a worker failed: {explain(error)}"))
    os._exit(0)


class _Worker:
    def __init__(self, job: Job, backwards: bool) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.pipe, far_end = context.Pipe()
        inherited = job if START_METHOD == "fork" else job.parcel()
        self.process = context.Process(target=_serve, args=(far_end, inherited, os.getpid(), backwards))
        self.process.start()
        far_end.close()
        self.batches: deque[Batch] = deque()
        self.compiling = False


class LocalPool:
    def __init__(self, job: Job, size: int | None) -> None:
        self._job = job
        self._size = size
        self._workers: list[_Worker] = []

    @property
    def activity(self) -> str:
        return COMPILING if any(worker.compiling for worker in self._workers) else ""

    def workers(self) -> int:
        if self._size is None and self._workers:  # not before the first worker is on its way, as this takes a while
            self._size = available_cores()
        return self._size or 1

    def has_room(self) -> bool:
        return len(self._workers) < self.workers() or any(len(w.batches) < _QUEUED for w in self._workers)

    def submit(self, batch: Batch) -> None:
        if len(self._workers) < self.workers() and all(worker.batches for worker in self._workers):
            self._workers.append(_Worker(self._job, backwards=len(self._workers) % 2 == 1))
        worker = min(self._workers, key=lambda worker: len(worker.batches))
        worker.batches.append(batch)
        with suppress(ConnectionError):  # `collect` will find it dead
            worker.pipe.send(batch)

    def collect(self, timeout: float) -> list[Done | Lost]:
        outcomes: list[Done | Lost] = []
        ready = wait([worker.pipe for worker in self._workers], timeout)
        for worker in [worker for worker in self._workers if worker.pipe in ready]:
            try:
                message = worker.pipe.recv()
            except (EOFError, OSError):
                outcomes += [Lost(batch, position == 0) for position, batch in enumerate(worker.batches)]
                self._workers.remove(worker)
                worker.process.kill()
                worker.process.join()
                continue
            if isinstance(message, SurvtuiError):
                raise message
            worker.compiling = message == COMPILING
            if not worker.compiling:
                worker.batches.popleft()
                outcomes.append(message)
        return outcomes

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.process.join()
