"""Plots of a scenario's mechanism: its true curves by arm or cause, and its hazard ratio over time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from survtui import text
from survtui.arrays import Array
from survtui.core.expressions import COMPARISONS, Node
from survtui.errors import Failure, InputError
from survtui.present.plots import Line, Plot
from survtui.simulate.calibration import observed_times
from survtui.simulate.cause_times import bends_of
from survtui.simulate.contrasts import contrast_of
from survtui.simulate.covariates import Covariates
from survtui.simulate.lattice import COARSE, Lattice
from survtui.simulate.population import Population
from survtui.study.binding import replaced
from survtui.study.scenario import Scenario

_INTERVALS = 60
_LAST_QUANTILE = 0.98  # of the observed times
_FEWEST_AT_RISK = 1e-6  # below this share, a hazard is mostly rounding
_SAME_LOG_RATIO = 0.01


class Arms(NamedTuple):
    """Two values of a covariate. The first is the reference."""

    covariate: str
    values: tuple[float, float]
    names: tuple[str, str]

    def populations(self, scenario: Scenario, held: dict[str, float]) -> list[Population]:
        """Everyone in each arm. A covariate that changes with time has the arm's value throughout."""
        populations = []
        for value in self.values:
            if expression := scenario.changing.get(self.covariate):
                risk = replaced(scenario.risk, {expression: Node("number", float(value))})
                populations.append(Population(replace(scenario, risk=risk), held))
            else:
                populations.append(Population(scenario, held | {self.covariate: value}))
        return populations


def true_plots(scenario: Scenario, censoring_time: float | None) -> list[Plot]:
    """An arm's curve is that of the whole population with the covariate set, so it is free of confounding."""
    try:
        with np.errstate(all="ignore"):
            times = _times(scenario, censoring_time)
            return [] if times is None else _plots(scenario, times)
    except (InputError, Failure):  # setting a covariate for everyone can give rows that the study never draws
        return []


def _plots(scenario: Scenario, times: Array) -> list[Plot]:
    rows = _example_rows(scenario)
    plots = [_by_cause(scenario, times)] if scenario.competing else []
    if arms := _arms_of(scenario, rows):
        populations = arms.populations(scenario, {})
        return [*plots, _by_arm(scenario, arms, populations, times), _ratio(scenario, arms, populations, rows, times)]
    everyone = Population(scenario, {})
    if not scenario.competing:
        plots.append(Plot("True survival", [Line("", times, everyone.survival(times))], "time", y_range=(0, 1)))
    hazard = Line("", _middles(times), _hazard(scenario, everyone, times))
    return [*plots, Plot(f"True {_kind_of_hazard(scenario)}", [hazard], "time", y_range=_from_zero([hazard]))]


def _times(scenario: Scenario, censoring_time: float | None) -> Array | None:
    """Across the follow-up, with a narrow interval at each side of a jump."""
    observed = observed_times(scenario, censoring_time)
    if not len(observed) or not (end := float(np.quantile(observed, _LAST_QUANTILE))) > 0:
        return None
    even = np.linspace(0, end, _INTERVALS + 1)
    sides = [bend + side * end / 1000 for bend in bends_of(scenario) for side in (-1, 0, 1)]
    return np.unique(np.r_[even, [time for time in sides if 0 < time < end]])


def _middles(times: Array) -> Array:
    return (times[:-1] + times[1:]) / 2


def _example_rows(scenario: Scenario) -> dict[str, Array]:
    """Of the covariates that the main cause depends on, directly or not."""
    covariates = Covariates(scenario, scenario.event_covariates())
    values = covariates.draw(Lattice(COARSE), COARSE)[0]
    return {name: values[position] for name, position in covariates.positions.items() if name not in scenario.changing}


def _arms_of(scenario: Scenario, rows: dict[str, Array]) -> Arms | None:
    """By what the study asks about, or else by a covariate of the risk, first one with two arms."""
    asked = [target.estimand.of for method in scenario.methods for target in method.targets]
    in_risk = [name for name in rows if name in scenario.event_covariates()]
    in_risk.sort(key=lambda name: len(np.unique(rows[name])) != 2)
    for term in filter(None, [*asked, *in_risk]):
        if arms := _two_values_of(scenario, term, rows):
            return arms
    return None


def _two_values_of(scenario: Scenario, term: str, rows: dict[str, Array]) -> Arms | None:
    if term in scenario.changing and scenario.changing[term].value in COMPARISONS:
        return Arms(term, (0, 1), ("never", "always"))
    if levels := scenario.variables.get(term):
        term = f"{term}[{levels[-1]}]"
    try:
        contrast = contrast_of(scenario, term)
    except InputError:  # an estimand with a reference value may name anything
        return None
    if contrast is None:
        return None
    name, (low, high) = contrast.covariate, contrast.values
    if levels := scenario.variables[name]:
        return Arms(name, (low, high), (levels[int(low) - 1], levels[int(high) - 1]))
    if not contrast.is_two_arms:
        if name not in rows:
            return None
        quartiles = np.quantile(rows[name], [0.25, 0.75], method="lower")
        spread = quartiles[1] - quartiles[0]
        if not spread > 0:
            return None
        low, high = np.round(quartiles, 1 - int(np.floor(np.log10(spread)))).tolist()
    return Arms(name, (low, high), (text.number(low), text.number(high)))


def _from_zero(lines: list[Line]) -> tuple[float, float]:
    heights = np.concatenate([line.y for line in lines])
    return 0, 1.05 * float(heights[np.isfinite(heights)].max(initial=0) or 1)


def _by_cause(scenario: Scenario, times: Array) -> Plot:
    assert scenario.time
    everyone = Population(scenario, {})
    main = everyone.incidence(times)
    lines = [Line("main", times, main)]
    if scenario.time.effect == "subdistribution":  # which defines the other causes only together
        lines.append(Line(" or ".join(scenario.causes), times, 1 - everyone.survival(times) - main))
    else:
        for name in scenario.causes:
            lines.append(Line(name, times, Population(scenario.with_main_cause(name), {}).incidence(times)))
    return Plot("True incidence by cause", lines, "time", y_range=_from_zero(lines))


def _by_arm(scenario: Scenario, arms: Arms, populations: list[Population], times: Array) -> Plot:
    names = [f"{arms.covariate} = {name}" for name in arms.names]
    if scenario.competing:
        lines = [Line(name, times, arm.incidence(times)) for name, arm in zip(names, populations)]
        return Plot("True main incidence", lines, "time", y_range=_from_zero(lines))
    lines = [Line(name, times, arm.survival(times)) for name, arm in zip(names, populations)]
    lowest = float(np.nanmin([line.y for line in lines]))
    return Plot("True survival", lines, "time", y_range=(min(np.floor(5 * lowest), 4) / 5, 1))


def _kind_of_hazard(scenario: Scenario) -> str:
    assert scenario.time
    if scenario.time.effect == "subdistribution":
        return "subdistribution hazard"
    if scenario.competing:
        return "cause-specific hazard"
    return "hazard"


def _hazard(scenario: Scenario, population: Population, times: Array) -> Array:
    """Of the main cause, averaged over each interval."""
    assert scenario.time
    incidence = population.incidence(times)
    at_risk = 1 - incidence
    if scenario.competing and scenario.time.effect != "subdistribution":
        at_risk = population.survival(times)
    leaving = -np.diff(at_risk)
    own_share = np.where(leaving > 0, np.diff(incidence) / leaving, 0)
    hazard = -np.diff(np.log(at_risk)) * own_share / np.diff(times)
    return np.where(at_risk[1:] > _FEWEST_AT_RISK, hazard, np.nan)


def _ratio(scenario: Scenario, arms: Arms, populations: list[Population], rows: dict[str, Array], times: Array) -> Plot:
    """Of the whole arms and, if that differs, of two uncured people with median covariates and no frailty."""

    def ratio_of(reference: Population, other: Population) -> Array:
        ratio = _hazard(scenario, other, times) / _hazard(scenario, reference, times)
        return np.where(np.isfinite(ratio), ratio, np.nan)

    derived = {block.key for block in scenario.blocks if block.expression}
    medians = {name: float(np.quantile(rows[name], 0.5, method="lower")) for name in rows if name not in derived}
    assert scenario.time
    susceptible = scenario.time.model_copy(update={"frailty": 0, "cure": 0})
    marginal = ratio_of(*populations)
    conditional = ratio_of(*arms.populations(replace(scenario, time=susceptible), medians))
    middles = _middles(times)
    lines = [Line("marginal", middles, marginal)]
    if (abs(np.log(marginal / conditional)) > _SAME_LOG_RATIO).any():
        lines.append(Line("conditional", middles, conditional))
    heights = np.concatenate([[1], *(line.y for line in lines)])
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    margin = max(0.1 * (high - low), 0.05)
    guide = Line("", times[[0, -1]], np.ones(2), is_guide=True)
    title = f"{_kind_of_hazard(scenario).capitalize()} ratio, {arms.covariate} {arms.names[1]} vs {arms.names[0]}"
    return Plot(title, [guide, *lines], "time", y_range=(max(0, low - margin), high + margin))
