"""A cached property for objects that are made many thousand times a second."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class once(Generic[_Value]):
    """`functools.cached_property` without the lock that it takes on Python 3.11."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
