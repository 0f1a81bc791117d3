"""What the charts of a fit show. The terminal and the report each draw these."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from survtui.arrays import Array
from survtui.present.plots import Line, Plot

_LEAST_REACH = 0.05  # of a forest plot's axis, on each side of a log ratio of 0
# In the order in which they claim a place on the axis.
_ROUND_RATIOS = (1, 10, 0.1, 100, 0.01, 1000, 0.001, 2, 0.5, 5, 0.2, 1.5, 0.7, 3, 0.3, 1.2, 0.8, 1.1, 0.9, 1.05, 0.95)


@dataclass
class CurveChart:
    """Step curves. `censored` and `at_risk` have an entry for each line, or none at all."""

    title: str
    x_label: str
    lines: list[Line]
    ticks: dict[float, str]
    is_rising: bool
    censored: list[Array] = field(default_factory=list)  # times
    at_risk: list[list[int]] = field(default_factory=list)  # at each tick
    marked_time: float | None = None

    @property
    def last_time(self) -> float:
        return max(float(line.x[-1]) for line in self.lines) or 1.0

    def height_range(self) -> tuple[float, float]:
        """From where the curves start to a round number past where they get."""
        heights = np.concatenate([part for line in self.lines for part in (line.y, *(line.band or ()))])
        reach = np.nanmax(heights if self.is_rising else 1 - heights)
        reach = next(limit for limit in (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, math.inf) if reach <= limit)
        if self.is_rising:
            return 0, min(reach, 1)
        return (1 - reach if reach < 0.5 else 0), 1


def step_heights(x: Array, y: Array, times: Array) -> Array:
    return y[np.maximum(np.searchsorted(x, times, side="right") - 1, 0)]


class Effect(NamedTuple):
    """A log ratio and its 95% limits, for a change of `unit` in the term."""

    term: str
    unit: float
    lower: float
    value: float
    upper: float
    condition: str = ""  # where it holds, if not everywhere

    @property
    def qualifiers(self) -> str:
        """What follows the term in its name."""
        words = "" if self.unit == 1 else f", per {self.unit:,.10g}"
        if self.condition:
            words += f", {self.condition}"
        return words

    @property
    def name(self) -> str:
        return self.term + self.qualifiers

    def ratios(self) -> tuple[str, str]:
        """The ratio and its interval, as text."""
        lower, value, upper = map(_ratio_text, np.exp(np.minimum([self.lower, self.value, self.upper], 700)))
        return value, f"{lower} to {upper}"


def initials(ratio_name: str) -> str:
    return "".join(word[0] for word in ratio_name.upper().split())


def _ratio_text(ratio: float) -> str:
    return f"{ratio:.3f}" if 1e-3 <= ratio < 1e5 else f"{ratio:.1e}"


@dataclass
class ForestChart:
    ratio_name: str
    effects: list[Effect]

    def log_range(self) -> tuple[float, float]:
        """It holds 0 and every estimate, but cuts an interval so wide that it would flatten the others."""
        lower, value, upper = np.array([(each.lower, each.value, each.upper) for each in self.effects]).T
        widest = 2.5 * np.quantile(upper - lower, 0.5, method="lower")
        low = max(lower.min(), min(value.min(), 0) - widest)
        high = min(upper.max(), max(value.max(), 0) + widest)
        least = max(_LEAST_REACH, (high - low) / 12)
        return min(low, -least), max(high, least)

    def ticks(self, least_gap: float) -> dict[float, str]:
        """Round ratios, by their logs. The gap is a share of the axis."""
        low, high = self.log_range()
        ticks: dict[float, str] = {}
        for ratio in _ROUND_RATIOS:
            place = math.log(ratio)
            if low <= place <= high and all(abs(place - other) >= least_gap * (high - low) for other in ticks):
                ticks[place] = f"{ratio:g}"
        return ticks


@dataclass
class ResidualChart:
    """One coefficient's scaled Schoenfeld residuals, and a smooth line through them with its band."""

    title: str
    x_label: str
    times: Array
    residuals: Array
    smooth: Line
    coefficient: float

    def height_range(self) -> tuple[float, float]:
        """Without the farthest residuals, beside which the line would look flat."""
        assert self.smooth.band
        heights = np.concatenate([np.quantile(self.residuals, [0.1, 0.9]), *self.smooth.band, [self.coefficient]])
        margin = np.ptp(heights) / 15 or 1.0
        return heights.min() - margin, heights.max() + margin


@dataclass
class TableChart:
    """A table that takes a chart's place."""

    rows: list[list[str]]


FitChart: TypeAlias = Plot | CurveChart | ForestChart | ResidualChart | TableChart
