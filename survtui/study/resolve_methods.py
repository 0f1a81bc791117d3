"""Check one entry of a scenario's methods."""

from contextlib import suppress
from typing import Any

from survtui.core.design import Term, columns_of
from survtui.core.estimates import Estimand
from survtui.core.expressions import parse
from survtui.errors import InputError, StudyError, at_key
from survtui.study import plugins
from survtui.study.binding import bind
from survtui.study.catalog import MODELS, Method, Model, Output
from survtui.study.laws import Randomised
from survtui.study.numbers import number_of, read_table
from survtui.study.resolve_covariates import CovariateSet, check_strata
from survtui.study.resolve_estimands import targets_of
from survtui.study.scenario import ResolvedMethod, Target
from survtui.study.settings import choose
from survtui.text import listing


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
    label: str, table: Any, covariates: CovariateSet, parameters: dict[str, float], estimands: tuple[Estimand, ...]
) -> ResolvedMethod:
    where = f"methods.{label}"
    name, model = model_of(table, where)
    settings = read_table(
        model.settings, {**_with_outside_numbers(table, model, parameters), "model": name}, where, parameters
    )
    if not label.strip() or not label.isprintable():
        raise StudyError(where, "a label cannot be empty or hold control characters")
    with at_key(f"{where}.strata"):
        check_strata(settings.stratified_by(), covariates.variables, covariates.blocks)
    terms = _default_terms(model, settings, covariates)
    if settings.terms is not None:
        with at_key(f"{where}.terms"):
            terms = _terms(settings.terms, covariates, parameters)
    try:
        settings.check_terms([term.name for term in terms])
    except StudyError as error:
        raise StudyError(f"{where}.{error.key}", error.problem) from None
    columns = columns_of(terms)
    if Output.TEST in model.outputs:
        targets = _tested(columns, where)
        if settings.estimate:
            raise StudyError(f"{where}.estimate", f"{name} only tests its term, and estimates nothing")
    else:
        targets = targets_of(where, model, settings, columns, estimands)
        strata = columns_of(term for term in terms if term.name in settings.stratifying_terms())
        targets = tuple(target for target in targets if target.column is None or columns[target.column] not in strata)
    return ResolvedMethod(label, model, settings, terms, targets, len(columns) + settings.hidden_units())


def _with_outside_numbers(table: dict[str, Any], model: Model, parameters: dict[str, float]) -> dict[str, Any]:
    """The settings of another package's class have no schema, so text is a number there if it works out as one."""
    worked_out = dict(table)
    for key, value in table.items():
        if isinstance(value, str) and key not in model.settings.model_fields:
            with suppress(InputError):
                number = number_of(value, parameters)
                worked_out[key] = int(number) if number.is_integer() else number
    return worked_out


def _default_terms(model: Model, settings: Method, covariates: CovariateSet) -> tuple[Term, ...]:
    terms = covariates.default_terms
    if strata := settings.stratified_by():
        terms = tuple(term for term in terms if term.name not in strata)
    if Output.TEST in model.outputs:
        randomised = {block.key for block in covariates.blocks if isinstance(block.settings, Randomised)}
        return tuple(term for term in terms if term.name in randomised) or terms
    return terms


def _terms(texts: list[str], covariates: CovariateSet, parameters: dict[str, float]) -> tuple[Term, ...]:
    terms, variables = {}, covariates.variables
    for text in texts:
        node = parse(text)
        if node.kind == "name" and node.value in variables:
            terms[node] = Term(node.value, node, variables[node.value])
        else:
            terms[node] = Term(text.strip(), bind(text, parameters, variables))
    return tuple(terms.values())


def _tested(columns: list[str], where: str) -> tuple[Target, ...]:
    if len(columns) != 1:
        raise StudyError(
            f"{where}.terms", f"a test takes one term with two values, but this one has {listing(columns) or 'none'}"
        )
    return (Target(Estimand(columns[0], columns[0]), 0),)
