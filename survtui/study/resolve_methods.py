"""Check one entry of a scenario's methods."""

from contextlib import suppress
from typing import Any

from survtui.core.design import Term, columns_of
from survtui.core.estimates import Estimand
from survtui.errors import InputError, StudyError, at_key
from survtui.study import plugins
from survtui.study.catalog import MODELS, Model, Output
from survtui.study.laws import Randomised
from survtui.study.numbers import number_of, read_table
from survtui.study.resolve_covariates import CovariateSet
from survtui.study.resolve_estimands import targets_of
from survtui.study.resolve_steps import preparation_of, read_terms
from survtui.study.scenario import ResolvedMethod, Target, WantedTruth
from survtui.study.settings import choose
from survtui.study.steps import Steps
from survtui.text import listing, unknown


def model_of(table: Any, where: str) -> tuple[str, Model]:
    """The model that a method's table names: built in, a plugin's, or a class of another package."""
    name = table.get("model") if isinstance(table, dict) else None
    if isinstance(name, str) and "." in name:
        from survtui.study.outside import describe

        with at_key(f"{where}.model"):
            return name, describe(name, table)
    if str(name) not in MODELS:
        plugins.load_installed()
    name = choose(MODELS, table, "model", where)
    return name, MODELS[name]


def read_method(
    label: str, table: Any, covariates: CovariateSet, parameters: dict[str, float], wanted: tuple[WantedTruth, ...]
) -> ResolvedMethod:
    where = f"methods.{label}"
    name, model = model_of(table, where)
    own, for_steps = _split_keys(table, name, model, where)
    settings = read_table(
        model.settings, {**_with_outside_numbers(own, model, parameters), "model": name}, where, parameters
    )
    if not label.strip() or not label.isprintable():
        raise StudyError(where, "a label cannot be empty or hold control characters")
    steps = read_table(Steps, for_steps, where, parameters)
    preparation = preparation_of(steps, where, covariates, parameters)
    terms = _default_terms(model, steps, covariates)
    if settings.terms is not None:
        with at_key(f"{where}.terms"):
            terms = read_terms(settings.terms, covariates, parameters)
    if settings.estimate is None:
        wanted = _of_cause(wanted, steps.cause, where)
    estimands = tuple(truth.estimand for truth in wanted)
    try:
        settings.check_terms([term.name for term in terms])
    except StudyError as error:
        raise StudyError(f"{where}.{error.key}", error.problem) from None
    columns = columns_of(terms)
    if Output.TEST in model.outputs:
        targets = _tested(columns, where)
        for estimand in estimands:
            if estimand.null and estimand.name == columns[0]:
                problem = f"{name} tests against no difference, and cannot use the margin of the estimand {columns[0]}"
                advice = f'Use cox, or to have both tests rename it: margin = {{ of = "{columns[0]}", null = ... }}'
                raise StudyError(f"{where}.model", f"{problem}. {advice}")
        if settings.estimate:
            raise StudyError(f"{where}.estimate", f"{name} only tests its term, and estimates nothing")
    else:
        targets = targets_of(where, model, settings, columns, estimands)
        strata = columns_of(term for term in terms if term.name in settings.stratifying_terms())
        targets = tuple(target for target in targets if target.column is None or columns[target.column] not in strata)
    return ResolvedMethod(
        label, model, settings, steps, preparation, terms, targets, len(columns) + settings.hidden_units()
    )


def _split_keys(table: dict[str, Any], name: str, model: Model, where: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The model's settings, and the steps. A setting of a plugin or an outside class may have a step's name."""
    own_names = list(model.settings.model_fields)
    if "." in name:
        from survtui.study.outside import parameters_of

        own_names += parameters_of(name)
    own, steps = {}, {}
    for key, value in table.items():
        if key in Steps.model_fields and key not in own_names:
            steps[key] = value
        elif key in own_names or "." in name:
            own[key] = value
        else:
            raise StudyError(f"{where}.{key}", unknown("key", key, [*own_names, *Steps.model_fields]))
    return own, steps


def _of_cause(wanted: tuple[WantedTruth, ...], cause: str | None, where: str) -> tuple[WantedTruth, ...]:
    """Those that a fit of this cause aims at. Failing any, a competing cause's fit is held against reference values."""
    own = tuple(truth for truth in wanted if truth.estimand.cause == cause)
    if own or cause is None:
        return own
    own = tuple(truth for truth in wanted if truth.typed is not None and not (truth.is_checked or truth.estimand.cause))
    if wanted and not own:
        example = f'on_{cause} = {{ of = "x", cause = "{cause}" }}'
        raise StudyError(f"{where}.cause", f"no estimand is about {cause}. Add one, such as {example}")
    return own


def _with_outside_numbers(table: dict[str, Any], model: Model, parameters: dict[str, float]) -> dict[str, Any]:
    """The settings of another package's class have no schema, so text is a number there if it works out as one."""
    worked_out = dict(table)
    for key, value in table.items():
        if isinstance(value, str) and key not in model.settings.model_fields:
            with suppress(InputError):
                number = number_of(value, parameters)
                worked_out[key] = int(number) if number.is_integer() else number
    return worked_out


def _default_terms(model: Model, steps: Steps, covariates: CovariateSet) -> tuple[Term, ...]:
    terms = covariates.default_terms
    if taken := {*steps.strata, steps.cluster, steps.weights} - {None}:
        terms = tuple(term for term in terms if term.name not in taken)
    if Output.TEST in model.outputs:
        randomised = {block.key for block in covariates.blocks if isinstance(block.settings, Randomised)}
        return tuple(term for term in terms if term.name in randomised) or terms
    return terms


def _tested(columns: list[str], where: str) -> tuple[Target, ...]:
    if len(columns) != 1:
        raise StudyError(
            f"{where}.terms", f"a test takes one term with two values, but this one has {listing(columns) or 'none'}"
        )
    return (Target(Estimand(columns[0], columns[0]), 0),)
