"""The same batches on a dask.distributed cluster."""

import logging
import queue
import secrets
import threading
import time
from typing import Any

from survtui.engine.job import Batch, Done, Job, Lost
from survtui.errors import InputError, SurvtuiError, explain

_CONNECT_SECONDS = 10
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


class DaskPool:
    def __init__(self, job: Job, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--scheduler needs Dask. In the survtui folder, run: pip install ".[cluster]"') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address, self._killed = address, distributed.KilledWorker
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SurvtuiError(f"cannot reach a Dask scheduler at {address} ({explain(error)})") from None
        self._run_id = secrets.token_hex(8)
        # A task, not scattered data, so that Dask can make it again when the worker that holds it dies.
        self._parcel = self._client.submit(_keep, job.parcel(), key=f"survtui-study-{self._run_id}")
        self._pending: dict[Any, Batch] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads, self._counted_at = 0, -1.0

    @property
    def activity(self) -> str:
        return "" if self._threads else "waiting for the cluster's workers"

    def workers(self) -> int:
        if time.monotonic() - self._counted_at > 1:
            try:
                counts = self._client.sync(self._client.scheduler.ncores, callback_timeout=_CONNECT_SECONDS)
            except Exception as error:
                raise self._lost_contact(error) from None
            self._threads, self._counted_at = sum(counts.values()), time.monotonic()
        return self._threads

    def _lost_contact(self, error: BaseException) -> SurvtuiError:
        return SurvtuiError(f"the cluster at {self._address} failed ({explain(error)})")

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
        self._client.close(timeout=1)
