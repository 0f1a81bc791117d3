"""Results go to standard output; progress and notices go to standard error."""

import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

import click

from survtui import text
from survtui.store.folder import RUNNING, Status

_LOG_SECONDS = 10


def notice(*lines: str) -> None:
    with suppress(OSError):  # a terminal that has gone must not end a run
        for line in lines:
            click.echo(text.printable(line), err=True)


@cache
def announce_compiling() -> None:
    notice("Compiling the kernels. This happens once.")


def show(*lines: str) -> None:
    for line in lines:
        click.echo(text.printable(line))


def show_table(rows: Iterable[Sequence[str]]) -> None:
    show(text.aligned(rows))


class Progress:
    """A bar on a terminal, and a plain line now and then in a log."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._logged_at, self._logged_activity, self._notices = time.monotonic(), "starting", 0

    def __call__(self, status: Status) -> None:
        if len(status.notices) > self._notices or status.state != RUNNING:
            self._draw("")
            notice(*status.notices[self._notices :])
            self._notices = len(status.notices)
        if status.state != RUNNING:
            return
        words = f"{status.done:,} / {status.total:,} replicates, {status.describe_pace()}"
        if self._on_terminal:
            width = shutil.get_terminal_size().columns - 1
            length = max(0, min(30, width - 64))
            filled = length * status.done // max(1, status.total)
            self._draw(f"{'█' * filled}{'░' * (length - filled)} {words}".strip()[:width])
        elif time.monotonic() - self._logged_at > _LOG_SECONDS or status.activity != self._logged_activity:
            notice(words)
            self._logged_at, self._logged_activity = time.monotonic(), status.activity

    def _draw(self, line: str) -> None:
        if self._on_terminal:
            with suppress(OSError):
                click.echo(f"\r{line}\x1b[K", nl=False, err=True)
