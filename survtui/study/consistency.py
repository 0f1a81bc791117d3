"""Rules that span several tables of a scenario."""

import math
from typing import Any

from survtui import limits
from survtui.core.design import columns_of
from survtui.core.estimates import MEASURE_NAMES
from survtui.errors import StudyError
from survtui.study.catalog import METRICS, MODELS, Output
from survtui.study.honouring import check_features
from survtui.study.laws import Time
from survtui.study.scenario import ResolvedMethod, Scenario
from survtui.study.schema import Data
from survtui.study.trial import Trial
from survtui.text import listing, unknown


def check_size(rows: int, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise StudyError("covariates", f"their levels make {columns:,} columns; the limit is {limits.COLUMNS:,}")
    if rows * columns > limits.CELLS:
        raise StudyError("data.n", f"{rows:,} rows x {columns:,} columns pass the limit of {limits.CELLS:,}")


def check_kind_of_study(tables: dict[str, Any], data: Data, simulated: bool) -> None:
    if simulated and data.folds:
        raise StudyError("data.folds", "is for a file's own outcomes. With a time table, use data.test")
    if simulated:
        return
    problem = "needs a time table. Without one, the file's own rows and outcomes are used"
    if data.n:
        raise StudyError("data.n", problem)
    for name in ("covariates", "competing", "censoring", "trial"):
        if tables.get(name):
            raise StudyError(name, problem)


def check_together(scenario: Scenario) -> None:
    _check_pairs(scenario)
    if scenario.time is None:
        _check_without_truth(scenario)
        _check_units(scenario)
    else:
        _check_mechanism(scenario, scenario.time)
    if scenario.trial:
        _check_trial(scenario, scenario.trial)
    check_features(scenario)
    _check_estimands(scenario)
    _check_something_is_scored(scenario)


def _check_pairs(scenario: Scenario) -> None:
    labels = [method.label for method in scenario.methods]
    for pair in scenario.evaluate.compare:
        if len(set(pair)) != 2 or len(pair) != 2:
            raise StudyError("evaluate.compare", f"each entry is a pair of two different labels, not {pair}")
        for label in pair:
            if label not in labels:
                raise StudyError("evaluate.compare", unknown("method", label, labels))


def _check_without_truth(scenario: Scenario) -> None:
    reason = "needs the truth, which only a simulation has. This study resamples real data"
    for name in scenario.evaluate.metrics:
        if METRICS[name].needs_truth:
            raise StudyError("evaluate.metrics", f"{name} {reason}")
    if scenario.evaluate.estimate:
        raise StudyError("evaluate.estimate", reason)
    for method in scenario.methods:
        if method.model.needs_truth or Output.TEST in method.model.outputs:
            raise StudyError(f"methods.{method.label}.model", f"{method.settings.model} {reason}")


def _check_units(scenario: Scenario) -> None:
    assert scenario.cohort
    units = scenario.cohort.units
    if units is not None and units.max() + 1 < (scenario.folds or 2):
        problem = f"the rows of a subject or a cluster stay together, and the file has only {units.max() + 1} of those"
        raise StudyError("data.folds" if scenario.folds else "data.test", problem)


def _check_mechanism(scenario: Scenario, time: Time) -> None:
    if time.effect == "subdistribution" and not scenario.competing:
        raise StudyError("time.effect", "subdistribution needs a cause for everyone else. Add [competing.NAME]")
    all_cure = all(cause.settings.cure for cause in scenario.simulated_causes)
    if all_cure and not (scenario.censoring.law or scenario.censoring.end or scenario.trial):
        raise StudyError("time.cure", "the cured never have the event, so add censoring or censoring.end")
    _check_sample_columns(scenario)
    for method in scenario.methods:
        if method.settings.model == "cox_draw" and time.law not in ("weibull", "exponential"):
            raise StudyError(f"methods.{method.label}.model", "cox_draw needs Weibull or exponential event times")


def _check_sample_columns(scenario: Scenario) -> None:
    has_intervals = bool(scenario.entry or scenario.changing)
    for name, is_taken in (
        ("entry", has_intervals or scenario.trial),
        ("enrolled", has_intervals and scenario.trial),
        ("id", scenario.changing),
    ):
        if is_taken and name in scenario.variables:
            raise StudyError(f"covariates.{name}", "this study's data have a column of that name. Choose another")


def _check_trial(scenario: Scenario, trial: Trial) -> None:
    if trial.events and trial.events > scenario.rows:
        raise StudyError(
            "trial.events", f"{trial.events:,} events are more than the {scenario.rows:,} people of data.n"
        )
    if trial.events and scenario.censoring.fraction is not None:
        raise StudyError(
            "censoring.fraction", "trial.events already sets the share censored. Give the dropout as censoring.time"
        )
    for method in scenario.methods:
        if (trial.looks or trial.bounds) and not method.model.has_normal_z:
            problem = "has no normal z to hold against bounds, so it cannot be monitored at interim looks"
            raise StudyError(f"methods.{method.label}.model", f"{method.settings.model} {problem}")


def _check_estimands(scenario: Scenario) -> None:
    answered = {target.estimand.name for method in scenario.methods for target in method.targets}
    for estimand, _, _ in scenario.estimands:
        if estimand.name in answered:
            continue
        able = [method for method in scenario.methods if estimand.measure in method.model.estimates]
        columns = [column for method in able for column in columns_of(method.terms)]
        if not able:
            models = [name for name, model in MODELS.items() if estimand.measure in model.estimates]
            problem = (
                f"no method here estimates a {MEASURE_NAMES[estimand.measure]}. These models do: {listing(models)}"
            )
        elif estimand.of and estimand.of not in columns:
            problem = unknown("term", estimand.of, dict.fromkeys(columns))
        else:
            problem = f"no method's own estimate names {estimand.name}"
        raise StudyError("evaluate.estimate", problem)


def check_every_method_is_scored(scenario: Scenario) -> None:
    """A method that is on no table would look as if it had been left out, and one that must fail is a mistake."""
    end = min(scenario.censoring.end or math.inf, (scenario.trial and scenario.trial.date) or math.inf)
    for method in scenario.methods:
        for estimand, _ in method.targets:
            if estimand.at and estimand.at > end and not method.model.finds_its_terms:
                problem = (
                    f"{estimand.at:g} is past the end of follow-up at {end:g}, so {method.label} cannot estimate it"
                )
                raise StudyError(f"evaluate.estimate.{estimand.name}.at", problem)
        if _is_scored(scenario, method):
            continue
        metrics = [name for name, metric in METRICS.items() if metric.needs in method.model.outputs]
        options = []
        if method.model.estimates:
            options.append(f"an estimand of one of its terms, with the measure {' or '.join(method.model.estimates)}")
        if metrics:
            options.append(f"a metric such as {metrics[0]}")
        raise StudyError(
            f"methods.{method.label}", f"has nothing to be scored on. Remove it, or add {', or '.join(options)}"
        )


def _is_scored(scenario: Scenario, method: ResolvedMethod) -> bool:
    return bool(method.targets) or any(
        METRICS[name].needs in method.model.outputs for name in scenario.evaluate.metrics
    )


def _check_something_is_scored(scenario: Scenario) -> None:
    if any(_is_scored(scenario, method) for method in scenario.methods):
        return
    if not scenario.evaluate.metrics:
        raise StudyError("evaluate.metrics", 'give a metric such as "harrell_c", or evaluate.estimate')
    raise StudyError("evaluate.metrics", "none of these metrics applies to any of the methods")
