"""The forms of a study, made from the schema, so that a new setting appears in them by itself."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from survtui.editing.draft import Draft
from survtui.editing.form_fields import FormField, Kind, pair_text
from survtui.errors import InputError
from survtui.files.examples import EXAMPLES, PREFIX
from survtui.study import outside, plugins
from survtui.study.catalog import METRICS, MODELS, Method
from survtui.study.factors import Key, leaves, split_key
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS, Covariate, Time
from survtui.study.schema import TABLES, Censoring, Data, Evaluate, Header, Published
from survtui.study.settings import Table, choices_of, is_only_text, takes

SECTIONS = ("Study", "Data", "Covariates", "Time", "Censoring", "Methods", "Evaluate", "Factors")
_SECTION_OF_TABLE = {name.lower(): name for name in SECTIONS} | {"vary": "Factors", "published": "Evaluate"}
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
    title: str
    fields: list[FormField]


def section_of(dotted: str) -> str:
    return _SECTION_OF_TABLE.get(dotted.split(".")[0], "Study")


def law_choices(laws: Mapping[str, type[Table]]) -> dict[str, str]:
    return {name: (inspect.getdoc(law) or "").replace("`", "") for name, law in laws.items()}


def model_choices() -> dict[str, str]:
    with suppress(InputError):  # a study that names the broken plugin's model gets the message
        plugins.load_installed()
    classes = dict.fromkeys(outside.SUGGESTED, "An outside class. Type any other by its dotted name.")
    return {name: model.help for name, model in MODELS.items()} | classes


def groups_of(draft: Draft, section: str) -> list[Group]:
    if section == "Study":
        stray = [_stray((key,)) for key in draft.tables if key not in (*TABLES, *Header.model_fields)]
        header = [field for field in _fields(draft, (), [Header]) if field.label in Header.model_fields][1:]
        help = "A named number for expressions. Clear it to remove it."
        names = [*_table(draft, ("parameters",)), *_varied_names(draft, ("parameters",))]
        parameters = [FormField(("parameters", name), name, help, "value") for name in dict.fromkeys(names)]
        return [Group("", header + stray), Group("Parameters", parameters)]
    if section in ("Covariates", "Methods"):
        return [_entry_group(draft, (section.lower(), name)) for name in _table(draft, (section.lower(),))]
    if section == "Time":
        return [Group("", _fields(draft, ("time",), _schemas(draft, ("time",))))]
    if section == "Evaluate":
        tables: dict[str, tuple[str, type[Table]]] = {
            "evaluate": ("", Evaluate),
            "published": ("Published values", Published),
        }
        return [Group(title, _fields(draft, (name,), [schema])) for name, (title, schema) in tables.items()]
    if section == "Factors":
        return _factor_groups(draft)
    return [Group("", _fields(draft, (section.lower(),), [Data if section == "Data" else Censoring]))]


def _table(draft: Draft, key: Key) -> dict[str, Any]:
    table = draft.get(key)
    return table if isinstance(table, dict) else {}


def _varied(draft: Draft) -> list[tuple[Key, Any]]:
    found = []
    for name, entry in draft.factors().items():
        if isinstance(entry, dict):
            found += [(split_key(dotted), value) for level in entry.values() for dotted, value in leaves(level)]
        elif isinstance(entry, list):
            found += [(split_key(name), value) for value in entry]
    return found


def _varied_names(draft: Draft, table: Key) -> list[str]:
    return [key[-1] for key, _ in _varied(draft) if key[:-1] == table]


def _schemas(draft: Draft, table: Key) -> list[type[Table]]:
    """The settings of every law or model that this table takes, in any scenario."""
    kinds: dict[str, tuple[str, Mapping[str, type[Table]], type[Table]]] = {
        "time": ("law", TIME_LAWS, Time),
        "covariates": ("law", COVARIATE_LAWS, Covariate),
        "methods": ("model", {name: model.settings for name, model in MODELS.items()}, Method),
    }
    chooser, options, base = kinds[table[0]]
    names = [value for key, value in _varied(draft) if key == (*table, chooser)] or [draft.get((*table, chooser))]
    names = [name or ("derived" if "expression" in _table(draft, table) else "") for name in names]
    return [options.get(str(name), options.get(str(name).lower(), base)) for name in names]


def _entry_group(draft: Draft, key: Key) -> Group:
    label, help = ("label", "Its name in tables.") if key[0] == "methods" else ("name", "Its name in expressions.")
    return Group(key[1], [FormField(key, label, help, "name"), *_fields(draft, key, _schemas(draft, key))])


def _fields(draft: Draft, table: Key, schemas: list[type[Table]]) -> list[FormField]:
    infos: dict[str, FieldInfo] = {}
    for schema in schemas:
        # After the law or model come its own settings, and then those that every law has.
        depth = {
            name: sum(name in getattr(base, "model_fields", ()) for base in schema.__mro__[:-2])
            for name in schema.model_fields
        }
        for name in sorted(schema.model_fields, key=lambda name: (name not in ("law", "model"), depth[name])):
            infos.setdefault(name, schema.model_fields[name])
    fields = [_field(draft, (*table, name), info) for name, info in infos.items()]
    extra = [name for name in dict.fromkeys([*_table(draft, table), *_varied_names(draft, table)]) if name not in infos]
    model = str(draft.get((*table, "model")))
    if table[:1] == ("methods",) and "." in model:
        with suppress(InputError):
            defaults = outside.parameters_of(model)
            fields += [
                FormField(
                    (*table, name),
                    name,
                    f"A setting of {model}.",
                    "value",
                    default="" if value is inspect.Parameter.empty else str(value),
                )
                for name, value in defaults.items()
            ]
            extra = [name for name in extra if name not in defaults]
    return fields + [_stray((*table, name)) for name in extra]


def _stray(key: Key) -> FormField:
    return FormField(key, key[-1], "This setting does not apply here. Clear it to remove it.", "value")


def _field(draft: Draft, key: Key, info: FieldInfo) -> FormField:
    kind: Kind = "text" if is_only_text(info) else "value"
    if takes(info, list):
        kind = "values" if "float" in str(info.annotation).lower() else "words"
    special: dict[Key, Kind] = {
        ("evaluate", "compare"): "pairs",
        ("evaluate", "estimate"): "mapping",
        ("published", "series"): "toml",
        ("published", "rows"): "toml",
    }
    default = "required" if info.is_required() and key[0] != "published" else ""
    if not info.is_required() and info.default not in (None, [], {}, ""):
        default = str(info.default)
    return FormField(
        key, key[-1], info.description or "", special.get(key, kind), _choices(draft, key, info), default, info
    )


def _choices(draft: Draft, key: Key, info: FieldInfo) -> dict[str, str]:
    if key[-1] == "law" and key[0] != "censoring":
        return law_choices(TIME_LAWS if key[0] == "time" else COVARIATE_LAWS)
    if key[-1] == "model":
        return model_choices()
    if key == ("evaluate", "metrics"):
        return {name: metric.help for name, metric in METRICS.items()}
    if key == ("evaluate", "compare"):
        return {pair_text(list(pair)): "" for pair in permutations(list(_table(draft, ("methods",)))[:20], 2)}
    if key == ("data", "file"):
        return {PREFIX + name: example.description for name, example in EXAMPLES.items()}
    return dict.fromkeys(choices_of(info), "")


def _factor_groups(draft: Draft) -> list[Group]:
    groups = []
    for name, entry in draft.factors().items():
        if isinstance(entry, dict):
            help = "What this level changes, as in: time.shape = 2, data.n = 500"
            groups.append(Group(name, [FormField(("vary", name, level), level, help, "level") for level in entry]))
        else:
            groups.append(Group(name, [FormField(("vary", name), "levels", "Values, with commas between.", "factor")]))
    return groups


def drop_what_no_longer_applies(draft: Draft, table: Key) -> None:
    """After a change of law or model, remove the settings that only the former one had."""
    schemas = _schemas(draft, table)
    if any(schema in (Time, Covariate) for schema in schemas):
        return  # the law is mistyped, not changed
    if table[0] == "methods" and not ("." in (model := str(draft.get((*table, "model")))) or model in MODELS):
        return
    for field in _fields(draft, table, schemas):
        if field == _stray(field.key) and not draft.labelled_factor_of(field.key):
            field.write(draft, "")
