"""A method in words, from its table in the study file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from survtui import text

_MODELS = {
    "cox": "Cox regression",
    "fine_gray": "Fine-Gray regression",
    "weibull": "Weibull regression",
    "exponential": "exponential regression",
    "lognormal": "log-normal regression",
    "loglogistic": "log-logistic regression",
    "gamma": "gamma regression",
    "spline": "Royston-Parmar spline model",
    "sparse_cox": "best-subset Cox regression",
    "lasso_cox": "lasso Cox regression",
    "ann": "neural network for log time",
    "deepsurv": "DeepSurv network",
    "forest": "random survival forest",
    "kaplan_meier": "Kaplan-Meier estimate",
    "aalen_johansen": "Aalen-Johansen estimate",
    "logrank": "log-rank test",
    "maxcombo": "MaxCombo test",
    "truth": "the true model",
    "cox_draw": "a random time around the Cox risk",
}
_CHOICES: dict[tuple[str, object], str] = {
    ("ties", "efron"): "Efron's method for ties",
    ("ties", "breslow"): "Breslow's method for ties",
    ("firth", True): "Firth's correction",
    ("penalty", "cv"): "the penalty chosen by cross-validation",
    ("penalty", "cv_1se"): "the largest penalty within one standard error of the cross-validated best",
    ("criterion", "ebic"): "the size chosen by the extended BIC",
    ("criterion", "bic"): "the size chosen by BIC",
    ("criterion", "cv"): "the size chosen by cross-validation",
    ("hidden", "auto"): "the number of hidden units chosen on held-out rows",
    ("l1", 1): "",
}
_SETTINGS = {
    "ridge": "a ridge penalty of {}",
    "penalty": "a penalty of {}",
    "l1": "an elastic-net mixing weight of {}",
    "folds": "{} folds",
    "force": "{} always kept",
    "size": "{} covariates kept",
    "knots": "{} inner knots",
    "trees": "{} trees",
    "leaf": "at least {} rows in a leaf",
    "features": "{} terms tried at each split",
    "hidden": "{} hidden units",
    "decay": "a weight decay of {}",
    "iterations": "at most {} iterations",
    "modest": "modest weights up to time {}",
}
_STEPS = {
    "cause": "for the competing cause {}",
    "where": "in the rows where {}",
    "strata": "stratified by {}",
    "weights": "weighted by {}",
    "cluster": "its standard errors robust to clustering by {}",
}
_MOST_TERMS = 40
_SAID_APART = ("model", "terms", "estimate", "propensity", "entry", "rho", "gamma", *_STEPS)


def value_text(value: object) -> str:
    if isinstance(value, list):
        return text.joined([value_text(each) for each in value])
    if isinstance(value, dict):
        return ", ".join(f"{key} {value_text(each)}" for key, each in value.items())
    if isinstance(value, float):
        return text.number(value, 5)
    return str(value)


def method_in_words(table: Mapping[str, Any], most_terms: int = _MOST_TERMS) -> str:
    """As in "Cox regression on treated, stratified by centre". Settings that are off go unsaid."""
    model = str(table.get("model", "a model that varies"))
    words = _MODELS.get(model, model)
    if table.get("terms"):
        words += f" on {names_in_words(table['terms'], most_terms)}"
    if model in _MODELS:
        settings = list(filter(None, _settings(table)))
    else:  # an outside model's settings mean what its own manual says
        settings = [f"{key} set to {value_text(value)}" for key, value in table.items() if key not in _SAID_APART]
    if settings:
        words += f", with {text.joined(settings)}"
    return ", ".join([words, *_steps(table)])


def names_in_words(names: Sequence[str] | str, most: int = _MOST_TERMS) -> str:
    """A run of numbered names becomes "x1 to x9"."""
    if isinstance(names, str):
        return names
    runs: list[list[str]] = []
    for name in map(str, names):
        numbered = re.fullmatch(r"([^\W\d]+)(\d+)", name)
        if runs and numbered and runs[-1][-1] == f"{numbered[1]}{int(numbered[2]) - 1}":
            runs[-1].append(name)
        else:
            runs.append([name])
    parts = [part for run in runs for part in (run if len(run) < 3 else [f"{run[0]} to {run[-1]}"])]
    return text.joined(parts, most)


def _settings(table: Mapping[str, Any]) -> Iterator[str]:
    if table.get("rho") or table.get("gamma"):
        yield f"Fleming-Harrington ({value_text(table.get('rho', 0))}, {value_text(table.get('gamma', 0))}) weights"
    unused = set(_SAID_APART)
    if table.get("size"):
        unused.add("criterion")
    if isinstance(table.get("penalty"), int | float):
        unused.add("folds")
    for key, value in table.items():
        if key in unused or not (value or key in ("knots", "l1")):
            continue
        if key == "pairs" and isinstance(value, list):
            pairs = [f"({', '.join(map(value_text, pair))})" for pair in value]
            yield f"the Fleming-Harrington weights {text.joined(pairs)}"
        elif not isinstance(value, list) and (key, value) in _CHOICES:
            yield _CHOICES[key, value]
        else:
            yield _SETTINGS.get(key, f"{key} {{}}").format(value_text(value))


def _steps(table: Mapping[str, Any]) -> Iterator[str]:
    if isinstance(propensity := table.get("propensity"), dict):
        given = names_in_words(propensity.get("terms") or "the other covariates")
        yield f"weighted by the inverse propensity of {propensity.get('of')} given {given}"
    for key, words in _STEPS.items():
        if table.get(key):
            yield words.format(value_text(table[key]))
    if table.get("entry") is False:
        yield "ignoring the entry times"
