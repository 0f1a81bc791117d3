"""What is asked of the data, and the answer."""

import math
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Z_95, Array

_erfc = np.frompyfunc(math.erfc, 1, 1)


def two_sided_p(z: Any) -> Array:
    """Of standard normal statistics. SciPy would cost each worker more to import than this costs to run."""
    return np.asarray(_erfc(np.abs(z) / math.sqrt(2)), float)


class Estimand(NamedTuple):
    """A quantity to estimate or test. Its name is the `term` of the result files."""

    name: str
    of: str  # the column of a design that it is about
    measure: str = "log_hr"
    null: float = 0.0


class Estimate(NamedTuple):
    """A value with its standard error, 95% interval and test. Each is NaN where a method has none.

    The fields are numbers for one fit, and arrays for many replicates. Positive z is benefit: later events.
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

    def completed(self, estimand: Estimand) -> "Estimate":
        """With Wald's interval and test wherever the method gave none of its own."""
        z = np.where(np.isnan(self.z), (estimand.null - self.value) / self.se, self.z)
        p = np.where(np.isnan(self.p), two_sided_p(z), self.p)
        return self.with_interval()._replace(z=z, p=p)


TEST_FIELDS = ("z", "p")
