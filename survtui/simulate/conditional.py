"""True conditional effects: those given every covariate, the frailty, and not being cured."""

import numpy as np

from survtui.core.design import Formula
from survtui.core.estimates import Estimand
from survtui.simulate.cause_times import change_times
from survtui.simulate.coefficients import coefficient_in
from survtui.simulate.contrasts import Contrast, contrast_of
from survtui.simulate.covariates import Covariates
from survtui.simulate.lattice import COARSE, Lattice
from survtui.simulate.time_laws import baseline_of, weibull_shape
from survtui.study.binding import TIME, bind
from survtui.study.scenario import Scenario

_EQUAL = 1e-9
_PROBED_HAZARDS = np.geomspace(1e-3, 8, 12)


def conditional_effect(scenario: Scenario, estimand: Estimand) -> float | None:
    """The log hazard ratio or log time ratio. None where it differs between subjects or times."""
    assert scenario.time and estimand.of
    coefficient = _risk_coefficient(scenario, estimand.of)
    if not coefficient:
        return coefficient
    shape = weibull_shape(scenario.time)  # only this law has both proportional hazards and proportional times
    if estimand.measure == "log_hr":
        if scenario.time.effect == "ph":
            return coefficient
        return shape * coefficient if shape else None
    if scenario.time.effect == "aft":
        return -coefficient
    return -coefficient / shape if shape else None


def _risk_coefficient(scenario: Scenario, term: str) -> float | None:
    derived = {block.names[0]: block.expression for block in scenario.blocks if block.expression}
    contrast = contrast_of(scenario, term)
    if contrast is None:
        return coefficient_in(scenario.risk, bind(term, scenario.parameters, scenario.variables), derived)
    covariates = Covariates(scenario, scenario.risk.names())
    if contrast.covariate in covariates.positions:
        return _constant_difference(scenario, covariates, contrast)
    if contrast.covariate in derived:  # the risk may spell it out
        return coefficient_in(scenario.risk, derived[contrast.covariate], derived)
    return 0.0


def _constant_difference(scenario: Scenario, covariates: Covariates, contrast: Contrast) -> float | None:
    assert scenario.time
    values = covariates.draw(Lattice(COARSE), COARSE)[0]
    low, high = contrast.values
    if not contrast.is_two_arms:  # one more unit, from each row's own value
        low = values[covariates.positions[contrast.covariate]]
        high = low + 1
    times = {}
    if TIME in scenario.risk.names() - set(scenario.variables):
        changes = np.outer(change_times(scenario.risk), [0.999, 1.001]).ravel()
        probes = np.concatenate([baseline_of(scenario.time).time_at(_PROBED_HAZARDS), changes])
        times[TIME] = probes[(probes > 0) & (probes < (scenario.censoring.end or np.inf)), None]
    risk = Formula(scenario.risk, covariates.positions)
    before, after = (risk(covariates.with_value(values, contrast.covariate, own), **times) for own in (low, high))
    differences = np.ravel(after - before)
    if not len(differences) or not np.ptp(differences) <= _EQUAL * (1 + abs(after).max()):
        return None
    return float(f"{np.median(differences):.12g}")
