"""Expressions where a table wants a number."""

import math
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from survtui.core.design import Variables
from survtui.core.expressions import Node
from survtui.errors import InputError, StudyError, at_key
from survtui.study.binding import bind
from survtui.study.settings import AnyTable, Table, is_choice, is_list, validate


class PerRow(NamedTuple):
    """Stands in a table for a number that depends on a row's covariates."""

    text: str
    expression: Node

    def __str__(self) -> str:
        return self.text


def number_of(text: str, parameters: Mapping[str, float]) -> float:
    """The value of an expression of parameters."""
    return _finite(bind(text, parameters, {}), text)


def _finite(node: Node, text: str) -> float:
    if not math.isfinite(node.value):
        raise InputError(f"{text} is not a finite number")
    return float(node.value)


def _kinds_in(annotation: Any) -> set[Any]:
    parts = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return _kinds_in(parts[0])
    if not parts or get_origin(annotation) is Literal:
        return {annotation}
    return {kind for part in parts for kind in _kinds_in(part)}


def number_type_of(field: FieldInfo) -> type | None:
    """float or int, or None unless the setting takes one number."""
    kinds = _kinds_in(field.annotation)
    if is_list(field) or str in kinds:
        return None
    return next((kind for kind in (float, int) if kind in kinds), None)


def takes_expression(field: FieldInfo, value: object) -> bool:
    """Whether this value, or entry of a list, is an expression that stands for a number."""
    if not isinstance(value, str) or is_choice(field, value):
        return False
    kinds = _kinds_in(field.annotation)
    return str not in kinds and bool(kinds & {int, float})


def read_table(
    schema: type[AnyTable],
    table: dict[str, Any],
    where: str,
    parameters: Mapping[str, float],
    covariates: Variables | None = None,
) -> AnyTable:
    """Like `validate`, with expressions worked out. The schema's `PER_ROW` keys may use the `covariates` too."""
    given, per_row = dict(table), {}
    for key, value in table.items():
        field = schema.model_fields.get(key)
        if field is None:
            continue
        usable = covariates if covariates and key in schema.PER_ROW else {}
        with at_key(f"{where}.{key}"):
            if isinstance(value, list) and is_list(field):
                given[key] = [_worked_out(field, entry, parameters, usable) for entry in value]
            else:
                given[key] = _worked_out(field, value, parameters, usable)
        if per_row_parts(given[key]):
            per_row[key] = given.pop(key)
            if isinstance(value, list) != is_list(field):
                raise StudyError(f"{where}.{key}", "must be a list")
    return validate(schema, given, where, per_row)


def _worked_out(field: FieldInfo, value: Any, parameters: Mapping[str, float], covariates: Variables) -> Any:
    if not takes_expression(field, value):
        return value
    node = bind(value, parameters, covariates)
    if node.kind != "number":
        return PerRow(value, node)
    number = _finite(node, value)
    if float in _kinds_in(field.annotation):
        return number
    return math.ceil(round(number, 9))  # 0.07 * 100 is not quite 7


def per_row_parts(value: Any) -> list[PerRow]:
    """Those in a setting's value, which may be a list."""
    entries: Collection[Any] = value if isinstance(value, list) else [value]
    return [entry for entry in entries if isinstance(entry, PerRow)]


def covariates_in(table: Table) -> set[str]:
    """The covariates that a table's numbers depend on."""
    parts = [part for key in table.PER_ROW for part in per_row_parts(getattr(table, key))]
    return {name for part in parts for name in part.expression.names()}
