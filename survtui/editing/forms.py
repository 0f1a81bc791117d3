"""The forms of a study, made from the schema, so that a new setting appears in them by itself."""

import inspect
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic.fields import FieldInfo

from survtui.core.estimates import CURVE_MEASURES
from survtui.core.expressions import IDENTIFIER
from survtui.editing.choices import choices_for
from survtui.editing.completion import vocabulary_of
from survtui.editing.declarations import CHOOSING_KEYS, declarations_of, schemas_of
from survtui.editing.draft import Draft
from survtui.editing.field_text import Kind, default_text, kind_of
from survtui.editing.form_fields import EstimandField, FormField, ParameterField, PropensityField
from survtui.editing.outline import Outline
from survtui.editing.solving import complete_search
from survtui.errors import InputError
from survtui.study import outside
from survtui.study.catalog import MODELS
from survtui.study.factors import ESTIMANDS, Key, split_key
from survtui.study.laws import Covariate, Time
from survtui.study.schema import AUTO, TABLES, EstimandTable, Header
from survtui.study.settings import Table, label_of, wording_of
from survtui.study.steps import Propensity, Steps

SECTIONS = ("Study", "Data", "Covariates", "Time", "Censoring", "Trial", "Methods", "Evaluate", "Factors")
_SECTION_OF_TABLE = {name.lower(): name for name in SECTIONS} | {
    "competing": "Time",
    "vary": "Factors",
    "solve": "Factors",
    "published": "Evaluate",
}
_SPECIAL_KINDS: dict[Key, Kind] = {
    ("evaluate", "compare"): "pairs",
    ("published", "series"): "toml",
    ("published", "rows"): "toml",
}
_LONGEST_LABEL = 25
_TRUE_HELP = "auto works out the true value, so that it follows every edit. A number is a reference of your own."


class Group(NamedTuple):
    """Fields under one heading."""

    title: str
    fields: list[FormField]


def section_of(dotted: str) -> str:
    """The section that has the field for a key."""
    return _SECTION_OF_TABLE.get(dotted.split(".")[0], "Study")


def groups_of(draft: Draft, section: str, folder: Path = Path()) -> list[Group]:
    """The form of one of the SECTIONS, with the fields that are folded or do not apply."""
    outline, table = Outline(draft, folder), (section.lower(),)
    if section == "Study":
        parameters = _parameter_fields(outline, outline.entries("parameters"))
        return [Group("", _header_fields(outline)), Group("Parameters", parameters)]
    if section == "Methods":
        return [_method_group(outline, label) for label in draft.table(table)]
    if section == "Evaluate":
        return _evaluate_groups(outline)
    if section == "Factors":
        return [*(_factor_group(draft, name, entry) for name, entry in draft.factors().items()), _solve_group(outline)]

    if section == "Covariates":
        groups = [
            _entry_group(outline, (*table, name), name, "Its name in expressions.") for name in draft.table(table)
        ]
    else:
        groups = [Group("", _fields(outline, table))]
    if section == "Time":
        for name in outline.entries("competing"):
            title = f"Competing cause {name}"
            groups.append(_entry_group(outline, ("competing", name), title, "Its name in a method's cause."))
    if used := _parameters_in(groups, outline):
        groups.append(Group("Parameters used here", _parameter_fields(outline, used)))
    if section == "Trial":
        groups.append(_solve_group(outline))
    return groups


def _header_fields(outline: Outline) -> list[FormField]:
    declared = [_field(outline, (name,), info) for name, info in Header.model_fields.items() if name != "format"]
    stray = [_stray((name,)) for name in outline.draft.tables if name not in (*TABLES, *Header.model_fields)]
    return declared + stray


def _parameters_in(groups: list[Group], outline: Outline) -> list[str]:
    texts = [field.read(outline.draft) for group in groups for field in group.fields if field.vocabulary]
    words = set(IDENTIFIER.findall(" ".join(texts)))
    return [name for name in outline.entries("parameters") if name in words]


def _parameter_fields(outline: Outline, names: Iterable[str]) -> list[FormField]:
    """A comment in the file says what a parameter is. A short one is its label too."""
    fields: list[FormField] = []
    for name in names:
        key = ("parameters", name)
        comment = outline.draft.comment_on(key)
        label = f"{comment} ({name})"
        if not comment or len(label) > _LONGEST_LABEL:
            label = name
        help = f"{comment.rstrip('.') or 'A named number for expressions'}. Clear it to remove it."
        vocabulary = vocabulary_of(key, None, outline)
        fields.append(ParameterField(key, label, help, "value", vocabulary=vocabulary, comment=comment))
    return fields


def _entry_group(outline: Outline, key: Key, title: str, name_help: str) -> Group:
    return Group(title, [FormField(key, "Name", name_help, "name"), *_fields(outline, key)])


def _method_group(outline: Outline, label: str) -> Group:
    """The steps, which change what is estimated, come before the model's rare settings."""
    group = _entry_group(outline, ("methods", label), label, "Its name in tables.")
    group.fields.sort(key=lambda field: field.is_rare and field.key[2] not in Steps.model_fields)
    return group


def _solve_group(outline: Outline) -> Group:
    return Group("Sample size search", _fields(outline, ("solve",)))


def _evaluate_groups(outline: Outline) -> list[Group]:
    fields = _fields(outline, ("evaluate",))
    if isinstance(outline.draft.get(ESTIMANDS), dict | None):  # anything else is a fault, to be cleared in a field
        fields = [field for field in fields if field.key != ESTIMANDS]
    estimands = [_estimand_group(outline, (*ESTIMANDS, name)) for name in outline.estimands]
    return [Group("", fields), *estimands, Group("Published values", _fields(outline, ("published",)))]


def _estimand_group(outline: Outline, key: Key) -> Group:
    fields = [FormField(key, "Name", "Its name in tables, and in what a method is scored on.", "name")]
    for field in _fields(outline, key):
        if field.name in EstimandTable.model_fields:
            field = EstimandField(**vars(field))
        if field.name == "true":
            field = replace(field, default=AUTO, help=_TRUE_HELP)
        if field.name == "of":
            is_curve = outline.draft.get((*key, "measure")) in CURVE_MEASURES
            field = replace(field, default="nothing: everyone" if is_curve else key[-1])
        fields.append(field)
    return Group(f"Estimand {key[-1]}", fields)


def _factor_group(draft: Draft, name: str, entry: object) -> Group:
    if isinstance(entry, dict):
        help = "What this level changes, as in: time.shape = 2, data.n = 500"
        return Group(name, [FormField(("vary", name, level), level, help, "level") for level in entry])
    key = split_key(name)
    label = next((label_of(key[-1], info) for info in declarations_of(draft, key)), "Values")
    return Group(name, [FormField(("vary", name), label, "Its values, with commas between.", "factor")])


def _fields(outline: Outline, table: Key) -> list[FormField]:
    infos: dict[str, FieldInfo] = {}
    for schema in schemas_of(outline.draft, table):
        for name in _names_in_form_order(schema):
            infos.setdefault(name, schema.model_fields[name])
    own = _outside_class_fields(outline.draft, table)
    declared = {*infos, *(field.name for field in own)}
    fields = []
    for name, info in infos.items():
        if any(field.name == name for field in own):
            continue
        if info is Steps.model_fields["propensity"]:
            fields += _propensity_fields(outline, (*table, name))
        else:
            fields.append(_field(outline, (*table, name), info))
    return fields + own + [_stray((*table, name)) for name in outline.entries(*table) if name not in declared]


def _propensity_fields(outline: Outline, key: Key) -> list[FormField]:
    """One for each key of its table, unless the table is at fault or is varied as a whole."""
    is_table = isinstance(outline.draft.get(key), dict | None) and ".".join(key) not in outline.draft.factors()
    if not is_table or set(outline.entries(*key)) - set(Propensity.model_fields):
        return [replace(_field(outline, key, Steps.model_fields["propensity"]), kind="toml")]
    return [
        PropensityField(**vars(_field(outline, (*key, name), info))) for name, info in Propensity.model_fields.items()
    ]


def _names_in_form_order(schema: type[Table]) -> list[str]:
    """After the law or model come its own settings, and then those that it shares with more and more others."""
    lineage = [base for base in schema.__mro__ if issubclass(base, Table)]

    def rank(name: str) -> int:
        if name in CHOOSING_KEYS.values():
            return 0
        return sum(name in base.model_fields for base in lineage)

    return sorted(schema.model_fields, key=rank)


def _outside_class_fields(draft: Draft, table: Key) -> list[FormField]:
    model = str(draft.get((*table, "model")))
    if table[0] != "methods" or "." not in model:
        return []
    try:
        defaults = outside.parameters_of(model)
    except InputError:  # checking the study says what is wrong with the name
        return []
    fields = []
    for name, default in defaults.items():
        field = FormField((*table, name), name, f"A setting of {model}.", "value")
        if default is not inspect.Parameter.empty:
            field = replace(field, default=str(default), is_rare=True)
        fields.append(field)
    return fields


def _stray(key: Key) -> FormField:
    return FormField(key, key[-1], "This setting does not apply here. Clear it to remove it.", "value")


def _field(outline: Outline, key: Key, info: FieldInfo) -> FormField:
    wording, kind = wording_of(info), _SPECIAL_KINDS.get(key, kind_of(info))
    if key[0] == "methods" and key[-1] == "estimate":
        kind = "mapping"
    if key == ("time", "law") and not outline.is_simulated:
        wording = wording._replace(blank="the file's own")
    return FormField(
        key,
        label_of(key[-1], info),
        info.description or "",
        kind,
        choices_for(key, info, outline),
        wording.blank or default_text(info),
        info,
        wording.rare,
        vocabulary_of(key, info, outline),
    )


def follow_choice(draft: Draft, key: Key) -> None:
    """Make the other settings suit one that shapes the form."""
    if key[0] == "solve":
        complete_search(draft)
    elif key[0] in CHOOSING_KEYS:
        drop_what_no_longer_applies(draft, key[:-1])


def drop_what_no_longer_applies(draft: Draft, table: Key) -> None:
    """After a change of law or model, remove the settings that only the former one had."""
    if _is_mistyped(draft, table):
        return
    for field in _fields(Outline(draft), table):
        if field == _stray(field.key) and not draft.labelled_factor_of(field.key):
            field.write(draft, "")


def _is_mistyped(draft: Draft, table: Key) -> bool:
    if table[0] == "methods":
        model = str(draft.get((*table, "model")))
        return "." not in model and model not in MODELS
    return any(schema in (Time, Covariate) for schema in schemas_of(draft, table))
