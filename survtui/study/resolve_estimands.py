"""Check the entries of `evaluate.estimate`, and say which of them each method answers."""

from typing import Any

from survtui.core.estimates import CURVE_MEASURES, Estimand
from survtui.errors import StudyError, at_key
from survtui.study.catalog import Model
from survtui.study.method_settings import Method
from survtui.study.numbers import number_of, read_table
from survtui.study.scenario import Target, WantedTruth
from survtui.study.schema import AUTO, EstimandTable
from survtui.text import listing, unknown


def read_estimand(name: str, entry: Any, parameters: dict[str, float]) -> WantedTruth:
    where = f"evaluate.estimate.{name}"
    if not isinstance(entry, dict):
        return WantedTruth(Estimand(name, name), _typed(entry, where, parameters), is_checked=True)
    table = read_table(EstimandTable, entry, where, parameters)
    of = table.of
    if of is None and table.measure not in CURVE_MEASURES:
        of = name
    estimand = Estimand(name, of, table.measure, table.at, table.marginal, table.null, table.cause)
    return WantedTruth(estimand, table.true, is_checked=False)


def _typed(entry: Any, where: str, parameters: dict[str, float]) -> float | None:
    if type(entry) not in (str, int, float):
        raise StudyError(where, f'must be "{AUTO}", a number, or a table such as {{ of = "treated", marginal = true }}')
    if str(entry).strip().lower() == AUTO and AUTO not in parameters:
        return None
    with at_key(where):
        return number_of(str(entry), parameters)


def targets_of(
    where: str, model: Model, settings: Method, columns: list[str], estimands: tuple[Estimand, ...]
) -> tuple[Target, ...]:
    """Every estimand that the method can estimate, or those that its own `estimate` names."""
    if not estimands and not settings.estimate:
        return ()
    position = {_unspaced(column): index for index, column in enumerate(columns)}

    def target(estimand: Estimand, term: str | None) -> Target | None:
        if term is None or model.finds_its_terms:
            return Target(estimand, None)
        if _unspaced(term) in position:
            return Target(estimand, position[_unspaced(term)])
        return None

    if settings.estimate is None:
        able = [estimand for estimand in estimands if estimand.measure in model.estimates]
        return tuple(filter(None, (target(estimand, estimand.of) for estimand in able)))

    by_name, targets = {estimand.name: estimand for estimand in estimands}, []
    for name, term in settings.estimate.items():
        if name not in by_name:
            raise StudyError(f"{where}.estimate", unknown("estimand", name, by_name))
        estimand = by_name[name]
        if estimand.measure not in model.estimates:
            able_text = listing(model.estimates) or "nothing"
            raise StudyError(
                f"{where}.estimate", f"{name} is a {estimand.measure}, and this model estimates {able_text}"
            )
        found = target(estimand, term if estimand.of else None)
        if found is None:
            raise StudyError(f"{where}.estimate", unknown("term", term, columns))
        targets.append(found)
    return tuple(targets)


def _unspaced(term: str) -> str:
    return term.replace(" ", "")
