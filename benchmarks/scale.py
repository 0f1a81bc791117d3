"""A million replicates, a second worker, and ten times the usual size."""

import time
from pathlib import Path

import numpy as np

from benchmarks.app import FIGURE
from benchmarks.terminal import Terminal
from benchmarks.timing import SURVTUI, heading, options, row, seconds, watched, whole
from survtui.store.folder import RunFolder

STUDY = [*SURVTUI, "run", "mokarram-2017"]
STRATIFIED = ["data.n=4000", "replicates=1000", 'methods={ cox = { model = "cox", strata = ["centre"] } }']
STRATIFIED += ['covariates.treated={ law = "randomised" }']
# A preset, and its settings before and after.
TENFOLD = {
    "rows": ("sparse-cox", [], ["data.n=4000"]),
    "covariates": ("sparse-cox", [], ["covariates.x.count=100"]),
    "scenarios": ("sparse-cox", [], ["covariates.x.ar1=" + ",".join(f"{value / 40}" for value in range(30))]),
    "replicates": ("sparse-cox", [], ["replicates=5000"]),
    "clusters": ("clusters", [], ["data.n=4000"]),
    "strata": ("clusters", [*STRATIFIED, "covariates.centre.size=100"], STRATIFIED),
    "looks": ("group-sequential", [], [f"trial.looks={[round(0.3 + look / 30, 3) for look in range(20)]}"]),
}
LARGE = """
replicates = 1
data.n = {rows}
covariates.x = {{ law = "normal", count = {columns} }}
time = {{ law = "exponential", effect = "ph", risk = "0.5*x1 - x2" }}
censoring = {{ law = "uniform", fraction = 0.3 }}
methods.cox.model = "cox"
evaluate.estimate.x1 = "auto"
"""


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


def tenfold():
    heading("Ten times the", "In", "Seconds", "Largest process, MB")
    for what, (preset, before, after) in TENFOLD.items():
        whole(*SURVTUI, "run", preset, *options(before), "--replicates", 1)
        wall, memory = watched(*SURVTUI, "run", preset, *options(before))
        more_wall, more_memory = watched(*SURVTUI, "run", preset, *options(after))
        row(what, f"`{preset}`", f"{wall:.1f} → {more_wall:.1f}", f"{memory:.0f} → {more_memory:.0f}")


def bytes_for_rows():
    heading("One Cox fit", "Largest process", "Promised, with 150 MB for Python")
    for rows, columns in ((10_000_000, 2), (1_000_000, 40)):
        Path("large.toml").write_text(LARGE.format(rows=rows, columns=columns))
        memory = watched(*SURVTUI, "run", "large.toml")[1]
        row(f"{rows:,} x {columns}", f"{memory:,.0f} MB", f"{150 + rows * (100 + 25 * columns) / 1e6:,.0f} MB")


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
    tenfold()
    print()
    bytes_for_rows()
