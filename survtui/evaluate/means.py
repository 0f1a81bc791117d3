"""Means of replicates, and their uncertainty. NaN marks a replicate that failed."""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array


def mean_and_mcse(values: Array) -> tuple[Array, Array, Array]:
    """Along the last axis. Also returns how many values there are."""
    valid = ~np.isnan(values)
    count = valid.sum(axis=-1)
    with np.errstate(all="ignore"):
        mean = np.where(valid, values, 0).sum(axis=-1) / count
        squares = (np.where(valid, values - mean[..., None], 0) ** 2).sum(axis=-1)
        return mean, np.where(count > 1, np.sqrt(squares / (count - 1) / count), np.nan), count


def share_mcse(share: float, count: int) -> float:
    if not count:
        return math.nan
    return math.sqrt(share * (1 - share) / count)


def corrected_se(folds: Array, test_ratio: float) -> float:
    """Nadeau and Bengio's correction: resamples of one data set overlap, so more of them do not shrink it to 0."""
    valid = folds[~np.isnan(folds).any(axis=1)].ravel()
    if len(valid) < 2:
        return math.nan
    return math.sqrt((1 / len(valid) + test_ratio) * valid.var(ddof=1))


class Pooled(NamedTuple):
    mean: float
    mcse: float
    fewest: int  # valid replicates in any one scenario


def pooled_mean(values: list[Array], numbers: list[Array]) -> Pooled:
    """The mean of several scenarios' means. `numbers` are the replicates that each scenario's values belong to.

    Scenarios that differ only in a method's settings share their data, so errors are added up
    replicate by replicate, and not as if independent.
    """
    influence = np.zeros(1 + max(each.max(initial=0) for each in numbers))
    means, counts = [], []
    for own, replicates in zip(values, numbers):
        valid = ~np.isnan(own)
        count = int(valid.sum())
        if count < 2:
            return Pooled(math.nan, math.nan, count)
        mean = own[valid].mean()
        influence[replicates[valid]] += (own[valid] - mean) / math.sqrt(count * (count - 1))
        means.append(mean)
        counts.append(count)
    return Pooled(float(np.mean(means)), math.sqrt((influence**2).sum()) / len(values), min(counts))


def t_quantile(df: int) -> float:
    """Student's 97.5% point by Fisher's expansion: within 0.001 from 9 degrees of freedom, without SciPy."""
    return 1.959964 + 2.372272 / df + 2.822499 / df**2 + 2.555850 / df**3
