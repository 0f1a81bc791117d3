"""Times for a study file that is made from patients' data, and may be shared."""

import math

from survtui.arrays import Array
from survtui.text import rounded


def round_time(time: float, observed: Array) -> float:
    """Rounded up to two digits, and then a little further for as long as that is somebody's own time."""
    if time <= 0:
        return 0.0
    unit = 10.0 ** (math.floor(math.log10(time)) - 1)
    start = math.ceil(time / unit - 1e-9) * unit
    while True:
        unit /= 10
        for steps in range(10):
            candidate = rounded(start + steps * unit, 12)
            if candidate not in observed:
                return candidate
