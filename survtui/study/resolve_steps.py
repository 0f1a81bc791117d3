"""Check a method's terms, and the steps before its model."""

from survtui.core.design import Term, columns_of
from survtui.core.expressions import Node, parse
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.errors import InputError, at_key
from survtui.study.numbers import read_table
from survtui.study.resolve_covariates import CovariateSet, bind_term, check_strata
from survtui.study.steps import Preparation, Propensity, Steps


def read_terms(texts: list[str], covariates: CovariateSet, parameters: dict[str, float]) -> tuple[Term, ...]:
    terms, variables = {}, covariates.variables
    for text in texts:
        node = parse(text)
        if node.kind == "name" and node.value in variables:
            terms[node] = Term(node.value, covariates.inlined(node), variables[node.value])
        else:
            terms[node] = Term(text.strip(), bind_term(text, parameters, covariates))
    return tuple(terms.values())


def preparation_of(steps: Steps, where: str, covariates: CovariateSet, parameters: dict[str, float]) -> Preparation:
    def bound(key: str, text: str | None) -> Node | None:
        if text is None:
            return None
        with at_key(f"{where}.{key}"):
            expression = bind_term(text, parameters, covariates)
            _require_fixed(expression, text, covariates)
        return expression

    with at_key(f"{where}.strata"):
        check_strata(steps.strata, covariates.variables, covariates.blocks)
    if steps.cluster is not None:
        with at_key(f"{where}.cluster"):
            check_strata([steps.cluster], covariates.variables, covariates.blocks)
    propensity: tuple[Term, ...] = ()
    if steps.propensity is not None:
        table = read_table(Propensity, steps.propensity, f"{where}.propensity", parameters)
        with at_key(f"{where}.propensity"):
            propensity = _propensity_terms(table, covariates, parameters)
    return Preparation(
        where=bound("where", steps.where),
        strata=tuple(steps.strata),
        cluster=steps.cluster,
        weights=bound("weights", steps.weights),
        propensity=propensity,
        cause=steps.cause,
        ignores_entry=not steps.entry,
    )


def _require_fixed(expression: Node, text: str, covariates: CovariateSet) -> None:
    if TIME in expression.names() and TIME not in covariates.variables:
        raise InputError(
            f"{text} changes with the time t, but one value for each row is needed here. "
            f"The row's own observed time is called {OBSERVED_TIME}"
        )


def _propensity_terms(table: Propensity, covariates: CovariateSet, parameters: dict[str, float]) -> tuple[Term, ...]:
    [treatment] = read_terms([table.of], covariates, parameters)
    if len(columns_of([treatment])) != 1:
        raise InputError(f'{treatment.name} has more than two levels. Compare it with one, as in {table.of} == "2"')
    own = treatment.expression.names()
    if table.terms is None:
        terms = tuple(term for term in covariates.default_terms if not own & term.expression.names())
    else:
        terms = read_terms(table.terms, covariates, parameters)
    if any(term.expression == treatment.expression for term in terms):
        raise InputError(f"{treatment.name} cannot be among its own terms")
    for term in (treatment, *terms):
        _require_fixed(term.expression, term.name, covariates)
    return (treatment, *terms)
