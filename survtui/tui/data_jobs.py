"""What the helper process does for the Data screen."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pandas as pd

from survtui import text
from survtui.analysis import diagnostics, fitting, tables, to_study
from survtui.errors import InputError, SurvtuiError
from survtui.files import examples
from survtui.files.cohort import Cohort, build_cohort, default_covariates, guess_column
from survtui.files.columns import event_values, plain_coding
from survtui.results.plots import survival_plot
from survtui.tui.data_choices import Columns, DataChoices, FitView

_LINE_WIDTH = 75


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
    return fitting.fit_cohort(_cohort(choices), model, **choices.settings(model))


def _curves(choices: DataChoices) -> tables.Curves:
    return diagnostics.curves_by_group(_table(choices), _cohort(choices), choices.group)


def summary(choices: DataChoices) -> FitView:
    result = _fit(choices, choices.model)
    lines = [""]
    for label, value in tables.statistics(result):
        if len(f"{lines[-1]}   {label}: {value}") > _LINE_WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]}   {label}: {value}".lstrip()
    return FitView([*lines, *result.notices], tables.coefficient_table(result))


def curve(choices: DataChoices) -> FitView:
    curves = _curves(choices)
    plot = survival_plot({name: each for name, (each, _) in curves.items()}, with_band=True)
    plot.title, plot.x_label = "Kaplan-Meier curve, with its 95% band dotted", choices.time or "time"
    return FitView(text.aligned(tables.median_table(curves)).splitlines(), plot=plot)


def forest(choices: DataChoices) -> FitView:
    result = _fit(choices, choices.model)
    ratios = result.summary.dropna(subset=result.ratio_name)
    headings, *rows = tables.coefficient_table(result)
    table = [[row[0], row[3], row[4]] for row in (headings, *rows) if row[4]]
    intervals = list(ratios[["lower", result.ratio_name, "upper"]].itertuples(index=False, name=None))
    warning = [fitting.AFTER_SELECTION] if result.selected is not None else []
    return FitView(
        [f"{headings[3].capitalize()}s of {result.model}, on a log scale.", *warning], table, intervals=intervals
    )


def dense_and_sparse(choices: DataChoices) -> FitView:
    sparse = _fit(choices, "sparse_cox")
    lines = [
        f"Selected: {text.listing(sparse.selected or ['none'], 30)}. Standard errors are in brackets.",
        fitting.AFTER_SELECTION,
    ]
    fits = {"sparse": sparse}
    try:
        fits = {"dense": _fit(choices, "cox"), **fits}
    except SurvtuiError as error:
        lines.append(f"There is no dense fit: {error}.")
    return FitView(lines, tables.side_by_side(fits))


def _cox_fit(choices: DataChoices) -> fitting.FitResult:
    return _fit(choices, "sparse_cox" if choices.model == "sparse_cox" else "cox")


def hazards_test(choices: DataChoices) -> FitView:
    advice = "A small p-value says that the term's effect changes with time (lifelines' test, on ranks of time)."
    return FitView([advice], tables.test_table(diagnostics.proportional_hazards(_cox_fit(choices))))


def export(choices: DataChoices, to: Path) -> list[Path]:
    result, tests = _fit(choices, choices.model), None
    if "cox" in choices.model and diagnostics.is_quick_to_test(result):
        with suppress(SurvtuiError):
            tests = diagnostics.proportional_hazards(result)
    return tables.export(to, result, _curves(choices), tests)


def comparison_study(choices: DataChoices) -> str:
    cohort = _cohort(choices)
    if not cohort.variables:
        raise InputError("choose at least one covariate first")
    return to_study.comparison_study(cohort, choices.file, choices.event_value)


def simulation_study(choices: DataChoices) -> str:
    return to_study.simulation_study(_fit(choices, choices.model), choices.file, choices.event_value)
