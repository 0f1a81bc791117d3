"""The true values of a scenario's estimands. They come from its mechanism, and do not depend on the seed."""

import numpy as np

from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.core.estimates import CURVE_MEASURES, MEASURE_NAMES, Estimand
from survtui.errors import InputError, at_key
from survtui.simulate.accrual import Accrual
from survtui.simulate.calibration import calibrate, final_date, observed_times
from survtui.simulate.cause_times import bends_of
from survtui.simulate.conditional import conditional_effect
from survtui.simulate.contrasts import Contrast, contrast_of, require_two_values, two_arms
from survtui.simulate.covariates import Covariates
from survtui.simulate.lattice import FINE, Lattice
from survtui.simulate.population import Population
from survtui.study.catalog import Output
from survtui.study.scenario import Scenario, WantedTruth
from survtui.text import rounded

_TYPED_TOLERANCE = 0.01
_TIME_QUANTILES = np.r_[np.arange(1, 100) / 100, 0.993, 0.996, 0.998, 0.999, 0.9997, 1]
_DIGITS = 8  # far beyond their accuracy, and short of the rounding that differs between processors


def calibrate_with_truths(scenario: Scenario) -> Calibration:
    """All that is worked out once for a scenario."""
    check_estimands(scenario)
    calibration = calibrate(scenario)
    truths, values = {}, {}
    for wanted in scenario.estimands:
        if wanted.typed is None:
            cause = wanted.estimand.cause
            if cause not in truths:
                truths[cause] = _Truths(scenario.with_main_cause(cause), calibration.censoring_time)
            with at_key(_key(wanted)), np.errstate(all="ignore"):
                values[wanted.estimand.name] = truths[cause].value(wanted.estimand)
    return calibration._replace(true_values=values)


def check_estimands(scenario: Scenario) -> None:
    """Refuse an estimand that has no true value, or whose typed value is wrong. This is quick if none is refused."""
    for method in scenario.methods:
        if Output.TEST in method.model.outputs:
            with at_key(f"methods.{method.label}.terms"), np.errstate(all="ignore"):
                require_two_values(scenario, method.terms[0])
    for wanted in scenario.estimands:
        estimand = wanted.estimand
        with at_key(_key(wanted)), np.errstate(all="ignore"):
            if estimand.cause and wanted.typed is None and scenario.time and scenario.time.effect == "subdistribution":
                raise InputError("under a subdistribution only the main cause has worked-out values. Give true = VALUE")
            if estimand.measure in CURVE_MEASURES or estimand.marginal:
                if estimand.of and (wanted.typed is None or estimand.measure in CURVE_MEASURES):
                    two_arms(scenario, estimand.of)
            elif wanted.typed is None:
                _required_conditional(scenario.with_main_cause(estimand.cause), estimand)
            elif wanted.is_checked:
                _check_typed(scenario, estimand, wanted.typed)


def _key(wanted: WantedTruth) -> str:
    return f"evaluate.estimate.{wanted.estimand.name}"


def _required_conditional(scenario: Scenario, estimand: Estimand) -> float:
    assert estimand.of
    value = conditional_effect(scenario, estimand)
    if value is not None:
        return value + 0.0  # never minus zero
    of, options = f'of = "{estimand.of}"', []
    ratios = ["log_hr", "log_time_ratio"]
    if scenario.competing:
        ratios.append("log_shr")
    for other in ratios:
        if conditional_effect(scenario, estimand._replace(measure=other)) is not None:
            options.append(f'{{ {of}, measure = "{other}" }}')
    if _has_two_arms(scenario, estimand.of):
        marginal, curve = "marginal = true", "rmst"
        if estimand.measure == "log_shr":
            marginal, curve = 'measure = "log_shr", marginal = true', "incidence"
        options += [f"{{ {of}, {marginal} }}", f'{{ {of}, measure = "{curve}", at = TIME }}']
    options.append(f"{{ {of}, true = VALUE }} for a reference value of your own")
    raise InputError(
        f"the {MEASURE_NAMES[estimand.measure]} of {estimand.of} differs between subjects or times, "
        f"so it has no one true value. Use {', or '.join(options)}"
    )


def _has_two_arms(scenario: Scenario, term: str) -> bool:
    contrast = contrast_of(scenario, term)
    return bool(contrast and contrast.is_two_arms)


def _check_typed(scenario: Scenario, estimand: Estimand, typed: float) -> None:
    assert estimand.of
    conditional = conditional_effect(scenario, estimand)
    if conditional is None or abs(typed - conditional) <= _TYPED_TOLERANCE:
        return
    right = f"the true log hazard ratio is {conditional + 0.0:.4g}"
    if _has_two_arms(scenario, estimand.of):
        marginal = _Truths(scenario, calibrate(scenario).censoring_time).value(estimand._replace(marginal=True))
        if abs(typed - marginal) <= _TYPED_TOLERANCE:
            return
        if abs(marginal - conditional) > _TYPED_TOLERANCE:
            right += f" (the marginal one is {marginal:.3g})"
    raise InputError(f'{right}, not {typed:.4g}. Write "auto", or {{ true = {typed:.4g} }} to score against it anyway')


class _Truths:
    def __init__(self, scenario: Scenario, censoring_time: float | None) -> None:
        self._scenario, self._censoring_time = scenario, censoring_time
        self._arms: dict[Contrast, list[Population]] = {}

    def value(self, estimand: Estimand) -> float:
        if estimand.measure not in CURVE_MEASURES and not estimand.marginal:
            return _required_conditional(self._scenario, estimand)
        if estimand.of is None:
            value = _curve_value(Population(self._scenario, {}), estimand)
        elif estimand.measure in CURVE_MEASURES:
            without, with_term = self._arms_of(two_arms(self._scenario, estimand.of))
            value = _curve_value(with_term, estimand) - _curve_value(without, estimand)
        else:
            value = self._marginal_log_hazard_ratio(
                two_arms(self._scenario, estimand.of), estimand.measure == "log_shr"
            )
        if not np.isfinite(value):
            raise InputError("has no finite true value")
        return rounded(round(value, 10), _DIGITS) + 0.0

    def _arms_of(self, contrast: Contrast) -> list[Population]:
        if contrast not in self._arms:
            self._arms[contrast] = [
                Population(self._scenario, {contrast.covariate: value}, self._censoring_time)
                for value in contrast.values
            ]
        return self._arms[contrast]

    def _marginal_log_hazard_ratio(self, contrast: Contrast, is_subdistribution: bool) -> float:
        """The root of the expected score of an unadjusted Cox or Fine-Gray model, were the term randomised."""
        scenario = self._scenario
        covariates = Covariates(scenario, [contrast.covariate])
        drawn = covariates.draw(Lattice(FINE), FINE)[0, covariates.positions[contrast.covariate]]
        shares = np.array([np.mean(drawn == value) for value in contrast.values])

        times = np.quantile(observed_times(scenario, self._censoring_time), _TIME_QUANTILES)
        arms = self._arms_of(contrast)
        bends = np.concatenate([bends_of(scenario), *(arm.entry_quantiles() for arm in arms)])
        edges = np.unique(np.r_[0, times, bends[(bends > 0) & (bends < times[-1])]])
        followed_arms = [arm.follow_up(edges, is_subdistribution) for arm in arms]
        events, at_risk = np.swapaxes(followed_arms, 0, 1) * shares[:, None]
        if scenario.trial:
            latest_entry = final_date(scenario, self._censoring_time) - (edges[:-1] + edges[1:]) / 2
            followed = Accrual(scenario.trial).share_by(latest_entry)
            events, at_risk = events * followed, at_risk * followed
        return _score_root(events, at_risk)


def _curve_value(population: Population, estimand: Estimand) -> float:
    assert estimand.at
    if estimand.measure == "rmst":
        return population.restricted_mean(estimand.at)
    if estimand.measure == "incidence":
        return float(population.incidence(np.array([estimand.at]))[0])
    return float(population.survival(np.array([estimand.at]))[0])


def _score_root(events: Array, at_risk: Array) -> float:
    """Both are arms x intervals. The score falls as the log ratio rises, so bisection finds its root."""
    if not (events.sum(axis=1) > 0).all():
        return np.nan
    low, high = -40.0, 40.0
    for _ in range(50):
        middle = (low + high) / 2
        weighted = at_risk[1] * np.exp(middle)
        expected = events.sum(axis=0) * np.nan_to_num(weighted / (at_risk[0] + weighted))
        if events[1].sum() > expected.sum():
            low = middle
        else:
            high = middle
    return (low + high) / 2
