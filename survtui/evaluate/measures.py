"""Performance measures for estimates, with their Monte Carlo standard errors (Morris, White and Crowther, 2019).

A measure is a function of the valid replicates' estimates, and an entry in `MEASURES`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimate
from survtui.core.stops import FUTILE, REJECTED, Stops


class Goal(NamedTuple):
    """What estimates are held against."""

    true: float
    alpha: float
    stops: Stops | None = None  # in a trial
    look: int = 0  # for a measure that each look has


@dataclass(frozen=True)
class Measure:
    """It has one of three functions. The last two return the measure and its MCSE."""

    title: str
    needs: tuple[str, ...]  # fields of the estimates
    ideal: float | None = None
    mean_of: Callable[[Estimate, Goal], Array] | None = None  # a number, or True or False, for each replicate
    overall: Callable[[Estimate], tuple[float, float]] | None = None
    paired: Callable[[Estimate, Estimate], tuple[float, float]] | None = None  # for each pair in `compare`
    of_stops: bool = False  # only a trial has it
    looks: Literal["all", "interim"] | None = None  # those that have one each
    is_printed: bool = True  # after a run in the shell
    is_plotted: bool = False  # in reports

    def look_numbers(self, analyses: int) -> range:
        """The `look` of each of its columns, in a scenario with so many analyses (0 if it is no trial)."""
        if self.of_stops and not analyses:
            return range(0)
        if self.looks is None:
            return range(1)
        return range(1, analyses + 1 if self.looks == "all" else analyses)


def _error(estimates: Estimate, goal: Goal) -> Array:
    return estimates.value - goal.true


def _squared_error(estimates: Estimate, goal: Goal) -> Array:
    return (estimates.value - goal.true) ** 2


def _covers(estimates: Estimate, goal: Goal) -> Array:
    return (estimates.lower <= goal.true) & (goal.true <= estimates.upper)


def _covers_mean(estimates: Estimate, goal: Goal) -> Array:
    return _covers(estimates, goal._replace(true=estimates.value.mean()))


def _rejects(estimates: Estimate, goal: Goal) -> Array:
    if goal.stops:
        return goal.stops.decision == REJECTED
    return estimates.p < goal.alpha


def _stops_with(decision: int) -> Callable[[Estimate, Goal], Array]:
    def stops_there(estimates: Estimate, goal: Goal) -> Array:
        assert goal.stops
        return (goal.stops.decision == decision) & (goal.stops.look == goal.look)

    return stops_there


def _at_stopping(field: str) -> Callable[[Estimate, Goal], Array]:
    return lambda estimates, goal: getattr(goal.stops, field)


def _is_short(estimates: Estimate, goal: Goal) -> Array:
    assert goal.stops
    return goal.stops.short > 0


def _variance(values: Array) -> float:
    if len(values) < 2:
        return math.nan
    return values.var(ddof=1)


def _empirical_se(estimates: Estimate) -> tuple[float, float]:
    spread = np.sqrt(_variance(estimates.value))
    return spread, spread / np.sqrt(2 * (len(estimates.value) - 1))


def _model_se(estimates: Estimate) -> tuple[float, float]:
    variances = estimates.se**2
    model = np.sqrt(variances.mean())
    return model, np.sqrt(_variance(variances) / (4 * len(variances) * model**2))


def _model_se_error(estimates: Estimate) -> tuple[float, float]:
    model, model_mcse = _model_se(estimates)
    empirical, empirical_mcse = _empirical_se(estimates)
    ratio = model / empirical
    return 100 * (ratio - 1), 100 * ratio * np.hypot(model_mcse / model, empirical_mcse / empirical)


def _precision_gain(own: Estimate, other: Estimate) -> tuple[float, float]:
    count = len(own.value)
    if count < 2:
        return math.nan, math.nan
    ratio = other.value.var() / own.value.var()
    correlation = np.corrcoef(own.value, other.value)[0, 1]
    return 100 * (ratio - 1), 200 * ratio * np.sqrt(np.maximum(0, 1 - correlation**2) / (count - 1))


def _of_trial(
    title: str, mean_of: Callable[[Estimate, Goal], Array], looks: Literal["all", "interim"] | None = None
) -> Measure:
    return Measure(title, ("p",), mean_of=mean_of, of_stops=True, looks=looks, is_printed=False)


_VALUE, _SE, _INTERVAL = ("value",), ("value", "se"), ("value", "lower", "upper")

# In the order of summary.csv.
MEASURES = {
    "bias": Measure("Bias", _VALUE, ideal=0, mean_of=_error, is_plotted=True),
    "empse": Measure("Empirical SE", _VALUE, overall=_empirical_se),
    "mse": Measure("Mean squared error", _VALUE, ideal=-math.inf, mean_of=_squared_error),
    "modelse": Measure("Model-based SE", _SE, overall=_model_se),
    "relerror": Measure("Error of the model-based SE (%)", _SE, overall=_model_se_error),
    "cover": Measure("Coverage of 95% intervals", _INTERVAL, ideal=0.95, mean_of=_covers, is_plotted=True),
    "becover": Measure("Bias-eliminated coverage", _INTERVAL, mean_of=_covers_mean, is_printed=False),
    "power": Measure("Power, or type I error", ("p",), mean_of=_rejects, is_plotted=True),
    "relprec": Measure("Gain in precision (%)", _VALUE, paired=_precision_gain),
    "reject": _of_trial("Share that reject at look", _stops_with(REJECTED), "all"),
    "futile": _of_trial("Share that stop for futility at look", _stops_with(FUTILE), "interim"),
    "duration": _of_trial("Mean duration", _at_stopping("duration")),
    "events": _of_trial("Mean events", _at_stopping("events")),
    "enrolled": _of_trial("Mean enrolment", _at_stopping("enrolled")),
    "short": _of_trial("Share that never reach their events", _is_short),
}
_SHOWN_FIRST = ("bias", "cover", "power", "empse", "modelse", "relerror")


def in_reading_order() -> list[str]:
    return list(dict.fromkeys([*_SHOWN_FIRST, *MEASURES]))
