"""How quickly the app answers, and what it costs to watch a run."""

from pathlib import Path

import numpy as np

from benchmarks.terminal import Terminal
from benchmarks.timing import SURVTUI, heading, options, row, seconds, whole

FIGURE, DOWN = r"\.\d+ ±\.\d", "\x1b[B"
MANY = [
    "data.n=" + ",".join(map(str, range(100, 1100, 10))),
    "censoring.fraction=" + ",".join(f"0.{i}" for i in range(10)),
]


def to_first_numbers(keys, **environment):
    with Terminal(**environment) as app:
        first_frame = app.until("quick-start")
        app.watch(5 - first_frame)
        first_numbers = app.until(FIGURE, keys)
        app.until("finished")
        app.watch(2)
        return first_frame, first_numbers, app.watch(5)[0]


def main():
    whole(*SURVTUI, "run", "mokarram-2017", "--replicates", 1)
    whole(*SURVTUI, "run", "quick-start", "--replicates", 1)
    heading("In an 80x24 terminal", "Measured")
    frame, numbers, idle = np.median([to_first_numbers(DOWN + "\r") for _ in range(3)], axis=0)
    row("First frame", seconds(frame))
    row("From the Run key to the first numbers of `mokarram-2017`", seconds(numbers))
    row(
        "The same on a new install, 5 s after the app opens",
        seconds(to_first_numbers(DOWN + "\r", XDG_CACHE_HOME=str(Path("cache").absolute()))[1]),
    )
    row("Sent when idle", f"{idle:.0f} bytes/s")

    whole(*SURVTUI, "run", "quick-start", *options(MANY), "--replicates", 2000, "--out", "many", "--detach")
    try:
        with Terminal("many") as app:
            app.until(FIGURE)
            app.watch(5)
            sent, share = app.watch(20)
            delays = []
            for step in range(1, 61):
                delays.append(app.until(rf"▸ 0\.0 +{100 + 10 * step} ", DOWN))
                app.watch(0.15)
    finally:
        whole(*SURVTUI, "stop", "many")
    row(
        "A key during a run of 1,000 scenarios: median, 95th percentile",
        ", ".join(map(seconds, np.quantile(delays, [0.5, 0.95]))),
    )
    row("Sent during that run", f"{sent / 1000:.1f} kB/s")
    row("Share of a core while watching it", f"{share:.1%}")
