"""Write study-file.md from the schema: python docs/make_reference.py"""

import inspect
import json
import re
from pathlib import Path

from survtui import limits
from survtui.core.expressions import FUNCTIONS
from survtui.study import laws, schema
from survtui.study.catalog import METRICS, MODELS
from survtui.study.method_settings import Method
from survtui.study.settings import choices_of, label_of
from survtui.study.solve import Solve
from survtui.study.steps import Steps
from survtui.study.trial import Trial

HERE = Path(__file__).parent
BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def describe(name, field):
    bounds = [
        f"{sign} {getattr(rule, key):,}"
        for rule in field.metadata
        for key, sign in BOUNDS.items()
        if hasattr(rule, key)
    ]
    allowed = ", ".join([*(f"`{word}`" for word in choices_of(field)), *bounds])
    default = (
        "required"
        if field.is_required()
        else f"`{json.dumps(field.default)}`"
        if field.default not in (None, [], {}, "")
        else ""
    )
    return f"| `{name}` | {label_of(name, field)} | {default} | {allowed} | {field.description} |"


def table(settings, leave_out=()):
    rows = [describe(name, field) for name, field in settings.model_fields.items() if name not in leave_out]
    return (
        "\n".join(["| Key | In the app | Default | Allowed | Meaning |", "|---|---|---|---|---|", *rows])
        if rows
        else ""
    )


def each(options, shared):
    """`options` maps a name to its help and its settings."""
    parts = [
        f"**`{name}`.** {help}\n\n{table(settings, shared.model_fields)}".strip()
        for name, (help, settings) in options.items()
    ]
    return "\n\n".join([table(shared), *parts])


def reference():
    def with_help(options):
        return {name: (inspect.getdoc(law), law) for name, law in options.items()}

    parts = {
        **{
            kind.__name__.lower(): table(kind)
            for kind in (
                schema.Header,
                schema.Data,
                schema.Censoring,
                schema.Evaluate,
                schema.EstimandTable,
                schema.Published,
                Trial,
                Steps,
                Solve,
            )
        },
        "covariates": each(with_help(laws.COVARIATE_LAWS), laws.RandomCovariate),
        "time": each(with_help(laws.TIME_LAWS), laws.Time),
        "models": each({name: (m.help, m.settings) for name, m in MODELS.items() if isinstance(m.code, str)}, Method),
        "metrics": "\n".join(
            [
                "| Metric | Meaning |",
                "|---|---|",
                *(f"| `{name}` | {m.help} |" for name, m in METRICS.items() if isinstance(m.code, str)),
            ]
        ),
        "functions": " ".join(FUNCTIONS),
        **{name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()},
    }
    return re.sub(r"<<(\w+)>>", lambda found: parts[found[1]], (HERE / "study-file.md.in").read_text())


if __name__ == "__main__":
    (HERE / "study-file.md").write_text(reference())
