"""Find the value of a setting at which a noisy stat crosses a target.

The search is a generator that yields probes and is sent their readings. It draws nothing at random, so it is
resumed by sending it the same readings again.
"""

import math
from collections.abc import Generator
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from survtui.core.readings import Reading, Solution, by_value, spread_of
from survtui.engine.crossing import Crossing, crossing_of

_LEAST_BUDGET = 500
_RARER_OUTCOMES, _RAREST = 100, 0.001  # that the budget has to hold, for a share at its target
_CLEAR = 3  # standard errors from the target, for a reading to be on one side of it
_HALVINGS = 12
_ROUNDS = (0.3, 0.6, 0.7, 0.7, 0.7)  # of the budget, near the answer
_FURTHER_ROUNDS = (0.7,) * 4  # while the interval is not closed
_SIDE_SHARE = 0.07  # of a round, on each side of the centre, for the slope
_REACH = 5  # the sides lie where the stat differs from the centre's by so many of their standard errors
_WINDOW = 1.5  # reaches from the centre, within which a quadratic is trusted
_DIGITS = 5


class Probe(NamedTuple):
    value: float
    replicates: int


_Result = TypeVar("_Result")
Probing: TypeAlias = Generator[list[Probe], list[Reading], _Result]


class Scale(NamedTuple):
    """The values that a setting may take. Each has a place, on the log scale if the range is wide."""

    low: float
    high: float
    is_whole: bool

    @property
    def is_log(self) -> bool:
        return self.low > 0 and self.high > 4 * self.low

    @property
    def width(self) -> float:
        return self.place_of(self.high) - self.place_of(self.low)

    def place_of(self, value: float) -> float:
        return math.log(value) if self.is_log else value

    def _exactly_at(self, place: float) -> float:
        return math.exp(place) if self.is_log else place

    def within(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def value_at(self, place: float) -> float:
        """The nearest that is allowed, with few enough digits to be typed into a study."""
        value = self._exactly_at(place)
        if self.is_whole:
            return self.within(round(value))
        size = value if self.is_log else self.high - self.low
        return self.within(round(float(value), _DIGITS - math.ceil(math.log10(size))))

    def first_from(self, place: float) -> float:
        """Like `value_at`, but a whole number is rounded up."""
        if self.is_whole:
            return self.within(math.ceil(round(self._exactly_at(place), 4)))
        return self.value_at(place)

    @property
    def step(self) -> float:
        """The least distance between two values that are worth telling apart."""
        if self.is_whole:
            return 1
        return (self.low if self.is_log else self.high - self.low) * 10 ** (1 - _DIGITS)


def _first_look(budget: int) -> int:
    return min(max(budget // 20, 100), 1000)


def _is_share(reading: Reading) -> bool:
    """Its replicates are each 0 or 1, as its binomial error shows."""
    return math.isclose(reading.mcse**2 * reading.replicates, reading.est * (1 - reading.est), abs_tol=1e-12)


def expected_replicates(replicates: int) -> int:
    """What a search usually spends, in a study with so many replicates."""
    budget = max(replicates, _LEAST_BUDGET)
    return round(6 * _first_look(budget) + sum(_ROUNDS) * budget)


class Search:
    def __init__(self, scale: Scale, target: float, replicates: int) -> None:
        self._scale = scale
        self._target = target
        self._budget = max(replicates, _LEAST_BUDGET)
        self._readings: list[Reading] = []
        self._sign = 1.0  # -1 if the stat falls as the setting rises

    def run(self) -> Probing[Solution | None]:
        """Returns None if the target is not between the ends."""
        low, high = yield from self._read_ends()
        if (low.est - self._target) * (high.est - self._target) > 0 or low.est == high.est:
            return None
        if all(map(_is_share, self._readings)):
            if not 0 < self._target < 1:
                return None
            # Too few replicates would set the sides so far out that the share levels off there.
            rarer = max(min(self._target, 1 - self._target), _RAREST)
            self._budget = max(self._budget, round(_RARER_OUTCOMES / rarer))
        self._sign = math.copysign(1, high.est - low.est)
        below, middle, above = yield from self._bisect(low, high)
        place_of = self._scale.place_of
        slope = abs(above.est - below.est) / (place_of(above.value) - place_of(below.value))
        return (yield from self._refine(middle.value, slope, spread_of([below, middle, above])))

    def _read(self, probes: list[Probe]) -> Probing[list[Reading]]:
        """Returns all that is known at each probe's value."""
        self._readings += yield probes
        known = by_value(self._readings)
        return [known[probe.value] for probe in probes]

    def _excess(self, reading: Reading) -> float:
        """Negative before the crossing, and positive after it."""
        return self._sign * (reading.est - self._target)

    def _is_clear(self, reading: Reading) -> bool:
        error = reading.mcse or 1 / reading.replicates  # equal values do not rule out rare ones that differ
        return abs(self._excess(reading)) > _CLEAR * error

    def _read_ends(self) -> Probing[list[Reading]]:
        """With more replicates where one is near the target, and before the target is said to be out of reach."""
        values, count = (self._scale.low, self._scale.high), _first_look(self._budget)
        ends = yield from self._read([Probe(value, count) for value in values])
        doubtful = [end for end in ends if not self._is_clear(end)]
        if self._excess(ends[0]) * self._excess(ends[1]) > 0:
            doubtful = ends
        while doubtful and count < self._budget:
            read = yield from self._read([Probe(end.value, 2 * count) for end in doubtful])
            doubtful = [end for end in read if not self._is_clear(end)]
            count *= 3
        return [by_value(self._readings)[value] for value in values]

    def _bisect(self, below: Reading, above: Reading) -> Probing[tuple[Reading, Reading, Reading]]:
        """Until the middle is within noise of the target. Returns it between the readings on either side."""
        scale = self._scale
        for _ in range(_HALVINGS):
            value = scale.value_at((scale.place_of(below.value) + scale.place_of(above.value)) / 2)
            if not below.value < value < above.value:
                break
            [middle] = yield from self._read([Probe(value, _first_look(self._budget))])
            if not self._is_clear(middle):
                return below, middle, above
            if self._excess(middle) < 0:
                below = middle
            else:
                above = middle
        return below, min(below, above, key=lambda reading: abs(self._excess(reading))), above

    def _refine(self, centre: float, slope: float, spread: float) -> Probing[Solution | None]:
        """Each round reads the best guess so far, and a value on each side that is nearer than the last round's."""
        scale, on_each_side = self._scale, 0
        for number, share in enumerate((*_ROUNDS, *_FURTHER_ROUNDS), 1):
            count = round(share * self._budget)
            side = round(_SIDE_SHARE * count)
            on_each_side += side
            reach = min(_REACH * spread / math.sqrt(on_each_side) / slope, scale.width / 2)
            left, right = self._around(centre, reach)
            yield from self._read([Probe(left, side), Probe(centre, count - 2 * side), Probe(right, side)])

            first, last = self._around(centre, _WINDOW * reach)
            near = [reading for value, reading in by_value(self._readings).items() if first <= value <= last]
            spread = spread_of(near)
            crossing = self._crossing(near, spread)
            if crossing is None:
                is_past = self._excess(by_value(near)[centre]) > 0
                centre = left if is_past else right
                slope /= 2
                continue
            centre, slope = scale.value_at(crossing.root), max(crossing.slope, slope / 2)
            is_closed_below = crossing.lower is not None or near[0].value == scale.low
            is_closed_above = crossing.upper is not None or near[-1].value == scale.high
            if number >= len(_ROUNDS) and is_closed_below and is_closed_above:
                return self._solution(crossing)
        return self._roughly(centre)

    def _around(self, centre: float, reach: float) -> tuple[float, float]:
        scale, place = self._scale, self._scale.place_of(centre)
        left = min(scale.value_at(place - reach), centre - scale.step)
        right = max(scale.value_at(place + reach), centre + scale.step)
        return scale.within(left), scale.within(right)

    def _crossing(self, near: list[Reading], spread: float) -> Crossing | None:
        rows = [(self._scale.place_of(each.value), self._excess(each), each.replicates) for each in near]
        places, excesses, replicates = np.array(rows).T
        return crossing_of(places, excesses, replicates, spread)

    def _solution(self, crossing: Crossing) -> Solution:
        first_from = self._scale.first_from
        lower, upper = (None if limit is None else first_from(limit) for limit in (crossing.lower, crossing.upper))
        return Solution(first_from(crossing.root), lower, upper)

    def _roughly(self, centre: float) -> Solution | None:
        """For a stat too flat or too uneven to fit: between the nearest readings that are clearly on each side."""
        if centre in (self._scale.low, self._scale.high):
            return None
        clear = list(filter(self._is_clear, by_value(self._readings).values()))
        below = [each.value for each in clear if each.value <= centre and self._excess(each) < 0]
        above = [each.value for each in clear if each.value >= centre and self._excess(each) > 0]
        return Solution(centre, max(below, default=None), min(above, default=None))
