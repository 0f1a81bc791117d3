"""Check one entry of a scenario's methods."""

from typing import Any

from survtui.core.design import Term, columns_of
from survtui.core.estimates import Estimand
from survtui.core.expressions import parse
from survtui.errors import StudyError, at_key
from survtui.study import plugins
from survtui.study.binding import bind
from survtui.study.catalog import MODELS, Model, Output
from survtui.study.resolve_covariates import Population
from survtui.study.scenario import ResolvedMethod, Target
from survtui.study.settings import choose, validate


def model_of(table: object, where: str) -> tuple[str, Model]:
    """The model that a method's table names: built in, a plugin's, or a class of another package."""
    name = table.get("model") if isinstance(table, dict) else None
    if isinstance(name, str) and "." in name:
        from survtui.study.outside import describe

        with at_key(f"{where}.model"):
            return name, describe(name)
    if str(name) not in MODELS:
        plugins.load_installed()
    name = choose(MODELS, table, "model", where)
    return name, MODELS[name]


def read_method(
    label: str, table: Any, population: Population, parameters: dict[str, float], estimands: tuple[Estimand, ...]
) -> ResolvedMethod:
    where = f"methods.{label}"
    name, model = model_of(table, where)
    settings = validate(model.settings, {**table, "model": name}, where)
    if not label.strip() or not label.isprintable():
        raise StudyError(where, "a label cannot be empty or hold control characters")
    terms = population.default_terms
    if settings.terms is not None:
        with at_key(f"{where}.terms"):
            terms = _terms(settings.terms, population, parameters)
    try:
        settings.check_terms([term.name for term in terms])
    except StudyError as error:
        raise StudyError(f"{where}.{error.key}", error.problem) from None
    columns = columns_of(terms)
    if Output.TEST in model.outputs:
        targets = _tested(columns, where)
    else:
        targets = _estimated(model, columns, estimands)
    return ResolvedMethod(label, model, settings, terms, targets, len(columns) + settings.hidden_units())


def _terms(texts: list[str], population: Population, parameters: dict[str, float]) -> tuple[Term, ...]:
    terms, variables = {}, population.variables
    for text in texts:
        node = parse(text)
        if node.kind == "name" and node.value in variables:
            terms[node] = Term(node.value, node, variables[node.value])
        else:
            terms[node] = Term(text.strip(), bind(text, parameters, variables))
    return tuple(terms.values())


def _tested(columns: list[str], where: str) -> tuple[Target, ...]:
    if len(columns) != 1:
        raise StudyError(f"{where}.terms", f"a test takes one term with two values, not {len(columns)} columns")
    return (Target(Estimand(columns[0], columns[0]), 0),)


def _estimated(model: Model, columns: list[str], estimands: tuple[Estimand, ...]) -> tuple[Target, ...]:
    able = [estimand for estimand in estimands if estimand.measure in model.estimates]
    if not able:
        return ()
    position = {_unspaced(column): index for index, column in enumerate(columns)}
    return tuple(Target(each, position[_unspaced(each.of)]) for each in able if _unspaced(each.of) in position)


def _unspaced(term: str) -> str:
    return term.replace(" ", "")
