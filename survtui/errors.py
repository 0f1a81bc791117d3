"""Errors that reach the user as a message, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class SurvtuiError(Exception):
    """The work failed."""

    exit_status = 1


class InputError(SurvtuiError, ValueError):
    """The user's input is at fault."""

    exit_status = 2


class StudyError(InputError):
    """A fault at one key of a study."""

    def __init__(self, key: str, problem: str, source: str = "") -> None:
        super().__init__(key, problem, source)
        self.key, self.problem, self.source = key, problem, source

    def __str__(self) -> str:
        return ": ".join(part for part in (self.source, self.key, self.problem) if part)


class Failure(SurvtuiError):
    """One fit or score has no answer. In a study it becomes a row with this status."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message

    def __str__(self) -> str:
        return self.message


class UnfitData(Failure):
    """The data cannot carry the model at all, which for a user's own file is bad input."""

    exit_status = 2


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Bad input found inside is the fault of this key of the study."""
    try:
        yield
    except StudyError as error:
        raise StudyError(key, error.problem) from None
    except InputError as error:
        raise StudyError(key, str(error)) from None


def explain(error: BaseException) -> str:
    """One line for any exception."""
    if isinstance(error, SurvtuiError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place: Any = error.filename
        return f"{place}: {error.strerror}" if place else error.strerror
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:300]
