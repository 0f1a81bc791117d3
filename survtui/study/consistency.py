"""Rules that span several tables of a scenario."""

from typing import Any

from survtui import limits
from survtui.errors import StudyError
from survtui.study.catalog import METRICS, Output
from survtui.study.scenario import Scenario
from survtui.study.schema import Data
from survtui.text import unknown


def check_size(rows: int, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise StudyError("covariates", f"their levels make {columns:,} columns; the limit is {limits.COLUMNS:,}")
    if rows * columns > limits.CELLS:
        raise StudyError("data.n", f"{rows:,} rows x {columns:,} columns pass the limit of {limits.CELLS:,}")


def check_kind_of_study(tables: dict[str, Any], data: Data, simulated: bool) -> None:
    if simulated and data.folds:
        raise StudyError("data.folds", "is for a file's own outcomes. With a time table, use data.test")
    if not simulated:
        for key, given in (("data.n", data.n), *((name, tables.get(name)) for name in ("covariates", "censoring"))):
            if given:
                raise StudyError(key, "needs a time table. Without one, the file's own rows and outcomes are used")


def check_together(scenario: Scenario) -> None:
    evaluate, methods = scenario.evaluate, {method.label: method for method in scenario.methods}
    for pair in evaluate.compare:
        if len(set(pair)) != 2 or len(pair) != 2:
            raise StudyError("evaluate.compare", f"each entry is a pair of two different labels, not {pair}")
        for label in set(pair) - set(methods):
            raise StudyError("evaluate.compare", unknown("method", label, methods))
    if scenario.time is None:
        reason = "needs the truth, which only a simulation has. This study resamples real data"
        for name in evaluate.metrics:
            if METRICS[name].needs_truth:
                raise StudyError("evaluate.metrics", f"{name} {reason}")
        if evaluate.estimate:
            raise StudyError("evaluate.estimate", reason)
    elif scenario.time.cure and not (scenario.censoring.law or scenario.censoring.end):
        raise StudyError("time.cure", "the cured never have the event, so add censoring or censoring.end")
    for label, method in methods.items():
        if method.model.needs_truth and scenario.time is None:
            raise StudyError(f"methods.{label}.model", f"{method.settings.model} {reason}")
        if (
            method.settings.model == "cox_draw"
            and scenario.time
            and scenario.time.law not in ("weibull", "exponential")
        ):
            raise StudyError(f"methods.{label}.model", "cox_draw needs Weibull or exponential event times")
    for term in evaluate.estimate:
        if not any(term in method.estimated for method in methods.values()):
            able = [method for method in methods.values() if Output.HAZARD_RATIO in method.model.outputs]
            columns = [column for method in able for part in method.terms for column in part.columns()]
            problem = unknown("term", term, columns) if able else "no method here estimates a log hazard ratio"
            raise StudyError("evaluate.estimate", problem)
    if not evaluate.estimate and not any(
        METRICS[name].needs in method.model.outputs for name in evaluate.metrics for method in methods.values()
    ):
        raise StudyError("evaluate.metrics", "none of these metrics applies to any of the methods")
