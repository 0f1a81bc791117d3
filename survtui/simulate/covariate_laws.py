"""The values of one block of covariates. A correlated block is a Gaussian copula over its law."""

import math
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.simulate.draws import Draws
from survtui.simulate.per_row import RowSettings
from survtui.study import laws


def draw_standard(law: laws.RandomCovariate, members: list[int], draws: Draws, out: Array) -> None:
    """Standard normal values for the laws that are built on them, and uniform values for the rest."""
    is_normal = isinstance(law, laws.Normal | laws.LogNormal)
    if law.ar1 or law.exchangeable:
        _correlated_normals(law, members, draws, out)
        if not is_normal:
            from scipy.special import ndtr

            ndtr(out, out=out)
    elif is_normal:
        draws.fill_normal(out)
    else:
        draws.fill_uniform(out)


def transform(law: laws.RandomCovariate, settings: RowSettings, values: Array, out: Array) -> None:
    """From standard values to the law's. `out` is members x replicates x rows, so that a setting broadcasts."""

    def setting(key: str) -> Any:
        return settings.value(key, values)

    match law:
        case laws.Bernoulli():
            out[:] = out > 1 - setting("p")
        case laws.Normal():
            _rescale(out, setting("mean"), setting("sd"))
        case laws.Uniform():
            low, high = setting("low"), setting("high")
            settings.require("high", high > low, "is not above low")
            _rescale(out, low, high - low)
        case laws.LogNormal():
            np.exp(setting("meanlog") + setting("sdlog") * out, out=out)
        case laws.Exponential():
            out[:] = -np.log1p(-out) / setting("rate")
        case laws.Categorical():
            count = len(law.level_names())
            out[:] = _levels(settings, setting("p") or [1 / count] * count, out)


def _levels(settings: RowSettings, shares: list[Any], uniform: Array) -> Array:
    each = np.array(np.broadcast_arrays(*shares))
    bounds = np.cumsum(each, axis=0)
    if bounds.ndim == 1:
        return 1 + np.searchsorted(bounds[:-1] / bounds[-1], uniform, side="right")
    settings.require("p", each >= 0, "has a negative probability")
    settings.require("p", abs(bounds[-1] - 1) <= laws.SUM_TOLERANCE, "does not add up to 1")
    return 1 + np.sum([uniform >= bound / bounds[-1] for bound in bounds[:-1]], axis=0)


def _rescale(values: Array, shift: Any, factor: Any) -> None:
    if np.ndim(factor) or factor != 1:
        values *= factor
    if np.ndim(shift) or shift:
        values += shift


def _correlated_normals(law: laws.RandomCovariate, members: list[int], draws: Draws, out: Array) -> None:
    draws.fill_normal(out)
    if law.exchangeable:
        out *= math.sqrt(1 - law.exchangeable)
        out += math.sqrt(law.exchangeable) * draws.normal(out.shape[-1])[:, None]
        return
    links = law.ar1 ** np.diff(members)
    out[:, 1:] *= np.sqrt(1 - links**2)[:, None]
    # One replicate is indexed without its axis, which matters when there are thousands of short steps.
    chain = out[0] if len(out) == 1 else out.swapaxes(0, 1)
    for member, link in enumerate(links.tolist(), 1):
        chain[member] += link * chain[member - 1]
