"""What metrics are given: the test rows, and one method's predictions for them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.data import SurvivalData
from survtui.core.fits import TrueModel
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.kaplan_meier import Curve
from survtui.numerics.ranks import placements


class HeldOut:
    """What all methods' scores on one split have in common."""

    def __init__(
        self,
        train: SurvivalData,
        test: SurvivalData,
        horizon: float | None = None,
        truth: TrueModel | None = None,
        latent: Array | None = None,  # the uncensored times of the whole sample
    ) -> None:
        self.train, self.test, self.truth, self._latent = train, test, truth, latent
        self.horizon = horizon or np.inf
        self.shared: dict[Any, Any] = {}

    @once
    def uncensored(self) -> "HeldOut":
        """The same rows with their true event times, so that every weight is 1."""
        return HeldOut(self.train.uncensored(), self.test.uncensored(), self.horizon, self.truth, self._latent)

    @once
    def median_time(self) -> float:
        """Of the whole sample's uncensored times."""
        assert self._latent is not None
        middle = (len(self._latent) - 1) // 2  # no time lies between this one and the median
        times = self._latent.copy()
        times.partition(middle)
        return float(times[middle])

    @once
    def early(self) -> Array:
        """Whether each test row's uncensored time is at or below the median of the whole sample."""
        assert self.test.latent is not None
        early = self.test.latent <= self.median_time
        if not 0 < np.count_nonzero(early) < len(early):
            raise Failure("one_class", "the label has one class: every test row is on one side of the median")
        return early

    @once
    def _censoring(self) -> Curve:
        return Curve(self.train, of_censoring=True)

    @once
    def ending_weights(self) -> Array:
        """The inverse probability of not being censored, for rows with any event by the horizon. Others have 0."""
        # Merged times, so that an event and a censoring that are nearly tied count as tied here too.
        order, time, event, _ = self.test.timeline
        has_ended = event > 0
        if self.test.cause is not None:
            has_ended |= self.test.competed[order]
        has_ended &= time <= self.horizon
        weights = np.zeros(len(time))
        weights[order[has_ended]] = _inverse(self._censoring.just_before(time[has_ended]))
        return weights

    @once
    def event_weights(self) -> Array:
        """The same for the cases alone: the events of the studied cause."""
        return self.ending_weights * self.test.event

    @once
    def horizon_weights(self) -> Array:
        """The same for every row whose state at the horizon is known."""
        return np.where(self.controls, self.control_weights(np.array([self.horizon])), self.ending_weights)

    @once
    def controls(self) -> Array:
        controls = self.test.time > self.horizon
        if not controls.any():
            raise Failure("no_controls", f"the horizon {self.horizon:g} is past the follow-up of every test row")
        return controls

    def require_cases(self) -> None:
        if not self.event_weights.any():
            raise Failure("no_cases", f"no test row has an event by the horizon {self.horizon:g}")

    def control_weights(self, times: Array) -> Array:
        self.controls  # noqa: B018 (raises if there is none)
        return _inverse(self._censoring.at(times))


def _inverse(uncensored: Array) -> Array:
    if not uncensored.all():
        raise Failure("zero_weight", "the training rows' follow-up ends too early to weigh the test rows")
    return 1 / uncensored


class Prediction:
    """One fit, and the test rows. The fit follows the protocols that the metric's entry in the catalog needs."""

    def __init__(self, fit: Any, rows: Rows, held_out: HeldOut) -> None:
        self.fit, self.rows, self.held_out = fit, rows, held_out

    @once
    def risk(self) -> Array:
        return self.fit.risk(self.rows)

    def between(self, start: float, end: float) -> "Prediction":
        """With the ranking that suits a metric of the events between these times."""
        if not hasattr(self.fit, "risk_between"):  # the protocol RanksByTime, which isinstance is slow to check
            return self
        suited = Prediction(self.fit, self.rows, self.held_out)
        suited.risk = self.fit.risk_between(self.rows, start, end)
        return suited

    @once
    def uncensored(self) -> "Prediction":
        return Prediction(self.fit, self.rows, self.held_out.uncensored)

    @once
    def rising(self) -> Array:
        order = self.risk.argsort()
        if math.isnan(self.risk[order[-1]]):  # NaN sorts last
            raise Failure("bad_prediction", "the predicted risk is undefined for some test rows")
        return order

    @once
    def median_roc(self) -> tuple[float, Array]:
        """The area and each row's placement."""
        early, median = self.held_out.early, self.held_out.median_time
        ranked, values = self.between(median, median), np.empty(len(early))
        return placements(ranked.risk, ranked.rising, early, values), values


def score_with_plugin(function: Callable[..., float], wanted: tuple[str, ...], prediction: Prediction) -> float:
    from survtui.methods.watching import watched

    held_out, test = prediction.held_out, prediction.held_out.test
    arguments: dict[str, Callable[[], Any]] = {
        "time": test.time.copy,
        "event": test.event.copy,
        "cause": lambda: (test.event if test.cause is None else test.cause).astype(int),
        "entry": lambda: np.zeros(len(test)) if test.entry is None else test.entry.copy(),
        "risk": lambda: prediction.risk.copy(),
        "survival": lambda: prediction.fit.survival(prediction.rows, np.array([held_out.horizon]))[:, 0].copy(),
        "horizon": lambda: held_out.horizon,
    }
    given = {name: arguments[name]() for name in wanted}
    with watched():
        return float(function(**given))
