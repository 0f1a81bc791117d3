"""Fits to cohorts, with their standard errors, on one core, from arrays in memory."""

import numpy as np

from benchmarks.timing import against, cohort, heading, in_r, ours, row, seconds
from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows
from survtui.methods.aalen_johansen import IncidenceCurve
from survtui.methods.cox import CoxFit
from survtui.methods.fine_gray import FineGrayFit

R_SETUP = """
more <- matrix(readBin("more.bin", "double", 5 * nrow(x)), nrow(x))
entry <- more[, 1]; stratum <- as.integer(more[, 2]); weight <- more[, 3]; cluster <- more[, 4]; cause <- more[, 5]
intervals <- Surv(entry, time, event)
"""
AGREG = 'agreg.fit(x, intervals, stratum, NULL, NULL, coxph.control(), weight, "efron", NULL, resid = FALSE)'
COXPH = "coxph(intervals ~ x + strata(stratum), weights = weight, cluster = cluster, timefix = FALSE)"
MOST_ROWS_FOR_CRR = 5000  # its time grows with the square of the rows


def jobs_on(n, p):
    """Our jobs by name, and the R code that reads the same data."""
    x, time, event, setup = cohort(n, p)
    rng, design = np.random.default_rng(1), Design.of_all({f"x{i}": None for i in range(p)})
    more = {"entry": time * rng.random(n) / 2, "stratum": rng.integers(0, 5, n), "weight": rng.uniform(0.5, 2, n)}
    cluster, cause = np.arange(n) // 10, event * rng.integers(1, 3, n)
    np.vstack([*more.values(), cluster, cause]).tofile("more.bin")

    def competing():
        return SurvivalData(time, cause == 1, x, cause=cause)

    def incidences():
        data = competing()
        return [IncidenceCurve(data.for_cause(code)).standard_errors() for code in (1, 2)]

    jobs = {
        "cox": lambda: CoxFit(Rows(design, SurvivalData(time, event, x, **more)), 1.0).summary(),
        "clusters": lambda: CoxFit(Rows(design, SurvivalData(time, event, x, **more, cluster=cluster)), 1.0).summary(),
        "fine_gray": lambda: FineGrayFit(Rows(design, competing())).summary(),
        "incidence": incidences,
    }
    return jobs, setup + R_SETUP


def main():
    heading("Fit", "Rows x columns", "survtui", "Peer in R", "Times as fast")
    for n, p in ((750, 5), (100_000, 10)):
        jobs, setup = jobs_on(n, p)
        peers = {
            "cox": ("Cox with entry, strata and weights", "`agreg.fit`", AGREG),
            "clusters": ("The same with clusters", "`coxph`", COXPH),
            "incidence": ("Aalen-Johansen, both causes", "`cuminc`", "cmprsk::cuminc(time, cause)"),
        }
        if n <= MOST_ROWS_FOR_CRR:
            peers["fine_gray"] = ("Fine-Gray", "`crr`", "cmprsk::crr(time, cause, x)")
        for job, (title, peer, code) in peers.items():
            against(title, f"{n:,} x {p}", own=ours(jobs[job]), peers=in_r(setup, {peer: code}))
    for n in (100_000, 1_000_000):
        row("Fine-Gray", f"{n:,} x 10", seconds(ours(jobs_on(n, 10)[0]["fine_gray"])), "", "")
