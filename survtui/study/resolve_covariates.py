"""Check a scenario's parameters and covariates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from survtui import limits
from survtui.core.design import Term, Variables, plain_terms
from survtui.core.expressions import IDENTIFIER, Node, parse
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.errors import InputError, StudyError, at_key
from survtui.study.binding import bind, written_out
from survtui.study.laws import COVARIATE_LAWS, Bernoulli, Categorical, Derived, DrawnCovariate, Groups, Randomised
from survtui.study.numbers import number_of, per_row_parts, read_table
from survtui.study.scenario import CovariateBlock
from survtui.study.settings import Table, choose
from survtui.text import unknown

_SAMPLE_COLUMNS = ("time", "event", "latent_time", "split")


@dataclass(frozen=True, eq=False)
class CovariateSet:
    """A scenario's covariates. Scenarios that have the same ones share one of these."""

    blocks: tuple[CovariateBlock, ...]
    variables: Variables
    hidden: frozenset[str] = frozenset()  # a file's columns that are no default terms

    @cached_property
    def default_terms(self) -> tuple[Term, ...]:
        hidden = [block for block in self.blocks if block.settings.latent or isinstance(block.settings, Groups)]
        left_out = {name for block in hidden for name in block.names} | self.hidden
        terms = plain_terms({name: levels for name, levels in self.variables.items() if name not in left_out})
        return tuple(term._replace(expression=self.inlined(term.expression)) for term in terms)

    @cached_property
    def _changing(self) -> dict[Node, Node]:
        return {Node("name", b.key): b.expression for b in self.blocks if b.expression and b.is_changing}

    def inlined(self, expression: Node) -> Node:
        """With the expression of each covariate that changes with time in place of its name."""
        if not self._changing:
            return expression
        return written_out(expression, self._changing)


def bind_term(text: str, parameters: dict[str, float], covariates: CovariateSet) -> Node:
    """A method's expression, which may use the time t, the observed time, and covariates that change."""
    return covariates.inlined(bind(text, parameters, {TIME: None, OBSERVED_TIME: None, **covariates.variables}))


def check_usable(expression: Node, blocks: Sequence[CovariateBlock], may_change: bool = False) -> None:
    """Refuse the covariates that have no meaning in an expression of the mechanism."""
    names = expression.names()
    if not names:
        return
    for block in blocks:
        if block.key in names and isinstance(block.settings, Groups):
            raise InputError(f'{block.key} only labels the groups. Draw their effects with per = "{block.key}"')
        if block.key in names and block.is_changing and not may_change:
            raise InputError(f"{block.key} changes with time, but one value for each row is needed here")


def check_row_settings(table: Table, where: str, blocks: Sequence[CovariateBlock]) -> None:
    """`check_usable` for each of the table's numbers that depends on covariates."""
    for key in table.PER_ROW:
        for part in per_row_parts(getattr(table, key)):
            with at_key(f"{where}.{key}"):
                check_usable(part.expression, blocks)


def check_identifier(name: str, where: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        raise StudyError(where, "a name starts with a letter and holds only letters, digits, _ and .")


def _check_name(name: str, where: str) -> None:
    check_identifier(name, where)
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
            if name not in block.names:
                continue
            if block.is_changing:
                raise InputError(f"{name} changes with time, but one level for each row is needed here")
            if not isinstance(block.settings, Bernoulli | Categorical | Derived | Groups | Randomised):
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
    check_row_settings(settings, where, blocks)
    if isinstance(settings, Derived):
        with at_key(f"{where}.expression"):
            expression = bind(settings.expression, parameters, {TIME: None, **above})
            check_usable(expression, blocks, may_change=True)
            expression = CovariateSet(tuple(blocks), above).inlined(expression)
        return CovariateBlock(name, settings, names, expression, TIME in expression.names() and TIME not in above)
    block = CovariateBlock(name, settings, names, None)
    if isinstance(settings, DrawnCovariate) and settings.per is not None:
        with at_key(f"{where}.per"):
            _check_per(block, settings.per, above, blocks)
    return block


def _check_per(block: CovariateBlock, per: str, above: Variables, blocks: Sequence[CovariateBlock]) -> None:
    check_strata([per], above, blocks)
    constant = _constant_within(per, blocks)
    for parent in sorted(block.parents()):
        if parent not in constant:
            raise InputError(f"there is one value for each {per}, so it cannot depend on {parent}, which varies in one")


def _constant_within(per: str, blocks: Sequence[CovariateBlock]) -> set[str]:
    """The covariates that have one value for each level of `per`."""
    own = next((block.settings for block in blocks if per in block.names), None)
    constant = {per}
    for block in blocks:
        settings = block.settings
        if block.expression:
            is_constant = block.parents() <= constant
        elif isinstance(settings, DrawnCovariate):
            is_constant = settings.per in constant
        else:
            is_constant = isinstance(settings, Groups) and isinstance(own, Groups) and settings.size % own.size == 0
        if is_constant:
            constant.update(block.names)
    return constant
