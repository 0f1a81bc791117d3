"""A setting is declared once, with its bounds and help. Validation, forms and the reference use that."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from survtui.core.expressions import parse
from survtui.errors import StudyError
from survtui.text import unknown

REQUIRED: Any = ...


class Table(BaseModel):
    """One table of a study file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def check(self) -> None:
        """Raise a StudyError for settings that are each valid but do not go together."""


AnyTable = TypeVar("AnyTable", bound=Table)


def setting(default: Any, help: str, **bounds: Any) -> Any:
    return Field(default, description=help, **bounds)


def _checked_expression(value: object) -> object:
    text = repr(value) if isinstance(value, int | float) else value
    if isinstance(text, str):
        parse(text)
    return text


Expression = Annotated[str, BeforeValidator(_checked_expression)]


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (None, Literal, list, dict):
        return [annotation]
    return [plain for part in get_args(annotation) for plain in _alternatives(part)]


def choices_of(field: FieldInfo) -> list[str]:
    kinds = _alternatives(field.annotation)
    words = [str(word) for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)]
    return words + (["true", "false"] if bool in kinds else [])


def is_only_text(field: FieldInfo) -> bool:
    return all(kind in (str, type(None)) or get_origin(kind) is Literal for kind in _alternatives(field.annotation))


def takes(field: FieldInfo, kind: type) -> bool:
    return any((get_origin(option) or option) is kind for option in _alternatives(field.annotation))


def choose(options: Mapping[str, Any], table: object, key: str, where: str) -> str:
    """The law or model that a table names, in whatever letter case."""
    if not isinstance(table, dict):
        raise StudyError(where, f'must be a table, such as {{ {key} = "{next(iter(options))}" }}')
    if key not in table:
        raise StudyError(f"{where}.{key}", f"is required. Allowed: {', '.join(options)}")
    name = str(table[key]).strip()
    if name not in options and name.lower() not in options:
        raise StudyError(f"{where}.{key}", unknown(key, name, options))
    return name if name in options else name.lower()


def validate(schema: type[AnyTable], table: object, where: str) -> AnyTable:
    """A checked table, or a StudyError for its first fault."""
    if not isinstance(table, dict):
        raise StudyError(where, "must be a table")
    fields, prefix = schema.model_fields, f"{where}." if where else ""
    given = dict(table)
    for key, value in table.items():
        if key not in fields:
            if schema.model_config["extra"] == "forbid":
                raise StudyError(prefix + key, unknown("key", key, fields))
        elif isinstance(value, str) and value.strip().lower() in choices_of(fields[key]):
            given[key] = value.strip().lower()
        elif isinstance(value, bool) and not takes(fields[key], bool):
            raise StudyError(prefix + key, f"cannot be {str(value).lower()}")
    try:
        checked = schema.model_validate(given)
        checked.check()
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        faults = [fault for fault in error.errors() if fault["loc"][0] == key]
        raise StudyError(prefix + key, _describe(faults, fields[key])) from None
    except StudyError as error:
        raise StudyError(prefix + error.key, error.problem) from None
    return checked


def problem_with(field: FieldInfo, value: object) -> str | None:
    """What is wrong with one value, whatever the rest of its table holds."""
    if isinstance(value, str) and value.strip().lower() in choices_of(field):
        return None
    try:
        _adapter(field).validate_python(value)
    except ValidationError as error:
        return _describe(error.errors(), field)
    return None


@cache
def _adapter(field: FieldInfo) -> TypeAdapter[Any]:
    annotation: Any = Annotated[field.annotation, *field.metadata, None]
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True))


def _describe(faults: list[Any], field: FieldInfo) -> str:
    first = faults[0]
    if first["type"] == "missing":
        return f"is required. {field.description}"
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    wants = dict.fromkeys(
        fault["msg"].removeprefix("Input should be ").split(", unable")[0].split(", got")[0] for fault in faults
    )
    given = repr(first["input"])
    problem = f"{' or '.join(wants)}, not {given if len(given) < 40 else given[:37] + '...'}"
    return f"must be {problem}" if first["msg"].startswith("Input should be") else problem
