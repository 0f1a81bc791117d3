"""What every model is given, and what it gives back."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.core.design import Design
from survtui.errors import Failure, UnfitData
from survtui.numerics import newton
from survtui.numerics.linear import standardise
from survtui.numerics.timeline import Timeline, make_timeline
from survtui.simulate.event_times import EventTimes
from survtui.text import listing

_Value = TypeVar("_Value")
INTERCEPT = "intercept"
_LOG_TIME_POINTS = 64
_SLICE_ROWS = 2048


class once(Generic[_Value]):
    """A cached property without the lock that the standard one takes on Python 3.11."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Outcomes:
    def __init__(self, time: Array, event: Array) -> None:
        self.time, self.event = time, event

    @once
    def timeline(self) -> Timeline:
        return make_timeline(self.time, self.event)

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


class Standardised(NamedTuple):
    x: Array  # in timeline order
    centre: Array
    spread: Array


class Rows:
    """Subjects as one design sees them. Methods with the same terms share them, and what they cache."""

    def __init__(self, design: Design, values: Array, outcomes: Outcomes) -> None:
        self.design, self.values, self.outcomes = design, values, outcomes
        self.x = design.matrix(values)
        self.shared_fits: dict[object, Any] = {}

    @once
    def standardised(self) -> Standardised:
        columns = len(self.x)
        result = Standardised(np.empty(self.x.shape), np.empty(columns), np.empty(columns))
        standardise(self.x, self.outcomes.timeline.order, *result)
        if not np.isfinite(result.centre).all():
            name = self.design.columns[int(np.argmin(np.isfinite(result.centre)))]
            raise Failure("bad_data", f"{name} is infinite or undefined in some rows")
        return result

    def subset(self, index: Array) -> "Rows":
        outcomes = Outcomes(self.outcomes.time[index], self.outcomes.event[index])
        return Rows(self.design, np.ascontiguousarray(self.values[:, index]), outcomes)

    def require_identifiable(self, penalised: bool = False) -> None:
        self.outcomes.require_events()
        columns, rows = self.x.shape
        if columns > limits.DENSE_COLUMNS:
            raise UnfitData("too_wide", f"more covariates than the limit of {limits.DENSE_COLUMNS:,}: use sparse_cox")
        if columns >= rows and not penalised:
            raise UnfitData(
                "too_wide", f"more covariates than {rows} rows can identify ({columns}): use sparse_cox, or fewer"
            )


class Context(NamedTuple):
    random: Callable[[], np.random.Generator]  # starts this method's own stream
    truth: EventTimes | None = None
    horizon: float | None = None


class Fit:
    """A fitted model. It answers what its entry in the catalog promises."""

    kept_terms: Sequence[int] | None = None  # of a model that selects

    def __init__(self, train: Rows) -> None:
        self.design, self.trained_on, self.training_values = train.design, train.outcomes, train.values

    def risk(self, rows: Rows) -> Array:
        """Higher means an earlier event."""
        raise NotImplementedError

    def survival(self, rows: Rows, times: Array) -> Array:
        """Rows x times."""
        raise NotImplementedError

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        """Up to a constant."""
        return np.log(-np.log(self.survival(rows, np.array([time]))[:, 0].clip(1e-300, 1 - 1e-16)))

    def log_time(self, rows: Rows) -> Array:
        """The mean log time under the predicted curve, within the range of the training times."""
        observed = self.trained_on.log_time
        observed = observed[np.isfinite(observed)]
        step = (observed[0] - observed[-1]) / _LOG_TIME_POINTS
        times = np.exp(observed[-1] + step * (np.arange(_LOG_TIME_POINTS) + 0.5))
        areas = [self.survival(part, times).sum(axis=1) for _, part in in_slices(rows)]
        return observed[-1] + step * np.concatenate(areas)

    def support(self) -> frozenset[str]:
        kept = range(len(self.design.terms)) if self.kept_terms is None else self.kept_terms
        return self.design.covariates_behind(kept)

    def log_hazard_ratio(self, column: int) -> tuple[float, float]:
        """The estimate and its standard error."""
        raise NotImplementedError

    def coefficients(self) -> list[tuple[str, float, float]]:
        """Each term with its estimate and standard error, on the model's own scale."""
        return []


def in_slices(rows: Rows) -> list[tuple[slice, Rows]]:
    """Few enough rows at a time that their survival curves stay in the cache."""
    total = rows.x.shape[1]
    if total <= _SLICE_ROWS:
        return [(slice(None), rows)]
    parts = [slice(start, min(start + _SLICE_ROWS, total)) for start in range(0, total, _SLICE_ROWS)]
    return [(part, rows.subset(np.r_[part])) for part in parts]


def require_settled(states: Array, names: Callable[[], Sequence[str]]) -> None:
    if len(states) and max(states.tolist()) >= newton.INFINITE:
        infinite = [name for name, state in zip(names(), states) if state == newton.INFINITE]
        infinite = [name for name in infinite if name != INTERCEPT] or infinite  # it only follows the others
        if not infinite:
            raise Failure("not_converged", "the fit did not converge")
        raise Failure(
            "infinite",
            f"the coefficient of {listing(infinite)} runs to infinity, so there is no finite fit. "
            "Look for a group with no events, or a covariate that orders the times perfectly",
        )


def dropped_error(name: str) -> Failure:
    return Failure("dropped", f"{name} is constant or collinear in the training rows")
