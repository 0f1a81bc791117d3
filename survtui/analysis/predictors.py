"""What a fit needs to know of a new row, and the curve that it then gives."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import Groups
from survtui.analysis.personal_curves import with_personal_curves
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.jumps import OBSERVED_TIME
from survtui.core.rows import Rows
from survtui.errors import InputError
from survtui.files.new_rows import Input, covariate_input, label_input, values_of
from survtui.methods.cause_specific import CauseSpecific
from survtui.methods.curves import CurveFit
from survtui.numerics.product_limit import EVENT_FREE
from survtui.study.catalog import MODELS, Output

_INCIDENCE_STEPS = 3000  # up to this many events, a Cox model's incidence has a step at each
_ROWS_AT_ONCE = 256
_NOBODY = 1e-10  # a chance below which a ratio of incidences is lost in rounding


class NewRows(NamedTuple):
    values: Array  # inputs x rows; NaN where a cell cannot be used
    notes: list[Array]  # a text for each row, mostly empty


class Predictor:
    """Rows that share a `part`, which is a stratum or a group, share a follow-up."""

    inputs: list[Input]
    is_of_incidence: bool

    def read(self, frame: pd.DataFrame) -> NewRows:
        values, notes = np.empty((len(self.inputs), len(frame))), []
        for position, wanted in enumerate(self.inputs):
            values[position], own_notes = values_of(frame[wanted.name], wanted)
            notes.append(own_notes)
        return NewRows(values, notes)

    def problems(self, values: Array) -> Array:
        """For complete rows, why each has no prediction. Mostly empty."""
        return np.full(values.shape[1], "", object)

    def last_times(self, values: Array) -> Array:
        """The end of each row's follow-up."""
        raise NotImplementedError

    def risk(self, values: Array) -> Array | None:
        return None

    def heights(self, values: Array, times: Array) -> Array:
        """Rows x times: the survival, or 1 minus the incidence."""
        raise NotImplementedError

    def event_free(self, values: Array, times: Array) -> Array:
        """Rows x times: the chance of no event of any cause."""
        raise NotImplementedError

    def heights_after(self, values: Array, entries: Array, times: Array) -> Array:
        """The heights of rows that are known to be free of every event at their own entries."""
        heights = self.heights(values, times)
        late = np.flatnonzero(entries > 0)
        for start in range(0, len(late), _ROWS_AT_ONCE):
            rows = late[start : start + _ROWS_AT_ONCE]
            at_entry = self.heights(values[:, rows], entries[rows]).diagonal()[:, None]
            left = self.event_free(values[:, rows], entries[rows]).diagonal()[:, None]
            heights[rows] = (1 - (at_entry - heights[rows]) / np.where(left > _NOBODY, left, np.nan)).clip(0, 1)
        return heights


class GroupPredictor(Predictor):
    """Each row gets the curve of its group."""

    def __init__(self, groups: Groups) -> None:
        self._curves = list(groups.curves.values())
        self.is_of_incidence = groups.has_causes
        self.inputs = []
        if groups.column is not None:
            self.inputs.append(Input.of_levels(groups.column, groups.codes))

    def _positions(self, values: Array) -> Array:
        return values[0].astype(int) - 1 if self.inputs else np.zeros(values.shape[1], int)

    def last_times(self, values: Array) -> Array:
        return np.array([curve.last_time for curve in self._curves])[self._positions(values)]

    def heights(self, values: Array, times: Array) -> Array:
        return np.array([curve.at(times) for curve in self._curves])[self._positions(values)]

    def event_free(self, values: Array, times: Array) -> Array:
        steps = [each.steps.table[EVENT_FREE][np.searchsorted(each.times, times, "right")] for each in self._curves]
        return np.array(steps)[self._positions(values)]


class ModelPredictor(Predictor):
    """With competing causes, a model of the event's own hazard is fitted to each of the others too."""

    def __init__(self, result: Fitted) -> None:
        _require_predictable(result)
        self._fit, self._cohort, self._design = result.fitted, result.cohort, result.rows.design
        self.is_of_incidence = bool(result.cohort.causes)
        fits = [result.fitted]
        if not result.is_of_incidence:
            fits += [other.fitted for other in result.of_other_causes.values()]
        self._of_causes = list(map(with_personal_curves, fits))
        self._curves: CurveFit = self._of_causes[0]
        if len(fits) > 1:
            self._curves = CauseSpecific(self._of_causes, _INCIDENCE_STEPS)
        used = frozenset().union(*(fit.support() for fit in fits))
        self._covariates = [name for name in self._cohort.variables if name in used]
        self._strata = [label_input(self._cohort, name) for name in self._cohort.reading.strata or ()]
        self.inputs = [*(covariate_input(self._cohort, name) for name in self._covariates), *self._strata]
        self._stratum_of = self._known_strata()

    def _known_strata(self) -> dict[tuple[float, ...], int]:
        cohort = self._cohort
        if cohort.data.stratum is None:
            return {}
        strata, first_rows = np.unique(cohort.data.stratum, return_index=True)
        cells = cohort.frame.loc[cohort.row_numbers[first_rows]]
        codes = zip(*(map(each.read, cells[each.name]) for each in self._strata))
        return dict(zip(codes, strata.tolist()))

    def _stratum(self, values: Array) -> Array | None:
        """-1 for a combination that the cohort lacks."""
        if not self._strata:
            return None
        return np.array([self._stratum_of.get(codes, -1) for codes in zip(*values[len(self._covariates) :])], int)

    def _rows(self, values: Array) -> Rows:
        count, names = values.shape[1], list(self._cohort.variables)
        covariates = np.repeat(self._cohort.data.values[:, :1], count, axis=1)  # for those that the model ignores
        covariates[[names.index(name) for name in self._covariates]] = values[: len(self._covariates)]
        time = np.full(count, self._cohort.data.time.max())
        with np.errstate(all="ignore"):
            return Rows(
                self._design, SurvivalData(time, np.zeros(count, bool), covariates, stratum=self._stratum(values))
            )

    def problems(self, values: Array) -> Array:
        rows, problems = self._rows(values), super().problems(values)
        for name, column in zip(self._design.columns, rows.x):
            problems[~np.isfinite(column)] = f"{name} is infinite or undefined"
        if rows.data.stratum is not None:
            problems[rows.data.stratum < 0] = "no fitted row is in this stratum"
        return problems

    def last_times(self, values: Array) -> Array:
        data = self._cohort.data
        if data.stratum is None:
            return np.full(values.shape[1], data.time.max())
        return pd.Series(data.time).groupby(data.stratum).max().loc[self._stratum(values)].to_numpy()

    def risk(self, values: Array) -> Array | None:
        if self._design.changes_with_time:
            return None
        return self._fit.risk(self._rows(values))

    def heights(self, values: Array, times: Array) -> Array:
        parts = np.split(values, range(_ROWS_AT_ONCE, values.shape[1], _ROWS_AT_ONCE), axis=1)
        with np.errstate(divide="ignore", over="ignore"):
            return np.concatenate([self._curves.survival(self._rows(part), times) for part in parts])

    def event_free(self, values: Array, times: Array) -> Array:
        rows = self._rows(values)
        with np.errstate(divide="ignore", over="ignore"):
            return np.prod([each.survival(rows, times) for each in self._of_causes], axis=0)


def _require_predictable(result: Fitted) -> None:
    if Output.SURVIVAL not in MODELS[result.model].outputs:
        raise InputError(f"{result.model} is a test, and predicts nothing. Fit a model such as cox")
    for term in result.rows.design.terms:
        if OBSERVED_TIME in term.expression.names() and OBSERVED_TIME not in result.cohort.variables:
            raise InputError(f'the term "{term.name}" uses the observed time, which a new row does not have yet')
