"""Timing, data and tables for the benchmarks."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows

PEERS = Path(__file__).parent / "peers"
SURVTUI = [sys.executable, "-m", "survtui"]
_R_TIMER = """
suppressMessages({library(survival); library(nnet); library(pROC)})
best <- function(job) {
  once <- system.time(job(), gcFirst = FALSE)[[3]]
  if (once > 3) return(once)
  calls <- if (once > 0.2) 1 else min(2000, ceiling(0.2 / max(1e-4, system.time(for (i in 1:3) job())[[3]] / 3)))
  min(replicate(3, system.time(for (i in 1:calls) job())[[3]])) / calls
}
"""


def best(job):
    """Seconds for one call: the best of three rounds of about 0.2 s. A job past 3 s is timed once."""

    def timed(calls):
        started = time.perf_counter()
        for _ in range(calls):
            job()
        return (time.perf_counter() - started) / calls

    if (once := timed(1)) > 3:
        return once
    calls = max(1, int(0.2 / timed(1))) if once < 0.2 else 1
    return min(timed(calls) for _ in range(3))


def ours(job):
    job()  # compiles or loads the kernels
    return best(job)


def in_r(setup, jobs):
    """The same for R expressions, by name. There are none if a package that they need is not installed."""
    calls = "\n".join(f"cat(best(function() {code}), '\\n')" for code in jobs.values())
    Path("job.R").write_text(f"{_R_TIMER}\n{setup}\n{calls}\n")
    done = subprocess.run(["Rscript", "job.R"], capture_output=True, text=True)
    if "there is no package called" in done.stderr:
        return {}
    assert done.returncode == 0, done.stderr
    return dict(zip(jobs, map(float, done.stdout.split())))


def options(settings):
    return [word for setting in settings for word in ("--set", setting)]


def whole(*command, **keywords):
    """Wall seconds for a command."""
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True, **keywords)
    return time.perf_counter() - started


def watched(*command, each=lambda: None, **keywords):
    """Wall seconds for a command, and the most megabytes that any one of its processes held."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **keywords)
    while process.poll() is None:
        try:
            peak = max(peak, *(member.memory_info().rss for member in (process, *process.children())))
        except psutil.Error:
            continue
        each()
        time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1e6


def cohort(n, p, seed=0, effects=None):
    """Covariates by row, times and events, and the R code that reads the same into x, time, event and d."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(p, n))
    active = x[:effects]
    latent = rng.weibull(1.5, n) * np.exp(-rng.uniform(-1, 1, len(active)) @ active / np.sqrt(len(active)))
    limit = rng.exponential(3, n)
    time_, event = np.minimum(latent, limit), latent <= limit
    np.vstack([time_, event, x]).tofile("cohort.bin")
    setup = f"""m <- matrix(readBin("cohort.bin", "double", {n * (p + 2)}), {n})
    time <- m[, 1]; event <- m[, 2]; x <- m[, -(1:2), drop = FALSE]; y <- Surv(time, event)"""
    return x, time_, event, setup


def rows_maker(x, time_, event):
    """Each call gives fresh rows, so that sorting and scaling are part of what is timed."""
    design = Design.of_all({f"x{i}": None for i in range(len(x))})
    return lambda: Rows(design, SurvivalData(time_, event, x, latent=time_))


def seconds(value):
    unit, size = next(
        (unit, size) for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if value >= size or size < 1e-5
    )
    return f"{float(f'{value / size:.3g}'):g} {unit}"


def heading(*names):
    print(f"| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def against(*labels, own, peers):
    """A row with our time, the fastest peer's, and the ratio."""
    if not peers:
        row(*labels, seconds(own), "", "")
        return
    name = min(peers, key=peers.get)
    ratio = peers[name] / own
    row(*labels, seconds(own), f"{name}, {seconds(peers[name])}", f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}")
