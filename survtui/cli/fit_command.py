"""`survtui fit`."""

import json
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from survtui.cli.group import survtui
from survtui.cli.output import announce_compiling, notice, show
from survtui.files.choices import split_values


def _names(context: click.Context, parameter: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else split_values(given)


def _settings(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    if not given:
        return None
    from survtui.editing.toml_text import parse_value, split_commas  # tomlkit is slow to import

    settings = {}
    for assignment in given:
        key, _, text = assignment.partition("=")
        values = [parse_value(part) for part in split_commas(text)]
        if not (key.strip() and values):
            raise click.BadParameter(f'"{assignment}": write KEY=VALUE, as in ties=breslow')
        settings[key.strip()] = values if len(values) > 1 else values[0]
    return settings


def _model_options() -> list[click.Option]:
    """--model, and an option for each setting of any model that can be fitted."""
    from survtui.study.catalog import file_models, own_settings
    from survtui.study.settings import choices_of, is_list, is_only_choices

    models = file_models()
    options = [click.Option(["--model"], default="cox", metavar="NAME", help=f"{', '.join(models)}. By default cox.")]
    fields = {name: field for model in models for name, field in own_settings(model).items()}
    for name, field in fields.items():
        owners = ", ".join(model for model in models if name in own_settings(model))
        help = f"For {owners}. {field.description}"
        if is_list(field):
            options.append(click.Option([f"--{name}"], metavar="A,B", callback=_names, help=help))
        else:
            values = choices_of(field) if is_only_choices(field) else ["N", *choices_of(field)]
            options.append(click.Option([f"--{name}"], metavar="|".join(values), help=help))
    return options


class _FitCommand(click.Command):
    """The catalog is slow to import, so it is read only when this command is used."""

    @cached_property
    def _from_catalog(self) -> list[click.Option]:
        return _model_options()

    def get_params(self, context: click.Context) -> list[click.Parameter]:
        *own, help = super().get_params(context)
        return [*own, *self._from_catalog, help]


@survtui.command(cls=_FitCommand)
@click.argument("data", type=click.Path())
@click.option("--time", metavar="COL", help="The time column, if its name does not say so.")
@click.option("--event", metavar="COL", help="The event column, if its name does not say so.")
@click.option("--event-value", metavar="A,B", callback=_names, help="What marks an event, if not 1, true or yes.")
@click.option("--origin", metavar="COL", help="With --time, two dates: the time is the days between them.")
@click.option(
    "--missing",
    metavar="A,B",
    callback=_names,
    help="Codes for a missing value: 999, or age=999 for one column. none says that outlying numbers are real.",
)
@click.option("--sheet", metavar="NAME", help="The Excel sheet, if several hold data.")
@click.option("--covariates", metavar="A,B", callback=_names, help="By default every other column that is safe.")
@click.option("--categorical", metavar="A,B", callback=_names, help="Numeric columns to read as levels.")
@click.option("--terms", metavar="EXPRESSION", multiple=True, help="A term of the model, such as log(bili). Repeats.")
@click.option("--competing", metavar="C,D", callback=_names, help="Values of the event column that are other causes.")
@click.option("--entry", metavar="COL", help="The time, or the date, at which each row starts to be at risk.")
@click.option("--id", metavar="COL", help="With --entry, the subject whose follow-up a row is part of.")
@click.option("--strata", metavar="A,B", callback=_names, help="Columns within whose values the rows are compared.")
@click.option("--weights", metavar="COL", help="How much each row counts. The errors are then robust.")
@click.option("--cluster", metavar="COL", help="Rows with the same value are not independent. Gives robust errors.")
@click.option("--set", metavar="KEY=VALUE", multiple=True, callback=_settings, help="A setting of the model. Repeats.")
@click.option("--seed", type=int, metavar="N", help="For the folds of lasso_cox and the trees of forest. By default 1.")
@click.option("--group", metavar="COL", help="Draw a curve for each value of this column, and test them.")
@click.option("--at", type=float, metavar="TIME", help="Give survival and the restricted mean then, for each group.")
@click.option("--predict", metavar="FILE", help="New rows, for which to give risks, and survival or incidence at --at.")
@click.option("--report", type=click.Path(dir_okay=False), metavar="FILE", help="Write a report: .html, .md or .tex.")
@click.option("--ph-test/--no-ph-test", default=True, help="Whether a Cox model gets the test of proportional hazards.")
@click.option(
    "--to", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Also write the tables as CSV."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def fit(data: str, to: Path | None, as_json: bool, **options: Any) -> None:
    """Fit one model to a data file and print its summary.

    DATA is a CSV, TSV, Excel, Stata, SPSS or SAS file, or example:sparse, example:rossi, example:gbsg2 or
    example:lung.
    """
    from survtui.analysis import fitting
    from survtui.numerics.jit import when_compiling

    when_compiling(announce_compiling)
    options["model"] = options["model"].lower()
    result = fitting.fit(data, **{name: value for name, value in options.items() if value is not None})
    notice(*result.notices)
    if options["report"]:
        notice(f"Wrote {options['report']}")
    if to:  # first, because whoever reads the output may not stay for all of it
        notice(*(f"Wrote {path}" for path in result.export(to)))
    if as_json:
        show(json.dumps(result.to_dict(), indent=2))
    else:
        show(result.as_text(width=min(100, shutil.get_terminal_size().columns) - 1))
