"""A user's own model behind the `Fit` interface."""

import inspect
import math
from collections.abc import Container
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimand, Estimate
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.curves import CurveFit
from survtui.methods.sandwich import independent_units
from survtui.methods.watching import watched
from survtui.study.method_settings import Method


class PluginFit(CurveFit):
    """A plugin gets copies, so that it cannot change what the other methods see."""

    def __init__(self, estimator: Any, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        self._own_terms = settings.estimate or {}
        optional = _optional_arguments(train, inspect.signature(estimator.fit).parameters)
        with watched(context):
            self.estimator = estimator(**settings.model_dump(exclude=set(Method.model_fields)))
            data = train.data
            self.estimator.fit(train.x.T.copy(), data.time.copy(), data.event.copy(), context.random(), **optional)

    def risk(self, rows: Rows) -> Array:
        with watched():
            return _shaped("risk", self.estimator.risk(rows.x.T.copy()), (len(rows),))

    def survival(self, rows: Rows, times: Array) -> Array:
        with watched():
            curves = self.estimator.survival(rows.x.T.copy(), times.copy())
            return _shaped("survival", curves, (len(rows), len(times)))

    def estimate(self, estimand: Estimand, column: int | None) -> Estimate:
        with watched():
            found = self.estimator.estimate(self._own_terms.get(estimand.name, estimand.name))
            if not isinstance(found, Estimate):
                raise Failure("error", f"estimate() returned {type(found).__name__}, not survtui.Estimate")
            found = Estimate(*(math.nan if field is None else float(field) for field in found))
        if not math.isfinite(found.value):
            raise Failure("undefined", "estimate() returned no finite value")
        if found.se < 0 or found.lower > found.upper or found.p < 0 or found.p > 1:
            raise Failure("error", "estimate() returned a negative se, a reversed interval or a p outside 0 to 1")
        return found


def _optional_arguments(train: Rows, named: Container[str]) -> dict[str, Any]:
    """Where the data lack a feature, its argument has the values that change nothing."""
    data, count = train.data, len(train)
    arrays = {
        "entry": (data.entry, np.zeros(count)),
        "cause": (data.cause, data.event.astype(int)),
        "weight": (data.weight, np.ones(count)),
        "stratum": (data.stratum, np.zeros(count, int)),
        "cluster": (independent_units(data), np.arange(count)),
    }
    arguments: dict[str, Any] = {}
    for name, (own, neutral) in arrays.items():
        if name in named:
            arguments[name] = neutral if own is None else own.astype(neutral.dtype)
    if "names" in named:
        arguments["names"] = list(train.design.columns)
    return arguments


def _shaped(name: str, answer: Any, shape: tuple[int, ...]) -> Array:
    values = np.array(answer, float, order="C")
    if values.shape != shape:
        raise Failure("error", f"{name}() returned the shape {values.shape}, not {shape}")
    return values


fit = PluginFit
