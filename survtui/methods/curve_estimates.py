"""Survival, incidence and the restricted mean, from the Kaplan-Meier curves of a batch of right-censored data."""

from typing import Any

import numpy as np

from survtui.core.estimates import Estimand, Estimate, Side
from survtui.core.fits import BatchEstimates
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.arms import empty_arm, no_variance, past_follow_up, table_of
from survtui.numerics.timeline import NEAR_TIE
from survtui.numerics.two_arms import curve_summaries
from survtui.study.method_settings import Method


def estimate(batch: Rows, settings: Method, estimand: Estimand, column: int | None, side: Side) -> BatchEstimates:
    """Arm 1 minus arm 0, or without a term the value for all rows."""
    assert estimand.at
    table = table_of(batch, column)
    summaries = np.empty((4, len(table.entries), 2))
    curve_summaries(table, estimand.at, summaries)
    survival, area, survival_variance, area_variance = summaries
    value, variance = (area, area_variance) if estimand.measure == "rmst" else (survival, survival_variance)
    if estimand.measure == "incidence":
        value = 1 - survival

    if column is None:
        arms, difference = slice(1, 2), value[:, 1]
    else:
        arms, difference = slice(0, 2), value[:, 1] - value[:, 0]
    se = np.sqrt(variance[:, arms].sum(axis=1))
    is_empty = (table.last_time[:, arms] < 0).any(axis=1)
    is_unknown = ((table.last_time < estimand.at * (1 - NEAR_TIE)) & (survival > 0))[:, arms].any(axis=1)
    failures: list[tuple[Any, Failure]] = [
        (is_empty, empty_arm()),
        (is_unknown, past_follow_up(estimand.at)),
    ]
    if column is not None:
        failures.append((se == 0, no_variance(estimand.at)))
    return BatchEstimates(Estimate(difference, se), failures, information=1 / se**2)
