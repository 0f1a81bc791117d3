"""How kernels are compiled and cached."""

import fcntl
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from survtui import paths
from survtui.numerics.kernel_folder import kernel_folder
from survtui.numerics.pipelines import InnerPipeline, KernelPipeline

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Reordering lets sums vectorise. The other fastmath flags would delete the checks for NaN and infinity.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}
_KERNEL_OPTIONS = {**_OPTIONS, "nogil": True, "pipeline_class": KernelPipeline}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": InnerPipeline}

# A bare constant would get a compiled copy of its own from each function that it is passed to.
int64: Any = numba.int64


class _OnCompile(event.Listener):
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def on_start(self, started: Any) -> None:
        self._action()

    def on_end(self, ended: Any) -> None:
        pass


@contextmanager
def _without_the_compiler(context: Any) -> Iterator[None]:
    """Numba imports its whole compiler before it looks in the cache, which doubles the start-up of a worker.

    This puts that off until something is really compiled. It relies on Numba's internals, which is why
    pyproject.toml has an upper bound on Numba's version.
    """

    def restore() -> None:
        vars(context).pop("refresh", None)

    rtsys.initialize(context)
    context.refresh = lambda: None
    try:
        with event.install_listener("numba:compile", _OnCompile(restore)):
            yield
    finally:
        restore()


class _CachedFiles:
    """One kernel's files, with a checksum. Numba has none, and would raise on a damaged file or run what is in it."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder = folder
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._record = folder / f"{self._name}.crc"

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"{self._name}-*.nb[ic]"))

    def _checksum(self) -> bytes:
        return zlib.crc32(b"".join(path.read_bytes() for path in self._files())).to_bytes(4)

    def _are_whole(self) -> bool:
        try:
            return self._record.read_bytes() == self._checksum()
        except OSError:
            return False

    def discard_if_damaged(self) -> None:
        if not self._are_whole():
            for path in self._files():
                path.unlink(missing_ok=True)

    def record(self) -> None:
        if not self._are_whole():
            paths.write_atomic(self._record, self._checksum(), durable=False)


def kernel(function: _Function) -> _Function:
    """A function that Python calls. It is compiled once for the machine and kept in the user's cache."""
    folder = kernel_folder()
    users_own, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=folder is not None, **_KERNEL_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_own
    load_or_compile = dispatcher.compile

    def one_process_at_a_time(signature: Any) -> Any:
        """Of many workers on a cold cache, one compiles and the others then load its work."""
        with global_compiler_lock, ExitStack() as stack:
            stack.enter_context(_without_the_compiler(dispatcher.targetctx))
            with suppress(OSError):  # a full disk or a file system without locks only costs the caching
                fcntl.flock(stack.enter_context(open(f"{folder}/{function.__name__}.lock", "w")), fcntl.LOCK_EX)
            files = _CachedFiles(Path(dispatcher.stats.cache_path), function)
            with suppress(OSError):
                files.discard_if_damaged()
                load_or_compile(signature)
                files.record()
            return load_or_compile(signature)  # in memory by now, even if it could not be saved

    if folder is not None:
        dispatcher.compile = one_process_at_a_time
    return dispatcher


def allocating(function: _Function) -> _Function:
    """A function that only kernels call."""
    return numba.njit(_nrt=True, **_INNER_OPTIONS)(function)


def inner(function: _Function) -> _Function:
    """Like `allocating`, for one that makes no arrays, so that its slices need no reference counts."""
    return numba.njit(_nrt=False, **_INNER_OPTIONS)(function)


def scalar(function: _Function) -> _Function:
    """A function of numbers that is folded into the loop that calls it, with its arithmetic kept in order."""
    options = {**_INNER_OPTIONS, "fastmath": {"contract"}}
    return numba.njit(forceinline=True, **options)(function)


def when_compiling(announce: Callable[[], None]) -> None:
    """Call `announce` whenever a kernel is not in the cache and has to be compiled."""
    event.register("numba:compile", _OnCompile(announce))
