"""Fit one model to a data frame or a file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from survtui.analysis import views
from survtui.analysis.result import FitResult
from survtui.core.design import Design
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import InputError, StudyError, UnfitData
from survtui.files import examples
from survtui.files.choices import Reading, texts_of
from survtui.files.cohort import Cohort, build_cohort
from survtui.files.reading import read_bytes, read_table, table_of_frame
from survtui.files.table import Table
from survtui.study.catalog import MODELS, Method, file_models, own_settings
from survtui.study.settings import is_list_of_text, validate
from survtui.text import listing, unknown

_SEED = 1  # of a model that draws random numbers, so that a fit can be repeated


def open_table(source: str | PathLike[str], reading: Reading) -> Table:
    source = os.fspath(source)
    path = examples.locate(source)
    name = source if examples.example_named(source) else str(path)
    return read_table(read_bytes(path), name, reading)


def fit(
    data: pd.DataFrame | str | PathLike[str],
    *,
    time: str | None = None,
    event: str | None = None,
    event_value: object = None,
    origin: str | None = None,
    missing: object = None,
    sheet: str | None = None,
    covariates: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    model: str = "cox",
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> FitResult:
    """Fit one model to a data frame or a file. The model's settings, such as ties or size, are keywords or in `set`."""
    reading = Reading.of(
        time=time,
        event=event,
        event_value=event_value,
        origin=origin,
        missing=missing,
        sheet=sheet,
        covariates=covariates,
        categorical=categorical,
    )
    if not isinstance(model, str) or model not in file_models():
        raise InputError(unknown("model", str(model), file_models()))
    if not isinstance(set, Mapping | None):
        raise InputError('set takes a dictionary of the model\'s settings, such as {"ties": "breslow"}')
    if reading.covariates is None and not MODELS[model].uses_covariates:
        reading = replace(reading, covariates=())
    return fit_cohort(_cohort_of(data, reading), model, {**settings, **(set or {})})


def _cohort_of(data: object, reading: Reading) -> Cohort:
    if isinstance(data, pd.DataFrame):
        return build_cohort(table_of_frame(data, reading), reading)
    if not isinstance(data, str | PathLike):
        raise InputError(f"the data must be a pandas data frame or the path of a file, not a {type(data).__name__}")
    reading = examples.with_example_outcome(reading, os.fspath(data))
    table = open_table(data, reading)
    try:
        return build_cohort(table, reading)
    except InputError as error:
        raise InputError(f"{data}: {error}") from None


def _checked_settings(model: str, settings: Mapping[str, Any], cohort: Cohort) -> Method:
    allowed = own_settings(model)
    given = {"model": model, **settings}
    for name, value in settings.items():
        if name not in allowed:
            raise InputError(f"{name} is not a setting of {model}, which takes {listing(allowed) or 'none'}")
        if is_list_of_text(allowed[name]) and value is not None:
            given[name] = list(texts_of(name, value))
    try:
        checked = validate(MODELS[model].settings, given, "")
        checked.check_terms(list(cohort.variables))
    except StudyError as error:
        raise InputError(f"{model}: {error}") from None
    return checked


def fit_cohort(cohort: Cohort, model: str, settings: Mapping[str, Any]) -> FitResult:
    checked = _checked_settings(model, settings, cohort)
    rows = Rows(Design.of_all(cohort.variables), cohort.data)
    try:
        fitted = MODELS[model].load()(rows, checked, Context(lambda: np.random.default_rng(_SEED)))
    except UnfitData as error:
        if error.status != "time_zero":
            raise
        row = cohort.row_numbers[(cohort.data.time == 0) & cohort.data.event][0]
        raise UnfitData(error.status, f'column "{cohort.reading.time}", row {row}: {error}') from None
    result = FitResult(model, cohort, rows, fitted, list(cohort.notices))
    result.notices += _notices(result)
    return result


def _notices(result: FitResult) -> list[str]:
    if not result.uses_covariates:
        return result.described.notices
    notices = []
    categorical = {name: levels for name, levels in result.cohort.variables.items() if levels}
    dropped = result.described.dropped + [name for name, levels in categorical.items() if len(levels) == 1]
    if dropped:
        notices.append(f"Dropped {listing(dropped, 50)}: constant, or collinear with earlier columns.")
    notices += result.described.notices
    references = [f"{name} = {levels[0]}" for name, levels in categorical.items() if len(levels) > 1]
    if references:
        notices.append(f"Reference levels: {listing(references, 50)}.")
    if result.selected is not None:
        notices.append(views.AFTER_SELECTION)
    return notices
