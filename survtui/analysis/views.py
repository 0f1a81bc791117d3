"""The views of a fit that the app, the command line and Python all show."""

from dataclasses import replace

import pandas as pd

from survtui import text
from survtui.analysis import diagnostics, tables
from survtui.analysis.estimates import Estimates
from survtui.errors import Failure, InputError
from survtui.files.cohort import Cohort
from survtui.methods import cox
from survtui.present.plots import survival_plot
from survtui.present.views import FitView

AFTER_SELECTION = "Intervals and p-values after selection are too optimistic: they ignore the search."
_LINE_WIDTH = 75


def summary(result: Estimates) -> FitView:
    lines = [""]
    for label, value in [("Model", result.model), *tables.statistics(result)]:
        if len(f"{lines[-1]}   {label}: {value}") > _LINE_WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]}   {label}: {value}".lstrip()
    return FitView(lines, tables.coefficient_table(result))


def curve(frame: pd.DataFrame, cohort: Cohort, group: str | None) -> FitView:
    curves = diagnostics.curves_by_group(frame, cohort, group)
    plot = survival_plot({name: each for name, (each, _) in curves.items()}, with_band=True)
    plot.title, plot.x_label = "Kaplan-Meier curve, with its 95% band dotted", cohort.time_column or "time"
    return FitView(text.aligned(tables.median_table(curves)).splitlines(), plot=plot)


def forest(result: Estimates) -> FitView:
    ratios = result.summary.dropna(subset=result.ratio_name)
    table = [[row[0], row[3], row[4]] for row in tables.coefficient_table(result) if row[4]]
    table[0][1] = name = result.ratio_name.replace("_", " ")
    intervals = list(ratios[["lower", result.ratio_name, "upper"]].itertuples(index=False, name=None))
    warning = [AFTER_SELECTION] if result.selected is not None else []
    return FitView([f"{name.capitalize()}s, on a log scale.", *warning], table, intervals=intervals)


def dense_and_sparse(sparse: Estimates) -> FitView:
    if sparse.selected is None or not isinstance(sparse.fitted, cox.CoxFit):
        raise InputError("only a sparse_cox fit has a dense fit to stand beside")
    lines, fits = ["The dense and the sparse fit, with standard errors in brackets."], {"sparse": sparse}
    try:
        dense = cox.shared_fit(sparse.rows, "efron" if sparse.fitted.efron else "breslow", 0)
        fits = {"dense": replace(sparse, model="cox", fitted=dense), **fits}
    except Failure as failure:
        lines.append(f"There is no dense fit: {failure}.")
    return FitView(lines, tables.side_by_side(fits))


def hazards_test(tests: pd.DataFrame) -> FitView:
    advice = "A small p says that the term's effect changes with time (lifelines' test)."
    return FitView([advice], tables.test_table(tests))
