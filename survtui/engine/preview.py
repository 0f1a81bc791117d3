"""What a study will be like before it runs: its censoring, its events and its running time."""

import time
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from survtui.core.calibration import Calibration
from survtui.engine.local_pool import available_cores
from survtui.engine.search import expected_replicates
from survtui.errors import InputError
from survtui.present.design import LookFacts
from survtui.simulate import sources
from survtui.simulate.calibration import calibrate, share_seen
from survtui.simulate.samples import Sample, Samples, Source
from survtui.simulate.truths import calibrate_with_truths
from survtui.study.consistency import check_every_method_is_scored
from survtui.study.loading import Study
from survtui.study.scenario import Scenario

if TYPE_CHECKING:
    from survtui.engine.replicate import Replicator

_ROWS, _CELLS, _REPLICATES = 200_000, 2_000_000, 400  # drawn to measure the censoring, at most
_TIMED_SCENARIOS, _TIMING_SECONDS = 6, 0.02
_START_SECONDS = 0.7


@dataclass(frozen=True)
class ScenarioFacts:
    rows: int
    events: float
    censored: float
    looks: list[LookFacts]
    calibration: Calibration
    true_values: dict[str, float]
    competing: dict[str, float]  # the mean number of events of each competing cause
    seen: float | None  # under delayed entry, the share of people who are still at risk at their entry
    short: float  # the share of trials that end before they reach their events


def _calibrated(study: Study, scenario: Scenario) -> Calibration:
    with study.blaming(scenario):
        return calibrate(scenario)


def source_of(study: Study, number: int, value: float | None = None) -> Source:
    """The data of the scenario with this number, at this value of the setting that is solved for."""
    scenario = study.scenario_at(number, value)
    return sources.source_of(scenario, study.seed, _calibrated(study, scenario))


def draw(source: Source, replicate: int, look: int | None = None) -> Sample:
    """A trial is drawn as it is seen at that look, by default the final analysis."""
    trial = source.scenario.trial
    if look is not None and not trial:
        raise InputError("only a study with a trial table has looks")
    if look is not None and trial and not 1 <= look <= trial.analyses:
        raise InputError(f"there is no look {look}: the trial has 1 to {trial.analyses}")
    if replicate < 1:
        raise InputError("replicates count from 1")
    with np.errstate(all="ignore"):
        samples = source.draw(range(replicate, replicate + 1))
        if look and not samples.looks[look - 1].is_held[0]:
            raise InputError(f"look {look} is not held in replicate {replicate}: the final analysis comes first")
        return samples.at_look(look or len(samples.looks)).replicate(0)


def scenario_facts(study: Study, number: int) -> ScenarioFacts:
    scenario = study.scenario(number)
    with study.blaming(scenario):
        check_every_method_is_scored(scenario)
        source = sources.source_of(scenario, study.seed, calibrate_with_truths(scenario))
    true_values = scenario.typed_values | (source.calibration.true_values or {})
    replicates = 1
    if scenario.time:
        rows = min(_ROWS, _CELLS // max(1, len(scenario.variables)))
        replicates = min(max(1, rows // scenario.rows), _REPLICATES)
    with np.errstate(all="ignore"), study.blaming(scenario):
        samples = source.draw(range(1, 1 + replicates))
    if samples.failures:
        raise next(iter(samples.failures.values()))
    censored = float(np.mean(1 - samples.any_events / np.maximum(samples.enrolled, 1)))
    looks = _look_facts(scenario, samples)
    competing = {
        name: float(np.count_nonzero(samples.data.cause == code) / len(samples))
        for code, name in enumerate(scenario.causes, 2)
    }
    seen = None
    if scenario.entry:
        seen = share_seen(scenario, source.calibration.censoring_time)
    events = float(samples.events.mean())
    short = 0.0
    if scenario.trial and scenario.trial.events:
        short = float(np.mean(samples.events < scenario.trial.events))
    calibration = source.calibration
    return ScenarioFacts(scenario.rows, events, censored, looks, calibration, true_values, competing, seen, short)


def _look_facts(scenario: Scenario, samples: Samples) -> list[LookFacts]:
    if not scenario.trial:
        return []
    from survtui.evaluate.bounds import planned_bounds

    facts = []
    bounds = planned_bounds(scenario.trial, scenario.evaluate, float(np.median(samples.events)))
    limits = zip_longest(bounds, scenario.trial.futility)
    for number, (bound, futility) in enumerate(limits, 1):
        seen = samples.at_look(number)
        facts.append(LookFacts(seen.looks[-1].date.mean(), seen.enrolled.mean(), seen.events.mean(), bound, futility))
    return facts


def _replicates_of(study: Study) -> int:
    """For each scenario, with those that a search usually takes."""
    if study.solve:
        return study.replicates + expected_replicates(study.replicates)
    return study.replicates


def fits_of(study: Study) -> int:
    return _replicates_of(study) * sum(len(scenario.methods) * (scenario.folds or 1) for scenario in study.scenarios)


def _seconds_of_one(replicator: "Replicator") -> float:
    """From the last of ever larger batches, since a small batch of quick replicates is mostly overhead."""
    size, worked = 1, time.process_time()
    while True:
        started = time.perf_counter()
        replicator.run(size, size)
        if time.process_time() - worked > _TIMING_SECONDS:
            return (time.perf_counter() - started) / size
        size *= 2


def expected_seconds(study: Study, workers: int | None = None) -> float:
    """From timing a few scenarios. With a precision target the run may end sooner."""
    from survtui.engine.replicate import Replicator

    total = len(study.scenarios)
    costs = []
    deadline = None
    # Golden-ratio steps spread over every factor, where equal steps could keep hitting one level.
    for index in dict.fromkeys(int(total * (0.5 + step * 0.618034)) % total for step in range(_TIMED_SCENARIOS)):
        scenario = study.scenarios[index]
        replicator = Replicator(scenario, study.seed, _calibrated(study, scenario))
        if deadline is None:
            replicator.run(0, 1)  # loads or compiles the kernels
            deadline = time.perf_counter() + 2
        costs.append(_seconds_of_one(replicator))
        if time.perf_counter() > deadline:
            break
    replicates = total * _replicates_of(study)
    return _START_SECONDS + float(np.mean(costs)) * replicates / min(workers or available_cores(), replicates)
