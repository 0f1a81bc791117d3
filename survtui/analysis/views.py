"""The views of a fit that the app, the command line and Python all show."""

from dataclasses import replace

import pandas as pd

from survtui import text
from survtui.analysis import tables
from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import curves_by_group
from survtui.core.fits import HasDenseFit
from survtui.errors import Failure, InputError
from survtui.files.cohort import Cohort
from survtui.present.plots import survival_plot
from survtui.present.views import FitView

AFTER_SELECTION = "Intervals and p-values after selection are too optimistic: they ignore the search."
_LINE_WIDTH = 75


def summary(result: Fitted) -> FitView:
    figures = {"Model": result.model, "Rows": f"{result.n:,}", "Events": f"{result.events:,}"}
    if result.selected is not None:
        figures["Selected"] = text.listing(result.selected, 50) or "none"
    lines = [""]
    for label, value in (figures | tables.statistics(result)).items():
        if len(f"{lines[-1]}   {label}: {value}") > _LINE_WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]}   {label}: {value}".lstrip()
    return FitView(lines, tables.coefficient_table(result))


def curve(cohort: Cohort, group: str | None) -> FitView:
    curves = curves_by_group(cohort, group)
    plot = survival_plot(curves, with_band=True)
    plot.title, plot.x_label = "Kaplan-Meier curve, with its 95% band dotted", cohort.reading.time or "time"
    lines = text.aligned(tables.median_table(curves)).splitlines()
    if (rows := sum(curve.rows for curve in curves.values())) != len(cohort.data):
        needed = "a time, an event and a group" if group else "a time and an event"
        lines.append(f"From all {rows:,} rows with {needed}. The fit has {len(cohort.data):,}.")
    return FitView(lines, plot=plot)


def forest(result: Fitted) -> FitView:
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
