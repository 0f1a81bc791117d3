"""What is asked of the data, and the answer."""

import math
from statistics import NormalDist
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from survtui.arrays import Z_95, Array

Side: TypeAlias = Literal["two", "benefit", "harm"]
CURVE_MEASURES = ("survival", "rmst", "incidence")  # read off a curve, up to a time
MEASURE_NAMES = {
    "log_hr": "log hazard ratio",
    "log_time_ratio": "log time ratio",
    "log_shr": "log subdistribution hazard ratio",
    "survival": "survival",
    "rmst": "restricted mean survival time",
    "incidence": "cumulative incidence",
}
TEST_FIELDS = ("z", "p")

_erfc = np.frompyfunc(math.erfc, 1, 1)


def p_of(z: Any, side: Side = "two") -> Array:
    """Of standard normal statistics. SciPy would cost each worker more to import than this costs to run."""
    if side == "two":
        return np.asarray(_erfc(np.abs(z) / math.sqrt(2)), float)
    if side == "harm":
        z = -z
    return np.asarray(_erfc(z / math.sqrt(2)), float) / 2


def size_of_z(two_sided_p: float) -> float:
    return -NormalDist().inv_cdf(max(two_sided_p, 1e-300) / 2)


class Estimand(NamedTuple):
    """A quantity to estimate or test. Its name is the `term` of the result files."""

    name: str
    of: str | None  # the term whose effect it is; None for the population's own value
    measure: str = "log_hr"
    at: float | None = None
    marginal: bool = False
    null: float = 0.0
    cause: str | None = None  # a competing one, in place of the main cause

    @property
    def direction(self) -> int:
        """1 if a higher value means later events, and otherwise -1."""
        return -1 if self.measure in ("log_hr", "log_shr", "incidence") else 1

    def describe(self) -> str:
        """As in "the marginal log hazard ratio of treated"."""
        name = MEASURE_NAMES[self.measure]
        if self.measure in CURVE_MEASURES:
            name += f" {'up to' if self.measure == 'rmst' else 'at'} time {self.at:g}"
            if self.of is None:
                return f"the population's {name}"
            return f"the difference that {self.of} makes to the {name}"
        return f"the {'marginal' if self.marginal else 'conditional'} {name} of {self.of}"


class Estimate(NamedTuple):
    """A value with its standard error, 95% interval and test. Each is NaN where a method has none.

    A `p` that comes without a `z` is the two-sided p-value against 0. Positive z is benefit: later events.
    The fields are numbers for one fit, and arrays for many replicates.
    """

    value: Any = math.nan
    se: Any = math.nan
    lower: Any = math.nan
    upper: Any = math.nan
    z: Any = math.nan
    p: Any = math.nan

    def take(self, replicates: Array) -> "Estimate":
        return Estimate(*(field[replicates] for field in self))

    def with_interval(self) -> "Estimate":
        """Wald's interval, where the method gave none of its own."""
        lower = np.where(np.isnan(self.lower), self.value - Z_95 * self.se, self.lower)
        upper = np.where(np.isnan(self.upper), self.value + Z_95 * self.se, self.upper)
        return self._replace(lower=lower, upper=upper)

    def reach_towards(self, point: float) -> Array:
        """From the value to the end of the interval that faces the point."""
        return np.where(self.value > point, self.value - self.lower, self.upper - self.value)

    def completed(self, estimand: Estimand, side: Side = "two") -> "Estimate":
        """Many replicates' estimates, each with an interval and a test of the estimand's null on that side."""
        found = self.with_interval()
        benefit = estimand.direction * (self.value - estimand.null)
        # This is Wald's z for Wald's interval, and agrees with any other interval at that interval's own level.
        with np.errstate(all="ignore"):
            z = np.where(benefit == 0, 0.0, Z_95 * benefit / found.reach_towards(estimand.null))
        z[np.isnan(found.lower)] = math.nan  # a bare value tests nothing, even when it is the null
        has_z, has_p = ~np.isnan(self.z), ~np.isnan(self.p)
        z[has_z] = self.z[has_z]
        from_p = has_p & ~has_z & (estimand.null == 0)
        z[from_p] = np.copysign(list(map(size_of_z, self.p[from_p])), benefit[from_p])
        keeps_p = has_p & has_z
        if side == "two":
            keeps_p |= from_p
        return found._replace(z=z, p=np.where(keeps_p, self.p, p_of(z, side)))


NOT_SELECTED = Estimate(value=0.0, se=0.0, lower=0.0, upper=0.0, z=0.0, p=1.0)
