"""A run folder's files, its lock and its state."""

import csv
import fcntl
import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from survtui import paths, text
from survtui.errors import InputError, SurvtuiError, explain
from survtui.store.manifest import FORMAT, Manifest

RUNNING, STOPPED, INTERRUPTED, FINISHED = "running", "stopped", "interrupted", "finished"
_SILENT_SECONDS = 30  # after this long without a heartbeat, a runner on another host counts as dead
_held_locks: set[int] = set()


def _release_in_child() -> None:
    while _held_locks:
        os.close(_held_locks.pop())


os.register_at_fork(after_in_child=_release_in_child)  # a worker must not keep its dead runner's lock


@dataclass
class Status:
    """`status.json`, which the runner rewrites as its heartbeat."""

    state: str = STOPPED
    activity: str = ""
    host: str = ""
    pid: int = 0
    updated: float = 0.0
    done: int = 0
    total: int = 0
    searched: int = 0  # replicates that the searches have spent, while any goes on
    workers: int = 0
    rate: float = 0.0
    error: str = ""
    exit_status: int = 0
    notices: list[str] = field(default_factory=list)
    sittings: list[dict[str, Any]] = field(default_factory=list)  # host, start, seconds and work of each runner

    def describe_pace(self) -> str:
        if self.activity:
            return self.activity
        if self.searched:
            return f"searching, {self.searched:,} spent"
        workers = text.count(self.workers, "worker")
        if not self.rate:
            return workers
        return f"{workers}, {text.duration((self.total - self.done) / self.rate)} left"


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.abspath(Path(path).expanduser()))
        self.manifest_file = self.path / "run.json"
        self.study_file = self.path / "study.toml"
        self.name_file = self.path / "name.txt"
        self.status_file = self.path / "status.json"
        self.search_file = self.path / "search.json"
        self.lock_file = self.path / "runner.lock"
        self.stop_file = self.path / "stop"
        self.log_file = self.path / "runner.log"
        self.chunk_folder = self.path / "chunks"

    def exists(self) -> bool:
        return self.manifest_file.is_file()

    @property
    def given_name(self) -> str:
        """Empty unless the user has named the run."""
        try:
            return self.name_file.read_text("utf-8", "replace").strip()
        except OSError:
            return ""

    @property
    def name(self) -> str:
        return self.given_name or self.path.name

    def read_manifest(self) -> Manifest:
        if not self.exists():
            raise InputError(f"{self.path} is not a run folder: it has no run.json. `survtui runs` lists the runs")
        try:
            content = json.loads(self.manifest_file.read_bytes())
            if content["format"] <= FORMAT:
                return Manifest.from_content(content)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{self.manifest_file} is damaged ({explain(error)})") from None
        raise InputError(f"{self.path} has format {content['format']}, from a newer survtui. Upgrade to open it")

    def write_manifest(self, manifest: Manifest) -> None:
        paths.write_atomic(self.manifest_file, manifest.to_json(), mode=manifest.file_mode)

    @cached_property
    def file_mode(self) -> int:
        return self.read_manifest().file_mode

    def _recorded_status(self) -> Status:
        try:
            return Status(**json.loads(self.status_file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return Status(INTERRUPTED)

    def status(self) -> Status:
        """The recorded status, corrected by whether a runner is really there."""
        locked = self._is_locked()  # first, because a runner writes its last status before it lets go
        status = self._recorded_status()
        if locked or _is_alive_elsewhere(status):
            status.state = RUNNING
        elif status.state == RUNNING:
            status.state = INTERRUPTED
        return status

    def recorded_replicates(self) -> int:
        """How many the run has had by its status or its CSV files, whatever is left in its chunks."""
        exported = 0
        with suppress(OSError, ValueError, KeyError, TypeError, csv.Error):
            lines = (self.path / "scenarios.csv").read_text("utf-8").splitlines(keepends=True)
            exported = sum(int(row["replicates"]) for row in csv.DictReader(lines))
        return max(exported, self._recorded_status().done)

    def write_status(self, status: Status) -> None:
        status.host = socket.gethostname()
        status.pid = os.getpid()
        status.updated = time.time()
        content = json.dumps(asdict(status), indent=1).encode()
        try:
            paths.write_atomic(self.status_file, content, mode=self.file_mode, durable=False)
        except OSError:
            # On a full disk the old file's block is the only room left for saying so.
            with suppress(OSError), self.status_file.open("r+b") as file:
                file.write(content)
                file.truncate()
            raise

    def _is_locked(self) -> bool:
        try:
            with self.lock_file.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The right to write here. The system takes it back when the holder dies, however it dies."""
        try:
            descriptor = os.open(self.lock_file, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise SurvtuiError(f"cannot write to {self.path}: {error.strerror}") from None
        _held_locks.add(descriptor)
        try:
            if not _acquire(descriptor) or _is_alive_elsewhere(self._recorded_status()):
                raise self.busy_error()
            yield
        finally:
            _held_locks.discard(descriptor)
            os.close(descriptor)

    def busy_error(self) -> InputError:
        status = self._recorded_status()
        where = f" (process {status.pid} on {status.host})" if status.state == RUNNING else ""
        return InputError(f"{self.path} is already running{where}. To end that, use: survtui stop {self.path}")

    def request_stop(self) -> None:
        """By a file and not a signal, so that it works from any host that shares the folder."""
        self.stop_file.touch()

    def chunk_names(self) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.chunk_folder) if not name.startswith("."))
        except FileNotFoundError:
            return []


def _acquire(descriptor: int) -> bool:
    for _ in range(20):  # a reader that asks for the state holds the lock for an instant
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            time.sleep(0.02)
        except OSError:
            return True  # this file system has no locks, which leaves the heartbeat
    return False


def _is_alive_elsewhere(status: Status) -> bool:
    elsewhere = status.host != socket.gethostname()
    return status.state == RUNNING and elsewhere and time.time() - status.updated < _SILENT_SECONDS
