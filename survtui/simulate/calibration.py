"""What is solved once for a scenario: the censoring time for a target fraction, and the horizon.

Both come from the pilot sample.
"""

import numpy as np

from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.errors import StudyError
from survtui.simulate.covariates import Covariates
from survtui.simulate.draws import Draws
from survtui.simulate.entry import check_enough_are_seen
from survtui.simulate.pilot import Pilot, entry_dates, is_seen, pilot_of
from survtui.simulate.streams import Stream
from survtui.study.catalog import METRICS
from survtui.study.scenario import Scenario
from survtui.text import rounded

_SLICES = 20  # of the pilot, so that a solved fraction has a standard error of at most 0.0013
_HORIZON_SLICES = 4
_CHECKED_ROWS = 256
_SLACK = 0.003


def check_feasible(scenario: Scenario) -> None:
    """Raise now most of what `calibrate` would raise, from a small sample where that is enough."""
    if scenario.time is None:
        return
    with np.errstate(all="ignore"):
        _check_covariates(scenario)
        pilot = pilot_of(scenario, 1, _CHECKED_ROWS)
        censoring, never = scenario.censoring, np.isinf(pilot.latent).any()
        if never and not (censoring.law or censoring.end or scenario.trial):
            raise StudyError("censoring", "some rows never have the event, so add censoring or censoring.end")
        if scenario.entry:
            share_seen(scenario, censoring.time)
        if censoring.fraction is not None and (never or censoring.end or scenario.trial or scenario.entry):
            solved = _solve_censoring(scenario, pilot_of(scenario, _SLICES))
            if scenario.entry:
                share_seen(scenario, solved)


def share_seen(scenario: Scenario, censoring_time: float | None) -> float:
    """Of people who are still at risk at their entry. Too small a share is refused."""
    with np.errstate(all="ignore"):
        pilot = pilot_of(scenario, 1)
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
            censoring_time = _solve_censoring(scenario, pilot_of(scenario, _SLICES))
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
    pilot = pilot_of(scenario, _SLICES if _is_solved(scenario) or scenario.trial else _HORIZON_SLICES)
    censoring = pilot.censoring(scenario, censoring_time)
    if scenario.trial:
        censoring = np.minimum(censoring, final_date(scenario, censoring_time) - entry_dates(scenario, pilot))
    time = np.minimum(pilot.latent, censoring)
    event = (pilot.latent < censoring) & pilot.is_main
    has_entered = is_seen(scenario, pilot, time) & (censoring > 0)
    return time[has_entered], event[has_entered]


def final_date(scenario: Scenario, censoring_time: float | None) -> float:
    """Of a trial with endlessly many people, and the same share of them as events."""
    trial = scenario.trial
    assert trial
    if not trial.events:
        return trial.date or np.inf
    pilot = pilot_of(scenario, _SLICES)
    censoring = pilot.censoring(scenario, censoring_time)
    has_event = (pilot.latent < censoring) & pilot.is_main
    event_dates = np.where(has_event, pilot.latent + entry_dates(scenario, pilot), np.inf)
    event_dates = event_dates[is_seen(scenario, pilot, np.minimum(pilot.latent, censoring))]
    return min(trial.date or np.inf, float(np.quantile(event_dates, trial.events / scenario.rows, method="lower")))


def observed_times(scenario: Scenario, censoring_time: float | None) -> Array:
    """A large sample of the times to an event or to censoring."""
    times, _ = _observed(scenario, censoring_time)
    return times[np.isfinite(times)]


def _solve_censoring(scenario: Scenario, pilot: Pilot) -> float | None:
    """A row is censored when time < latent / unit, so the time is a quantile of that ratio."""
    fraction, end = scenario.censoring.fraction or 0, scenario.censoring.end
    ratios = pilot.latent / pilot.unit_censoring
    if end:
        ratios[pilot.latent > end] = np.inf
    # People who have not entered by the end are in no data set, so they do not count.
    can_be_seen = is_seen(scenario, pilot, np.minimum(pilot.latent, end or np.inf))
    if scenario.trial:
        follow_up = (scenario.trial.date or np.inf) - entry_dates(scenario, pilot)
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
