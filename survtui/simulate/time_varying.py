"""The cumulative hazard, and its inverse, when the risk depends on time.

With v = log H0(t), the cumulative hazard is the integral of exp(v + risk) over v, whatever the
baseline. The axis is cut into panels, and on each the integrand is a polynomial through Gauss
nodes. The panels are refined once for a scenario, on sample rows, and then serve every replicate.
"""

import numpy as np
from numpy.polynomial import legendre, polynomial

from survtui.arrays import Array
from survtui.core.baselines import Baseline
from survtui.core.design import Formula

_ORDER = 6
_TOLERANCE = 1e-7  # on a survival probability, in one panel
_MOST_PANELS = 400
_SLICE = 1 << 16  # numbers in one working array, so that it stays in the cache

_NODES = (legendre.leggauss(_ORDER)[0] + 1) / 2
# From the integrand at a panel's nodes to the coefficients of its integral from the panel's start.
_INTEGRAL = polynomial.polyint(np.linalg.inv(np.vander(_NODES, increasing=True)))
_WEIGHTS = _INTEGRAL.sum(axis=0)
_HALF_WEIGHTS = polynomial.polyval(0.5, _INTEGRAL)


class TimeVaryingHazard:
    def __init__(self, baseline: Baseline, risk: Formula, change_times: list[float], sample: Array) -> None:
        self._baseline, self._risk = baseline, risk
        outer = np.geomspace(1, 600, 14)
        limits = np.log(baseline.cumulative_hazard(np.array([1e-150, 1e150]))).clip(-600, 600)
        changes = np.log(baseline.cumulative_hazard(np.array([t for t in change_times if t > 0], float)))
        self._set_edges(self._refined(np.unique(np.r_[-outer, 0, outer, changes].clip(*limits)), sample))

    def _set_edges(self, edges: Array) -> None:
        self._edges, self._widths = edges, np.diff(edges)
        self._at = (edges[:-1, None] + self._widths[:, None] * _NODES).reshape(-1, 1)
        self._times = self._baseline.time_at(np.exp(self._at)).clip(1e-150, 1e150)
        self._at += np.log(np.repeat(self._widths, _ORDER))[:, None]

    def _integrand(self, values: Array) -> Array:
        """Panels x nodes x rows, scaled to panels of width 1."""
        exponent = np.empty((len(self._at), values.shape[1]))
        np.add(self._at, self._risk(values, t=self._times), out=exponent)
        # The clip keeps exp on its fast path, and inf - inf out of the sums.
        return np.exp(exponent.clip(-300, 300, out=exponent), out=exponent).reshape(-1, _ORDER, values.shape[1])

    def _refined(self, edges: Array, sample: Array) -> Array:
        for _ in range(40):
            middles = (edges[:-1] + edges[1:]) / 2
            self._set_edges(np.sort(np.r_[edges, middles]))
            halves = _WEIGHTS @ self._integrand(sample)
            self._set_edges(edges)
            integrand, finer = self._integrand(sample), halves[::2] + halves[1::2]
            error = abs(_HALF_WEIGHTS @ integrand - halves[::2]) + abs(_WEIGHTS @ integrand - finer)
            reached = _before(finer)[:-1]
            # The second part stands for rare rows, with a hundredth of the hazard of those in the sample.
            surviving = np.exp(-reached) + 1e-4 * np.exp(-reached / 100)
            harm = np.nan_to_num(np.minimum(error, 1) * surviving).max(axis=1)
            worst = np.argsort(-harm)[: max(0, _MOST_PANELS - len(middles))]
            split = worst[harm[worst] > max(_TOLERANCE, harm.max() / 30)]
            if not len(split):
                break
            edges = np.unique(np.r_[edges, middles[split]])
        return edges

    def _slices(self, values: Array) -> list[slice]:
        step = max(16, _SLICE // len(self._at))
        return [slice(start, start + step) for start in range(0, values.shape[1], step)]

    def cumulative_hazard(self, values: Array, times: Array) -> Array:
        """Rows x times."""
        at = np.log(self._baseline.cumulative_hazard(times)).clip(self._edges[0], self._edges[-1])
        panel = np.searchsorted(self._edges[1:-1], at)
        partial = polynomial.polyval((at - self._edges[panel]) / self._widths[panel], _INTEGRAL)
        out = np.empty((values.shape[1], len(times)))
        for rows in self._slices(values):
            integrand = self._integrand(values[:, rows])
            within = np.einsum("kt,tkr->tr", partial, integrand[panel])
            out[rows] = (_before(_WEIGHTS @ integrand)[panel] + within.clip(0)).T
        return out

    def time_at(self, values: Array, hazard: Array) -> Array:
        """When each row's cumulative hazard reaches the given value: infinite if never, NaN if undefined."""
        # One replicate of the batch at a time, because BLAS rounds a row by its place in the matrix.
        return np.array(list(map(self._time_in_replicate, values, hazard)))

    def _time_in_replicate(self, values: Array, hazard: Array) -> Array:
        panel = np.empty(len(hazard), int)
        rest = np.empty(len(hazard))
        nodes = np.empty((len(hazard), _ORDER))
        for rows in self._slices(values):
            integrand = self._integrand(values[:, rows])
            before, index = _before(_WEIGHTS @ integrand), np.arange(integrand.shape[2])
            panel[rows] = (before[1:-1] < hazard[rows]).sum(axis=0)
            rest[rows] = hazard[rows] - before[panel[rows], index]
            nodes[rows] = integrand[panel[rows], :, index]
        integral = _INTEGRAL @ nodes.T
        whole, slope = integral.sum(axis=0), polynomial.polyder(integral)
        low = np.zeros(len(rest))
        high = np.ones(len(rest))
        share = (rest / whole).clip(0, 1)
        for _ in range(8):  # Newton's method, held inside a shrinking bracket
            miss = polynomial.polyval(share, integral, tensor=False) - rest
            low, high = np.where(miss < 0, share, low), np.where(miss > 0, share, high)
            step = share - miss / polynomial.polyval(share, slope, tensor=False)
            share = np.where((low <= step) & (step <= high), step, (low + high) / 2)
        times = self._baseline.time_at(np.exp(self._edges[panel] + share * self._widths[panel]))
        return np.where(np.isnan(whole), np.nan, np.where(rest > whole * (1 + 1e-9), np.inf, times))


def _before(panels: Array) -> Array:
    """The integral up to each edge."""
    totals = np.zeros((len(panels) + 1, panels.shape[1]))
    np.cumsum(panels, axis=0, out=totals[1:])
    return totals
