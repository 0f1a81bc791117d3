"""A setting is declared once, with its label, bounds and help. Validation, forms and the reference use that."""

from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from survtui.core.expressions import parse
from survtui.errors import StudyError
from survtui.text import unknown

REQUIRED: Any = ...
_LIST_TYPES = (list, tuple, Sequence)


class Table(BaseModel):
    """One table of a study file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    PER_ROW: ClassVar[tuple[str, ...]] = ()  # the keys whose numbers may depend on covariates

    def check(self) -> None:
        """Raise a StudyError for settings that are each valid but do not go together."""


AnyTable = TypeVar("AnyTable", bound=Table)


class Wording(NamedTuple):
    """How a form shows a setting."""

    label: str = ""
    blank: str = ""  # what it means to leave the setting out, where the default does not say
    rare: bool = False  # it is folded away until it is set
    meanings: Mapping[str, str] = {}  # of its choices


def setting(
    default: Any,
    help: str,
    *,
    label: str = "",
    blank: str = "",
    rare: bool = False,
    meanings: Mapping[str, str] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a setting of a Table, with its `Wording`. `bounds` are pydantic's, such as ge and lt."""
    wording: dict[str, Any] = Wording(label, blank, rare, meanings or {})._asdict()
    return Field(default, description=help, json_schema_extra=wording, **bounds)


def wording_of(field: FieldInfo) -> Wording:
    declared: Any = field.json_schema_extra or {}
    return Wording(**declared)


def label_of(name: str, field: FieldInfo) -> str:
    """A plugin's setting has only its name."""
    return wording_of(field).label or name


def _checked_expression(value: object) -> object:
    if isinstance(value, int | float):
        value = repr(value)
    if isinstance(value, str):
        parse(value)
    return value


Expression = Annotated[str, BeforeValidator(_checked_expression)]


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_as_list)]  # one name needs no brackets


def _alternatives(annotation: Any) -> list[Any]:
    """The types that an annotation allows, without their bounds."""
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [plain for part in get_args(annotation) for plain in _alternatives(part)]
    return [annotation]


def choices_of(field: FieldInfo) -> list[str]:
    """The words that a setting names as values. It may take others too."""
    kinds = _alternatives(field.annotation)
    words = [str(word) for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)]
    if bool in kinds:
        words += ["true", "false"]
    return words


def is_only_choices(field: FieldInfo) -> bool:
    """It takes nothing but its choices."""
    return all(kind in (bool, NoneType) or get_origin(kind) is Literal for kind in _alternatives(field.annotation))


def is_choice(field: FieldInfo, value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in choices_of(field)


def _is_text(annotation: Any) -> bool:
    types: set[Any] = set()
    for kind in _alternatives(annotation):
        if get_origin(kind) is Literal:
            types.update(map(type, get_args(kind)))
        else:
            types.add(kind)
    return types <= {str, NoneType}


def is_only_text(field: FieldInfo) -> bool:
    return _is_text(field.annotation)


def _list_types(field: FieldInfo) -> list[Any]:
    return [kind for kind in _alternatives(field.annotation) if (get_origin(kind) or kind) in _LIST_TYPES]


def is_list(field: FieldInfo) -> bool:
    """Several values are one value of this setting, not the levels of a factor."""
    if field.annotation is Any:  # a plugin's setting may have nothing but a default
        return isinstance(field.default, list | tuple)
    return bool(_list_types(field))


def is_list_of_text(field: FieldInfo) -> bool:
    return any(get_args(kind) and _is_text(get_args(kind)[0]) for kind in _list_types(field))


def choose(options: Mapping[str, Any], table: object, key: str, where: str) -> str:
    """The law or model that a table names, in whatever letter case."""
    if not isinstance(table, dict):
        raise StudyError(where, f'must be a table, such as {{ {key} = "{next(iter(options))}" }}')
    if key not in table:
        raise StudyError(f"{where}.{key}", f"is required. Allowed: {', '.join(options)}")
    name = str(table[key]).strip()
    if name in options:
        return name
    if name.lower() in options:
        return name.lower()
    raise StudyError(f"{where}.{key}", unknown(key, name, options))


def validate(schema: type[AnyTable], table: object, where: str, unchecked: Mapping[str, Any] | None = None) -> AnyTable:
    """A checked table, or a StudyError for its first fault. `unchecked` settings are put into it as they are."""
    if not isinstance(table, dict):
        raise StudyError(where, "must be a table")
    fields = schema.model_fields
    prefix = f"{where}." if where else ""
    given = dict(table)
    for key, value in table.items():
        if key not in fields:
            if schema.model_config["extra"] == "forbid":
                raise StudyError(prefix + key, unknown("key", key, fields))
        elif is_choice(fields[key], value):
            given[key] = value.strip().lower()
        elif isinstance(value, bool) and bool not in _alternatives(fields[key].annotation):
            raise StudyError(prefix + key, f"cannot be {str(value).lower()}")
    try:
        checked = schema.model_validate(given)
        if unchecked:
            checked = checked.model_copy(update=unchecked)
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
    if is_choice(field, value):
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
    wanted = dict.fromkeys(_expectation(fault["msg"]) for fault in faults)
    given = repr(first["input"])
    if len(given) >= 40:
        given = given[:37] + "..."
    problem = f"{' or '.join(wanted)}, not {given}"
    if first["msg"].startswith("Input should be"):
        return f"must be {problem}"
    return problem


def _expectation(message: str) -> str:
    """The part of pydantic's message that says what the value should be."""
    return message.removeprefix("Input should be ").split(", unable")[0].split(", got")[0]
