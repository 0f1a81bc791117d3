"""Turn a cohort, or a model fitted to it, into a study."""

import math
from typing import Any

import numpy as np

from survtui.analysis.estimates import Estimates
from survtui.core.expressions import quote_name
from survtui.editing.draft import Draft
from survtui.errors import InputError, StudyError
from survtui.files.cohort import Cohort
from survtui.methods.aft import AftFit
from survtui.methods.cox import CoxFit
from survtui.simulate.calibration import check_feasible
from survtui.study.loading import parse_study

_BASELINE_PIECES = 8


def _text(tables: dict[str, Any]) -> str:
    draft = Draft("format = 1\n")
    for name, content in tables.items():
        for key, value in content.items() if isinstance(content, dict) else [(None, content)]:
            draft.put((name, key) if key else (name,), value)
    return draft.text


def _data_table(cohort: Cohort, file: str, event_value: str | None) -> dict[str, Any]:
    columns = {"time": cohort.time_column, "event": cohort.event_column, "event_value": event_value}
    numbered = [name for name, levels in cohort.variables.items() if levels and levels[0].lstrip("-")[:1].isdigit()]
    return {"file": file, **columns, "covariates": list(cohort.variables), "categorical": numbered or None}


def comparison_study(cohort: Cohort, file: str, event_value: str | None) -> str:
    """Cross-validate five models on the cohort's own outcomes."""
    columns = sum(len(levels) - 1 if levels else 1 for levels in cohort.variables.values())
    methods: dict[str, Any] = {
        "cox": {"model": "cox"},
        "weibull": {"model": "weibull"},
        "lognormal": {"model": "lognormal"},
    }
    if 3 * columns > cohort.event.sum():  # too wide for any unpenalised fit
        methods = {"ridge": {"model": "cox", "ridge": columns}, "kaplan_meier": {"model": "kaplan_meier"}}
    elif (cohort.time[cohort.event] == 0).any():  # which no model of log time can fit
        methods = {
            "cox": methods["cox"],
            "ridge": {"model": "cox", "ridge": 10},
            "kaplan_meier": {"model": "kaplan_meier"},
        }
    reference = next(iter(methods))
    methods |= {"sparse_cox": {"model": "sparse_cox"}, "deepsurv": {"model": "deepsurv"}}
    return _text(
        {
            "title": "Which model suits these data?",
            "description": "Compare how well the models predict rows that they were not fitted on.",
            "seed": 1,
            "replicates": 20,
            "data": {**_data_table(cohort, file, event_value), "folds": 5},
            "methods": methods,
            "evaluate": {
                "metrics": ["harrell_c", "ibs", "auc_t"],
                "compare": [[label, reference] for label in methods if label != reference],
            },
        }
    )


def simulation_study(result: Estimates, file: str, event_value: str | None) -> str:
    """Simulate outcomes from the fitted model, for covariate rows drawn from the file."""
    if not result.fitted:
        raise InputError("a simulation needs a regression model, and kaplan_meier has no coefficients")
    cohort, last = result.cohort, float(result.cohort.time.max())
    effects = {term: value for term, value in result.coef.items() if isinstance(result.fitted, CoxFit)}
    methods = {result.model: {"model": result.model}, "cox": {"model": "cox"}, "truth": {"model": "truth"}}
    tables = {
        "title": "A simulation shaped like these data",
        "description": f"Outcomes follow a {result.model} model fitted to the file. How much do more rows help?",
        "seed": 1,
        "replicates": 200,
        "data": _data_table(cohort, file, event_value),
        "time": {**_time_law(result.fitted), "risk": _risk(result.fitted)},
        "censoring": {"law": "uniform", "fraction": round(1 - float(cohort.event.mean()), 3), "end": last},
        "methods": methods,
        "evaluate": {
            "metrics": ["harrell_c", "ibs"],
            "estimate": {term: _short(value) for term, value in list(effects.items())[:3]} or None,
        },
        "vary": {"data.n": [result.n // 2, result.n, 2 * result.n]},
    }
    try:
        check_feasible(parse_study(_text(tables)).scenarios[0])
    except StudyError as error:
        if error.key != "censoring.fraction":
            raise
        tables["censoring"] = {"law": "fixed", "time": last}  # the end of follow-up alone censors enough
    return _text(tables)


def _short(value: float) -> float:
    return float(f"{value:.6g}")


def _quoted(level: str) -> str:
    return f'"{level}"' if "'" in level else f"'{level}'"


def _risk(fitted: CoxFit | AftFit) -> str:
    """Centred, like the baseline that goes with it."""
    coefficients = fitted.coef if isinstance(fitted, CoxFit) else -fitted.coef
    inputs = []
    for term in fitted.design.terms:
        name = quote_name(term.name)
        inputs += [f"({name} == {_quoted(level)})" for level in term.levels[1:]] if term.levels else [name]
    parts = [
        f"{value:+.6g} * ({name} {-centre:+.9g})"
        for name, value, centre in zip(inputs, coefficients, fitted.centre)
        if value
    ]
    return " ".join(parts).removeprefix("+") or "0"


def _time_law(fitted: CoxFit | AftFit) -> dict[str, Any]:
    if isinstance(fitted, AftFit):
        location = fitted.location
        if fitted.law == "lognormal":
            return {"law": "lognormal", "meanlog": _short(location), "sdlog": _short(fitted.scale), "effect": "aft"}
        shape = None if fitted.law == "exponential" else _short(fitted.shape or 1 / fitted.scale)
        return {"law": fitted.law, "shape": shape, "scale": _short(math.exp(location)), "effect": "aft"}
    outcomes = fitted.trained_on
    inner = np.quantile(
        outcomes.time[outcomes.event], np.arange(1, _BASELINE_PIECES) / _BASELINE_PIECES, method="lower"
    )
    edges = np.unique([0, *map(_short, inner[inner < 0.999 * outcomes.time.max()]), outcomes.time.max()])
    hazard, reference = fitted.baseline(edges * (1 + 1e-6))
    hazard[0] = 0
    rates = np.diff(hazard) * math.exp(-reference) / np.diff(edges)
    return {"law": "piecewise", "breaks": edges[1:-1].tolist(), "rates": list(map(_short, rates)), "effect": "ph"}
