"""What the helper process does for the Data screen."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pandas as pd

from survtui import text
from survtui.analysis import diagnostics, fitting, tables, to_study, views
from survtui.errors import InputError, SurvtuiError
from survtui.files import examples
from survtui.files.cohort import Cohort, build_cohort, default_covariates, guess_column
from survtui.files.columns import event_values, plain_coding
from survtui.present.views import FitView
from survtui.tui.data_choices import Columns, DataChoices


@lru_cache(maxsize=1)
def _read(file: str, modified: int) -> pd.DataFrame:
    return fitting.open_table(file)


def _table(choices: DataChoices) -> pd.DataFrame:
    return _read(choices.file, examples.locate(choices.file).stat().st_mtime_ns)


def _describe(column: pd.Series) -> str:
    missing = f", {total:,} missing" if (total := int(column.isna().sum())) else ""
    if column.dtype.kind in "iuf":
        return f"numbers, {column.min():.4g} to {column.max():.4g}{missing}"
    return f"text: {text.listing(column.dropna().unique(), 3)}{missing}"


def columns(choices: DataChoices) -> Columns:
    frame, example = _table(choices), examples.example_named(choices.file)
    time = choices.time or (example.time if example else guess_column(frame, "time"))
    event = choices.event or (example.event if example else guess_column(frame, "event"))
    values = event_values(frame[event]) if event else []
    described = {str(name): _describe(column) for name, column in frame.items()}
    covariates = default_covariates(frame, (time, event))[0] if choices.covariates is None else choices.covariates
    return Columns(len(frame), described, time, event, values[:200], plain_coding(values) is not None, covariates)


def _cohort(choices: DataChoices) -> Cohort:
    roles = {name: getattr(choices, name) for name in ("time", "event", "event_value", "covariates", "categorical")}
    return build_cohort(_table(choices), **roles)


def _fit(choices: DataChoices, model: str) -> fitting.FitResult:
    return fitting.fit_cohort(_table(choices), _cohort(choices), model, **choices.settings(model))


def summary(choices: DataChoices) -> FitView:
    view = views.summary(result := _fit(choices, choices.model))
    view.lines += result.notices
    return view


def curve(choices: DataChoices) -> FitView:
    return views.curve(_table(choices), _cohort(choices), choices.group)


def forest(choices: DataChoices) -> FitView:
    return views.forest(_fit(choices, choices.model))


def dense_and_sparse(choices: DataChoices) -> FitView:
    view = views.dense_and_sparse(_fit(choices, "sparse_cox"))
    view.lines.append(views.AFTER_SELECTION)
    return view


def hazards_test(choices: DataChoices) -> FitView:
    return views.hazards_test(_fit(choices, choices.model if "cox" in choices.model else "cox").proportional_hazards())


def export(choices: DataChoices, to: Path) -> list[Path]:
    result, tests = _fit(choices, choices.model), None
    if "cox" in choices.model and diagnostics.is_quick_to_test(result):
        with suppress(SurvtuiError):
            tests = result.proportional_hazards()
    return tables.export(to, result, result.kaplan_meier(choices.group), tests)


def comparison_study(choices: DataChoices) -> str:
    cohort = _cohort(choices)
    if not cohort.variables:
        raise InputError("choose at least one covariate first")
    return to_study.comparison_study(cohort, choices.file, choices.event_value)


def simulation_study(choices: DataChoices) -> str:
    return to_study.simulation_study(_fit(choices, choices.model), choices.file, choices.event_value)
