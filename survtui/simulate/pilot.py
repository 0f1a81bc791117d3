"""A large sample of a scenario's people, which does not depend on the study's seed."""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.errors import StudyError
from survtui.simulate.accrual import Accrual
from survtui.simulate.censoring import unit_censoring_times
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.entry import entry_times
from survtui.simulate.event_times import EventTimes
from survtui.simulate.per_row import UNDEFINED
from survtui.simulate.streams import Stream, population_key
from survtui.study.scenario import Scenario

_SLICE_ROWS = 8192
_MOST_REPEATS = 8  # of the slices, to make up for the people who are never seen


class Pilot(NamedTuple):
    key: tuple[str, int]
    latent: Array
    is_main: Array  # whether that event is of the main cause
    unit_censoring: Array  # censoring times at censoring.time = 1
    entry: Array | float

    def censoring(self, scenario: Scenario, censoring_time: float | None) -> Array:
        return np.minimum((censoring_time or np.inf) * self.unit_censoring, scenario.censoring.end or np.inf)


_last_pilot: Pilot | None = None  # neighbouring scenarios often differ only in their censoring fraction


def _fractional_part(values: Array) -> Array:
    return values - np.floor(values)


def pilot_of(scenario: Scenario, slices: int, rows: int = _SLICE_ROWS) -> Pilot:
    global _last_pilot
    key = (population_key(scenario) + scenario.data_digest, slices * rows)
    pilot = _last_pilot
    if pilot and pilot.key == key:
        return pilot
    pilot = Pilot(key, *_draw_pilot(scenario, slices, rows))
    if scenario.entry and slices > 1:
        repeats = min(_MOST_REPEATS, round(1 / max(float(np.mean(pilot.latent > pilot.entry)), 1e-9)))
        if repeats > 1:
            pilot = Pilot(key, *_draw_pilot(scenario, slices * repeats, rows))
    _last_pilot = pilot
    return pilot


def _draw_pilot(scenario: Scenario, slices: int, rows: int) -> tuple[Array, Array, Array, Array | float]:
    covariates = Covariates(scenario, scenario.outcome_covariates())
    event_times = EventTimes(scenario, covariates)
    censoring_risk = Formula(scenario.censoring_risk, covariates.positions)
    draws = Draws([Stream().named("pilot")])
    latent, is_main, censoring, entries = [], [], [], []
    for part in range(slices):
        # An evenly spread lattice for the uniform draws leaves only the covariates' noise.
        index = np.arange(part, slices * rows, slices)[None] + 0.5
        values = covariates.draw(draws, rows)
        hazard = -np.log(index / (slices * rows))
        time, cause = event_times.draw(values, draws, hazard, _fractional_part(index * math.sqrt(2)))
        if np.isnan(time).any():
            raise StudyError(f"{event_times.undefined_cause(values, draws)}.risk", UNDEFINED)
        latent.append(time)
        is_main.append(np.ones(time.shape, bool) if cause is None else cause == 1)
        unit = unit_censoring_times(scenario.censoring.law, _fractional_part(index * (math.sqrt(5) - 1) / 2))
        censoring.append(unit * np.exp(-censoring_risk(values)))
        if np.isnan(censoring[-1]).any():
            raise StudyError("censoring.risk", UNDEFINED)
        if scenario.entry:
            entries.append(entry_times(scenario, covariates.positions, values))
    entry: Array | float = 0.0
    if entries:
        entry = np.hstack(entries)[0]
    return np.hstack(latent)[0], np.hstack(is_main)[0], np.hstack(censoring)[0], entry


def is_seen(scenario: Scenario, pilot: Pilot, exit_time: Array) -> Array:
    if scenario.entry:
        return exit_time > pilot.entry
    return np.ones(len(exit_time), bool)


def entry_dates(scenario: Scenario, pilot: Pilot) -> Array:
    assert scenario.trial
    return Accrual(scenario.trial).date_at(_fractional_part(np.arange(len(pilot.latent)) * math.sqrt(3)))
