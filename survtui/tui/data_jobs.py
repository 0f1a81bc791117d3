"""What the helper process does for the Data screen."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from survtui import text
from survtui.analysis import fitting, to_study, views
from survtui.analysis.result import FitResult
from survtui.errors import InputError
from survtui.files import examples
from survtui.files.cohort import build_cohort, default_covariates, guess_column
from survtui.files.columns import event_values, plain_coding
from survtui.present.views import FitView
from survtui.tui.data_choices import DEFAULT_MODEL, SPARSE_MODEL, Columns, DataChoices, Roles


def _modified(file: str) -> int:
    """Part of every cache key, so that a file that has changed is read again."""
    return examples.locate(file).stat().st_mtime_ns


@lru_cache(maxsize=1)
def _read(file: str, modified: int) -> pd.DataFrame:
    return fitting.open_table(file)


@dataclass
class _Fit:
    settings: dict[str, Any]
    result: FitResult


class _Analysis:
    """One cohort and the latest fit of each model to it, which the views share."""

    def __init__(self, table: pd.DataFrame, roles: Roles) -> None:
        self.table = table
        self.cohort = build_cohort(
            table,
            time=roles.time,
            event=roles.event,
            event_value=roles.event_value,
            covariates=roles.covariates,
            categorical=roles.categorical,
        )
        self._fits: dict[str, _Fit] = {}

    def fit(self, model: str, settings: dict[str, Any]) -> _Fit:
        if model not in self._fits or self._fits[model].settings != settings:
            self._fits[model] = _Fit(settings, fitting.fit_cohort(self.table, self.cohort, model, **settings))
        return self._fits[model]


@lru_cache(maxsize=1)
def _analysis_of(roles: Roles, modified: int) -> _Analysis:
    return _Analysis(_read(roles.file, modified), roles)


def _analysis(choices: DataChoices) -> _Analysis:
    return _analysis_of(choices.roles, _modified(choices.roles.file))


def _fit(choices: DataChoices, model: str) -> _Fit:
    return _analysis(choices).fit(model, choices.settings_of(model))


def _describe(column: pd.Series) -> str:
    if column.dtype.kind in "iuf":
        description = f"numbers, {column.min():.4g} to {column.max():.4g}"
    else:
        description = f"text: {text.listing(column.dropna().unique(), 3)}"
    missing = int(column.isna().sum())
    if missing:
        description += f", {missing:,} missing"
    return description


def columns(roles: Roles) -> Columns:
    table = _read(roles.file, _modified(roles.file))
    if example := examples.example_named(roles.file):
        time: str | None = roles.time or example.time
        event: str | None = roles.event or example.event
    else:
        time = roles.time or guess_column(table, "time")
        event = roles.event or guess_column(table, "event")
    if roles.covariates is None:
        covariates, _ = default_covariates(table, (time, event))
    else:
        covariates = list(roles.covariates)
    values = event_values(table[event]) if event else []
    described = {str(name): _describe(column) for name, column in table.items()}
    return Columns(len(table), described, time, event, values[:200], plain_coding(values) is not None, covariates)


def summary(choices: DataChoices) -> FitView:
    result = _fit(choices, choices.model).result
    view = views.summary(result)
    view.lines += result.notices
    return view


def curve(choices: DataChoices) -> FitView:
    analysis = _analysis(choices)
    return views.curve(analysis.table, analysis.cohort, choices.group)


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
    return to_study.comparison_study(cohort, choices.roles.file, choices.roles.event_value)


def simulation_study(choices: DataChoices) -> str:
    result = _fit(choices, choices.model).result
    return to_study.simulation_study(result, choices.roles.file, choices.roles.event_value)
