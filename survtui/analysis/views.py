"""The views of a fit that the app, the command line and Python all show."""

from dataclasses import replace

from survtui import text
from survtui.analysis import charts, group_tables, tables, usage
from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import Groups
from survtui.core.fits import HasDenseFit
from survtui.errors import Failure, InputError
from survtui.files.cohort import Cohort
from survtui.present.views import FitView

AFTER_SELECTION = "Intervals and p-values after selection are too optimistic: they ignore the search."
RESIDUALS_KEY = "Schoenfeld residuals: a level line means an effect that is constant."
_LINE_WIDTH = 75
_MOST_PRINTED_CHARTS = 3


def overall_figures(result: Fitted) -> dict[str, str]:
    figures = {"Model": result.model, "Rows": f"{result.n:,}", "Events": f"{result.events:,}"}
    figures |= usage.figures(result.cohort)
    if not result.has_intervals:
        figures.pop("Errors", None)
    if result.selected is not None:
        figures["Selected"] = text.listing(result.selected, 50) or "none"
    return figures | tables.statistics(result)


def summary(result: Fitted) -> FitView:
    lines = [""]
    for label, value in overall_figures(result).items():
        if len(f"{lines[-1]}   {label}: {value}") > _LINE_WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]}   {label}: {value}".lstrip()
    if result.importance:
        return FitView(lines, tables.importance_table(result))
    return FitView(lines, tables.coefficient_table(result))


def curve_notes(cohort: Cohort, groups: Groups) -> list[str]:
    notes = [group_tables.test_line(groups)] if len(groups.names) > 1 else []
    notes += groups.entry_notices()
    if groups.movers:
        notes.append(
            f"The group changes during follow-up for {text.count(groups.movers, 'subject')}, who count in each group "
            "only while they are in it (Simon and Makuch). So a curve is not the outcome of any fixed set of subjects."
        )
    if cohort.reading.weights:
        notes.append(f'The curves are weighted by "{cohort.reading.weights}". The counts of rows and events are not.')
    if groups.has_recurrences:
        notes.append("These follow each subject up to the first event.")
    elif len(groups.data) != len(cohort.data):
        needed = "a time and an event" if groups.names == ["all"] else "a time, an event and a group"
        notes.append(f"From all {len(groups.data):,} rows with {needed}. The fit has {len(cohort.data):,}.")
    return notes


def curve(cohort: Cohort, groups: Groups) -> FitView:
    lines = text.aligned(group_tables.curve_table(groups)).splitlines()
    return FitView(lines + curve_notes(cohort, groups), charts=[charts.curves(cohort, groups)])


def at_time(groups: Groups, time: float) -> FitView:
    return FitView([], group_tables.table_at(groups, time))


def of_model(result: Fitted) -> FitView:
    """The charts that the model itself offers."""
    return FitView([], charts=list(map(charts.of_model, result.described.charts)))


def forest(result: Fitted) -> FitView:
    if not result.has_forest:
        if result.described.charts:
            return of_model(result)
        return FitView([f"This {result.model} fit has no intervals to draw."])
    chart = charts.forest(result)
    lines = [f"{chart.ratio_name.capitalize()}s, on a log scale.", *result.term_notes]
    if result.selected is not None:
        lines.append(AFTER_SELECTION)
    return FitView(lines, forest=chart)


def dense_and_sparse(sparse: Fitted) -> FitView:
    if not isinstance(sparse.fitted, HasDenseFit):
        raise InputError("only a sparse_cox fit has a dense fit to stand beside")
    lines, fits = ["The dense and the sparse fit, with standard errors in brackets."], {"sparse": sparse}
    try:
        dense = sparse.fitted.dense(sparse.rows)
        fits = {"dense": replace(sparse, fitted=dense), **fits}
    except Failure as failure:
        lines.append(f"There is no dense fit: {failure}.")
    return FitView(lines, tables.side_by_side(fits))


def hazards_test(result: Fitted) -> FitView:
    """With the residuals of the terms that fail it most clearly."""
    tests = result.proportional_hazards()
    view = FitView(["A small p says that the term's effect changes with time."], tables.test_table(tests))
    failing = tests.p.iloc[:-1].loc[lambda p: p < 0.05].sort_values().index
    if len(failing):
        by_term = charts.schoenfeld(result)
        view.charts += [chart for term in failing for chart in by_term[term]][:_MOST_PRINTED_CHARTS]
        view.lines.append(RESIDUALS_KEY)
    return view
