"""`survtui fit`."""

import json
import shutil
from pathlib import Path
from typing import Any

import click

from survtui.cli.group import survtui
from survtui.cli.output import announce_compiling, notice, show
from survtui.errors import SurvtuiError


def _names(context: click.Context, parameter: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else [name.strip() for name in given.split(",") if name.strip()]


@survtui.command()
@click.argument("data", type=click.Path())
@click.option("--time", metavar="COL", help="The time column, if its name does not say so.")
@click.option("--event", metavar="COL", help="The event column, if its name does not say so.")
@click.option("--event-value", metavar="V", help="The value that marks an event, if not 1, true or yes.")
@click.option("--covariates", metavar="A,B", callback=_names, help="By default every other column.")
@click.option("--categorical", metavar="A,B", callback=_names, help="Numeric columns to read as levels.")
@click.option(
    "--model",
    default="cox",
    metavar="NAME",
    help="cox (the default), sparse_cox, weibull, exponential, lognormal, loglogistic, gamma or kaplan_meier.",
)
@click.option("--ties", type=click.Choice(["efron", "breslow"], case_sensitive=False), help="For the Cox models.")
@click.option("--ridge", type=float, help="A ridge penalty, for cox.")
@click.option("--size", type=int, metavar="S", help="Covariates that sparse_cox keeps. By default chosen.")
@click.option("--criterion", type=click.Choice(["ebic", "bic", "cv"], case_sensitive=False), help="How it is chosen.")
@click.option("--force", metavar="A,B", callback=_names, help="Covariates that sparse_cox always keeps.")
@click.option("--group", metavar="COL", help="Draw a Kaplan-Meier curve for each value of this column.")
@click.option("--ph-test/--no-ph-test", default=None, help="The proportional-hazards test. By default on small data.")
@click.option(
    "--to", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Also write the tables as CSV."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def fit(data: str, group: str | None, ph_test: bool | None, to: Path | None, as_json: bool, **options: Any) -> None:
    """Fit one model to a data file and print its summary.

    DATA is a CSV, TSV, Excel or Stata file, or example:sparse, example:rossi, example:gbsg2 or example:lung.
    """
    from survtui.analysis import diagnostics, fitting, tables, views
    from survtui.numerics.jit import when_compiling

    when_compiling(announce_compiling)
    options["model"] = options["model"].lower()
    result = fitting.fit(data, **{name: value for name, value in options.items() if value is not None})
    notice(*result.notices)
    width = min(100, shutil.get_terminal_size().columns) - 1
    show(json.dumps(result.to_dict(), indent=2) if as_json else result.as_text(group, width))
    if as_json and not to:
        return
    tests = None
    is_cox = "cox" in result.model and bool(result.coef) and not options["ridge"]
    if ph_test or (ph_test is None and is_cox and diagnostics.is_quick_to_test(result)):
        try:
            tests = result.proportional_hazards()
        except SurvtuiError as error:
            notice(f"No proportional-hazards test: {error}.")
    elif ph_test is None and is_cox:
        notice("The proportional-hazards test is slow on this much data. Add --ph-test to run it.")
    if tests is not None and not as_json:
        show("", views.hazards_test(tests).as_text(width))
    if to:
        notice(*(f"Wrote {path}" for path in tables.export(to, result, result.kaplan_meier(group), tests)))
