"""Turn a cohort, or a model fitted to it, into a study."""

import re
from collections.abc import Sequence
from typing import Any

from survtui.analysis.fitted import Fitted
from survtui.analysis.terms import expanded, level_test
from survtui.core.design import Design, columns_of, plain_terms
from survtui.core.expressions import quote_name
from survtui.core.features import FEATURE_NAMES, Feature
from survtui.core.fits import Mechanism, Simulates
from survtui.core.round_times import round_time
from survtui.editing.draft import Draft
from survtui.errors import InputError, StudyError
from survtui.files.choices import CHOICE_NAMES, METHOD_CHOICES
from survtui.files.cohort import Cohort
from survtui.files.rare_levels import merge_rare_levels
from survtui.simulate.calibration import check_feasible
from survtui.study.catalog import METRICS, MODELS, Output
from survtui.study.loading import parse_study
from survtui.study.schema import AUTO
from survtui.text import listing

_FOLDS = 5
# A level cannot be fitted when one fold holds all its events. With 8 that happens once in 78,000 replicates.
_FEWEST_EVENTS = 8


def _text(tables: dict[str, Any]) -> str:
    draft = Draft("format = 1\n")
    for name, content in tables.items():
        for key, value in content.items() if isinstance(content, dict) else [(None, content)]:
            draft.put((name, key) if key else (name,), value)
    return draft.text


def _data_table(cohort: Cohort, file: str) -> dict[str, Any]:
    table: dict[str, Any] = {"file": file}
    for name in CHOICE_NAMES:
        value = getattr(cohort.reading, name)
        table[name] = list(value) if isinstance(value, tuple) else value
    return table


def comparison_study(cohort: Cohort, file: str, terms: Sequence[str] = ()) -> tuple[str, tuple[str, ...]]:
    """A study that cross-validates several models on the cohort, and notices about what it changes in the data."""
    data = {**_data_table(cohort, file), "folds": _FOLDS}
    merged = merge_rare_levels(cohort, _FEWEST_EVENTS)
    columns = len(columns_of(plain_terms(cohort.variables)))
    is_too_wide = 3 * columns > cohort.data.events
    notices: tuple[str, ...] = ()
    methods: dict[str, Any]
    if is_too_wide or not merged.variables:  # for any unpenalised fit; a penalised one can take rare levels
        methods = {"ridge": {"model": "cox", "ridge": columns}, "kaplan_meier": {"model": "kaplan_meier"}}
    else:
        methods = _unpenalised_methods(cohort)
        notices = merged.notices[len(cohort.notices) :]
    if notices:
        data["merge_below"] = _FEWEST_EVENTS
        notices = (f"Some levels are too rare for {_FOLDS}-fold cross-validation.", *notices)

    methods |= {model: {"model": model} for model in ("sparse_cox", "lasso_cox", "forest", "deepsurv")}
    if cohort.causes:
        methods |= {"fine_gray": {"model": "fine_gray"}, "aalen_johansen": {"model": "aalen_johansen"}}
        methods.pop("kaplan_meier", None)
    methods, metrics = _suited_to(cohort, methods, ["harrell_c", "ibs", "auc_t"])
    methods = _with_terms(methods, expanded(terms, cohort.variables))
    reference = next(iter(methods))
    tables = {
        "title": "Which model suits these data?",
        "description": " ".join(["Compare how well the models predict rows that they were not fitted on.", *notices]),
        "seed": 1,
        "replicates": 20,
        "data": data,
        "methods": methods,
        "evaluate": {
            "metrics": metrics,
            "compare": [[label, reference] for label in methods if label != reference],
        },
    }
    return _text(tables), notices


def _suited_to(cohort: Cohort, methods: dict[str, Any], metrics: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Those that can allow for the cohort's features. Each method gets its strata, weights and clusters."""
    features = cohort.features
    steps = {name: value for name in METHOD_CHOICES if (value := getattr(cohort.reading, name))}
    if "strata" in steps:
        steps["strata"] = list(steps["strata"])
    able = {label: table | steps for label, table in methods.items() if features in MODELS[table["model"]].handles}
    scored = features & ~(Feature.STRATA | Feature.CLUSTERS)
    metrics = [name for name in metrics if scored in METRICS[name].handles]
    if "strata" in steps:  # with which a model ranks the rows, but has no one curve
        metrics = [name for name in metrics if METRICS[name].needs is Output.RISK and not cohort.causes]
    if len(able) < 2 or not metrics or Feature.WEIGHTS in features:  # a study weighs no test rows
        raise InputError(f"models cannot be compared by their predictions on data with {_named(features)}")
    return able, metrics


def _with_terms(methods: dict[str, Any], terms: list[str]) -> dict[str, Any]:
    for table in methods.values():
        model = MODELS[table["model"]]
        if terms and model.uses_covariates and not model.needs_truth:
            table["terms"] = terms
    return methods


def _named(features: Feature) -> str:
    return listing(FEATURE_NAMES[feature] for feature in features)


def _unpenalised_methods(cohort: Cohort) -> dict[str, Any]:
    if (cohort.data.time[cohort.data.event] == 0).any():  # which no model of log time can fit
        others = {"ridge": {"model": "cox", "ridge": 10}, "kaplan_meier": {"model": "kaplan_meier"}}
        return {"cox": {"model": "cox"}, **others}
    return {model: {"model": model} for model in ("cox", "weibull", "lognormal")}


def simulation_study(result: Fitted, file: str) -> str:
    """Simulate outcomes from the fitted model, for covariate rows drawn from the file."""
    if result.is_of_incidence:
        raise InputError(f"a simulation needs a model of each cause's own hazard, such as cox, not {result.model}")
    if not isinstance(result.fitted, Simulates):
        raise InputError(f"a simulation needs a regression model such as cox or weibull, not {result.model}")
    cohort = result.cohort
    if lost := cohort.features & ~Feature.COMPETING:
        raise InputError(f"a simulation cannot be made from a fit with {_named(lost)}. Write its study by hand")
    design = result.rows.design
    if any(term.expression.names() - set(cohort.variables) for term in design.terms):
        raise InputError("a simulation cannot be made from terms that use the time. Write its study by hand")
    has_ended = cohort.data.event | cohort.data.competed
    last = round_time(cohort.data.time.max(), cohort.data.time)
    estimable = _columns_without_rare_levels(cohort)
    effects = [term for term in result.described.log_ratios if term in estimable]
    estimand = AUTO if result.described.ratio_name == "hazard_ratio" else {"measure": "log_time_ratio"}
    models = (result.model, "cox", "truth")
    methods = {model: {"model": model} for model in models if cohort.features in MODELS[model].handles}
    if design.terms != plain_terms(cohort.variables):
        texts = [quote_name(term.name) if term.name in cohort.variables else term.name for term in design.terms]
        methods, effects = _with_terms(methods, texts), []  # a true value is worked out only for a plain covariate
    tables = {
        "title": "A simulation shaped like these data",
        "description": f"Outcomes follow a {result.model} model fitted to the file. How much do more rows help?",
        "seed": 1,
        "replicates": 200,
        "data": {**_data_table(cohort, file), "competing": None},
        "time": _time_table(result),
        "competing": _competing_tables(result),
        "censoring": {"law": "uniform", "fraction": round(1 - float(has_ended.mean()), 3), "end": last},
        "methods": methods,
        "evaluate": {
            "metrics": ["harrell_c", "ibs"],
            "estimate": dict.fromkeys(effects[:3], estimand) or None,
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


def _time_table(result: Fitted) -> dict[str, Any]:
    mechanism = result.fitted.mechanism()
    return {**mechanism.time, "risk": _risk(mechanism, result.rows.design)}


def _competing_tables(result: Fitted) -> dict[str, Any]:
    """The same model, fitted to each other cause."""
    tables = {}
    for code, (value, own) in enumerate(result.of_other_causes.items(), 2):
        name = re.sub(r"\W+", "_", value, flags=re.ASCII).strip("_")
        if not name[:1].isalpha() or name in tables:
            name = f"cause_{name or code}"
        tables[name] = _time_table(own)
    return tables


def _columns_without_rare_levels(cohort: Cohort) -> list[str]:
    """Many samples would give no estimate for the others."""
    merged = merge_rare_levels(cohort, _FEWEST_EVENTS).variables
    return columns_of(plain_terms({name: merged[name] for name in merged if merged[name] == cohort.variables[name]}))


def _risk(mechanism: Mechanism, design: Design) -> str:
    """Centred, like the baseline that goes with it."""
    inputs = []
    for term in design.terms:
        if term.levels:
            inputs += [level_test(term.name, level) for level in term.levels[1:]]
        elif term.expression.kind == "name":
            inputs.append(quote_name(term.name))
        else:
            inputs.append(f"({term.name})")
    parts = [
        f"{value:+.6g} * ({name} {-centre:+.9g})"
        for name, value, centre in zip(inputs, mechanism.risk_coefficients, mechanism.centre)
        if value
    ]
    return " ".join(parts).removeprefix("+") or "0"
