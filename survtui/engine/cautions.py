"""What may surprise the author of a valid study."""

import math

from survtui import text
from survtui.engine.preview import ScenarioFacts
from survtui.study.catalog import METRICS
from survtui.study.loading import Study
from survtui.study.scenario import Scenario

_OFTEN = 0.05
_OF_OBSERVED_TIMES = ("parameters", "covariates", "time", "competing", "censoring", "trial")


def on_shortfall(scenario: Scenario, facts: ScenarioFacts) -> str:
    """Empty unless a trial often ends before it has its events."""
    if not scenario.trial or facts.short < _OFTEN:
        return ""
    words = f"{facts.short:.0%} of trials end short of {scenario.trial.events:,} events"
    words += f": {facts.events:,.0f} are expected."
    if missed := [number for number, look in enumerate(facts.looks, 1) if math.isnan(look.bound)]:
        words += f" A typical one never reaches look {text.joined(missed, word='or')}."
    return words


def on_horizons(study: Study, scenario: Scenario) -> str:
    """Empty unless the factors can move the default horizon, which is the median time of the observed events."""
    if scenario.evaluate.horizon or not any(METRICS[name].timed for name in scenario.evaluate.metrics):
        return ""
    varied = [key for factor in study.factors for key in factor.varied_keys()]
    if not any(key[0] in _OF_OBSERVED_TIMES or key == ("data", "entry") for key in varied):
        return ""
    return "The horizon moves with the scenario, so timed scores cannot be compared. evaluate.horizon sets one."
