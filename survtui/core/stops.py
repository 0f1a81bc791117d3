"""Where and why a trial stopped."""

from typing import NamedTuple

from survtui.arrays import Array

REJECTED, NOT_REJECTED, FUTILE = 1, 0, -1


class Stops(NamedTuple):
    """For one method and estimand, with an entry for each replicate."""

    look: Array  # counting from 1, with the final analysis last
    duration: Array
    events: Array
    enrolled: Array
    decision: Array
    short: Array  # 1 if it came to its final analysis without the planned events

    def take(self, replicates: Array) -> "Stops":
        return Stops(*(field[replicates] for field in self))
