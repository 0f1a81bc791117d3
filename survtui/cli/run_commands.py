"""Commands that start, end, list and export runs."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from survtui import text
from survtui.cli import group
from survtui.cli.group import survtui
from survtui.cli.output import Progress, notice, show, show_table
from survtui.engine import launch
from survtui.errors import SurvtuiError
from survtui.store import registry
from survtui.store.folder import FINISHED, RUNNING, RunFolder

if TYPE_CHECKING:
    from survtui.results.run import Results
    from survtui.study.loading import Study

_PRINTED_PAIRS = 1000
_replicates_option = click.option("--replicates", type=int, metavar="N", help="Replicates for each scenario.")
_detach_option = click.option("--detach", is_flag=True, help="Run in the background, and print the run's folder.")
_scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS|FILE", help="Run on the Dask cluster with this address or scheduler file."
)


@survtui.command()
@group.study_argument
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="RUN", help="The run's folder. The same study resumes in it."
)
@click.option("--name", help="What to call the run. By default its folder's name.")
@_replicates_option
@group.seed_option
@group.workers_option
@group.set_option
@_detach_option
@_scheduler_option
@group.plugin_option
def run(
    study: str,
    out: Path | None,
    name: str | None,
    replicates: int | None,
    seed: int | None,
    workers: int | None,
    settings: tuple[str, ...],
    detach: bool,
    scheduler: str | None,
) -> int:
    """Run a study, print its summary and leave the CSV files in its folder."""
    from survtui.editing.changes import load_study
    from survtui.engine.setup import prepare_run, study_of

    changes = [f"{key}={value}" for key, value in (("replicates", replicates), ("seed", seed)) if value is not None]
    loaded = load_study(study, [*settings, *changes])
    if name is not None:
        registry.require_free_name(name, RunFolder(out) if out else None)
    folder = prepare_run(loaded, out)
    if name is not None:
        registry.rename(folder, name)
    if (planned := folder.read_manifest().replicates) > loaded.replicates:
        notice(f"This run is already set to {planned:,} replicates, and keeps them.")
    if cohort := loaded.scenarios[0].cohort:
        notice(*cohort.notices)
        loaded = study_of(folder)  # on the run's own copy of the data
    return _carry_out(folder, loaded, workers, scheduler, detach)


@survtui.command()
@group.run_argument
@_replicates_option
@group.workers_option
@_detach_option
@_scheduler_option
@group.plugin_option
def resume(run: Path, replicates: int | None, workers: int | None, detach: bool, scheduler: str | None) -> int:
    """Compute what a run is missing. A higher --replicates extends it."""
    from survtui.engine.setup import extend_run, study_of

    folder = registry.find_run(run)
    study = study_of(folder) if replicates is None else extend_run(folder, replicates)
    return _carry_out(folder, study, workers, scheduler, detach)


def _carry_out(folder: RunFolder, study: "Study", workers: int | None, scheduler: str | None, detach: bool) -> int:
    path = shlex.quote(str(folder.path))
    if detach:
        launch.Launch(folder, workers, scheduler, detached=True).wait_until_started()
        show(str(folder.path))
        notice(f"Running in the background. Watch it with: survtui {path}")
        return 0
    from survtui.cli.summary import show_summary
    from survtui.engine.runner import Runner

    notice(f"Running {study.name} in {folder.path}")
    results, status = Runner(folder, study, workers, scheduler, report=Progress()).run()
    if status.state == FINISHED:
        show_summary(results)
        seconds = text.duration(status.sittings[-1]["seconds"])
        searches = f", and {results.searched:,} more in the search," if study.solve else ""
        notice(f"Finished {results.done:,} replicates{searches} in {seconds}. The CSV files are in {folder.path}")
    else:
        notice(
            f"Error: {status.error}" if status.error else f"Stopped at {status.done:,} of {status.total:,} replicates."
        )
        if status.exit_status != 2:
            notice(f"Continue with: survtui resume {path}")
    return status.exit_status


@survtui.command("show")
@group.run_argument
@click.option(
    "--metric", "metrics", multiple=True, metavar="NAME", help="Only this one's table. all gives each its own."
)
@click.option("--where", default="", metavar="FILTER", help="Keep some rows, as in 'n=100 ann > cox'.")
@click.option("--plot", is_flag=True, help="Draw the plots too.")
def show_run(run: Path, metrics: tuple[str, ...], where: str, plot: bool) -> None:
    """Print a run's results, also if it is unfinished."""
    from survtui.cli.summary import show_summary

    show_summary(_opened(run), metrics, where, plot)


@survtui.command()
@group.run_argument
def stop(run: Path) -> None:
    """Stop a run, and keep what it has done."""
    folder = registry.find_run(run)
    folder.read_manifest()
    if folder.status().state == RUNNING and not launch.stop(folder):
        raise SurvtuiError(f"the runner on {folder.status().host} has been asked to stop, but has not answered yet")
    status = folder.status()
    notice(f"The run is {status.state}, at {status.done:,} of {status.total:,} replicates.")


@survtui.command()
def runs() -> None:
    """List runs, the newest first."""
    rows = [
        [
            run.name,
            run.status.state,
            f"{run.status.done:,} / {run.status.total:,}",
            run.started,
            run.study,
            str(run.folder.path),
        ]
        for run in registry.list_runs()
    ]
    if rows:
        show_table([["name", "state", "replicates", "started", "study", "folder"], *rows])
    else:
        notice("There are no runs yet. Try: survtui run quick-start")


@survtui.command()
@group.run_argument
@click.argument("name")
def rename(run: Path, name: str) -> None:
    """Give a run a name, which any command takes in place of its folder."""
    registry.rename(registry.find_run(run), name)


@survtui.command()
@click.argument("first", metavar="RUN", type=click.Path(path_type=Path))
@click.argument("second", metavar="RUN", type=click.Path(path_type=Path))
def compare(first: Path, second: Path) -> None:
    """Show how two runs' studies differ, and their numbers side by side."""
    from survtui.present.comparison import Comparison, SideBySide

    comparison = Comparison(_opened(first), _opened(second))
    differences = comparison.differences()
    if len(differences) > 1:
        show_table(differences)
    else:
        show("The two studies have the same settings.")
    for stat in comparison.stats:
        if stat.is_printed or stat.is_of_stops:
            table = SideBySide(comparison, stat)
            show("", f"{stat.title} ({stat.name})")
            show_table([table.headings, *map(table.cells, table.pairs[:_PRINTED_PAIRS])])
            if len(table.pairs) > _PRINTED_PAIRS:
                show(f"These are the first {_PRINTED_PAIRS:,} of {len(table.pairs):,} rows. The app shows all.")
    show("", *comparison.notes(), SideBySide.NOTE)


@survtui.command()
@group.run_argument
@click.confirmation_option(prompt="Delete this run and its results?", help="Do not ask first.")
def delete(run: Path) -> None:
    """Delete a run, after asking."""
    registry.delete_run(registry.find_run(run))


def _opened(run: Path) -> "Results":
    from survtui.results.run import Results

    results = Results(registry.find_run(run))
    notice(*results.notices())
    return results


@survtui.command()
@group.run_argument
@click.option(
    "--to", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="By default the run's folder."
)
def export(run: Path, to: Path | None) -> None:
    """Write a run's CSV files, also if it is unfinished."""
    show(*map(str, _opened(run).export(to)))


@survtui.command()
@group.run_argument
@click.option(
    "--to",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help=".html, .md or .tex. By default RUN/report.html.",
)
@group.plugin_option
def report(run: Path, to: Path | None) -> None:
    """Write a report with the methods, tables and figures."""
    from survtui.report.writing import write_report

    results = _opened(run)
    show(str(write_report(results, to or results.path / "report.html")))
