"""Simulation studies of survival models."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Resolved on first use, so that `survtui --help` does not wait for NumPy.
_PUBLIC = {
    "load_study": "api",
    "run": "api",
    "load_run": "api",
    "fit": "analysis.fitting",
    "model": "study.plugins",
    "metric": "study.plugins",
    "Estimate": "core.estimates",
    "SurvtuiError": "errors",
    "InputError": "errors",
    "Failure": "errors",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'survtui' has no attribute {name!r}")
    return getattr(import_module(f"survtui.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
