"""Commands from start to end: the instant ones, and `fit` on a file."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from benchmarks.timing import SURVTUI, against, cohort, heading, row, seconds, whole
from survtui.study.presets import find_study, read_text

R_FIT = "library(survival); summary(coxph(Surv(time, event) ~ ., read.csv('cohort.csv', colClasses = 'numeric')))"
LIFELINES_FIT = (
    "import pandas, lifelines; lifelines.CoxPHFitter().fit(pandas.read_csv('cohort.csv'), 'time', 'event').summary"
)


def fastest(*command, runs=3):
    return min(whole(*command) for _ in range(runs))


def refusal():
    """Seconds to refuse a study of nearly 1 MB that has too many methods, with two settings changed."""
    methods = "".join(f'm{number} = {{ model = "cox" }}\n' for number in range(35_000))
    Path("long.toml").write_text(read_text(find_study("clusters")).replace("[methods]\n", f"[methods]\n{methods}"))
    started = time.perf_counter()
    done = subprocess.run([*SURVTUI, "run", "long.toml", "--set", "data.n=50", "--seed", "2"], capture_output=True)
    assert b"100 methods" in done.stderr, done.stderr
    return time.perf_counter() - started


def main():
    for _ in range(10):
        whole(*SURVTUI, "run", "quick-start", "--replicates", 2)
    heading("Command", "Time")
    for words in ("--help", "presets", "runs", "check mokarram-2017"):
        row(f"`survtui {words}`", seconds(fastest(*SURVTUI, *words.split())))
    row("Refusing a study file near 1 MB, with `--set`", seconds(min(refusal() for _ in range(3))))
    print()
    heading("Command", "Rows x covariates", "survtui", "Fastest peer", "Times as fast")
    for n in (1000, 1_000_000):
        x, times, event, _ = cohort(n, 10)
        pd.DataFrame(x.T).add_prefix("x").assign(time=times, event=event.astype(int)).to_csv(
            "cohort.csv", index=False, float_format="%.8g"
        )
        runs = 3 if n < 10_000 else 1
        peers = {
            "R": fastest("Rscript", "-e", R_FIT, runs=runs),
            "lifelines": fastest(sys.executable, "-c", LIFELINES_FIT, runs=runs),
        }
        against(
            "`survtui fit --json`", f"{n:,} x 10", own=fastest(*SURVTUI, "fit", "cohort.csv", "--json"), peers=peers
        )
