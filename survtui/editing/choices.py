"""The values that a field offers, each with a line of help."""

import inspect
from collections.abc import Iterable, Mapping
from itertools import permutations

from pydantic.fields import FieldInfo

from survtui.core.expressions import quote_name
from survtui.editing.declarations import load_plugin_models
from survtui.editing.field_text import pair_text
from survtui.editing.outline import Outline
from survtui.editing.solving import solvable_settings, solvable_stats
from survtui.files.examples import EXAMPLES, PREFIX
from survtui.study import outside
from survtui.study.catalog import METRICS, MODELS
from survtui.study.factors import Key
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS
from survtui.study.settings import Table, choices_of, wording_of

_MOST_METHODS_PAIRED = 20


def law_choices(laws: Mapping[str, type[Table]]) -> dict[str, str]:
    """Each law's name and help."""
    return {name: (inspect.getdoc(law) or "").replace("`", "") for name, law in laws.items()}


def model_choices() -> dict[str, str]:
    """Each model's name and help, with plugins' models and some outside classes."""
    load_plugin_models()
    classes = dict.fromkeys(outside.SUGGESTED, "An outside class. Type any other by its dotted name.")
    return {name: model.help for name, model in MODELS.items()} | classes


def choices_for(key: Key, info: FieldInfo, outline: Outline) -> dict[str, str]:
    match key:
        case ("time", "law") | ("competing", _, "law"):
            return law_choices(TIME_LAWS)
        case ("covariates", _, "law"):
            return law_choices(COVARIATE_LAWS)
        case ("methods", _, "model"):
            return model_choices()
        case ("evaluate", "metrics"):
            return {name: metric.help for name, metric in METRICS.items()}
        case ("solve", "setting"):
            return solvable_settings(outline)
        case ("solve", "stat"):
            return solvable_stats(outline)
        case ("data", "file"):
            return {PREFIX + name: example.description for name, example in EXAMPLES.items()}
    meanings = wording_of(info).meanings
    return {name: meanings.get(name, "") for name in _names_for(key, info, outline)}


def _names_for(key: Key, info: FieldInfo, outline: Outline) -> Iterable[str]:
    match key:
        case ("competing", _, "effect"):  # only the main cause can have a subdistribution
            return ("ph", "aft")
        case ("evaluate", "compare"):
            labels = outline.entries("methods")[:_MOST_METHODS_PAIRED]
            return (pair_text(list(pair)) for pair in permutations(labels, 2))
        case ("solve", "method"):
            return outline.entries("methods")
        case ("solve", "term"):
            return outline.estimands
        case ("data", "time" | "event" | "origin" | "id" | "covariates" | "categorical"):
            return outline.file_columns
        case ("covariates", name, "per" | "by"):
            return outline.covariates(above=name, with_levels=True)
        case ("methods", _, "strata" | "cluster"):
            return outline.covariates(with_levels=True)
        case ("methods", _, "propensity", "of"):
            return map(quote_name, outline.covariates(with_levels=True))
        case ("methods", _, "terms") | ("methods", _, "propensity", "terms"):
            return map(quote_name, outline.covariates())
        case ("methods", _, "force") | ("evaluate", "estimate", _, "of"):
            return outline.covariates()
        case ("methods", _, "cause") | ("evaluate", "estimate", _, "cause"):
            return outline.causes()
    return choices_of(info)
