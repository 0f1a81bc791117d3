"""From a study's time table to its law at risk 0."""

from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core import baselines
from survtui.simulate.draws import Draws
from survtui.study import laws

DRAWN_DIRECTLY = ("lognormal", "loglogistic", "gamma")  # for which that is quicker than inverting the hazard


def weibull_shape(time: laws.Time) -> float | None:
    """If the law is a Weibull's under any name."""
    match time:
        case laws.WeibullTime():
            return time.shape
        case laws.ExponentialTime() | laws.GammaTime(shape=1) | laws.GompertzTime(shape=0):
            return 1.0
        case laws.PiecewiseTime() if len(set(time.rates)) == 1:
            return 1.0
    return None


def _weibull_scale(law: Any, shape: float) -> float:
    if law.median:
        return law.median / np.log(2) ** (1 / shape)
    if law.rate:
        return np.float64(law.rate) ** (-1 / shape)
    return law.scale or 1


def _gamma_scale(law: Any) -> float:
    if law.rate:
        return 1 / law.rate
    return law.scale or 1


def baseline_of(time: laws.Time) -> baselines.Baseline:
    """Under a subdistribution this is the hazard of that, which the risk multiplies as it would any other."""
    if time.incidence:
        return baselines.subdistribution(_law_of(time), time.incidence)
    return _law_of(time)


def _law_of(time: laws.Time) -> baselines.Baseline:
    match time:
        case laws.ExponentialTime():
            return baselines.weibull(1.0, _weibull_scale(time, 1.0))
        case laws.WeibullTime():
            return baselines.weibull(time.shape, _weibull_scale(time, time.shape))
        case laws.GammaTime():
            return baselines.gamma(time.shape, _gamma_scale(time))
        case laws.LogNormalTime():
            return baselines.lognormal(time.meanlog, time.sdlog)
        case laws.LogLogisticTime():
            return baselines.loglogistic(time.shape, time.scale)
        case laws.GompertzTime():
            return baselines.gompertz(time.shape, time.rate)
    assert isinstance(time, laws.PiecewiseTime)
    return baselines.piecewise(time.breaks, time.rates)


def draw_directly(time: laws.Time, draws: Draws, rows: int) -> Array:
    """Times at risk 0, for the laws in `DRAWN_DIRECTLY`."""
    if isinstance(time, laws.LogNormalTime):
        return np.exp(time.meanlog + time.sdlog * draws.normal(rows))
    if isinstance(time, laws.LogLogisticTime):
        return time.scale * (1 / (1 - draws.uniform(rows)) - 1) ** (1 / time.shape)
    assert isinstance(time, laws.GammaTime)
    return _gamma_scale(time) * draws.gamma(time.shape, rows)
