"""Check a scenario's parameters and covariates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from survtui import limits
from survtui.core.design import Term, Variables, plain_terms
from survtui.core.expressions import IDENTIFIER, parse
from survtui.errors import InputError, StudyError, at_key
from survtui.study.binding import TIME, bind
from survtui.study.laws import COVARIATE_LAWS, Bernoulli, Categorical, Derived, Randomised
from survtui.study.numbers import number_of, read_table
from survtui.study.scenario import CovariateBlock
from survtui.study.settings import choose
from survtui.text import unknown

_SAMPLE_COLUMNS = ("time", "event", "latent_time", "split")


@dataclass(frozen=True, eq=False)
class CovariateSet:
    """A scenario's covariates. Scenarios that have the same ones share one of these."""

    blocks: tuple[CovariateBlock, ...]
    variables: Variables

    @cached_property
    def default_terms(self) -> tuple[Term, ...]:
        latent = {name for block in self.blocks if block.settings.latent for name in block.names}
        return plain_terms({name: levels for name, levels in self.variables.items() if name not in latent})


def _check_name(name: str, where: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        raise StudyError(where, "a name starts with a letter and holds only letters, digits, _ and .")
    if name == TIME:
        raise StudyError(where, "t is the time in expressions. Choose another name")


def read_parameters(table: dict[str, Any]) -> dict[str, float]:
    """A parameter may be an expression of others, in any order."""
    values, waiting = {}, {}
    for name, value in table.items():
        _check_name(name, f"parameters.{name}")
        if isinstance(value, str):
            with at_key(f"parameters.{name}"):
                waiting[name] = parse(value).names() & set(table)
        elif type(value) in (int, float) and abs(value) < 1e308:
            values[name] = float(value)
        else:
            raise StudyError(f"parameters.{name}", f"must be a finite number, not {value!r}")
    try:
        order = list(TopologicalSorter(waiting).static_order())
    except CycleError as error:
        raise StudyError(f"parameters.{error.args[1][0]}", "is defined in terms of itself") from None
    for name in order:
        if name in waiting:
            with at_key(f"parameters.{name}"):
                values[name] = number_of(table[name], values)
    return {name: values[name] for name in table}


def read_covariates(table: dict[str, Any], parameters: dict[str, float], from_file: Variables) -> CovariateSet:
    variables = dict(from_file)
    blocks: list[CovariateBlock] = []
    for name, entry in table.items():
        block = _block(name, entry, parameters, variables, blocks)
        levels = block.settings.level_names() if isinstance(block.settings, Categorical) else None
        variables.update(dict.fromkeys(block.names, levels))
        blocks.append(block)
    return CovariateSet(tuple(blocks), variables)


def check_strata(names: list[str], variables: Variables, blocks: Sequence[CovariateBlock]) -> None:
    """Strata are made of covariates that have a few values."""
    for name in names:
        if name not in variables:
            raise InputError(unknown("covariate", name, variables))
        for block in blocks:
            if name in block.names and not isinstance(block.settings, Bernoulli | Categorical | Derived | Randomised):
                raise InputError(f'{name} is continuous. Derive levels from it, as in {{ expression = "{name} > 0" }}')


def _block(
    name: str, entry: Any, parameters: dict[str, float], above: Variables, blocks: Sequence[CovariateBlock]
) -> CovariateBlock:
    where = f"covariates.{name}"
    _check_name(name, where)
    if isinstance(entry, dict) and "expression" in entry:
        entry = {"law": "derived", **entry}
    law = choose(COVARIATE_LAWS, entry, "law", where)
    settings = read_table(COVARIATE_LAWS[law], {**entry, "law": law}, where, parameters, above)

    count = getattr(settings, "count", None)
    if len(above) + (count or 1) > limits.COVARIATES:
        raise StudyError(where, f"passes the limit of {limits.COVARIATES:,} covariates")
    names = tuple(f"{name}{index + 1}" for index in range(count)) if count else (name,)
    for new in names:
        if new in above or new in _SAMPLE_COLUMNS:
            raise StudyError(where, f'the name "{new}" is already taken')
    if isinstance(settings, Randomised):
        with at_key(f"{where}.by"):
            check_strata(settings.by, above, blocks)
    if not isinstance(settings, Derived):
        return CovariateBlock(name, settings, names, None)
    with at_key(f"{where}.expression"):
        return CovariateBlock(name, settings, names, bind(settings.expression, parameters, above))
