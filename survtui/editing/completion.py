"""The names that an expression may use, and the rest of one that is half typed."""

import re
from collections.abc import Sequence

from pydantic.fields import FieldInfo

from survtui.core.expressions import FUNCTIONS, quote_name
from survtui.core.jumps import OBSERVED_TIME, TIME
from survtui.editing.declarations import schemas_of
from survtui.editing.outline import Outline
from survtui.study.factors import Key
from survtui.study.numbers import takes_expression
from survtui.study.schema import SCENARIO_TABLES

_LAST_WORD = re.compile(r"(?<![\w.])[^\W\d][\w.]*$")


def vocabulary_of(key: Key, info: FieldInfo | None, outline: Outline) -> tuple[str, ...]:
    """Empty where the setting takes no expression. A function comes with its opening bracket."""
    variables = _variables_of(key, info, outline)
    if variables is None:
        return ()
    parameters = [name for name in outline.entries("parameters") if ("parameters", name) != key]
    return (*map(quote_name, variables), *parameters, *(f"{name}(" for name in FUNCTIONS))


def _variables_of(key: Key, info: FieldInfo | None, outline: Outline) -> list[str] | None:
    match key:
        case ("time", "risk") | ("competing", _, "risk"):
            return [*outline.covariates(), TIME]
        case ("censoring", "risk") | ("data", "entry") | ("methods", _, "propensity", _):
            return outline.covariates()
        case ("covariates", name, "expression"):
            return [*outline.covariates(above=name), TIME]
        case ("methods", _, "terms"):
            return [*outline.covariates(), TIME, OBSERVED_TIME]
        case ("methods", _, "where" | "weights"):
            return [*outline.covariates(), OBSERVED_TIME]
        case ("parameters", _):
            return []
    if key[0] not in SCENARIO_TABLES or info is None or not takes_expression(info, "x"):
        return None
    if any(key[-1] in schema.PER_ROW for schema in schemas_of(outline.draft, key[:-1])):
        return outline.covariates(above=key[1] if key[0] == "covariates" else None)
    return []


def completions(typed: str, vocabulary: Sequence[str]) -> dict[str, str]:
    """The text as it would be with each name that its last word begins. A whole name has none."""
    found = _LAST_WORD.search(typed)
    if not found or found[0] in vocabulary or any(typed.count(quote) % 2 for quote in "'\"`"):
        return {}
    start = typed[: found.start()]
    return {name: start + name for name in vocabulary if name.lstrip("`").casefold().startswith(found[0].casefold())}
