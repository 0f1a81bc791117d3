"""The same batches on a dask.distributed cluster."""

import json
import logging
import queue
import re
import secrets
import threading
import time
from pathlib import Path
from typing import Any

from survtui.engine.job import Batch, Done, Job, Lost
from survtui.errors import InputError, SurvtuiError, explain

_CONNECT_SECONDS = 10
_FILE_SECONDS = 60  # for a scheduler to start and write its file
_on_this_thread = threading.local()


def _keep(parcel: dict[str, Any]) -> dict[str, Any]:
    return parcel


def _run(run_id: str, parcel: dict[str, Any], batch: Batch) -> Done | SurvtuiError:
    """A job holds its random generators, so each of a worker's threads has its own."""
    try:
        if getattr(_on_this_thread, "run_id", None) != run_id:
            _on_this_thread.job, _on_this_thread.run_id = Job.from_parcel(parcel), run_id
        return _on_this_thread.job.run(batch)
    except SurvtuiError as error:
        return error


def _is_file(scheduler: str) -> bool:
    """An address has a protocol or a port."""
    return not re.search(r"://|:\d+$", scheduler)


class DaskPool:
    """`scheduler` is an address, or the file in which a scheduler has written or will write its address."""

    def __init__(self, job: Job, scheduler: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--scheduler needs Dask. In the survtui folder, run: pip install ".[cluster]"') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._job, self._scheduler, self._killed = job, scheduler, distributed.KilledWorker
        self._client: Any = None
        self._deadline = time.monotonic() + _FILE_SECONDS
        self._run_id = secrets.token_hex(8)
        self._pending: dict[Any, Batch] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads, self._counted_at = 0, -1.0

    def _connect(self) -> None:
        """One attempt, so that the runner answers a stop while it waits for a file."""
        import distributed

        address, is_file = self._scheduler, _is_file(self._scheduler)
        try:
            if is_file:
                address = json.loads(Path(address).expanduser().read_bytes())["address"]
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, KeyError, TypeError) as error:
            if is_file and time.monotonic() < self._deadline:
                return  # it may be missing, half written, or left by a scheduler that has gone
            raise SurvtuiError(f"cannot reach a Dask scheduler at {self._scheduler} ({explain(error)})") from None
        # A task, not scattered data, so that Dask can make it again when the worker that holds it dies.
        self._parcel = self._client.submit(_keep, self._job.parcel(), key=f"survtui-study-{self._run_id}")

    @property
    def activity(self) -> str:
        if not self._client:
            return f"waiting for the scheduler of {self._scheduler}"
        return "" if self._threads else "waiting for the cluster's workers"

    def workers(self) -> int:
        if time.monotonic() - self._counted_at > 1:
            if not self._client:
                self._connect()
            self._threads, self._counted_at = self._count_threads(), time.monotonic()
        return self._threads

    def _count_threads(self) -> int:
        if not self._client:
            return 0
        try:
            return sum(self._client.sync(self._client.scheduler.ncores, callback_timeout=_CONNECT_SECONDS).values())
        except Exception as error:
            raise self._lost_contact(error) from None

    def _lost_contact(self, error: BaseException) -> SurvtuiError:
        return SurvtuiError(f"the cluster at {self._scheduler} failed ({explain(error)})")

    def has_room(self) -> bool:
        return len(self._pending) < 3 * self.workers()

    def submit(self, batch: Batch) -> None:
        future = self._client.submit(_run, self._run_id, self._parcel, batch, pure=False)
        self._pending[future] = batch
        future.add_done_callback(self._finished.put)

    def collect(self, timeout: float) -> list[Done | Lost]:
        try:
            future = self._finished.get(timeout=timeout)
        except queue.Empty:
            return []
        batch = self._pending.pop(future)
        try:
            result = future.result(timeout=1)
        except self._killed:
            return [Lost(batch, was_running=True)]
        except TimeoutError:  # its worker died with the result, and Dask has no other yet
            return [Lost(batch, was_running=False)]
        except Exception as error:
            raise self._lost_contact(error) from None
        if isinstance(result, SurvtuiError):
            raise result
        return [result]

    def close(self) -> None:
        if self._client:
            self._client.close(timeout=1)
