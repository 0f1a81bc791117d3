"""A factor, or a setting that is solved for, in words. Only its name is needed, so any run can be read."""

import re
from collections.abc import Iterable
from functools import cache

from survtui.study.catalog import MODELS
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS
from survtui.study.schema import SCENARIO_TABLES, Censoring, Data, EstimandTable, Evaluate
from survtui.study.settings import Table, label_of
from survtui.study.steps import Steps
from survtui.study.trial import Trial

# A form's label leans on its section. These have to stand alone, on an axis.
_TITLES = {
    "data_n": "Sample size",
    "data_test": "Test rows",
    "data_entry": "Entry time",
    "time_law": "Event-time distribution",
    "time_shape": "Shape parameter",
    "time_rate": "Baseline rate",
    "time_scale": "Baseline scale",
    "trial_date": "Date of the final analysis",
    "time_risk": "Risk score",
    "censoring_law": "Censoring distribution",
    "censoring_time": "Censoring time",
    "censoring_fraction": "Share censored",
    "censoring_risk": "Censoring risk score",
    "trial_events": "Number of events",
}
_OWNED_TITLES = {"p": "Probability", "count": "Number of covariates", "law": "Distribution"}
_PLAIN_TABLES: dict[str, list[type[Table]]] = {
    "data": [Data],
    "time": [*TIME_LAWS.values()],
    "censoring": [Censoring],
    "trial": [Trial],
    "evaluate": [Evaluate],
}
_NAMED_TABLES: dict[str, list[type[Table]]] = {
    "covariates": [*COVARIATE_LAWS.values()],
    "competing": [*TIME_LAWS.values()],
    "methods": [Steps, *(model.settings for model in MODELS.values())],
}
_TABLE = re.compile(rf"^({'|'.join(SCENARIO_TABLES)})[_.]")


def short_names(factors: list[str]) -> list[str]:
    """Without their table's name, if that leaves them distinct."""
    short = [_TABLE.sub("", name.replace("censoring_fraction", "cens.")) for name in factors]
    return short if len(set(short)) == len(short) else factors


def _label(key: str, tables: Iterable[type[Table]]) -> str | None:
    """As the forms have it. A key that laws or models label differently is left as it is."""
    labels = {label_of(key, table.model_fields[key]) for table in tables if key in table.model_fields}
    if len(labels) > 1:
        return key.capitalize()
    return labels.pop() if labels else None


@cache
def factor_title(name: str) -> str:
    """`name` is a dotted key, or its column in the results. A name that the user chose stays as it is."""
    column = name.replace(".", "_")
    table, _, key = column.partition("_")
    if column in _TITLES:
        return _TITLES[column]
    if table == "parameters" and key:
        return key
    if key.startswith("estimate_") and table == "evaluate":
        return _owned(key.removeprefix("estimate_"), [EstimandTable]) or f"True value of {key.partition('_')[2]}"
    if table in _NAMED_TABLES:
        return _owned(key, _NAMED_TABLES[table]) or name
    return _label(key, _PLAIN_TABLES.get(table, [])) or name


def factor_in_sentence(name: str) -> str:
    """As in "the sample size"."""
    title = factor_title(name)
    if name.endswith(title):  # the user's own word
        return title
    if title[:2].isupper():
        return f"the {title}"
    return f"the {title[0].lower()}{title[1:]}"


def _owned(rest: str, tables: list[type[Table]]) -> str | None:
    """The setting of one covariate, cause, method or estimand, whose own name comes first."""
    owner, _, key = rest.rpartition("_")
    label = _OWNED_TITLES.get(key) or _label(key, tables)
    return f"{label} ({owner})" if label and owner else None
