"""What is solved once for a scenario: the censoring time for a target fraction, and the horizon.

Both come from one large pilot sample, which does not depend on the study's seed.
"""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.core.design import Formula
from survtui.errors import StudyError
from survtui.simulate.accrual import Accrual
from survtui.simulate.censoring import unit_censoring_times
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.entry import check_enough_are_seen, entry_times
from survtui.simulate.event_times import EventTimes
from survtui.simulate.streams import Stream, population_key
from survtui.study.catalog import METRICS
from survtui.study.scenario import Scenario
from survtui.text import rounded

_SLICES, _SLICE_ROWS = 20, 8192  # a solved fraction has a standard error of at most 0.0013
_HORIZON_SLICES = 4
_CHECKED_ROWS = 256
_MOST_REPEATS = 8  # of the slices, to make up for the people who are never seen
_SLACK = 0.003
_UNDEFINED = "is undefined for some rows. Look for the log or root of a negative, or 0 / 0"


class _Pilot(NamedTuple):
    key: tuple[str, int]
    latent: Array
    is_main: Array  # whether that event is of the main cause
    unit_censoring: Array  # censoring times at censoring.time = 1
    entry: Array | float

    def censoring(self, scenario: Scenario, censoring_time: float | None) -> Array:
        return np.minimum((censoring_time or np.inf) * self.unit_censoring, scenario.censoring.end or np.inf)


_last_pilot: _Pilot | None = None  # neighbouring scenarios often differ only in their censoring fraction


def _fraction(values: Array) -> Array:
    return values - np.floor(values)


def _pilot(scenario: Scenario, slices: int, rows: int = _SLICE_ROWS) -> _Pilot:
    global _last_pilot
    key = (population_key(scenario) + scenario.data_digest, slices * rows)
    pilot = _last_pilot
    if pilot and pilot.key == key:
        return pilot
    pilot = _Pilot(key, *_draw_pilot(scenario, slices, rows))
    if scenario.entry and slices > 1:
        repeats = min(_MOST_REPEATS, round(1 / max(float(np.mean(pilot.latent > pilot.entry)), 1e-9)))
        if repeats > 1:
            pilot = _Pilot(key, *_draw_pilot(scenario, slices * repeats, rows))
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
        time, cause = event_times.draw(values, draws, hazard, _fraction(index * math.sqrt(2)))
        if np.isnan(time).any():
            raise StudyError(f"{event_times.undefined_cause(values, draws)}.risk", _UNDEFINED)
        latent.append(time)
        is_main.append(np.ones(time.shape, bool) if cause is None else cause == 1)
        unit = unit_censoring_times(scenario.censoring.law, _fraction(index * (math.sqrt(5) - 1) / 2))
        censoring.append(unit * np.exp(-censoring_risk(values)))
        if np.isnan(censoring[-1]).any():
            raise StudyError("censoring.risk", _UNDEFINED)
        if scenario.entry:
            entries.append(entry_times(scenario, covariates.positions, values))
    entry: Array | float = 0.0
    if entries:
        entry = np.hstack(entries)[0]
    return np.hstack(latent)[0], np.hstack(is_main)[0], np.hstack(censoring)[0], entry


def check_feasible(scenario: Scenario) -> None:
    """Raise now most of what `calibrate` would raise, from a small sample where that is enough."""
    if scenario.time is None:
        return
    with np.errstate(all="ignore"):
        _check_covariates(scenario)
        pilot = _pilot(scenario, 1, _CHECKED_ROWS)
        censoring, never = scenario.censoring, np.isinf(pilot.latent).any()
        if never and not (censoring.law or censoring.end or scenario.trial):
            raise StudyError("censoring", "some rows never have the event, so add censoring or censoring.end")
        if scenario.entry:
            share_seen(scenario, censoring.time)
        if censoring.fraction is not None and (never or censoring.end or scenario.trial or scenario.entry):
            solved = _solve_censoring(scenario, _pilot(scenario, _SLICES))
            if scenario.entry:
                share_seen(scenario, solved)


def share_seen(scenario: Scenario, censoring_time: float | None) -> float:
    """Of people who are still at risk at their entry. Too small a share is refused."""
    with np.errstate(all="ignore"):
        pilot = _pilot(scenario, 1)
        share = float(np.mean(np.minimum(pilot.latent, pilot.censoring(scenario, censoring_time)) > pilot.entry))
    check_enough_are_seen(scenario, share)
    return share


def _check_covariates(scenario: Scenario) -> None:
    """Drawing refuses a setting that is out of its range in some row."""
    dependent = [block.names[0] for block in scenario.blocks if not block.expression and block.parents()]
    Covariates(scenario, dependent).draw(Draws([Stream().named("pilot")]), _CHECKED_ROWS)


def calibrate(scenario: Scenario) -> Calibration:
    with np.errstate(all="ignore"):
        censoring_time = scenario.censoring.time
        if scenario.entry:
            share_seen(scenario, censoring_time)
        if _is_solved(scenario):
            censoring_time = _solve_censoring(scenario, _pilot(scenario, _SLICES))
        if not any(METRICS[name].timed for name in scenario.evaluate.metrics):
            return Calibration(censoring_time, None)
        return Calibration(censoring_time, scenario.evaluate.horizon or _default_horizon(scenario, censoring_time))


def _is_solved(scenario: Scenario) -> bool:
    censoring = scenario.censoring
    if censoring.fraction is None:
        return False
    assert scenario.time
    return bool(censoring.fraction or censoring.end or scenario.time.cure or scenario.trial)


def _default_horizon(scenario: Scenario, censoring_time: float | None) -> float:
    if scenario.time is None:
        assert scenario.cohort
        return _horizon(scenario.cohort.data.time, scenario.cohort.data.event)
    return _horizon(*_observed(scenario, censoring_time))


def _observed(scenario: Scenario, censoring_time: float | None) -> tuple[Array, Array]:
    pilot = _pilot(scenario, _SLICES if _is_solved(scenario) or scenario.trial else _HORIZON_SLICES)
    censoring = pilot.censoring(scenario, censoring_time)
    if scenario.trial:
        censoring = np.minimum(censoring, final_date(scenario, censoring_time) - _entry_dates(scenario, pilot))
    time, event = np.minimum(pilot.latent, censoring), (pilot.latent < censoring) & pilot.is_main
    has_entered = _is_seen(scenario, pilot, time) & (censoring > 0)
    return time[has_entered], event[has_entered]


def _is_seen(scenario: Scenario, pilot: _Pilot, exit_time: Array) -> Array:
    if scenario.entry:
        return exit_time > pilot.entry
    return np.ones(len(exit_time), bool)


def _entry_dates(scenario: Scenario, pilot: _Pilot) -> Array:
    assert scenario.trial
    return Accrual(scenario.trial).date_at(_fraction(np.arange(len(pilot.latent)) * math.sqrt(3)))


def final_date(scenario: Scenario, censoring_time: float | None) -> float:
    """Of a trial with endlessly many people, and the same share of them as events."""
    trial = scenario.trial
    assert trial
    if not trial.events:
        return trial.date or np.inf
    pilot = _pilot(scenario, _SLICES)
    censoring = pilot.censoring(scenario, censoring_time)
    has_event = (pilot.latent < censoring) & pilot.is_main
    event_dates = np.where(has_event, pilot.latent + _entry_dates(scenario, pilot), np.inf)
    event_dates = event_dates[_is_seen(scenario, pilot, np.minimum(pilot.latent, censoring))]
    return min(trial.date or np.inf, float(np.quantile(event_dates, trial.events / scenario.rows, method="lower")))


def observed_times(scenario: Scenario, censoring_time: float | None) -> Array:
    """A large sample of the times to an event or to censoring."""
    times, _ = _observed(scenario, censoring_time)
    return times[np.isfinite(times)]


def _solve_censoring(scenario: Scenario, pilot: _Pilot) -> float | None:
    """A row is censored when time < latent / unit, so the time is a quantile of that ratio."""
    fraction, end = scenario.censoring.fraction or 0, scenario.censoring.end
    ratios = pilot.latent / pilot.unit_censoring
    if end:
        ratios[pilot.latent > end] = np.inf
    # People who have not entered by the end are in no data set, so they do not count.
    can_be_seen = _is_seen(scenario, pilot, np.minimum(pilot.latent, end or np.inf))
    if scenario.trial:
        follow_up = (scenario.trial.date or np.inf) - _entry_dates(scenario, pilot)
        ratios[pilot.latent > follow_up] = np.inf
        can_be_seen &= follow_up > pilot.entry
    if not can_be_seen.any():
        raise StudyError("data.entry", "nobody enters before the trial's date")
    ratios = ratios[can_be_seen]
    floor = np.count_nonzero(np.isinf(ratios)) / len(ratios)
    if fraction < floor - _SLACK or floor == 1:
        cause = "the end of follow-up" if end or scenario.trial else "rows that never have the event"
        raise StudyError(
            "censoring.fraction",
            f"{fraction:g} cannot be reached: {floor:.1%} are already censored by {cause}. "
            f"The reachable range is {floor:.3f} to 1",
        )
    if fraction <= floor:
        return None if end or scenario.trial else float(ratios[np.isfinite(ratios)].max())
    if scenario.entry:
        return _solve_among_the_seen(fraction, ratios, (pilot.entry / pilot.unit_censoring)[can_be_seen])
    place = int((1 - fraction) * len(ratios))
    ratios.partition(place)
    return float(ratios[place])


def _solve_among_the_seen(fraction: float, ratios: Array, entry_ratios: Array) -> float:
    """A row is seen only when time > entry / unit, so the rows that count change with the time too."""
    times = np.sort(ratios[np.isfinite(ratios)])
    seen = np.searchsorted(np.sort(entry_ratios), times)
    censored = 1 - np.arange(len(times)) / np.maximum(seen, 1)
    return float(times[np.flatnonzero(censored >= fraction)[-1]])


def _horizon(time: Array, event: Array) -> float:
    """The median event time, so that both cases and controls remain, cut to three digits where that is safe."""
    inside = time[event & (time < time.max()) & (time > 0)]
    if not len(inside):
        raise StudyError("evaluate.horizon", "cannot be chosen, because hardly any row has an event")
    median = float(np.quantile(inside, 0.5, method="lower"))
    short = rounded(median, 3)
    if 0.35 < np.mean(inside <= short) < 0.65:
        return short
    return median
