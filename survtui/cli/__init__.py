"""The `survtui` command. Each subcommand imports what it needs when it runs, so that help is instant."""

import io
import os
import sys
from contextlib import suppress

import click

from survtui.cli import fit_command, run_commands, study_commands  # noqa: F401 (they add themselves to the group)
from survtui.cli.group import survtui
from survtui.engine.launch import ONE_THREAD, collect_garbage_seldom
from survtui.errors import SurvtuiError, explain
from survtui.text import printable


def main() -> None:
    os.environ.update(ONE_THREAD)
    collect_garbage_seldom()
    _replace_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a log in another encoding may lose a ±, but not the run
    try:
        status = survtui.main(prog_name="survtui", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except BrokenPipeError:
        status = 0
    except (SurvtuiError, OSError, MemoryError) as error:
        with suppress(OSError):
            click.echo(f"Error: {printable(explain(error))}", err=True)
        status = getattr(error, "exit_status", 1)
    # Everything is saved by now, and tearing down NumPy and Numba would take longer than a small job does.
    os._exit(status)


def _replace_closed_streams() -> None:
    """Otherwise the next file that is opened would take the stream's number, and get what is printed."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
