"""Which fields of a form are shown, which are folded away, and which do not apply."""

from typing import Literal

from survtui.core.estimates import CURVE_MEASURES
from survtui.core.features import Feature
from survtui.editing.form_fields import FormField
from survtui.editing.outline import Outline
from survtui.study.catalog import METRICS
from survtui.study.factors import ESTIMANDS, Key

Place = Literal["shown", "folded", "hidden"]

_STEP_FEATURES = {
    "strata": Feature.STRATA,
    "cluster": Feature.CLUSTERS,
    "weights": Feature.WEIGHTS,
    "propensity": Feature.WEIGHTS,
}
# A table takes one setting of each of these sets.
_ALTERNATIVES = {
    "time": {"median", "scale", "rate"},
    "competing": {"median", "scale", "rate"},
    "covariates": {"ar1", "exchangeable"},
    "data": {"test", "folds"},
    "trial": {"spending", "bounds"},
}


def place_of(field: FormField, outline: Outline) -> Place:
    """Whatever is set is shown, even where it is a mistake."""
    if outline.has(*field.key) or field.read(outline.draft):
        return "shown"
    if not applies(field.key, outline):
        return "hidden"
    if field.key[2:] == ("propensity", "of") and outline.estimands and not outline.has("trial"):
        return "shown"  # without a trial, an effect may well be confounded
    if field.is_rare or has_alternative(field.key, outline):
        return "folded"
    if field.key == ("solve", "term") and len(outline.estimands) < 2:
        return "folded"
    return "shown"


def has_alternative(key: Key, outline: Outline) -> bool:
    """Whether another setting is given that cannot go with this one."""
    alternatives = _ALTERNATIVES.get(key[0], set())
    return key[-1] in alternatives and any(outline.has(*key[:-1], other) for other in alternatives - {key[-1]})


def applies(key: Key, outline: Outline) -> bool:
    """Whether the rest of the study gives this setting a meaning."""
    table, name = key[:-1], key[-1]
    match key:
        case ("data", _):
            return _applies_to_data(name, outline)
        case ("covariates", _, "ar1" | "exchangeable"):
            return outline.has(*table, "count")
        case ("time", "incidence"):
            return "subdistribution" in outline.words("time", "effect")
        case ("competing", _, "incidence"):
            return False
        case ("time", _):
            return name == "law" or outline.has("time")
        case ("censoring" | "trial", _) if not outline.is_simulated:
            return False
        case ("censoring", "fraction") if outline.has("trial", "events"):
            return False
        case ("censoring", "time" | "fraction" | "risk"):
            return outline.has("censoring", "law")
        case ("trial", _):
            return _applies_to_trial(name, outline)
        case ("methods", label, "propensity", "terms"):
            return outline.has("methods", label, "propensity")
        case ("methods", label, setting, *_):
            return _applies_to_method(label, setting, outline)
        case ("evaluate", _):
            return _applies_to_evaluation(name, outline)
        case ("solve", _):
            return outline.is_simulated and (name == "setting" or outline.has("solve"))
    return table[:-1] != ESTIMANDS or _applies_to_estimand(table, name, outline)


def _applies_to_data(name: str, outline: Outline) -> bool:
    if name == "n":
        return outline.is_simulated
    if name == "test":
        return outline.has("evaluate", "metrics")
    if name in ("file", "entry"):
        return True
    if name in ("folds", "merge_below", "id", "competing", "event_value", "origin"):
        return not outline.is_simulated
    return outline.has("data", "file")


def _applies_to_trial(name: str, outline: Outline) -> bool:
    if name == "gamma":
        return "hwang_shih_decani" in outline.words("trial", "spending")
    needs = {
        "accrual_breaks": "accrual",
        "accrual_rates": "accrual_breaks",
        "looks": "events",
        "spending": "looks",
        "futility": "looks",
        "bounds": "events",
    }
    return name not in needs or outline.has("trial", needs[name])


def _applies_to_method(label: str, name: str, outline: Outline) -> bool:
    models = outline.models_of(label)  # none for an outside class, which may honour anything
    if name == "cause":
        return bool(outline.causes())
    if name == "entry":
        return outline.has("data", "entry")
    if name == "criterion":
        return not outline.has("methods", label, "size")
    if name == "estimate":
        return bool(outline.estimands) and all(model.estimates for model in models)
    if name in _STEP_FEATURES:
        return all(_STEP_FEATURES[name] in model.handles for model in models)
    return True


def _applies_to_evaluation(name: str, outline: Outline) -> bool:
    if name == "compare":
        return len(outline.entries("methods")) > 1
    if name in ("alpha", "side"):
        return outline.has_tests
    if name == "horizon":
        return any(METRICS[metric].timed for metric in outline.words("evaluate", "metrics") if metric in METRICS)
    if name == "precision":
        return not outline.has("solve")
    return True


def _applies_to_estimand(estimand: Key, name: str, outline: Outline) -> bool:
    measures = outline.words(*estimand, "measure") or {"log_hr"}
    if name == "at":
        return not measures.isdisjoint(CURVE_MEASURES)
    if name == "marginal":
        return not measures.isdisjoint({"log_hr", "log_shr"})
    if name == "cause":
        return bool(outline.causes())
    return True
