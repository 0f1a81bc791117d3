"""Each event-time law at risk 0, as its cumulative hazard and the inverse of that."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array

_TABLE_START, _TABLE_STEP, _TABLE_PIECES = -16.0, 1 / 64, 22 * 64


class Baseline(NamedTuple):
    cumulative_hazard: Callable[[Array], Array]
    time_at: Callable[[Array], Array]


def weibull(shape: float, scale: float) -> Baseline:
    if shape == 1:
        return Baseline(lambda t: t / scale, lambda h: scale * h)
    return Baseline(lambda t: (t / scale) ** shape, lambda h: scale * h ** (1 / shape))


def lognormal(meanlog: float, sdlog: float) -> Baseline:
    from scipy.special import log_ndtr, ndtri_exp

    return Baseline(
        lambda t: -log_ndtr((meanlog - np.log(t)) / sdlog),
        lambda h: np.exp(meanlog - sdlog * ndtri_exp(-h)),
    )


def loglogistic(shape: float, scale: float) -> Baseline:
    return Baseline(
        lambda t: np.logaddexp(0, shape * np.log(t / scale)),
        lambda h: scale * np.exp((h + np.log(-np.expm1(-h))) / shape),
    )


def gamma(shape: float, scale: float) -> Baseline:
    from scipy.special import gammainc, gammaincc, gammainccinv, gammaincinv

    far = 600.0  # beyond this the survival function underflows, and its asymptote takes over

    def tail(x: Array) -> Array:
        return x - shape * np.log(x) + math.lgamma(shape) + np.log(x + 1 - shape)

    def cumulative_hazard(t: Array) -> Array:
        x = t / scale
        hazard = -np.log1p(-gammainc(shape, x).clip(0, 0.9))
        late = hazard > 1
        hazard[late] = -np.log(gammaincc(shape, x[late]))
        beyond = (hazard > far) & np.isfinite(x)
        hazard[beyond] = tail(x[beyond])
        return hazard

    def solve(h: Array) -> Array:
        x, late = np.empty(h.shape), h > 1
        x[~late] = gammaincinv(shape, -np.expm1(-h[~late]))
        x[late] = gammainccinv(shape, np.exp(-np.minimum(h[late], far)))
        beyond = (h > far) & np.isfinite(h)
        if beyond.any():
            for _ in range(30):  # Newton's method on the asymptote
                x[beyond] += (h[beyond] - tail(x[beyond])) / (1 + (1 - shape) / x[beyond])
        return np.where(np.isinf(h), np.inf, x)

    @cache
    def table() -> Array:
        """Cubic pieces of log time against log hazard, right to 1e-9 and twenty times as quick as solving."""
        log_h = _TABLE_START + _TABLE_STEP * np.arange(_TABLE_PIECES + 1)
        h = np.exp(log_h)
        x = solve(h).clip(1e-300)
        log_x = np.log(x)
        slope = _TABLE_STEP * np.exp(log_h - h + x - shape * log_x + math.lgamma(shape))
        rise = np.diff(log_x)
        first = slope[:-1]
        last = slope[1:]
        return np.array([log_x[:-1], first, 3 * rise - 2 * first - last, first + last - 2 * rise])

    def time_at(h: Array) -> Array:
        place = (np.log(h) - _TABLE_START) / _TABLE_STEP
        piece = np.nan_to_num(place).clip(0, _TABLE_PIECES - 1).astype(int)
        a, b, c, d = table().take(piece, axis=1)
        part = place - piece
        x = np.exp(a + part * (b + part * (c + part * d)))
        outside = ~((part >= 0) & (part < 1) & (a > -680))
        if outside.any():
            x[outside] = solve(h[outside])
        return scale * x

    return Baseline(cumulative_hazard, time_at)


def gompertz(shape: float, rate: float) -> Baseline:
    if shape == 0:
        return weibull(1, 1 / rate)
    return Baseline(
        lambda t: rate / shape * np.expm1(shape * t), lambda h: np.log1p(np.maximum(shape * h / rate, -1)) / shape
    )


def subdistribution(law: Baseline, incidence: float) -> Baseline:
    """Of an event that only the share `incidence` ever has, at a time from the law."""

    def time_at(h: Array) -> Array:
        share = -np.expm1(-h) / incidence
        never = share >= 1
        return np.where(never, np.inf, law.time_at(-np.log1p(-np.where(never, 0.5, share))))

    return Baseline(lambda t: -np.log1p(incidence * np.expm1(-law.cumulative_hazard(t))), time_at)


def piecewise(breaks: list[float], rates: list[float]) -> Baseline:
    starts, slopes = np.array([0, *breaks]), np.array(rates, float)
    reached = np.concatenate([[0], np.cumsum(slopes[:-1] * np.diff(starts))])

    def cumulative_hazard(t: Array) -> Array:
        piece = np.searchsorted(starts[1:], t, side="right")
        return reached[piece] + slopes[piece] * (np.minimum(t, 1e300) - starts[piece])

    def time_at(h: Array) -> Array:
        piece = np.searchsorted(reached[1:], h)
        return starts[piece] + (h - reached[piece]) / slopes[piece]

    return Baseline(cumulative_hazard, time_at)
