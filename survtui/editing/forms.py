"""The forms of a study, made from the schema, so that a new setting appears in them by itself."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from pydantic.fields import FieldInfo

from survtui.editing.declarations import CHOOSING_KEYS, load_plugin_models, schemas_of
from survtui.editing.draft import Draft
from survtui.editing.estimands import estimand_names
from survtui.editing.field_text import Kind, default_text, kind_of, pair_text
from survtui.editing.form_fields import EstimandField, FormField
from survtui.errors import InputError
from survtui.files.examples import EXAMPLES, PREFIX
from survtui.study import outside
from survtui.study.catalog import METRICS, MODELS
from survtui.study.factors import ESTIMANDS, UNVARIED, Key, split_key
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS, Covariate, Time
from survtui.study.numbers import number_type_of
from survtui.study.schema import AUTO, TABLES, EstimandTable, Header
from survtui.study.settings import Table, choices_of
from survtui.study.steps import Steps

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
_MOST_METHODS_PAIRED = 20
_TRUE_HELP = "auto works out the true value, so that it follows every edit. A number is a reference of your own."
NEW_STUDY = """\
format = 1
title = "A new study"
seed = 1
replicates = 200

[data]
n = 500

[covariates]
x = { law = "normal" }

[time]
law = "weibull"
shape = 1.5
effect = "ph"
risk = "0.5 * x"

[censoring]
law = "uniform"
fraction = 0.3

[methods]
cox = { model = "cox" }

[evaluate]
metrics = ["harrell_c"]
"""


class Group(NamedTuple):
    """Fields under one heading."""

    title: str
    fields: list[FormField]


def section_of(dotted: str) -> str:
    """The section that has the field for a key."""
    return _SECTION_OF_TABLE.get(dotted.split(".")[0], "Study")


def law_choices(laws: Mapping[str, type[Table]]) -> dict[str, str]:
    """Each law's name and help."""
    return {name: (inspect.getdoc(law) or "").replace("`", "") for name, law in laws.items()}


def model_choices() -> dict[str, str]:
    """Each model's name and help, with plugins' models and some outside classes."""
    load_plugin_models()
    classes = dict.fromkeys(outside.SUGGESTED, "An outside class. Type any other by its dotted name.")
    return {name: model.help for name, model in MODELS.items()} | classes


def groups_of(draft: Draft, section: str) -> list[Group]:
    """The form of one of the SECTIONS."""
    table = (section.lower(),)
    if section == "Study":
        return [Group("", _header_fields(draft)), Group("Parameters", _parameter_fields(draft))]
    if section in ("Covariates", "Methods"):
        return [_entry_group(draft, (*table, name)) for name in draft.table(table)]
    if section == "Time":
        causes = [_cause_group(draft, ("competing", name)) for name in _cause_names(draft)]
        return [Group("", _fields(draft, table)), *causes]
    if section == "Evaluate":
        return _evaluate_groups(draft)
    if section == "Factors":
        factors = [_factor_group(name, entry) for name, entry in draft.factors().items()]
        return [*factors, Group("Solve for a setting", _fields(draft, ("solve",)))]
    return [Group("", _fields(draft, table))]


def _header_fields(draft: Draft) -> list[FormField]:
    declared = [_field(draft, (name,), info) for name, info in Header.model_fields.items() if name != "format"]
    stray = [_stray((name,)) for name in draft.tables if name not in (*TABLES, *Header.model_fields)]
    return declared + stray


def _parameter_fields(draft: Draft) -> list[FormField]:
    help = "A named number for expressions. Clear it to remove it."
    return [FormField(("parameters", name), name, help, "value") for name in _given_names(draft, ("parameters",))]


def _entry_group(draft: Draft, key: Key) -> Group:
    if key[0] == "methods":
        name_field = FormField(key, "label", "Its name in tables.", "name")
    else:
        name_field = FormField(key, "name", "Its name in expressions.", "name")
    return Group(key[1], [name_field, *_fields(draft, key)])


def _cause_names(draft: Draft) -> Iterable[str]:
    varied = [key[1] for key, _ in draft.varied_settings() if key[0] == "competing" and len(key) > 2]
    return dict.fromkeys([*draft.table(("competing",)), *varied])


def _cause_group(draft: Draft, key: Key) -> Group:
    fields = [FormField(key, "name", "Its name in a method's cause.", "name")]
    for field in _fields(draft, key):
        if field.label == "effect":
            field = replace(field, choices={"ph": "", "aft": ""})
        if field.label != "incidence" or field.read(draft):  # only the main cause can have a subdistribution
            fields.append(field)
    return Group(f"Competing cause {key[1]}", fields)


def _evaluate_groups(draft: Draft) -> list[Group]:
    fields = _fields(draft, ("evaluate",))
    if isinstance(draft.get(ESTIMANDS), dict | None):  # anything else is a fault, which needs a field to be cleared in
        fields = [field for field in fields if field.key != ESTIMANDS]
    estimands = [_estimand_group(draft, (*ESTIMANDS, name)) for name in estimand_names(draft)]
    return [Group("", fields), *estimands, Group("Published values", _fields(draft, ("published",)))]


def _estimand_group(draft: Draft, key: Key) -> Group:
    fields = [FormField(key, "name", "Its name in tables, and in a method's own estimate.", "name")]
    for field in _fields(draft, key):
        if field.label in EstimandTable.model_fields:
            field = EstimandField(**vars(field))
        if field.label == "true":
            field = replace(field, default=AUTO, help=_TRUE_HELP)
        fields.append(field)
    return Group(f"Estimand {key[-1]}", fields)


def _factor_group(name: str, entry: object) -> Group:
    if isinstance(entry, dict):
        help = "What this level changes, as in: time.shape = 2, data.n = 500"
        return Group(name, [FormField(("vary", name, level), level, help, "level") for level in entry])
    return Group(name, [FormField(("vary", name), "levels", "Values, with commas between.", "factor")])


def _given_names(draft: Draft, table: Key) -> Iterable[str]:
    """The settings that the table itself gives, and those that factors give it."""
    varied = [key[-1] for key, _ in draft.varied_settings() if key[:-1] == table]
    return dict.fromkeys([*draft.table(table), *varied])


def _fields(draft: Draft, table: Key) -> list[FormField]:
    infos: dict[str, FieldInfo] = {}
    for schema in schemas_of(draft, table):
        for name in _names_in_form_order(schema):
            infos.setdefault(name, schema.model_fields[name])
    fields = [_field(draft, (*table, name), info) for name, info in infos.items()]
    if table[0] == "methods":
        own = _outside_class_fields(draft, table)
        fields = [field for field in fields if field.label not in {other.label for other in own}] + own
    declared = {field.label for field in fields}
    return fields + [_stray((*table, name)) for name in _given_names(draft, table) if name not in declared]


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
    if "." not in model:
        return []
    try:
        defaults = outside.parameters_of(model)
    except InputError:  # checking the study says what is wrong with the name
        return []
    fields = []
    for name, default in defaults.items():
        if default is inspect.Parameter.empty:
            default = ""
        fields.append(FormField((*table, name), name, f"A setting of {model}.", "value", default=str(default)))
    return fields


def _stray(key: Key) -> FormField:
    return FormField(key, key[-1], "This setting does not apply here. Clear it to remove it.", "value")


def _field(draft: Draft, key: Key, info: FieldInfo) -> FormField:
    kind = _SPECIAL_KINDS.get(key, kind_of(info))
    default = default_text(info)
    if key[0] == "methods" and key[-1] == "estimate":
        kind, default = "mapping", "all that it can"
    if key[0] == "methods" and info is Steps.model_fields["propensity"]:
        kind = "toml"
    if key[0] in ("solve", "published"):
        default = ""  # nothing in it is required while the whole table is left out
    return FormField(key, key[-1], info.description or "", kind, _choices(draft, key, info), default, info)


def _choices(draft: Draft, key: Key, info: FieldInfo) -> dict[str, str]:
    match key:
        case ("time", "law") | ("competing", _, "law"):
            return law_choices(TIME_LAWS)
        case ("covariates", _, "law"):
            return law_choices(COVARIATE_LAWS)
        case ("methods", _, "model"):
            return model_choices()
        case ("evaluate", "metrics"):
            return {name: metric.help for name, metric in METRICS.items()}
        case ("evaluate", "compare"):
            labels = list(draft.table(("methods",)))[:_MOST_METHODS_PAIRED]
            return {pair_text(list(pair)): "" for pair in permutations(labels, 2)}
        case ("solve", "setting"):
            return _solvable_settings(draft)
        case ("solve", "method"):
            return dict.fromkeys(draft.table(("methods",)), "")
        case ("solve", "term"):
            return dict.fromkeys(estimand_names(draft), "")
        case ("data", "file"):
            return {PREFIX + name: example.description for name, example in EXAMPLES.items()}
    return dict.fromkeys(choices_of(info), "")


def _solvable_settings(draft: Draft) -> dict[str, str]:
    """The dotted keys that take one number and are no factor, each with its help."""
    found: dict[Key, str] = {("parameters", name): "A parameter." for name in draft.table(("parameters",))}
    tables: list[Key] = [("trial",), ("data",), ("time",), ("censoring",), ("evaluate",)]
    for entries in (("covariates",), ("competing",), ("methods",), ESTIMANDS):
        tables += [(*entries, name) for name in draft.table(entries)]
    for table in filter(draft.get, tables):
        for schema in schemas_of(draft, table):
            numeric = {name: info for name, info in schema.model_fields.items() if number_type_of(info)}
            found |= {(*table, name): info.description or "" for name, info in numeric.items()}
    refused = {*dict(draft.varied_settings()), *map(split_key, UNVARIED)}
    return {".".join(key): help for key, help in found.items() if key not in refused}


def drop_what_no_longer_applies(draft: Draft, table: Key) -> None:
    """After a change of law or model, remove the settings that only the former one had."""
    if _is_mistyped(draft, table):
        return
    for field in _fields(draft, table):
        if field == _stray(field.key) and not draft.labelled_factor_of(field.key):
            field.write(draft, "")


def _is_mistyped(draft: Draft, table: Key) -> bool:
    if table[0] == "methods":
        model = str(draft.get((*table, "model")))
        return "." not in model and model not in MODELS
    return any(schema in (Time, Covariate) for schema in schemas_of(draft, table))
