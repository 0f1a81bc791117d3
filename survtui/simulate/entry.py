"""Delayed entry: whoever leaves before their entry is never seen."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Formula
from survtui.errors import StudyError
from survtui.simulate.draws import Draws
from survtui.simulate.per_row import UNDEFINED
from survtui.study.scenario import Scenario

_LEAST_SEEN = 0.01
_MOST_ROUNDS = 100
_ROWS_AT_ONCE = 1 << 17


def entry_times(scenario: Scenario, positions: Mapping[str, int], values: Array) -> Array:
    """For a batch, or for covariates x rows. Whoever joins before time 0 is seen from the start."""
    assert scenario.entry
    entry = Formula(scenario.entry, positions)(values)
    if np.isnan(entry).any():
        raise StudyError("data.entry", UNDEFINED)
    return np.maximum(entry, np.zeros((*values.shape[:-2], values.shape[-1])))


def check_enough_are_seen(scenario: Scenario, share: float) -> None:
    if share < _LEAST_SEEN:
        problem = f"only {share:.2%} of people are still at risk at their entry, and at least {_LEAST_SEEN:.0%} must be"
        raise StudyError("data.entry", f"{problem}. Make the entry earlier, or the events and censoring later")
    if scenario.rows / share * len(scenario.variables) > limits.CELLS:
        problem = (
            f"only {share:.1%} of people are seen, so the rows drawn would pass the limit of {limits.CELLS:,} cells"
        )
        raise StudyError("data.entry", problem)


class Recruitment:
    """Draws people until enough are seen. `people` takes the draws, a count, and the covariates of earlier people."""

    def __init__(self, people: Callable[[Draws, int, Array | None], SurvivalData], share_seen: float) -> None:
        self._people, self._share = people, share_seen

    def draw(self, draws: Draws, rows: int, earlier: Array | None) -> SurvivalData:
        """A batch of the first `rows` people that are seen."""
        # So many that one round is nearly always enough.
        count = math.ceil((1.02 * rows + 3 * math.sqrt(rows * (1 - self._share))) / self._share)
        step, parts = max(1, _ROWS_AT_ONCE // count), []
        for start in range(0, len(draws), step):
            before = None if earlier is None else earlier[start : start + step]
            parts.append(self._seen(draws.part(start, step), rows, count, before))
        if len(parts) == 1:
            return SurvivalData(**parts[0])
        return SurvivalData(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def _seen(self, draws: Draws, rows: int, count: int, earlier: Array | None) -> dict[str, Array]:
        people = self._people(draws, count, earlier)
        drawn = people.arrays
        seen = {name: np.empty((*array.shape[:-1], rows), array.dtype) for name, array in drawn.items()}
        for position, is_seen in enumerate(_is_seen(people)):
            source = drawn
            place = position
            chosen = is_seen.nonzero()[0]
            if len(chosen) < rows:
                before = None if earlier is None else earlier[position : position + 1]
                more = self._topped_up(people.replicate(position).repeated(1), draws.part(position), rows, before)
                source = more.arrays
                place = 0
                chosen = np.flatnonzero(_is_seen(more))
            for name, array in source.items():
                array[place].take(chosen[:rows], axis=-1, out=seen[name][position], mode="clip")
        return seen

    def _topped_up(self, people: SurvivalData, draws: Draws, rows: int, earlier: Array | None) -> SurvivalData:
        count = len(people)
        for _ in range(_MOST_ROUNDS):
            met = people.values
            if earlier is not None:
                met = np.concatenate([earlier, met], axis=-1)
            people = people.joined(self._people(draws, count, met))
            if np.count_nonzero(_is_seen(people)) >= rows:
                return people
        raise StudyError("data.entry", "in some data sets almost nobody is still at risk at their entry")


def _is_seen(people: SurvivalData) -> Array:
    assert people.entry is not None
    return ~(people.time <= people.entry)  # an undefined time is kept, so that its replicate fails
