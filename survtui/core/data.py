"""Survival data: a simulated sample, a user's file, or some rows of either."""

from dataclasses import dataclass, fields
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.errors import UnfitData

if TYPE_CHECKING:
    from survtui.numerics.risk_sets import RiskSets
    from survtui.numerics.timeline import Timeline

Index: TypeAlias = slice | Array
_NEVER = 1e300


@cache
def _numerics(name: str) -> ModuleType:
    """Imported late, because a runner draws data too, and must not wait for Numba."""
    return import_module(f"survtui.numerics.{name}")


def some_rows(array: Array, rows: Index) -> Array:
    """A contiguous copy. `take` is several times as quick as indexing."""
    if isinstance(rows, slice):
        return np.ascontiguousarray(array[..., rows])
    if rows.dtype == bool:
        return array.compress(rows, axis=-1)
    return array.take(rows, axis=-1)


class Split(NamedTuple):
    """The rows that a prediction is fitted on, and those that it is scored on."""

    train: Index
    test: Index


@dataclass(eq=False)
class SurvivalData:
    """Rows run along the last axis of every array. In a batch, each array has a first axis of replicates."""

    time: Array  # of the event, or of censoring
    event: Array  # True for an event of the cause that is being studied
    values: Array  # covariates x rows; a categorical covariate holds codes from 1
    latent: Array | None = None  # the uncensored time, which only a simulation has
    enrolled: Array | None = None  # in a trial, the date on which `time` starts
    entry: Array | None = None  # a row is at risk when entry < t <= time
    cause: Array | None = None  # with competing causes: 0 for censoring, 1 for the main cause, then 2, 3, ...
    latent_cause: Array | None = None  # the cause at the uncensored time
    subject: Array | None = None  # whole numbers, where a subject may have several rows
    stratum: Array | None = None  # whole numbers
    cluster: Array | None = None  # whole numbers
    weight: Array | None = None

    @once
    def arrays(self) -> dict[str, Array]:
        """Those that these data have, by name."""
        own = self.__dict__
        return {name: own[name] for name in _FIELDS if own[name] is not None}

    def __len__(self) -> int:
        return self.time.shape[-1]

    def take(self, rows: Index) -> "SurvivalData":
        """Some of the rows, in the order given."""
        return SurvivalData(**{name: some_rows(array, rows) for name, array in self.arrays.items()})

    def changed(self, **arrays: Array | None) -> "SurvivalData":
        """With other arrays. While the times and events stay the same, the rows are sorted only once."""
        result = SurvivalData(**(self.arrays | arrays))  # type: ignore[arg-type]
        if self.time.ndim == 1 and "time" not in arrays and "event" not in arrays:
            vars(result)["timeline"] = self.timeline
        return result

    def replicate(self, position: int) -> "SurvivalData":
        """One replicate of a batch."""
        return SurvivalData(**{name: array[position] for name, array in self.arrays.items()})

    def joined(self, other: "SurvivalData") -> "SurvivalData":
        """These rows, and then the other's."""
        arrays = {name: np.concatenate([array, getattr(other, name)], axis=-1) for name, array in self.arrays.items()}
        return SurvivalData(**arrays)

    @once
    def exit_date(self) -> Array:
        return self.enrolled + self.time

    def cut(self, dates: Array) -> "SurvivalData":
        """A batch of trials as it is seen on each one's date. Whoever has not yet entered gets a negative time."""
        time = dates[:, None] - self.enrolled
        np.minimum(time, self.time, out=time)
        has_left = self.exit_date <= dates[:, None]
        cause = None if self.cause is None else self.cause * has_left
        return self.changed(time=time, event=self.event & has_left, cause=cause)

    def uncensored(self) -> "SurvivalData":
        """Simulated rows as they would be with endless follow-up. Those that never have the event outlast the rest."""
        assert self.latent is not None
        time = np.minimum(self.latent, _NEVER)
        event = self.latent < _NEVER
        cause = None
        if self.latent_cause is not None:
            cause = self.latent_cause * event
            event = cause == 1
        return self.changed(time=time, event=event, cause=cause)

    @once
    def competed(self) -> Array:
        """Which rows ended in an event of another cause."""
        if self.cause is None:
            return np.zeros(self.time.shape, bool)
        return (self.cause > 0) & ~self.event

    def for_cause(self, code: int) -> "SurvivalData":
        """With that cause as the event."""
        assert self.cause is not None
        return self.changed(event=self.cause == code)

    def repeated(self, count: int) -> "SurvivalData":
        """A batch in which every replicate has these rows."""
        return SurvivalData(**{name: np.repeat(array[None], count, axis=0) for name, array in self.arrays.items()})

    @once
    def timeline(self) -> "Timeline":
        """The rows in order of falling time."""
        return _numerics("timeline").make_timeline(self.time, self.event)

    @once
    def merged_time(self) -> Array:
        """Each row's time, with near ties made equal."""
        time = np.empty(len(self))
        time[self.timeline.order] = self.timeline.time
        return time

    @once
    def order(self) -> Array:
        """The timeline's, but with each stratum together."""
        if self.stratum is None:
            return self.timeline.order
        return _numerics("risk_sets").by_stratum(self.timeline.order, self.stratum)

    @once
    def risk_sets(self) -> "RiskSets":
        """For the rows in `order`."""
        return _numerics("risk_sets").make_risk_sets(self.timeline, self.order, self.stratum, self.entry, self.weight)

    @once
    def events(self) -> int:
        return int(np.count_nonzero(self.event))

    @once
    def log_time(self) -> Array:
        """In timeline order, so that any time of zero comes last, as minus infinity."""
        with np.errstate(divide="ignore"):
            return np.log(self.time[self.timeline.order])

    def require_events(self) -> None:
        if not self.events:
            raise UnfitData("no_events", "there are no events, so there is nothing to estimate")


_FIELDS = tuple(field.name for field in fields(SurvivalData))
