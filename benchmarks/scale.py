"""A million replicates, a second worker, and ten times the usual size."""

import time
from pathlib import Path

import numpy as np

from benchmarks.app import FIGURE
from benchmarks.terminal import Terminal
from benchmarks.timing import SURVTUI, heading, row, seconds, watched, whole
from survtui.store.folder import RunFolder

STUDY = [*SURVTUI, "run", "mokarram-2017"]


def million():
    progress, status = [], RunFolder("million").status
    wall, memory = watched(*STUDY, "--replicates", 18_519, "--out", "million", each=lambda: progress.append(status()))
    times, done = np.array([(each.updated, each.done) for each in progress if 0 < each.done < each.total]).T
    rates = np.diff(ends := np.array([5, 25, 75, 95]) * 1e4) / np.diff(np.interp(ends, done, times))
    with Terminal("million") as app:
        opening = app.until(FIGURE)
        app.until("Plot", "4")
        app.watch(1)
        app_memory = app.process.memory_info().rss / 1e6
    heading("`mokarram-2017` with 1,000,026 replicates", "Measured")
    row("Whole command", seconds(wall))
    row("Replicates a second, early and late", f"{rates[0]:,.0f} and {rates[2]:,.0f}")
    row("Largest process", f"{memory:.0f} MB")
    row("Files", f"{sum(1 for _ in Path('million').rglob('*')):,}")
    row("Starting the app on it, to its table", f"{seconds(opening)}, {app_memory:.0f} MB")


def main():
    whole(*STUDY, "--replicates", 1)
    million()
    time.sleep(5)  # for the disk to finish with it
    ratios = [
        whole(*STUDY, "--replicates", 2000, "--workers", 1) / whole(*STUDY, "--replicates", 2000, "--workers", 2)
        for _ in range(3)
    ]
    row("Two workers against one, at 108,000 replicates", f"{np.median(ratios):.2f} times as fast")
    print()
    heading("`sparse-cox`", "Seconds", "Largest process")
    levels = ",".join(f"{value / 40}" for value in range(30))
    sizes = {"As it is": "seed=1", "10 x rows": "data.n=4000", "10 x covariates": "covariates.x.count=100"}
    sizes |= {"10 x scenarios": f"covariates.x.ar1={levels}", "10 x replicates": "replicates=5000"}
    whole(*SURVTUI, "run", "sparse-cox", "--replicates", 1)
    for name, setting in sizes.items():
        wall, memory = watched(*SURVTUI, "run", "sparse-cox", "--set", setting)
        row(name, f"{wall:.1f}", f"{memory:.0f} MB")
