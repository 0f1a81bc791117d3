"""Commands from start to end: the instant ones, and `fit` on a file."""

import sys

import pandas as pd

from benchmarks.timing import SURVTUI, against, cohort, heading, row, seconds, whole

R_FIT = "library(survival); summary(coxph(Surv(time, event) ~ ., read.csv('cohort.csv', colClasses = 'numeric')))"
LIFELINES_FIT = (
    "import pandas, lifelines; lifelines.CoxPHFitter().fit(pandas.read_csv('cohort.csv'), 'time', 'event').summary"
)


def fastest(*command, runs=3):
    return min(whole(*command) for _ in range(runs))


def main():
    for _ in range(10):
        whole(*SURVTUI, "run", "quick-start", "--replicates", 2)
    heading("Command", "Time")
    for words in ("--help", "presets", "runs", "check mokarram-2017"):
        row(f"`survtui {words}`", seconds(fastest(*SURVTUI, *words.split())))
    print()
    heading("Command", "Rows x covariates", "survtui", "Fastest peer", "Times as fast")
    for n in (1000, 1_000_000):
        x, time, event, _ = cohort(n, 10)
        pd.DataFrame(x.T).add_prefix("x").assign(time=time, event=event.astype(int)).to_csv(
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
