"""What the helper process does for the Data screen."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from survtui import text
from survtui.analysis import charts, row_table, tables, terms, to_study, views
from survtui.analysis.export import write_frame
from survtui.analysis.group_tables import chi_squared_text
from survtui.analysis.result import FitResult
from survtui.core.fits import ChiSquaredTest
from survtui.errors import InputError, SurvtuiError
from survtui.files import examples, own_files, roles
from survtui.files.choices import Reading
from survtui.files.default_covariates import default_covariates
from survtui.files.events import event_counts, is_plain
from survtui.files.excel import SheetNeeded
from survtui.files.missing_codes import without_codes
from survtui.files.names import with_columns_found
from survtui.files.outcome import read_outcome
from survtui.files.times import holds_dates
from survtui.present.fit_charts import FitChart
from survtui.present.views import FitView
from survtui.tui import data_fits, data_patient
from survtui.tui.data_choices import DEFAULT_MODEL, SPARSE_MODEL, Columns, DataChoices, PatientField
from survtui.tui.data_fits import fit, kept

_MOST_EVENT_VALUES = 200


def columns(file: str, reading: Reading) -> Columns:
    try:
        table = data_fits.table(file, reading.sheet)
    except SheetNeeded as error:
        return Columns(reading, sheets=error.sheets, needed="sheet")
    reading = with_columns_found(examples.with_example_outcome(reading, file), table.frame.columns)
    frame = without_codes(table.frame, reading, [])
    found = Columns(reading, table.sheet, table.sheets, len(frame), needed=_needed(frame, reading))
    found.described = {str(name): row_table.described(column) for name, column in frame.items()}
    found.possible_times, found.possible_events = roles.possible_times(frame), roles.possible_events(frame)
    if reading.event:
        found.event_values = dict(islice(event_counts(frame[reading.event]).items(), _MOST_EVENT_VALUES))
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


def check_terms(choices: DataChoices) -> None:
    terms.design_of(data_fits.cohort(choices), choices.terms)


@kept
def rows(choices: DataChoices) -> FitView:
    """Also of a file that cannot be fitted yet, since its rows may show why."""
    frame, cohort = data_fits.table(choices.file, choices.reading.sheet).frame, None
    with suppress(SurvtuiError):
        cohort = data_fits.cohort(choices)
    table = row_table.row_table(frame, cohort)
    line = f"{text.count(len(frame), 'row')} and {text.count(len(frame.columns), 'column')}."
    if len(table) <= len(frame):
        line += f" The first {len(table) - 1:,} rows are shown."
    return FitView([f"{line} Left and Right slide the columns."], table)


def _curve_if_any(choices: DataChoices) -> list[FitChart]:
    try:
        return [charts.curves(data_fits.cohort(choices), data_fits.groups(choices))]
    except SurvtuiError:  # which the Curve view will show
        return []


@kept
def summary(choices: DataChoices) -> FitView:
    result = fit(choices)
    view = views.summary(result)
    view.lines += [*result.notices, "c compares models on these data, s simulates from this fit, e exports it."]
    view.spare_headings = ("z", "se")
    view.extras = _curve_if_any(choices)
    if result.has_forest:
        view.extras.append(charts.forest(result))
    return view


@kept
def curve(choices: DataChoices) -> FitView:
    view = views.curve(data_fits.cohort(choices), data_fits.groups(choices))
    if not choices.group:
        view.lines.append("g draws a curve for each group, and tests them.")
    return view


@kept
def at_time(choices: DataChoices) -> FitView:
    if not choices.at:
        raise InputError("Press a to choose a time, and see each group's survival and restricted mean then.")
    groups = data_fits.groups(choices)
    view, chart = views.at_time(groups, choices.at), charts.curves(data_fits.cohort(choices), groups)
    view.lines.append("These come from the curves, and adjust for nothing. a changes the time, and g the groups.")
    view.extras.append(replace(chart, marked_time=choices.at))
    return view


@kept
def forest(choices: DataChoices) -> FitView:
    return views.forest(fit(choices))


@kept
def dense_and_sparse(choices: DataChoices) -> FitView:
    sparse = fit(choices, SPARSE_MODEL)
    view = views.dense_and_sparse(sparse)
    view.lines.append(views.AFTER_SELECTION)
    if sparse.has_forest:
        view.extras.append(charts.forest(sparse))
    return view


@kept
def hazards_test(choices: DataChoices) -> FitView:
    """A term of several coefficients gets a row for each, so that the cursor reaches every chart."""
    result, lines = fit(choices), [views.RESIDUALS_KEY]
    if not result.can_test_hazards:
        result = fit(choices, DEFAULT_MODEL)
        lines.append(f"This is of a Cox model, since {choices.model} has no such test.")
    found = result.proportional_hazards()
    *_, overall = found.itertuples(index=False)
    headings, *tests, _ = tables.test_table(found)
    lines.insert(0, f"All the terms together: {chi_squared_text(ChiSquaredTest(*overall))}.")
    view, table = FitView(lines), [headings]
    for test, own in zip(tests, charts.schoenfeld(result).values()):
        table.append(test)
        view.chart_of_row.append(len(view.charts))
        if len(own) > 1:
            table += [[f"  {chart.smooth.name}", "", "", ""] for chart in own]
            view.chart_of_row += range(len(view.charts), len(view.charts) + len(own))
        view.charts += own
    view.table = table
    return view


def patient_fields(choices: DataChoices) -> list[PatientField]:
    """The last is the time."""
    result = fit(choices)
    return [*data_patient.fields(result, choices), data_patient.time_field(result, choices)]


@kept
def patient(choices: DataChoices) -> FitView:
    return data_patient.view(fit(choices), choices)


def _whole_fit(choices: DataChoices) -> FitResult:
    result = fit(choices)
    whole = replace(
        result, group=choices.group, at=choices.at, source=Path(choices.file).name, inputs=[Path(choices.file)]
    )
    if choices.patient:
        whole.predicted = data_patient.predicted(result, choices)
    return whole


def check_new_rows(choices: DataChoices, file: str) -> None:
    fit(choices).predictions_for(file, choices.at)


def write_predictions(choices: DataChoices, file: str, to: Path) -> list[str]:
    """Returns the notices."""
    found = fit(choices).predictions_for(file, choices.at)
    own_files.refuse_input(to, [Path(choices.file), Path(file)])
    write_frame(to, found.frame)
    return found.notices


def report(choices: DataChoices, to: Path) -> None:
    """The user has agreed to replace whatever is there."""
    from survtui.analysis.report import write_fit_report  # matplotlib is slow to import

    write_fit_report(_whole_fit(choices), to)


def export(choices: DataChoices, to: Path) -> list[Path]:
    return replace(fit(choices), inputs=[Path(choices.file)]).export(to, choices.group)


def comparison_study(choices: DataChoices) -> tuple[str, tuple[str, ...]]:
    cohort = data_fits.cohort(choices)
    if not cohort.variables:
        raise InputError("choose at least one covariate first")
    return to_study.comparison_study(cohort, choices.file, choices.terms)


def simulation_study(choices: DataChoices) -> str:
    return to_study.simulation_study(fit(choices), choices.file)
