"""Fit one model to a data frame or a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from survtui.analysis import diagnostics, tables, views
from survtui.analysis.estimates import Estimates
from survtui.core.design import Design
from survtui.errors import InputError, StudyError, UnfitData
from survtui.files import examples
from survtui.files.cells import settle_numbers
from survtui.files.cohort import Cohort, build_cohort
from survtui.files.reading import read_bytes, read_table
from survtui.methods.aft import AftFit
from survtui.methods.base import Context, Outcomes, Rows
from survtui.study.catalog import FIT_MODELS, MODELS, SparseCox
from survtui.study.settings import validate
from survtui.text import count, listing, unknown


class FitResult(Estimates):
    """What `survtui.fit` returns. Printing it gives the summary, the forest plot and the Kaplan-Meier curve."""

    def kaplan_meier(self, group: str | None = None) -> pd.DataFrame:
        """The curve with its 95% band, for each value of the column `group`."""
        return tables.curve_frame(diagnostics.curves_by_group(self.table, self.cohort, group))

    def medians(self, group: str | None = None) -> dict[str, float | None]:
        """None stands for "not reached"."""
        return {
            name: curve.median()
            for name, (curve, _) in diagnostics.curves_by_group(self.table, self.cohort, group).items()
        }

    def proportional_hazards(self) -> pd.DataFrame:
        return diagnostics.proportional_hazards(self)

    def beside_dense(self) -> str:
        """A sparse fit next to the Cox model on every covariate."""
        return views.dense_and_sparse(self).as_text(80)

    def as_text(self, group: str | None = None, width: int = 80) -> str:
        parts = [views.summary(self), views.forest(self)] if self.fitted else []
        if self.selected is not None and diagnostics.is_quick_to_fit_whole(self):
            parts.append(views.dense_and_sparse(self))
        parts.append(views.curve(self.table, self.cohort, group))
        return "\n\n".join(
            part.as_text(width) for part in parts if part.plot or len(part.table or ()) > 1 or part is parts[0]
        )

    def __str__(self) -> str:
        return "\n".join([self.as_text(), *self.notices])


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
    try:
        cohort = build_cohort(
            frame,
            time=time,
            event=event,
            event_value=event_value,
            covariates=covariates or [] if model == "kaplan_meier" else covariates,
            categorical=categorical,
        )
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    return fit_cohort(frame, cohort, model, **settings)


def fit_cohort(frame: pd.DataFrame, cohort: Cohort, model: str, **settings: Any) -> FitResult:
    if model not in FIT_MODELS:
        raise InputError(unknown("model", model, FIT_MODELS))
    allowed = [name for name in MODELS[model].settings.model_fields if name not in ("model", "terms")]
    for name in set(settings) - set(allowed):
        raise InputError(f"{name} is not a setting of {model}, which takes {listing(allowed) or 'none'}")
    try:
        checked = validate(MODELS[model].settings, {"model": model, **settings}, "")
        if isinstance(checked, SparseCox):
            checked.check_terms(list(cohort.variables))
    except StudyError as error:
        raise InputError(f"{model}: {error}") from None
    rows = Rows(Design.of_all(cohort.variables), cohort.values, Outcomes(cohort.time, cohort.event))
    result = FitResult(model, cohort, rows, None, list(cohort.notices), frame)
    if model == "kaplan_meier":
        if result.curve.median() is None:
            result.notices.append("The median is not reached: the curve stays above one half.")
        return result
    at_zero = cohort.time == 0
    try:
        result.fitted = fitted = MODELS[model].load()(rows, checked, Context(np.random.default_rng))
    except UnfitData as error:
        if error.status != "time_zero":
            raise
        row = cohort.row_numbers[at_zero & cohort.event][0]
        raise UnfitData(error.status, f'column "{cohort.time_column}", row {row}: {error}') from None

    one_level = [name for name, levels in cohort.variables.items() if levels and len(levels) == 1]
    if dropped := fitted.dropped() + one_level:
        result.notices.append(f"Dropped {listing(dropped, 50)}: constant, or collinear with earlier columns.")
    if isinstance(fitted, AftFit) and at_zero.any():
        result.notices.append(f"Left out {count(int(at_zero.sum()), 'row')} censored at time zero.")
    if references := [f"{name} = {levels[0]}" for name, levels in cohort.variables.items() if levels and levels[1:]]:
        result.notices.append(f"Reference levels: {listing(references, 50)}.")
    if model == "sparse_cox":
        result.notices.append(views.AFTER_SELECTION)
    return result
