"""Draw a scenario's covariates, each block after those that it is made from."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Formula, combined_codes, positions_of
from survtui.simulate.covariate_laws import draw_standard, transform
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
    per: str | None


class Covariates:
    """Draws every covariate of a scenario's data sets, or only those that the `wanted` ones are made from.

    The latter rows stand for the whole population, so they share no values: each is from a group of its own.
    """

    def __init__(self, scenario: Scenario, wanted: Collection[str] | None = None) -> None:
        needed = set(scenario.variables)
        if wanted is not None:
            needed = set(wanted)
            for block in reversed(scenario.blocks):
                if not needed.isdisjoint(block.names):
                    needed |= block.parents()
        self.positions = positions_of(name for name in scenario.variables if name in needed)
        self._from_file = None
        if scenario.cohort:
            self._from_file = scenario.cohort.data.values[[name in needed for name in scenario.cohort.variables]]
        self._steps = []
        self._changing = []
        self._group_sizes = {b.key: b.settings.size for b in scenario.blocks if isinstance(b.settings, laws.Groups)}
        for block in scenario.blocks:
            members = [index for index, name in enumerate(block.names) if name in needed]
            if not members:
                continue
            first = self.positions[block.names[members[0]]]
            formula = Formula(block.expression, self.positions) if block.expression else None
            if formula and block.is_changing:
                self._changing.append((first, formula))
                continue
            settings = RowSettings(block.settings, f"covariates.{block.key}", self.positions)
            per = None
            if wanted is None and isinstance(block.settings, laws.DrawnCovariate):
                per = block.settings.per
            place = slice(first, first + len(members))
            self._steps.append(_Step(block.settings, settings, members, place, formula, per))

    def draw(
        self, draws: Draws, rows: int, fixed: Mapping[str, float] | None = None, earlier: Array | None = None
    ) -> Array:
        """Replicates x covariates x rows, with 0 in the covariates that change with time.

        A `fixed` covariate has that value before any other is made from it. With the `earlier` rows of the same data
        sets, groups are new ones, and a level that they have met keeps the values that were drawn for it.
        """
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
        for position, _ in self._changing:
            values[:, position] = 0
        for step in self._steps:
            if step.formula:
                values[:, step.place.start] = step.formula(values)
            elif isinstance(step.law, laws.Groups):
                values[:, step.place.start] = np.arange(rows) // step.law.size + 1
                if earlier is not None:
                    values[:, step.place] += earlier[:, step.place, -1:]
            elif step.per is None:
                self._fill(step, draws, values)
            elif step.per in self._group_sizes:
                self._fill_groups(step, self._group_sizes[step.per], draws, values)
            else:
                self._fill_levels(step, self.positions[step.per], draws, values, earlier)
            override()
        return values

    def _fill(self, step: _Step, draws: Draws, values: Array) -> None:
        law, out = step.law, values[:, step.place]
        if isinstance(law, laws.Randomised):
            strata = combined_codes([values[:, self.positions[name]] for name in law.by]) if law.by else None
            out[:, 0] = assign(law, draws.uniform(values.shape[-1]), strata)
        else:
            assert isinstance(law, laws.RandomCovariate)
            draw_standard(law, step.members, draws, out)
            transform(law, step.settings, values, out.swapaxes(0, 1))

    def _fill_groups(self, step: _Step, size: int, draws: Draws, values: Array) -> None:
        first_rows = values[..., ::size].copy()
        self._fill(step, draws, first_rows)
        values[:, step.place] = first_rows[:, step.place].take(np.arange(values.shape[-1]) // size, axis=-1)

    def _fill_levels(self, step: _Step, per: int, draws: Draws, values: Array, earlier: Array | None) -> None:
        """One replicate at a time, because each may meet other levels."""
        for replicate, own in enumerate(values):
            met = own
            if earlier is not None:
                met = np.concatenate([earlier[replicate], own], axis=1)
            start = met.shape[1] - own.shape[1]
            _, first, level = np.unique(met[per], return_index=True, return_inverse=True)
            first_rows, is_new = met[:, first], first >= start
            if is_new.any():
                new = np.ascontiguousarray(first_rows[None, :, is_new])
                self._fill(step, draws.part(replicate), new)
                first_rows[:, is_new] = new[0]
            own[step.place] = first_rows[step.place, level[start:]]

    def at_time(self, values: Array, time: Array) -> Array:
        """With each covariate that changes as it is at the row's own time."""
        if not self._changing:
            return values
        values = values.copy()
        for position, formula in self._changing:
            values[..., position, :] = formula(values, t=time)
        return values

    def with_value(self, values: Array, name: str, value: Any) -> Array:
        """A copy of covariates x rows with one covariate set, and the derived ones worked out again."""
        changed, position = values.copy(), self.positions[name]
        changed[position] = value
        for step in self._steps:
            if step.formula and step.place.start > position:
                changed[step.place.start] = step.formula(changed)
        return changed
