"""What the helper process does for the Data screen."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from survtui import text
from survtui.analysis import fitting, to_study, views
from survtui.analysis.groups import Groups
from survtui.analysis.result import FitResult
from survtui.errors import InputError
from survtui.files import examples
from survtui.files.choices import Reading
from survtui.files.cohort import Cohort, build_cohort
from survtui.files.default_covariates import default_covariates
from survtui.files.events import event_values, is_plain
from survtui.files.excel import SheetNeeded
from survtui.files.missing_codes import without_codes
from survtui.files.names import with_columns_found
from survtui.files.outcome import read_outcome
from survtui.files.table import Table
from survtui.files.times import holds_dates
from survtui.present.views import FitView
from survtui.tui.data_choices import DEFAULT_MODEL, SPARSE_MODEL, Columns, DataChoices


def _modified(file: str) -> int:
    """Part of every cache key, so that a file that has changed is read again."""
    return examples.locate(file).stat().st_mtime_ns


@lru_cache(maxsize=1)
def _read(file: str, sheet: str | None, modified: int) -> Table:
    return fitting.open_table(file, Reading(sheet=sheet))


@dataclass
class _Fit:
    settings: dict[str, Any]
    result: FitResult


class _Analysis:
    """One cohort and the latest fit of each model to it, which the views share."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self._fits: dict[str, _Fit] = {}

    def fit(self, model: str, settings: dict[str, Any]) -> _Fit:
        if model not in self._fits or self._fits[model].settings != settings:
            self._fits[model] = _Fit(settings, fitting.fit_cohort(self.cohort, model, settings))
        return self._fits[model]


@lru_cache(maxsize=2)  # a test reads other columns than a regression does
def _analysis_of(file: str, reading: Reading, modified: int) -> _Analysis:
    return _Analysis(build_cohort(_read(file, reading.sheet, modified), reading))


def _analysis(choices: DataChoices) -> _Analysis:
    return _analysis_of(choices.file, choices.reading, _modified(choices.file))


def _fit(choices: DataChoices, model: str) -> _Fit:
    reading = fitting.with_model_covariates(choices.reading, model, choices.group)
    return _analysis(replace(choices, reading=reading)).fit(model, choices.settings_of(model))


def _describe(column: pd.Series) -> str:
    if column.dtype.kind in "iuf":
        description = f"numbers, {column.min():.4g} to {column.max():.4g}"
    else:
        description = f"text: {text.listing(column.dropna().unique(), 3)}"
    missing = int(column.isna().sum())
    if missing:
        description += f", {missing:,} missing"
    return description


def columns(file: str, reading: Reading) -> Columns:
    try:
        table = _read(file, reading.sheet, _modified(file))
    except SheetNeeded as error:
        return Columns(reading, sheets=error.sheets, needed="sheet")
    reading = with_columns_found(examples.with_example_outcome(reading, file), table.frame.columns)
    frame = without_codes(table.frame, reading, [])
    found = Columns(reading, table.sheet, table.sheets, len(frame), needed=_needed(frame, reading))
    found.described = {name: _describe(column) for name, column in frame.items()}
    if reading.event:
        found.event_values = event_values(frame[reading.event])[:200]
    if reading.covariates is not None:
        found.covariates = list(reading.covariates)
        return found
    outcome = None
    if not found.needed:
        with suppress(InputError):  # which the views of the fit will show
            frame, outcome = read_outcome(frame, reading, [])
    found.covariates = default_covariates(frame, reading, outcome).safe
    return found


def _needed(frame: pd.DataFrame, reading: Reading) -> str | None:
    if not reading.time:
        return "time"
    if not reading.origin and holds_dates(frame[reading.time]):
        return "origin"
    if not reading.event:
        return "event"
    if not (reading.event_value or is_plain(frame[reading.event])):
        return "event_value"
    return None


def summary(choices: DataChoices) -> FitView:
    result = _fit(choices, choices.model).result
    view = views.summary(result)
    view.lines += result.notices
    return view


def curve(choices: DataChoices) -> FitView:
    cohort = _analysis(choices).cohort
    return views.curve(cohort, Groups(cohort, choices.group))


def forest(choices: DataChoices) -> FitView:
    return views.forest(_fit(choices, choices.model).result)


def dense_and_sparse(choices: DataChoices) -> FitView:
    view = views.dense_and_sparse(_fit(choices, SPARSE_MODEL).result)
    view.lines.append(views.AFTER_SELECTION)
    return view


def hazards_test(choices: DataChoices) -> FitView:
    fit = _fit(choices, choices.model)
    if not fit.result.can_test_hazards:
        fit = _fit(choices, DEFAULT_MODEL)
    return views.hazards_test(fit.result.proportional_hazards())


def export(choices: DataChoices, to: Path) -> list[Path]:
    return _fit(choices, choices.model).result.export(to, choices.group)


def comparison_study(choices: DataChoices) -> tuple[str, tuple[str, ...]]:
    cohort = _analysis(choices).cohort
    if not cohort.variables:
        raise InputError("choose at least one covariate first")
    return to_study.comparison_study(cohort, choices.file)


def simulation_study(choices: DataChoices) -> str:
    result = _fit(choices, choices.model).result
    return to_study.simulation_study(result, choices.file)
