"""The app in an 80x24 pseudo-terminal."""

import fcntl
import os
import re
import select
import struct
import termios
import time

import psutil

from benchmarks.timing import SURVTUI


class Terminal:
    def __init__(self, *arguments, **environment):
        self._near, far = os.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        variables = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **environment}
        self.process = psutil.Popen([*SURVTUI, *arguments], stdin=far, stdout=far, stderr=far, env=variables)
        os.close(far)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._near)

    def _read(self, seconds):
        return os.read(self._near, 1 << 16) if select.select([self._near], [], [], seconds)[0] else b""

    def until(self, pattern, keys=""):
        """Seconds from sending the keys until the pattern is drawn."""
        started, drawn = time.perf_counter(), b""
        os.write(self._near, keys.encode())
        while not re.search(pattern, re.sub(r"\x1b\[[0-9;]*m", "", drawn.decode(errors="ignore"))):
            assert time.perf_counter() - started < 60, f"{pattern} never appeared"
            drawn += self._read(1)
        return time.perf_counter() - started

    def watch(self, seconds):
        """Bytes sent each second, and the share of a core used."""
        deadline, sent, before = time.perf_counter() + seconds, 0, sum(self.process.cpu_times()[:2])
        while (left := deadline - time.perf_counter()) > 0:
            sent += len(self._read(left))
        return sent / seconds, (sum(self.process.cpu_times()[:2]) - before) / seconds
