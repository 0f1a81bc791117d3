"""Fit one model to a data frame or a file."""

from collections.abc import Sequence
from pathlib import Path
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
from survtui.files.cells import settle_numbers
from survtui.files.cohort import Cohort, build_cohort
from survtui.files.reading import read_bytes, read_table
from survtui.study.catalog import MODELS, Method, file_models, own_settings
from survtui.study.settings import validate
from survtui.text import listing, unknown

_SEED = 1  # of a model that draws random numbers, so that a fit can be repeated


def open_table(source: str | Path) -> pd.DataFrame:
    path = examples.locate(str(source))
    return read_table(read_bytes(path), str(source) if examples.example_named(str(source)) else str(path))


def _with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    frame.columns = frame.columns.map(str)
    return frame


def fit(
    data: pd.DataFrame | str | Path,
    *,
    time: str | None = None,
    event: str | None = None,
    event_value: object = None,
    covariates: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    model: str = "cox",
    **settings: Any,
) -> FitResult:
    """Fit one model to a data frame or a file. `settings` are the model's, such as ties or size."""
    if isinstance(data, pd.DataFrame):
        frame, prefix = settle_numbers(_with_text_names(data)), ""
        if frame.columns.has_duplicates or frame.empty:
            raise InputError("the data frame has no rows" if frame.empty else "two columns have the same name")
    else:
        frame, prefix = open_table(data), f"{data}: "
        if example := examples.example_named(str(data)):
            time, event = time or example.time, event or example.event
    if isinstance(covariates, str):
        covariates = [covariates]
    if covariates is None and model in MODELS and not MODELS[model].uses_covariates:
        covariates = []
    try:
        cohort = build_cohort(
            frame,
            time=time,
            event=event,
            event_value=event_value,
            covariates=covariates,
            categorical=categorical,
        )
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    return fit_cohort(frame, cohort, model, **settings)


def _checked_settings(model: str, settings: dict[str, Any], cohort: Cohort) -> Method:
    if model not in file_models():
        raise InputError(unknown("model", model, file_models()))
    allowed = own_settings(model)
    for name in settings:
        if name not in allowed:
            raise InputError(f"{name} is not a setting of {model}, which takes {listing(allowed) or 'none'}")
    try:
        checked = validate(MODELS[model].settings, {"model": model, **settings}, "")
        checked.check_terms(list(cohort.variables))
    except StudyError as error:
        raise InputError(f"{model}: {error}") from None
    return checked


def fit_cohort(frame: pd.DataFrame, cohort: Cohort, model: str, **settings: Any) -> FitResult:
    checked = _checked_settings(model, settings, cohort)
    rows = Rows(Design.of_all(cohort.variables), cohort.data)
    try:
        fitted = MODELS[model].load()(rows, checked, Context(lambda: np.random.default_rng(_SEED)))
    except UnfitData as error:
        if error.status != "time_zero":
            raise
        row = cohort.row_numbers[(cohort.data.time == 0) & cohort.data.event][0]
        raise UnfitData(error.status, f'column "{cohort.time_column}", row {row}: {error}') from None
    result = FitResult(model, cohort, rows, fitted, list(cohort.notices), frame)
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
