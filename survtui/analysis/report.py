"""What the report of a fit says."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from survtui import paths
from survtui.analysis import charts, cohort_table, group_tables, report_methods, report_tables, tables, views
from survtui.files import own_files
from survtui.report import fit_figures
from survtui.report.document import Bullets, Figure, Heading, Paragraph, Part, Table
from survtui.report.writing import write_parts

if TYPE_CHECKING:
    from survtui.analysis.result import FitResult

_MOST_EFFECTS = 40  # in one forest plot
_MOST_RESIDUAL_PLOTS = 12
_MOST_PREDICTIONS = 200
_MOST_INPUTS = 8


def write_fit_report(result: "FitResult", path: Path) -> Path:
    own_files.refuse_input(path, result.inputs)
    return write_parts(report_parts(result), path, paths.PRIVATE)


def report_parts(result: "FitResult") -> Iterator[Part]:
    yield Heading(1, report_methods.title(result))
    yield Heading(2, "Methods")
    yield from map(Paragraph, report_methods.paragraphs(result))
    if result.cohort.variables:
        yield Heading(2, "The cohort")
        yield Table(cohort_table.caption(result.cohort), cohort_table.table(result.cohort))
    yield from _curves(result)
    if result.uses_covariates:
        yield from _model(result)
    if result.tests_hazards:
        yield from _hazards(result)
    if result.predicted:
        yield from _predictions(result)
    if notices := [notice for notice in result.notices if notice not in result.term_notes]:
        yield Heading(2, "Notes")
        yield Bullets(notices)


def _curves(result: "FitResult") -> Iterator[Part]:
    groups = result.groups()
    chart = charts.curves(result.cohort, groups)
    yield Heading(2, "Cumulative incidence" if groups.has_causes else "Survival")
    caption = f"{chart.title}, with its pointwise 95% band and the numbers at risk. Ticks mark censoring."
    yield Figure(caption, fit_figures.curves(chart))
    caption = "The incidence at the end of follow-up." if groups.has_causes else "Median survival."
    yield Table(caption, group_tables.curve_table(groups))
    if notes := views.curve_notes(result.cohort, groups):
        yield Paragraph(" ".join(notes))
    if time := result.time_for_groups(groups):
        yield Table(
            f"Estimates from the curves at time {time:g}, with 95% intervals.", report_tables.table_at(groups, time)
        )


def _model(result: "FitResult") -> Iterator[Part]:
    yield Heading(2, "The model")
    if result.importance:
        yield Table("The importance of each term, out of bag.", tables.importance_table(result))
    elif result.coef:
        yield Table(
            f"Coefficients, on the scale of {result.described.coefficient_scale}.",
            report_tables.coefficient_table(result),
        )
    if result.term_notes:
        yield Paragraph(" ".join(result.term_notes))
    if result.has_forest:
        chart = charts.forest(result)
        caption = f"{chart.ratio_name.capitalize()}s with 95% intervals, on a log scale."
        if len(chart.effects) > _MOST_EFFECTS:
            caption += f" The first {_MOST_EFFECTS} terms are shown."
            chart.effects = chart.effects[:_MOST_EFFECTS]
        yield Figure(caption, fit_figures.forest(chart))
    for plot in map(charts.of_model, result.described.charts):
        yield Figure(f"{plot.title}.", fit_figures.lines(plot))
    yield Table("The fit as a whole.", [["", "Value"], *map(list, views.overall_figures(result).items())])


def _hazards(result: "FitResult") -> Iterator[Part]:
    tests, by_term = result.proportional_hazards(), charts.schoenfeld(result)
    yield Heading(2, "Proportional hazards")
    _, *rows = tables.test_table(tests)
    caption = "Tests that each effect is constant in time. A small p says that it changes."
    yield Table(caption, [["Term", "Chi-squared", "df", "p"], *rows])
    caption = (
        "Scaled Schoenfeld residuals, with a smooth line and its 95% band. Under proportional hazards it follows "
        "the dashed coefficient. The farthest residuals lie outside the panels."
    )
    terms = list(by_term)
    if sum(map(len, by_term.values())) > _MOST_RESIDUAL_PLOTS:
        terms.sort(key=lambda term: tests.p.fillna(1)[term])
        caption += " Those with the smallest p are shown."
    drawn = [chart for term in terms for chart in by_term[term]]
    yield Figure(caption, fit_figures.residuals(drawn[:_MOST_RESIDUAL_PLOTS]))


def _predictions(result: "FitResult") -> Iterator[Part]:
    found = result.predicted
    assert found
    yield Heading(2, "Predictions")
    is_one = len(found.frame) == 1
    caption = " ".join([f"Predictions for {'a new patient' if is_one else 'new rows'}.", *found.meanings])
    if len(found.frame) > _MOST_PREDICTIONS:
        caption += f" These are the first {_MOST_PREDICTIONS} of {len(found.frame):,}."
    table = found.unnamed_table(with_inputs=is_one or len(found.given.columns) <= _MOST_INPUTS)
    if not is_one:
        yield Table(caption, table[: _MOST_PREDICTIONS + 1])
        return
    _, *pairs = zip(*table)
    yield Table(caption, [["", "Value"], *map(list, pairs)])
    chart = result.patient_chart(found)
    yield Figure(
        f"{chart.title} as predicted for that patient, and as observed in all rows.", fit_figures.curves(chart)
    )
