"""What is worked out once for a scenario, and then travels with its results."""

from typing import NamedTuple


class Calibration(NamedTuple):
    censoring_time: float | None  # the cut-off, upper bound or mean; None if only the end censors
    horizon: float | None
    true_values: dict[str, float] | None = None  # of the estimands for which none was typed
