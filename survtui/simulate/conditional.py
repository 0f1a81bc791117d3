"""True conditional effects: those given every covariate, the frailty, and not being cured."""

import numpy as np

from survtui.core.design import Formula
from survtui.core.estimates import Estimand
from survtui.core.expressions import Node
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.errors import InputError
from survtui.simulate.cause_times import change_times
from survtui.simulate.coefficients import coefficient_in
from survtui.simulate.contrasts import Contrast, contrast_of
from survtui.simulate.covariates import Covariates
from survtui.simulate.lattice import COARSE, Lattice
from survtui.simulate.time_laws import baseline_of, weibull_shape
from survtui.study.binding import bind, replaced
from survtui.study.scenario import Cause, Scenario

_EQUAL = 1e-9
_PROBED_HAZARDS = np.geomspace(1e-3, 8, 12)


def conditional_effect(scenario: Scenario, estimand: Estimand) -> float | None:
    """A log ratio of hazards, times or subdistribution hazards. None where it differs between subjects or times."""
    assert scenario.time and estimand.of
    coefficient = _risk_coefficient(scenario, scenario.simulated_causes[0], estimand.of)
    is_subdistribution = scenario.time.effect == "subdistribution"
    if scenario.competing and is_subdistribution != (estimand.measure == "log_shr"):
        # The other kind of hazard mixes every cause, so its ratio is constant only where the term does nothing.
        others = [_risk_coefficient(scenario, cause, estimand.of) for cause in scenario.competing]
        return 0.0 if all(each == 0 for each in (coefficient, *others)) else None
    if not coefficient or is_subdistribution:
        return coefficient
    shape = weibull_shape(scenario.time)  # only this law has both proportional hazards and proportional times
    if estimand.measure != "log_time_ratio":
        if scenario.time.effect == "ph":
            return coefficient
        return shape * coefficient if shape else None
    if scenario.time.effect == "aft":
        return -coefficient
    return -coefficient / shape if shape else None


def _risk_coefficient(scenario: Scenario, cause: Cause, term: str) -> float | None:
    derived = {block.key: block.expression for block in scenario.blocks if block.expression}
    contrast = contrast_of(scenario, term)
    if contrast is None:
        return _coefficient_of_expression(scenario, cause.risk, term, derived)
    covariates = Covariates(scenario, cause.risk.names())
    if contrast.covariate in covariates.positions:
        return _constant_difference(scenario, cause, covariates, contrast)
    if contrast.covariate in derived:  # the risk may spell it out
        return coefficient_in(cause.risk, derived[contrast.covariate], derived)
    return 0.0


def _coefficient_of_expression(scenario: Scenario, risk: Node, text: str, derived: dict[str, Node]) -> float | None:
    term = bind(text, scenario.parameters, {TIME: None, OBSERVED_TIME: None, **scenario.variables})
    if OBSERVED_TIME in term.names() - set(scenario.variables):
        raise InputError(f"{text} uses the outcome, so it has no true effect. Let it stand for another estimand")
    # A changing covariate that the risk holds is one factor, apart from any other that is made of the same names.
    parts = set(risk.walk())
    named = {name: node for name, node in scenario.changing.items() if name in term.names() and node in parts}
    risk = replaced(risk, {node: Node("name", name) for name, node in named.items()})
    return coefficient_in(risk, term, {name: node for name, node in derived.items() if name not in named})


def _constant_difference(scenario: Scenario, cause: Cause, covariates: Covariates, contrast: Contrast) -> float | None:
    values = covariates.draw(Lattice(COARSE), COARSE)[0]
    low, high = contrast.values
    if not contrast.is_two_arms:  # one more unit, from each row's own value
        low = values[covariates.positions[contrast.covariate]]
        high = low + 1
    times = {}
    if TIME in cause.risk.names() - set(scenario.variables):
        changes = np.outer(change_times(cause.risk), [0.999, 1.001]).ravel()
        probes = np.concatenate([baseline_of(cause.settings).time_at(_PROBED_HAZARDS), changes])
        times[TIME] = probes[(probes > 0) & (probes < (scenario.censoring.end or np.inf)), None]
    risk = Formula(cause.risk, covariates.positions)
    before, after = (risk(covariates.with_value(values, contrast.covariate, own), **times) for own in (low, high))
    differences = np.ravel(after - before)
    if not len(differences) or not np.ptp(differences) <= _EQUAL * (1 + abs(after).max()):
        return None
    return float(f"{np.median(differences):.12g}")
