"""Refuse a method or a metric that would ignore a feature of the data."""

from survtui.core.features import FEATURE_NAMES, Feature
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.errors import StudyError
from survtui.study.catalog import METRICS, MODELS, Metric, Output
from survtui.study.plugins import FIT_ARGUMENTS
from survtui.study.scenario import ResolvedMethod, Scenario
from survtui.text import listing, unknown


def check_features(scenario: Scenario) -> None:
    scored = {name: METRICS[name] for name in scenario.evaluate.metrics if METRICS[name].needs_test_rows}
    for name, metric in scored.items():
        for feature in scenario.features & ~metric.handles:
            able = [other for other, entry in METRICS.items() if entry.needs_test_rows and feature in entry.handles]
            others = f"These can: {listing(able)}" if able else "Use estimands instead"
            raise StudyError("evaluate.metrics", f"{name} cannot score data with {FEATURE_NAMES[feature]}. {others}")
    for estimand, _, _ in scenario.estimands:
        _check_cause(estimand.cause, f"evaluate.estimate.{estimand.name}.cause", scenario.causes)
    for method in scenario.methods:
        _check_cause(method.preparation.cause, f"methods.{method.label}.cause", scenario.causes)
        _check_model(scenario, method)
        for name, metric in scored.items():
            if metric.needs in method.model.outputs and (reason := _why_no_prediction(scenario, method, metric)):
                raise StudyError(f"methods.{method.label}", f"{name} cannot score it, because {reason}")


def _check_cause(cause: str | None, where: str, causes: tuple[str, ...]) -> None:
    if cause is not None and not causes:
        raise StudyError(where, "names a competing cause, and this study has none")
    if cause is not None and cause not in causes:
        raise StudyError(where, unknown("competing cause", cause, causes))


def _check_model(scenario: Scenario, method: ResolvedMethod) -> None:
    where, features = f"methods.{method.label}", scenario.features_of(method)
    if reason := method.settings.refusal(features):
        raise StudyError(where, reason)
    for feature in features & ~method.model.handles:
        if method.model.finds_its_terms and feature in FIT_ARGUMENTS:
            advice = f"Give its fit the argument {FIT_ARGUMENTS[feature]}"
        else:
            able = [name for name, model in MODELS.items() if features in model.handles and not model.needs_truth]
            advice = f"These can: {listing(able)}"
        if feature is Feature.ENTRY:
            advice += ". To ignore the entry times on purpose, set entry = false"
        if feature is Feature.CHANGING and Feature.CHANGING not in scenario.features:
            advice += ". Or give it terms that do not change"
        raise StudyError(where, f"{method.settings.model} cannot honour {FEATURE_NAMES[feature]}. {advice}")
    if Feature.CHANGING in scenario.features:
        for key, is_used in (
            ("entry", method.preparation.ignores_entry),
            ("propensity", method.preparation.propensity),
        ):
            if is_used:
                raise StudyError(f"{where}.{key}", "needs one row for each subject, and this file has several")


def _why_no_prediction(scenario: Scenario, method: ResolvedMethod, metric: Metric) -> str | None:
    if not method.model.uses_covariates:
        used = set()
    else:
        used = {name for term in method.terms for name in term.expression.names()} - set(scenario.variables)
    if TIME in used and not method.model.needs_truth:
        return "its terms change with time, so they are not known when the prediction is made"
    if OBSERVED_TIME in used:
        return "its terms use the observed time, which is what it would predict"
    if method.preparation.cause is not None:
        return "metrics score the main cause, and it is fitted to another"
    needs_baseline = metric.needs is not Output.RISK or Feature.COMPETING in scenario.features
    if method.preparation.strata and needs_baseline:
        return "a model with strata has no one survival curve"
    return None
