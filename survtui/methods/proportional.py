"""The baseline hazard and survival curves of any model that is fitted by the partial likelihood."""

import math
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.round_times import round_time
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.curves import CurveFit
from survtui.numerics.curves import proportional_curves
from survtui.numerics.partial_likelihood import DENOMINATOR, HIGHEST_ETA, evaluate_at
from survtui.numerics.risk_sets import RiskSets
from survtui.text import rounded

_BASELINE_PIECES = 8


def efron_weight(ties: str) -> float:
    """How far the kernels move from Breslow's handling of ties towards Efron's."""
    return float(ties == "efron")


class _Baseline(NamedTuple):
    times: Array
    hazard: Array  # cumulative: 0, and then its value from each time on
    risk: float  # of the subject that it belongs to

    def at(self, times: Array) -> Array:
        return self.hazard[np.searchsorted(self.times, times, side="right")]


class ProportionalHazards(CurveFit):
    """Survival curves from any log relative hazard, with the baseline that matches the handling of ties."""

    efron: float
    risk_sets: RiskSets

    def risk(self, rows: Rows) -> Array:
        raise NotImplementedError

    def training_risk(self) -> Array:
        """In the order of the risk sets."""
        raise NotImplementedError

    @once
    def _baseline(self) -> _Baseline:
        if self.trained_on.stratum is not None:
            raise Failure("undefined", "a model with strata has a baseline for each, and no one survival curve")
        jumps, risk = self.baseline_jumps()
        hazard = np.concatenate([[0], np.cumsum(jumps[::-1])])
        return _Baseline(self.trained_on.timeline.time[::-1].copy(), hazard, risk)

    def baseline_jumps(self) -> tuple[Array, float]:
        """The hazard at each row's time, in the order of the risk sets, and the risk of the subject who has it."""
        risk = self.training_risk()
        shift = max(0.0, risk.max() - HIGHEST_ETA)
        _, work = evaluate_at(risk - shift, self.risk_sets, self.efron)
        return self.risk_sets.share / work[DENOMINATOR], shift

    def survival(self, rows: Rows, times: Array) -> Array:
        relative = np.exp(np.minimum(self.risk(rows) - self._baseline.risk, 700))
        return proportional_curves(relative, self._baseline.at(times))

    def log_cumulative_hazard(self, rows: Rows, time: float) -> Array:
        return self.risk(rows)

    def piecewise_baseline(self) -> dict[str, Any]:
        """The hazard at risk 0 as a study's time table, with about as many events in each piece."""
        data = self.trained_on
        last = data.time.max()
        shares = np.arange(1, _BASELINE_PIECES) / _BASELINE_PIECES
        quantiles = np.quantile(data.time[data.event], shares, method="lower")
        breaks = [round_time(time, data.time) for time in quantiles]
        edges = np.unique([0, *(time for time in breaks if time < last), round_time(last, data.time)])
        hazard = self._baseline.at(edges)
        hazard[0] = 0
        rates = np.diff(hazard) * math.exp(-self._baseline.risk) / np.diff(edges)
        return {"law": "piecewise", "breaks": edges[1:-1].tolist(), "rates": list(map(rounded, rates)), "effect": "ph"}
