"""Scaled Schoenfeld residuals: at each event, a noisy reading of what each coefficient is then."""

import numpy as np
import pandas as pd

from survtui.analysis.fitted import Fitted
from survtui.arrays import Z_95, Array
from survtui.methods.residuals import Residuals

_SMOOTH_POINTS = 60
_BANDWIDTH = 0.11  # as a share of the events


def scaled_schoenfeld(result: Fitted) -> pd.DataFrame:
    """A row for each event, by rising time, and a column for each coefficient (Grambsch and Therneau, 1994)."""
    fit, rows = result.fitted, result.rows
    columns = [rows.design.columns.index(name) for name in result.coef]
    x, _, spread = rows.standardised
    residuals = Residuals(x[columns], fit.training_risk(), fit.risk_sets, fit.efron)
    covariance = np.linalg.pinv(residuals.information(np.ones(len(rows))), hermitian=True)
    is_event = rows.data.event[rows.data.order]
    scaled = result.events * covariance @ residuals.of_events()[:, is_event] / spread[columns, None]
    times = pd.Index(rows.data.time[rows.data.order][is_event], name="time")
    frame = pd.DataFrame(scaled.T + list(result.coef.values()), times, list(result.coef))
    return frame.sort_index(kind="stable")


def smoothed(residuals: pd.DataFrame) -> tuple[Array, Array, Array]:
    """Times, and times x columns of a local line through the residuals and of its 95% margin.

    The window holds a share of the events, not of the time, so that a few late events do not steer the line.
    """
    values, times = residuals.to_numpy(), residuals.index.to_numpy()
    ranks = residuals.index.to_series().rank().to_numpy() / len(times)
    chosen = np.unique(np.linspace(0, len(times) - 1, _SMOOTH_POINTS).astype(int))
    lines, reach = [], []
    for rank in ranks[chosen]:
        distance = ranks - rank
        weights = np.exp(-0.5 * (distance / _BANDWIDTH) ** 2)
        weights /= weights.sum()
        mean = weights @ distance
        variance = max(weights @ (distance - mean) ** 2, 1e-12)
        weights *= 1 - mean * (distance - mean) / variance
        lines.append(weights @ values)
        reach.append(np.sqrt(weights @ weights))
    return times[chosen], np.array(lines), Z_95 * np.outer(reach, values.std(axis=0))
