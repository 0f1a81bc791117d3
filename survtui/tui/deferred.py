"""The helper process's jobs, for the screens to name without importing Numba or pandas.

A type checker sees the modules themselves, so it checks each call's arguments and result.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["data_jobs", "jobs"]


@dataclass(frozen=True)
class _DeferredFunction:
    """Imports its module in the process that calls it."""

    module: str
    name: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return getattr(import_module(self.module), self.name)(*arguments, **keywords)


class _DeferredModule:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> _DeferredFunction:
        return _DeferredFunction(self._module, name)


if TYPE_CHECKING:
    from survtui.tui import data_jobs, jobs
else:
    data_jobs = _DeferredModule("survtui.tui.data_jobs")
    jobs = _DeferredModule("survtui.tui.jobs")
