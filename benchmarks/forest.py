"""The forest and the spline beside their peers, and how well the forest ranks."""

import numpy as np
import pandas as pd
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv

import survtui
from benchmarks.timing import PEERS, against, best, cohort, heading, in_r, ours, row, rows_maker, seconds
from survtui.core.fits import Context
from survtui.evaluate.concordance import concordance
from survtui.methods import forest, spline
from survtui.study.method_settings import Forest, Spline

NON_LINEAR = PEERS.parent.parent / "tests" / "data" / "models" / "forest.csv"
RANGER = 'ranger::ranger(Surv(time, event) ~ ., d, num.trees = 100, splitrule = "maxstat", num.threads = 1)'
FLEXSURV = "flexsurv::flexsurvspline(Surv(time, event) ~ X1 + X2 + X3 + X4 + X5, data = d, k = 2)"
CONTEXT = Context(lambda: np.random.default_rng(0))
SHUFFLES = 3


def grown(rows):
    return forest.fit(rows, Forest(model="forest"), CONTEXT)


def speed():
    heading("Model", "Rows x covariates", "survtui", "Fastest peer", "Times as fast")
    x, time, event, setup = cohort(750, 5)
    fresh, setup = rows_maker(x, time, event), f"{setup}; d <- data.frame(time, event, x); library(flexsurv)"
    own, peers = ours(lambda: grown(fresh())), in_r(setup, {"R `ranger`, `maxstat`": RANGER})
    peers["scikit-survival"] = best(lambda: RandomSurvivalForest().fit(x.T, Surv.from_arrays(event, time)))
    against("`forest`", "750 x 5", own=own, peers=peers)
    own = ours(lambda: spline.fit(fresh(), Spline(model="spline"), CONTEXT))
    against("`spline`", "750 x 5", own=own, peers=in_r(setup, {"R `flexsurvspline`": FLEXSURV}))


def growth():
    heading("Rows, with 5 covariates", "Time", "Memory of the trees")
    for n in (1_000, 10_000, 100_000):
        fresh = rows_maker(*cohort(n, 5)[:3])
        size = sum(array.nbytes for array in grown(fresh())._trees)
        row(f"{n:,}", seconds(best(lambda fresh=fresh: grown(fresh()))), f"{size / 1e6:.1f} MB")


def cross_validated(rows, partitions):
    """Harrell's C of our forest and of scikit-survival's, each with its defaults, on the same folds."""
    scores = []
    for folds in partitions:
        for fold in np.unique(folds):
            train, test = rows.take(folds != fold), rows.take(folds == fold)
            peer = RandomSurvivalForest(random_state=0).fit(
                train.x.T, Surv.from_arrays(train.data.event, train.data.time)
            )
            risks = grown(train).risk(test), peer.predict(test.x.T)
            scores.append([concordance(risk, test.data.timeline).value for risk in risks])
    return [f"{score:.3f}" for score in np.mean(scores, axis=0)]


def accuracy():
    heading("Cross-validated C", "`forest`", "scikit-survival")
    frame = pd.read_csv(NON_LINEAR)
    rows = survtui.fit(frame.drop(columns="fold"), model="forest").rows
    row("`forest.csv`", *cross_validated(rows, [frame.fold.to_numpy()]))
    for name in ("gbsg2", "rossi", "lung", "sparse"):
        rows, rng = survtui.fit(f"example:{name}", model="forest").rows, np.random.default_rng(0)
        row(f"`example:{name}`", *cross_validated(rows, [rng.permutation(len(rows)) % 5 for _ in range(SHUFFLES)]))


def main():
    for table in (speed, growth, accuracy):
        table()
        print()
