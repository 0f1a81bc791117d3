"""Draw covariates. A correlated block is a Gaussian copula over its law."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.study import laws
from survtui.study.scenario import Scenario


class Covariates:
    """Draws every covariate of a scenario, or only those that the `wanted` ones are made from."""

    def __init__(self, scenario: Scenario, wanted: Collection[str] | None = None) -> None:
        needed = set(scenario.variables if wanted is None else wanted)
        for block in reversed(scenario.blocks):
            if block.expression and block.names[0] in needed:
                needed |= block.expression.names()
        self.positions = {name: row for row, name in enumerate(n for n in scenario.variables if n in needed)}
        self._from_file = None
        if scenario.cohort:
            self._from_file = scenario.cohort.values[[name in needed for name in scenario.cohort.variables]]
        self._steps = []
        for block in scenario.blocks:
            members = [index for index, name in enumerate(block.names) if name in needed]
            if members:
                first = self.positions[block.names[members[0]]]
                formula = Formula(block.expression, self.positions) if block.expression else None
                self._steps.append((block.settings, members, slice(first, first + len(members)), formula))

    def draw(self, rng: np.random.Generator, rows: int) -> Array:
        values = np.empty((len(self.positions), rows))
        if self._from_file is not None:
            values[: len(self._from_file)] = self._from_file[:, rng.integers(self._from_file.shape[1], size=rows)]
        for settings, members, place, formula in self._steps:
            if formula:
                values[place] = formula(values)
            else:
                _draw_block(settings, members, rng, values[place])
        return values


def _draw_block(law: Any, members: list[int], rng: np.random.Generator, out: Array) -> None:
    is_normal = law.law in ("normal", "lognormal")
    if law.ar1 or law.exchangeable:
        _correlated_normals(law, members, rng, out)
        if not is_normal:
            from scipy.special import ndtr

            ndtr(out, out=out)
    elif is_normal:
        rng.standard_normal(out=out)
    else:
        rng.random(out=out)

    if law.law == "bernoulli":
        out[:] = out > 1 - law.p
    elif law.law == "normal":
        _rescale(out, law.mean, law.sd)
    elif law.law == "uniform":
        _rescale(out, law.low, law.high - law.low)
    elif law.law == "lognormal":
        np.exp(law.meanlog + law.sdlog * out, out=out)
    elif law.law == "exponential":
        out[:] = -np.log1p(-out) / law.rate
    else:
        bounds = np.cumsum(law.p or [1] * len(law.level_names()))
        out[:] = 1 + np.searchsorted(bounds[:-1] / bounds[-1], out, side="right")


def _rescale(values: Array, shift: float, factor: float) -> None:
    if factor != 1:
        values *= factor
    if shift:
        values += shift


def _correlated_normals(law: laws.RandomCovariate, members: list[int], rng: np.random.Generator, out: Array) -> None:
    rng.standard_normal(out=out)
    if law.exchangeable:
        out *= math.sqrt(1 - law.exchangeable)
        out += math.sqrt(law.exchangeable) * rng.standard_normal(out.shape[1])
        return
    links = law.ar1 ** np.diff(members)
    out[1:] *= np.sqrt(1 - links**2)[:, None]
    for row, link in enumerate(links.tolist(), 1):
        out[row] += link * out[row - 1]
