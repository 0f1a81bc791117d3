"""What each event and each row adds to the score of a fitted Cox model."""

from survtui.arrays import Array
from survtui.numerics.partial_likelihood import DENOMINATOR, EXPECTED, WEIGHT, evaluate_at
from survtui.numerics.risk_sets import RiskSets, average_ties, totals_at_risk, totals_while_at_risk


class Residuals:
    """Matrices are columns x rows, in the order of the risk sets. A value for each event is 0 at other rows."""

    def __init__(self, x: Array, risk: Array, sets: RiskSets, efron: float) -> None:
        self.x, self._sets, self._efron = x, sets, efron
        _, work = evaluate_at(risk, sets, efron)
        self.relative_hazard, self._expected = work[WEIGHT], work[EXPECTED]  # both times the row's weight
        self.hazard = sets.share / work[DENOMINATOR]  # the baseline's jump at each event
        self.means = totals_at_risk(sets, efron, x * self.relative_hazard)
        self.means *= (sets.event > 0) / work[DENOMINATOR]

    def of_events(self) -> Array:
        """Schoenfeld's residuals, weighted."""
        means = self.means.copy()
        average_ties(means, self._sets.ties)
        return (self.x - means) * self._sets.event

    def of_rows(self) -> Array:
        """The score residuals, weighted."""
        residuals = totals_while_at_risk(self._sets, self._efron, self.means * self.hazard)
        residuals *= self.relative_hazard
        residuals -= self.x * self._expected
        residuals += self.of_events()
        return residuals

    def information(self, by_event: Array) -> Array:
        """The sum over events of `by_event` times the variance of x in the risk set."""
        accumulated = totals_while_at_risk(self._sets, self._efron, (by_event * self.hazard)[None])
        squares = (self.x * (self.relative_hazard * accumulated)) @ self.x.T
        return squares - (self.means * (by_event * self._sets.share)) @ self.means.T
