"""The command group, the options that several commands share, and opening the app."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class

from survtui import __version__, limits
from survtui.errors import InputError, SurvtuiError, explain
from survtui.text import unknown


@contextmanager
def _before_click_sees_it() -> Iterator[None]:
    """Click takes a reader that has had enough for a failure, and the early end of any file for Ctrl+D."""
    try:
        yield
    except BrokenPipeError:
        raise click.exceptions.Exit(0) from None
    except EOFError as error:
        raise SurvtuiError(explain(error)) from None


class _Group(click.Group):
    """Whatever does not start with a command is an argument of the app."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        own = (*self.commands, "--help", "-h", "--version")
        if not context.resilient_parsing and (not arguments or arguments[0] not in own):
            arguments = ["open", *arguments]
        with _before_click_sees_it():
            return super().parse_args(context, arguments)

    def invoke(self, context: click.Context) -> Any:
        with _before_click_sees_it():
            return super().invoke(context)


@click.group(
    cls=_Group,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[STUDY | RUN | DATA | COMMAND]",
)
@click.version_option(__version__, message="survtui %(version)s")
def survtui() -> None:
    """Simulation studies of survival models.

    With no command, survtui opens the app, on a study, a run folder or a data file if one is given.
    STUDY is a study file or the name of a preset. Add --no-mouse to leave the mouse to the terminal.
    """


def _complete_study(context: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    from survtui.study.presets import list_presets

    names = [
        CompletionItem(preset.name, help=preset.title) for preset in list_presets() if preset.name.startswith(start)
    ]
    return names or [CompletionItem(start, type="file")]


def _load_plugins(context: click.Context, parameter: click.Parameter, files: tuple[Path, ...]) -> None:
    for file in () if context.resilient_parsing else files:
        from survtui.study.plugins import load_file

        load_file(file)


_Decorator = Callable[[Any], Any]
study_argument: _Decorator = click.argument("study", shell_complete=_complete_study)
run_argument: _Decorator = click.argument("run", type=click.Path(path_type=Path))
set_option: _Decorator = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a setting. Several values make a factor."
)
seed_option: _Decorator = click.option("--seed", type=int, help="Use this seed instead of the study's.")
workers_option: _Decorator = click.option(
    "--workers",
    type=click.IntRange(1, limits.WORKERS),
    metavar="N",
    help="Worker processes. By default one for each core.",
)
plugin_option: _Decorator = click.option(
    "--plugin",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE.py",
    callback=_load_plugins,
    expose_value=False,
    help="Run this Python file, to add its models and metrics.",
)


@survtui.command("open")
@click.argument("target", required=False, metavar="[STUDY | RUN | DATA]", shell_complete=_complete_study)
@click.option("--no-mouse", is_flag=True, help="Leave the mouse to the terminal, for selecting text.")
@workers_option
@click.option("--scheduler", metavar="ADDRESS|FILE", help="Run studies on this Dask cluster.")
@plugin_option
def open_app(target: str | None, no_mouse: bool, workers: int | None, scheduler: str | None) -> None:
    """Open the app. This is what `survtui` alone does."""
    from survtui.study.presets import list_presets
    from survtui.tui.target import identify

    try:
        opening = identify(target) if target else None
    except InputError:
        if Path(str(target)).suffix or "/" in str(target):
            raise
        names = [*survtui.commands, *(preset.name for preset in list_presets())]
        raise InputError(unknown("command or preset", str(target), names)) from None
    if not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise InputError("the app needs a terminal. From a script, use: survtui run STUDY (see survtui --help)")
    from survtui.tui.app import SurvtuiApp

    app = SurvtuiApp(opening, workers, scheduler)
    app.run(mouse=not no_mouse)
    if app.return_code and app.editing:  # it ended without asking
        app.editing.rescue()
    for note in app.parting_notes:
        click.echo(note, err=True)
    raise click.exceptions.Exit(app.return_code or 0)


@survtui.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the shell completion script.

    In ~/.bashrc or ~/.zshrc: eval "$(survtui completion bash)"
    """
    complete = get_completion_class(shell)
    assert complete
    click.echo(complete(survtui, {}, "survtui", "_SURVTUI_COMPLETE").source())
