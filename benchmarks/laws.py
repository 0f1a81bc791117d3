"""Drawing event times under each law, given the covariates, beside vectorised R."""

import numpy as np

from benchmarks.timing import against, cohort, heading, in_r, ours
from survtui.editing.changes import edited
from survtui.engine.preview import source_of
from survtui.simulate.draws import Draws
from survtui.simulate.streams import Stream
from survtui.study.loading import parse_study
from survtui.study.topics import NEW_STUDY

# Each law's settings, R's draw at risk 0, and R's time at the cumulative hazard h.
PIECEWISE = "{h <- %s; k <- findInterval(h, c(0, .5, 1.5)); c(0, 1, 2)[k] + (h - c(0, .5, 1.5)[k]) / c(.5, 1, 2)[k]}"
LAWS = {
    "weibull": ({"shape": 1.5}, "rweibull(n, 1.5)", "(%s)^(1 / 1.5)"),
    "exponential": ({}, "rexp(n)", "%s"),
    "lognormal": ({}, "rlnorm(n)", "qlnorm(-(%s), lower.tail = FALSE, log.p = TRUE)"),
    "loglogistic": ({"shape": 2.5}, "exp(rlogis(n) / 2.5)", "expm1(%s)^(1 / 2.5)"),
    "gamma": ({"shape": 3}, "rgamma(n, 3)", "qgamma(-(%s), 3, lower.tail = FALSE, log.p = TRUE)"),
    "gompertz": ({"shape": 0.4}, "log1p(.4 * rexp(n)) / .4", "log1p(.4 * %s) / .4"),
    "piecewise": ({"breaks": [1, 2], "rates": [0.5, 1, 2]}, PIECEWISE % "rexp(n)", PIECEWISE),
}
ROOT_FINDING = """mapply(function(x, h) uniroot(function(end) integrate(function(t)
    1.5 * sqrt(t) * exp(.5 * x + .15 * x * log(t)), 0, end)$value - h, c(1e-9, 1e4))$root, x[, 1], rexp(n))"""


def compare(label, n, time_table, r_code):
    x, _, _, setup = cohort(n, 1)
    study = parse_study(edited(NEW_STUDY, {"time": {"risk": "0.5 * x", **time_table}, "censoring": None}))
    truth, draws = source_of(study, 1).truth, Draws([Stream().named("benchmark")])
    with np.errstate(all="ignore"):
        against(
            label,
            f"{n:,}",
            own=ours(lambda: truth.draw(x[None], draws)),
            peers=in_r(f"{setup}; n <- {n}; v <- x[, 1]", {"R": r_code}),
        )


def main():
    heading("Law", "Rows", "survtui", "Peer", "Times as fast")
    for n in (1000, 1_000_000):
        for law, (settings, at_zero, inverse) in LAWS.items():
            compare(f"`{law}`, aft", n, {"law": law, **settings, "effect": "aft"}, f"{at_zero} * exp(-.5 * v)")
            compare(f"`{law}`, ph", n, {"law": law, **settings, "effect": "ph"}, inverse % "rexp(n) * exp(-.5 * v)")
    varying = {"law": "weibull", "shape": 1.5, "effect": "ph", "risk": "0.5*x + 0.15*x*log(t)"}
    compare("A risk that depends on `t`", 1000, varying, ROOT_FINDING)
