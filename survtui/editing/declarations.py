"""What the schema and the catalog declare about the settings of a draft, which need not be valid yet."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from pydantic.fields import FieldInfo

from survtui.editing.draft import Draft
from survtui.errors import InputError
from survtui.study import plugins
from survtui.study.catalog import MODELS
from survtui.study.factors import ESTIMANDS, Key
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS, Covariate, Time
from survtui.study.method_settings import Method
from survtui.study.schema import Censoring, Data, EstimandTable, Evaluate, Published
from survtui.study.settings import Table
from survtui.study.solve import Solve
from survtui.study.steps import Steps
from survtui.study.trial import Trial

_FIXED_SCHEMAS: dict[Key, type[Table]] = {
    ("data",): Data,
    ("censoring",): Censoring,
    ("trial",): Trial,
    ("evaluate",): Evaluate,
    ("solve",): Solve,
    ("published",): Published,
}
# The other settings of these tables depend on one key, which names a law or a model.
CHOOSING_KEYS = {"time": "law", "competing": "law", "covariates": "law", "methods": "model"}
_COMMON_SCHEMAS: dict[str, type[Table]] = {"time": Time, "competing": Time, "covariates": Covariate, "methods": Method}


def load_plugin_models() -> None:
    """Add the models of installed plugins to the catalog."""
    with suppress(InputError):  # a study that names the broken plugin's model gets the message
        plugins.load_installed()


def _schemas_by_name(table_name: str) -> Mapping[str, type[Table]]:
    if table_name in ("time", "competing"):
        return TIME_LAWS
    if table_name == "covariates":
        return COVARIATE_LAWS
    if table_name == "methods":
        return {name: model.settings for name, model in MODELS.items()}
    return {}


def _chosen_names(draft: Draft, table: Key) -> list[str]:
    """The laws or models that a table names, over all scenarios."""
    choosing_key = (*table, CHOOSING_KEYS[table[0]])
    names = [value for key, value in draft.varied_settings() if key == choosing_key]
    if not names:
        names = [draft.get(choosing_key)]
    implied = ""
    if "expression" in draft.table(table):
        implied = "derived"
    return [str(name or implied) for name in names]


def schemas_of(draft: Draft, table: Key) -> list[type[Table]]:
    """The schemas that a table has in any scenario. An unknown law or model has the settings common to all."""
    if table in _FIXED_SCHEMAS:
        return [_FIXED_SCHEMAS[table]]
    if table[:-1] == ESTIMANDS:
        return [EstimandTable]
    if not table or table[0] not in CHOOSING_KEYS:
        return []
    names = _chosen_names(draft, table)
    if table[0] == "methods" and any(name not in MODELS for name in names):
        load_plugin_models()
    known = _schemas_by_name(table[0])
    schemas = [known.get(name) or known.get(name.lower()) or _COMMON_SCHEMAS[table[0]] for name in names]
    if table[0] == "methods":
        schemas.append(Steps)
    return schemas


def declarations_of(draft: Draft, key: Key) -> list[FieldInfo]:
    """How a setting is declared by the table's own laws or models, or else by any: those may be set next."""

    def declared_in(schemas: Iterable[type[Table]]) -> list[FieldInfo]:
        return [schema.model_fields[key[-1]] for schema in schemas if key[-1] in schema.model_fields]

    if key[0] == "methods" and len(key) > 3:  # an estimand's name, in a method's own `estimate`
        return []
    return declared_in(schemas_of(draft, key[:-1])) or declared_in(_schemas_by_name(key[0]).values())
