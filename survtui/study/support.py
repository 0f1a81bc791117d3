"""Which covariates matter, looking through those that are derived from others."""

from collections.abc import Iterable

from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.study.scenario import Scenario


class Support:
    """Sets of covariates are compared by what they are made of."""

    def __init__(self, scenario: Scenario) -> None:
        times = {TIME, OBSERVED_TIME} - set(scenario.variables)
        self._origins: dict[str, frozenset[str]] = dict.fromkeys(times, frozenset())
        for block in scenario.blocks:
            origins = self.behind(block.parents()) if block.expression else frozenset()
            # No method can keep a latent covariate, and one made of latent ones stands for itself.
            if origins or block.settings.latent:
                self._origins.update(dict.fromkeys(block.names, origins))
        self.true = self.behind(scenario.event_covariates())

    def behind(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(origin for name in names for origin in self._origins.get(name, (name,)))
