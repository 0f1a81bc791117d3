"""The tests and the ways of drawing a cohort, small and large: a whole replicate beside the same in R."""

import survtui
from benchmarks.presets import R_STUDIES, one_replicate
from benchmarks.timing import PEERS, against, heading, in_r
from survtui.study.loading import parse_study

TWO_ARMS = """
data.n = {n}
covariates = {{ {covariates} }}
time = {{ law = "exponential", effect = "ph", risk = "-0.3 * treated" }}
censoring.end = 2
methods.only = {{ terms = ["treated"], {method} }}
"""
RANDOMISED = 'treated = { law = "randomised" }'
RMST = 'evaluate.estimate.rmst = { of = "treated", measure = "rmst", at = 1.5 }'
# By the name of the R function: a title, the covariates, and the method.
TESTS = {
    "logrank": ("`logrank`", RANDOMISED, 'model = "logrank"'),
    "late": ("With `gamma = 1`", RANDOMISED, 'model = "logrank", gamma = 1'),
    "modest": ("With `modest`", RANDOMISED, 'model = "logrank", modest = 0.5'),
    "stratified": (
        "With four strata",
        f'site = {{ law = "categorical", p = [0.25, 0.25, 0.25, 0.25] }}, {RANDOMISED}',
        'model = "logrank", strata = ["site"]',
    ),
    "blocks": ("With permuted blocks", 'treated = { law = "randomised", block = 4 }', 'model = "logrank"'),
    "maxcombo": ("`maxcombo`", RANDOMISED, 'model = "maxcombo"'),
    "rmst": ("Restricted mean", RANDOMISED, 'model = "kaplan_meier"'),
}
# R's `crr` takes quadratic time, and its loop for `clusters` has a fixed size.
LARGE_COHORTS = {"competing-risks": 3000, "immortal-time": 50_000, "delayed-entry": 50_000, "propensity": 50_000}


def main():
    heading("Drawn and tested", "Rows", "survtui", "Peer", "Times as fast")
    for n in (400, 200_000):
        for name, (title, covariates, method) in TESTS.items():
            text = TWO_ARMS.format(n=n, covariates=covariates, method=method)
            study = parse_study(text + RMST if name == "rmst" else text)
            peers = in_r(f"n <- {n}; source('{PEERS / 'features.R'}')", {"R": f"{name}()"})
            against(title, f"{n:,}", own=one_replicate(study), peers=peers)
    print()
    heading("Preset", "Rows", "One replicate", "Peer's loop", "Times as fast")
    for name, n in LARGE_COHORTS.items():
        own = one_replicate(survtui.load_study(name, {"data.n": n}))
        against(f"`{name}`", f"{n:,}", own=own, peers=in_r(R_STUDIES, {"R": f"studies[['{name}']]({n})"}))
