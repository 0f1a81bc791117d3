"""The Kaplan-Meier curve: as a summary, as the floor among models, and reversed for censoring weights."""

import math
from typing import Any

import numpy as np

from survtui.arrays import Z_95, Array
from survtui.core.caching import once
from survtui.core.data import SurvivalData
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import Context, FitSummary
from survtui.core.rows import Rows
from survtui.methods.arms import arms_of, empty_arm, no_variance, past_follow_up
from survtui.methods.curves import CurveFit
from survtui.methods.sandwich import independent_units, needs_sandwich
from survtui.numerics import product_limit
from survtui.numerics.product_limit import AT_RISK, EVENT_FREE, EVENTS, TIME, Steps
from survtui.numerics.timeline import NEAR_TIE
from survtui.study.method_settings import Method

_NO_ENTRY = np.empty(0)
# What a subject gains at the event, at the end if event-free, and for each unit of event-free time.
_GAINS = {"incidence": (1.0, 0.0, 0.0), "survival": (0.0, 1.0, 0.0), "rmst": (0.0, 0.0, 1.0)}


def log_log_limits(survival: Any, se: Any) -> tuple[Any, Any]:
    power = np.exp(Z_95 * se / (survival * -np.log(survival)))
    return survival**power, survival ** (1 / power)


class Curve:
    """With entry times and weights. Other causes count as censoring.

    With `of_censoring`, the curve of the censoring times, with events of every cause leaving first at a tie.
    `among` marks the rows to use, so that the curves of one data set's groups can be compared.
    """

    def __init__(self, data: SurvivalData, of_censoring: bool = False, among: Array | None = None) -> None:
        self._data, self._among = data, among
        if of_censoring:
            ending = np.where(data.event | data.competed, product_limit.LEAVES_FIRST, product_limit.EVENT)
            ending = ending.astype(np.int8)
        else:
            ending = self._endings()
        weight = np.ones(len(data)) if among is None else among.astype(float)
        if data.weight is not None:
            weight *= data.weight
        entry = _NO_ENTRY if data.entry is None else data.entry
        order, time, _, _ = data.timeline
        table, spans, self.last_time = product_limit.tabulate(order, time, entry, ending, weight)
        self.steps = Steps(table, spans, ending, weight)

    @property
    def rows(self) -> int:
        if self._among is None:
            return len(self._data)
        return int(np.count_nonzero(self._among))

    @property
    def times(self) -> Array:
        return self.steps.table[TIME, 1:]

    @property
    def at_risk(self) -> Array:
        return self.steps.table[AT_RISK, 1:]

    @property
    def events(self) -> Array:
        return self.steps.table[EVENTS, 1:]

    @property
    def survival(self) -> Array:
        return self._heights()[1:]

    def _endings(self) -> Array:
        return self._data.event.view(np.int8)

    def _heights(self) -> Array:
        """From the start, before the first of its times."""
        return self.steps.table[EVENT_FREE]

    def _uses_jackknife(self) -> bool:
        return needs_sandwich(self._data)

    def at(self, times: Array | float) -> Array:
        return self._heights()[np.searchsorted(self.times, times, side="right")]

    def just_before(self, times: Array) -> Array:
        return self._heights()[np.searchsorted(self.times, times, side="left")]

    def is_known_at(self, time: float) -> bool:
        """Past the follow-up it is known only if nobody is left."""
        return self.last_time >= time * (1 - NEAR_TIE) or self.steps.table[EVENT_FREE, -1] == 0

    def estimate(self, measure: str, time: float, minus: "Curve | None" = None) -> Estimate:
        """`survival`, `rmst` or `incidence`. `minus` is the curve `among` other rows of the same data."""
        time, gains = float(time), _GAINS[measure]
        influence: Array = np.empty(len(self._data))
        value, variance = product_limit.expected_gain(*self.steps, time, gains, influence)
        if minus is not None:
            other_influence = np.empty(len(influence))
            other_value, other_variance = product_limit.expected_gain(*minus.steps, time, gains, other_influence)
            value = value - other_value
            variance = variance + other_variance
            influence = influence - other_influence
        if self._uses_jackknife():
            if (units := independent_units(self._data)) is not None:
                influence = np.bincount(units, influence)
            variance = influence.dot(influence)
        return Estimate(value, math.sqrt(variance))

    def standard_errors(self) -> Array:
        """Of the curve at each of its times: Greenwood's, or with weights or clusters the infinitesimal jackknife's."""
        if self._uses_jackknife():
            units = independent_units(self._data)
            if units is None:
                units = np.arange(len(self._data))
            return np.sqrt(product_limit.incidence_variances(*self.steps, units)[1:])
        with np.errstate(all="ignore"):
            return self.survival * np.sqrt(np.cumsum(self.events / (self.at_risk * (self.at_risk - self.events))))

    def band(self) -> tuple[Array, Array]:
        """Pointwise 95% limits, on the log(-log) scale. NaN where the curve is 0."""
        with np.errstate(all="ignore"):
            return log_log_limits(self.survival, self.standard_errors())

    def median(self, heights: Array | None = None) -> float | None:
        """Where the curve, or one side of its band, reaches one half. On a plateau there, its midpoint."""
        if heights is None:
            heights = self.survival
        reached = np.flatnonzero(heights < 0.5 + 1e-9)
        if not len(reached):
            return None
        first = reached[0]
        if heights[first] < 0.5 - 1e-9:
            return float(self.times[first])
        return float(self.times[first] + np.append(self.times, self.last_time)[first + 1]) / 2


class OneCurveFit(CurveFit):
    """Predicts one curve for everyone, and estimates from each arm's own."""

    kind_of_curve: type[Curve]

    def __init__(self, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        self._train = train
        self._arm_curves: dict[int, list[Curve]] = {}

    @once
    def curve(self) -> Curve:
        return self.kind_of_curve(self.trained_on)

    def risk(self, rows: Rows) -> Array:
        return np.zeros(len(rows))

    def survival(self, rows: Rows, times: Array) -> Array:
        return np.broadcast_to(self.curve.at(times), (len(rows), len(times)))

    def estimate(self, estimand: Estimand, column: int | None) -> Estimate:
        """Arm 1 minus arm 0, or without a term the value for all rows."""
        assert estimand.at
        curves = self._curves(column)
        for curve in curves:
            if curve.last_time < 0:
                raise empty_arm()
            if not curve.is_known_at(estimand.at):
                raise past_follow_up(estimand.at)
        found = curves[0].estimate(estimand.measure, estimand.at, *curves[1:])
        if column is not None and found.se == 0:
            raise no_variance(estimand.at)
        return found

    def _curves(self, column: int | None) -> list[Curve]:
        if column is None:
            return [self.curve]
        if column not in self._arm_curves:
            arms = arms_of(self._train, column)
            self._arm_curves[column] = [self.kind_of_curve(self.trained_on, among=arms == arm) for arm in (1, 0)]
        return self._arm_curves[column]

    def _notices(self) -> list[str]:
        is_over = self.curve.steps.table[EVENT_FREE, 1:] == 0
        if not is_over.any() or self.curve.times[is_over][0] >= self.curve.last_time:
            return []
        return [
            f"Everyone at risk at time {self.curve.times[is_over][0]:g} had an event, so the curve ends there although"
            " others enter later. Raise the early entry times to one at which more are at risk."
        ]


class KaplanMeier(OneCurveFit):
    kind_of_curve = Curve

    def summary(self) -> FitSummary:
        median, notices = self.curve.median(), self._notices()
        if median is None:
            notices.append("The median is not reached: the curve stays above one half.")
        if self.trained_on.competed.any():
            notices.append(
                "Competing events count as censoring, so 1 minus Kaplan-Meier overstates the incidence. "
                "Only the median and the last survival are Kaplan-Meier's: curves and groups are Aalen-Johansen's."
            )
        details = {"median": median, "surv_last": float(self.curve.at(np.inf))}
        return FitSummary(len(self.trained_on), details=details, notices=notices)


fit = KaplanMeier
