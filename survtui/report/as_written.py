"""Expressions of covariates that one scenario's parameters reduce to a number, such as expit(0 * x)."""

from typing import Any

from survtui.errors import InputError
from survtui.study.binding import bind
from survtui.study.numbers import PerRow, per_row_parts
from survtui.study.scenario import Scenario
from survtui.study.settings import Table


def as_written(uses: list[tuple[Scenario, Table]]) -> list[Table]:
    """One table in each of its scenarios, with the expression back in place of such a number."""
    expressions = {(key, str(value)): value for _, table in uses for key, value in table if per_row_parts(value)}
    tables = []
    for scenario, table in uses:
        own = dict(table)
        restored = {key: value for (key, _), value in expressions.items() if _reduced(value, scenario) == own.get(key)}
        tables.append(table.model_copy(update=restored))
    return tables


def _reduced(value: Any, scenario: Scenario) -> Any:
    if isinstance(value, list):
        return [_reduced(entry, scenario) for entry in value]
    if not isinstance(value, PerRow):
        return value
    try:
        node = bind(value.text, scenario.parameters, scenario.variables)
    except InputError:  # it names what only other scenarios have
        return value
    return node.value if node.kind == "number" else value
