"""Draw covariates. A correlated block is a Gaussian copula over its law."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula
from survtui.simulate.draws import Draws
from survtui.study import laws
from survtui.study.scenario import Scenario


class _Step(NamedTuple):
    settings: laws.Covariate
    members: list[int]  # those of the block that are needed
    place: slice
    formula: Formula | None


class Covariates:
    """Draws every covariate of a scenario, or only those that the `wanted` ones are made from."""

    def __init__(self, scenario: Scenario, wanted: Collection[str] | None = None) -> None:
        needed = set(scenario.variables)
        if wanted is not None:
            needed = set(wanted)
        for block in reversed(scenario.blocks):
            if block.expression and block.names[0] in needed:
                needed |= block.expression.names()
        names = [name for name in scenario.variables if name in needed]
        self.positions = {name: position for position, name in enumerate(names)}
        self._from_file = None
        if scenario.cohort:
            self._from_file = scenario.cohort.data.values[[name in needed for name in scenario.cohort.variables]]
        self._steps = []
        for block in scenario.blocks:
            members = [index for index, name in enumerate(block.names) if name in needed]
            if members:
                first = self.positions[block.names[members[0]]]
                formula = Formula(block.expression, self.positions) if block.expression else None
                self._steps.append(_Step(block.settings, members, slice(first, first + len(members)), formula))

    def draw(self, draws: Draws, rows: int) -> Array:
        """Replicates x covariates x rows."""
        values = np.empty((len(draws), len(self.positions), rows))
        if self._from_file is not None:
            from_file, file_rows = self._from_file.shape
            for own, chosen in zip(values, draws.integers(file_rows, rows)):
                own[:from_file] = self._from_file[:, chosen]
        for settings, members, place, formula in self._steps:
            if formula:
                values[:, place.start] = formula(values)
            else:
                assert isinstance(settings, laws.RandomCovariate)
                _draw_standard(settings, members, draws, values[:, place])
                _transform(settings, values[:, place])
        return values


def _draw_standard(law: laws.RandomCovariate, members: list[int], draws: Draws, out: Array) -> None:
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


def _transform(law: laws.RandomCovariate, out: Array) -> None:
    match law:
        case laws.Bernoulli():
            out[:] = out > 1 - law.p
        case laws.Normal():
            _rescale(out, law.mean, law.sd)
        case laws.Uniform():
            _rescale(out, law.low, law.high - law.low)
        case laws.LogNormal():
            np.exp(law.meanlog + law.sdlog * out, out=out)
        case laws.Exponential():
            out[:] = -np.log1p(-out) / law.rate
        case laws.Categorical():
            bounds = np.cumsum(law.p or [1] * len(law.level_names()))
            out[:] = 1 + np.searchsorted(bounds[:-1] / bounds[-1], out, side="right")


def _rescale(values: Array, shift: float, factor: float) -> None:
    if factor != 1:
        values *= factor
    if shift:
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
