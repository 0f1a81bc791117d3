"""Check a scenario's parameters and covariates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from survtui import limits
from survtui.core.design import Term, Variables, plain_terms
from survtui.core.expressions import IDENTIFIER
from survtui.errors import StudyError, at_key
from survtui.study.binding import TIME, bind
from survtui.study.laws import COVARIATE_LAWS, Categorical, Derived
from survtui.study.scenario import CovariateBlock
from survtui.study.settings import choose, validate

_SAMPLE_COLUMNS = ("time", "event", "latent_time", "split")


@dataclass(frozen=True, eq=False)
class Population:
    """A scenario's covariates. Scenarios that have the same ones share one of these."""

    blocks: tuple[CovariateBlock, ...]
    variables: Variables

    @cached_property
    def default_terms(self) -> tuple[Term, ...]:
        return plain_terms(self.variables)


def _check_name(name: str, where: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        raise StudyError(where, "a name starts with a letter and holds only letters, digits, _ and .")
    if name == TIME:
        raise StudyError(where, "t is the time in expressions. Choose another name")


def read_parameters(table: dict[str, Any]) -> dict[str, float]:
    for name, value in table.items():
        _check_name(name, f"parameters.{name}")
        if type(value) not in (int, float) or not abs(value) < 1e308:
            raise StudyError(f"parameters.{name}", f"must be a finite number, not {value!r}")
    return {name: float(value) for name, value in table.items()}


def read_covariates(table: dict[str, Any], parameters: dict[str, float], from_file: Variables) -> Population:
    variables, blocks = dict(from_file), []
    for name, entry in table.items():
        block = _block(name, entry, parameters, variables)
        levels = block.settings.level_names() if isinstance(block.settings, Categorical) else None
        variables.update(dict.fromkeys(block.names, levels))
        blocks.append(block)
    return Population(tuple(blocks), variables)


def _block(name: str, entry: Any, parameters: dict[str, float], above: Variables) -> CovariateBlock:
    where = f"covariates.{name}"
    _check_name(name, where)
    if isinstance(entry, dict) and "expression" in entry:
        entry = {"law": "derived", **entry}
    law = choose(COVARIATE_LAWS, entry, "law", where)
    settings = validate(COVARIATE_LAWS[law], {**entry, "law": law}, where)

    count = getattr(settings, "count", None)
    if len(above) + (count or 1) > limits.COVARIATES:
        raise StudyError(where, f"passes the limit of {limits.COVARIATES:,} covariates")
    names = tuple(f"{name}{index + 1}" for index in range(count)) if count else (name,)
    for new in names:
        if new in above or new in _SAMPLE_COLUMNS:
            raise StudyError(where, f'the name "{new}" is already taken')
    if not isinstance(settings, Derived):
        return CovariateBlock(settings, names, None)
    with at_key(f"{where}.expression"):
        return CovariateBlock(settings, names, bind(settings.expression, parameters, above))
