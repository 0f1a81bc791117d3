"""The views of a fit that the app, the command line and Python all show."""

from dataclasses import replace

import pandas as pd

from survtui import text
from survtui.analysis import group_tables, tables, usage
from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import Groups
from survtui.core.fits import Chart, HasDenseFit
from survtui.errors import Failure, InputError
from survtui.files.cohort import Cohort
from survtui.present.plots import Line, Plot, survival_plot
from survtui.present.views import FitView

AFTER_SELECTION = "Intervals and p-values after selection are too optimistic: they ignore the search."
_LINE_WIDTH = 75


def summary(result: Fitted) -> FitView:
    figures = {"Model": result.model, "Rows": f"{result.n:,}", "Events": f"{result.events:,}"}
    figures |= usage.figures(result.cohort)
    if not result.has_intervals:
        figures.pop("Errors", None)
    if result.selected is not None:
        figures["Selected"] = text.listing(result.selected, 50) or "none"
    lines = [""]
    for label, value in (figures | tables.statistics(result)).items():
        if len(f"{lines[-1]}   {label}: {value}") > _LINE_WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]}   {label}: {value}".lstrip()
    if result.importance:
        return FitView(lines, tables.importance_table(result))
    return FitView(lines, tables.coefficient_table(result))


def curve(cohort: Cohort, groups: Groups) -> FitView:
    plot = survival_plot(groups.curves, with_band=True)
    plot.title, plot.x_label = "Kaplan-Meier curve, with its 95% band dotted", cohort.reading.time or "time"
    if groups.has_causes:
        plot.title = "Cumulative incidence, with its 95% band dotted"
        for line in plot.lines:
            assert line.band
            line.y, line.band = 1 - line.y, (1 - line.band[1], 1 - line.band[0])
    lines = text.aligned(group_tables.curve_table(groups)).splitlines()
    if len(groups.names) > 1:
        lines.append(group_tables.test_line(groups))
    lines += groups.entry_notices()
    if groups.has_recurrences:
        lines.append("These follow each subject up to the first event.")
    elif len(groups.data) != len(cohort.data):
        needed = "a time and an event" if groups.names == ["all"] else "a time, an event and a group"
        lines.append(f"From all {len(groups.data):,} rows with {needed}. The fit has {len(cohort.data):,}.")
    return FitView(lines, plot=plot)


def at_time(groups: Groups, time: float) -> FitView:
    return FitView([], group_tables.table_at(groups, time))


def chart(drawn: Chart) -> FitView:
    lines = [Line(name, drawn.x, y) for name, y in drawn.lines.items()]
    if drawn.margin is not None:
        for line in lines:
            line.band = line.y - drawn.margin, line.y + drawn.margin
    return FitView([], plot=Plot(drawn.title, lines, drawn.x_label))


def forest(result: Fitted) -> FitView:
    if not result.has_intervals:
        if result.described.charts:
            return chart(result.described.charts[0])
        return FitView([f"{result.model} has no intervals to draw."])
    ratio_name = result.described.ratio_name
    ratios = result.summary.dropna(subset=ratio_name)
    table = [[row[0], row[3], row[4]] for row in tables.coefficient_table(result) if row[4]]
    table[0][1] = name = ratio_name.replace("_", " ")
    intervals = list(ratios[["lower", ratio_name, "upper"]].itertuples(index=False, name=None))
    warning = [AFTER_SELECTION] if result.selected is not None else []
    return FitView([f"{name.capitalize()}s, on a log scale.", *warning], table, intervals=intervals)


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


def hazards_test(tests: pd.DataFrame) -> FitView:
    advice = "A small p says that the term's effect changes with time."
    return FitView([advice], tables.test_table(tests))
