"""Start a runner in a process of its own, for the app, for Python and for --detach."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from survtui.errors import InputError, SurvtuiError
from survtui.store.folder import FINISHED, RUNNING, RunFolder

# Workers fill the cores already, so threads inside BLAS or OpenMP would only fight them.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def collect_garbage_seldom() -> None:
    """Imports and batches make many objects and little garbage. Looking for it took a seventh of a short command."""
    gc.set_threshold(50_000)


def python_command(module: str) -> tuple[list[str], dict[str, str]]:
    """Runs this very copy of survtui, and never a file in the working folder that is named like a library."""
    home = Path(__file__).parents[2]
    environment = {**os.environ, **ONE_THREAD}
    if home.name != "site-packages":
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(home), os.environ.get("PYTHONPATH")]))
    return [sys.executable, "-P", "-m", module], environment


class Launch:
    """Unless it is `detached`, the runner stops when this process ends."""

    def __init__(self, folder: RunFolder, workers: int | None, scheduler: str | None, *, detached: bool) -> None:
        if folder.status().state == RUNNING:
            raise folder.busy_error()
        command, environment = python_command("survtui.engine.background")
        arguments = [str(folder.path), str(workers or 0), scheduler or "", str(0 if detached else os.getpid())]
        self.folder = folder
        try:
            folder.log_file.touch(folder.file_mode)
            with folder.log_file.open("ab") as log:
                self._log_start = log.tell()
                # A new session with no tie to the terminal is what survives a dropped connection.
                self.process = subprocess.Popen(
                    command + arguments,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        except OSError as error:
            raise SurvtuiError(f"cannot write to {folder.path}: {error.strerror}") from None

    def wait_until_started(self) -> None:
        """Raises if the runner refuses the run."""
        while self.process.poll() is None:
            if self.folder.status().pid == self.process.pid:
                return
            time.sleep(0.02)
        self._raise_if_failed()

    def wait(self, meanwhile: Callable[[], object] = lambda: None) -> None:
        try:
            meanwhile()
            self.process.wait()
        except KeyboardInterrupt:
            self.process.terminate()
            self.process.wait()
            raise
        self._raise_if_failed()

    def _raise_if_failed(self) -> None:
        status = self.folder.status()
        is_own = status.pid == self.process.pid
        if is_own and not status.error and (status.state == FINISHED or status.exit_status):
            return
        printed = self.folder.log_file.read_bytes()[self._log_start :].decode(errors="replace").strip().splitlines()
        if is_own and status.error:
            message = status.error
        elif printed:
            message = printed[-1]
        else:
            message = f"the runner of {self.folder.path} died"
        if self.process.returncode == InputError.exit_status:
            raise InputError(message)
        raise SurvtuiError(message)


def stop(folder: RunFolder, patience: float = 10) -> bool:
    """Ask the runner to stop, and wait for it. False if it is still there."""
    folder.request_stop()
    deadline = time.monotonic() + patience
    while folder.status().state == RUNNING:
        if time.monotonic() > deadline:
            return False
        folder.request_stop()  # a runner that was only starting has cleared the first request
        time.sleep(0.05)
    return True
