"""Draw covariates. A correlated block is a Gaussian copula over its law."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula, combined_codes
from survtui.simulate.draws import Draws
from survtui.simulate.per_row import RowSettings
from survtui.simulate.randomisation import assign
from survtui.study import laws
from survtui.study.scenario import Scenario


class _Step(NamedTuple):
    law: laws.Covariate
    settings: RowSettings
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
                if not needed.isdisjoint(block.names):
                    needed |= block.parents()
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
                settings = RowSettings(block.settings, f"covariates.{block.key}", self.positions)
                self._steps.append(
                    _Step(block.settings, settings, members, slice(first, first + len(members)), formula)
                )

    def draw(self, draws: Draws, rows: int, fixed: Mapping[str, float] | None = None) -> Array:
        """Replicates x covariates x rows. A `fixed` covariate has that value before any other is made from it."""
        values = np.empty((len(draws), len(self.positions), rows))
        overrides = {self.positions[name]: value for name, value in (fixed or {}).items() if name in self.positions}

        def override() -> None:
            for position, value in overrides.items():
                values[:, position] = value

        if self._from_file is not None:
            from_file, file_rows = self._from_file.shape
            for own, chosen in zip(values, draws.integers(file_rows, rows)):
                own[:from_file] = self._from_file[:, chosen]
            override()
        for law, settings, members, place, formula in self._steps:
            if formula:
                values[:, place.start] = formula(values)
            elif isinstance(law, laws.Randomised):
                strata = combined_codes([values[:, self.positions[name]] for name in law.by]) if law.by else None
                values[:, place.start] = assign(law, draws.uniform(rows), strata)
            else:
                assert isinstance(law, laws.RandomCovariate)
                _draw_standard(law, members, draws, values[:, place])
                _transform(law, settings, values, values[:, place].swapaxes(0, 1))
            override()
        return values

    def with_value(self, values: Array, name: str, value: Any) -> Array:
        """A copy of covariates x rows with one covariate set, and the derived ones worked out again."""
        changed, position = values.copy(), self.positions[name]
        changed[position] = value
        for step in self._steps:
            if step.formula and step.place.start > position:
                changed[step.place.start] = step.formula(changed)
        return changed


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


def _transform(law: laws.RandomCovariate, settings: RowSettings, values: Array, out: Array) -> None:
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
            out[:] = _levels(settings, setting("p") or [1 / len(law.level_names())] * len(law.level_names()), out)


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
