"""Carry out the steps that come before a model."""

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Design, Formula, Term, Variables, combined_codes, positions_of
from survtui.core.expressions import Node
from survtui.errors import Failure
from survtui.methods.propensity import inverse_propensity
from survtui.study.steps import Preparation


class Preparer:
    """Methods with the same terms and steps share one of these, and so their rows."""

    def __init__(
        self, terms: tuple[Term, ...], steps: Preparation, variables: Variables, causes: tuple[str, ...]
    ) -> None:
        self.design, self.steps = Design(terms, variables), steps
        self._positions = positions_of(variables)
        self._where, self._weights = self._formula(steps.where), self._formula(steps.weights)
        self._propensity = Design(steps.propensity, variables)
        self._cause = None if steps.cause is None else causes.index(steps.cause) + 2
        self._has_steps = steps != Preparation()

    def _formula(self, expression: Node | None) -> Formula | None:
        return None if expression is None else Formula(expression, self._positions)

    def one(self, data: SurvivalData) -> SurvivalData:
        """One replicate's rows."""
        if not self._has_steps:
            return data
        if self._where:
            data = _kept(data, _holds(self._where, data), "where leaves no rows")
        if self._weights:
            weight = _value(self._weights, data)
            if not (np.isfinite(weight) & (weight >= 0)).all():
                raise Failure("bad_data", "weights is negative, infinite or undefined in some rows")
            data = _kept(_weighted(data, weight), weight > 0, "every weight is 0")
        if self.steps.propensity:
            data = _weighted(data, inverse_propensity(self._propensity, data))
        return self._labelled(data)

    def batch(self, data: SurvivalData) -> SurvivalData:
        """Without weights. Rows that are left out get a negative time, like those who have not yet joined a trial."""
        data = self._labelled(data)
        if not self._where:
            return data
        holds = _holds(self._where, data)
        return data.changed(time=np.where(holds, data.time, -1.0), event=data.event & holds)

    def _labelled(self, data: SurvivalData) -> SurvivalData:
        steps = self.steps
        if self._cause:
            data = data.for_cause(self._cause)
        if steps.ignores_entry:
            data = data.changed(entry=None)
        if steps.strata:
            data = data.changed(stratum=self._codes(steps.strata, data))
        if steps.cluster:
            data = data.changed(cluster=self._codes((steps.cluster,), data))
        return data

    def _codes(self, names: tuple[str, ...], data: SurvivalData) -> Array:
        factors = [data.values[..., self._positions[name], :] for name in names]
        codes = factors[0].astype(np.int64)
        if len(factors) == 1 and (codes == factors[0]).all() and 0 <= codes.min() <= codes.max() <= len(data):
            return codes  # as groups and levels are, which saves a sort
        return combined_codes(factors)


def _value(formula: Formula, data: SurvivalData) -> Array:
    return formula(data.values, time=data.time) + np.zeros(data.time.shape)


def _holds(test: Formula, data: SurvivalData) -> Array:
    return abs(_value(test, data)) > 0


def _kept(data: SurvivalData, is_kept: Array, if_none: str) -> SurvivalData:
    if not is_kept.any():
        raise Failure("no_rows", if_none)
    return data.take(is_kept)


def _weighted(data: SurvivalData, weight: Array) -> SurvivalData:
    if data.weight is not None:
        weight = weight * data.weight
    return data.changed(weight=weight)
