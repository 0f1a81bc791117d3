"""The cross-validated lasso, and Firth's correction with its profile intervals."""

import numpy as np
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

from benchmarks.timing import against, best, cohort, heading, in_r, ours, rows_maker
from survtui.core.fits import Context
from survtui.methods import cox, lasso
from survtui.study.method_settings import Cox, LassoCox

FOLDS = 10


def coxnet_paths(by_row, outcome, smallest):
    """The path of all the rows, and of each training part. Scoring the folds is left out, in the peer's favour."""
    whole = CoxnetSurvivalAnalysis(l1_ratio=1, alpha_min_ratio=smallest).fit(by_row, outcome)
    for fold in range(FOLDS):
        part = np.arange(len(outcome)) % FOLDS != fold
        CoxnetSurvivalAnalysis(l1_ratio=1, alphas=whole.alphas_).fit(by_row[part], outcome[part])


def compare_lasso(n, p):
    x, time, event, setup = cohort(n, p, effects=10)
    fresh, by_row, outcome = rows_maker(x, time, event), x.T.copy(), Surv.from_arrays(event, time)
    smallest = 0.05 if p > n else 0.01
    glmnet = f'glmnet::cv.glmnet(x, y, family = "cox", nfolds = {FOLDS}, lambda.min.ratio = {smallest})'
    peers = in_r(f"{setup}; invisible(loadNamespace('glmnet'))", {"R `glmnet`": glmnet})
    peers["scikit-survival"] = best(lambda: coxnet_paths(by_row, outcome, smallest))
    settings, context = LassoCox(model="lasso_cox", folds=FOLDS), Context(lambda: np.random.default_rng(0))
    against("`lasso_cox`", f"{n:,} x {p:,}", own=ours(lambda: lasso.fit(fresh(), settings, context)), peers=peers)


def compare_firth(n, p):
    x, time, event, setup = cohort(n, p)
    fresh, settings = rows_maker(x, time, event), Cox(model="cox", firth=True)
    peers = in_r(
        f"{setup}; d <- data.frame(time, event, x)", {"R `coxphf`": "coxphf::coxphf(Surv(time, event) ~ ., d)"}
    )
    against("`firth = true`", f"{n:,} x {p}", own=ours(lambda: cox.fit(fresh(), settings, None).summary()), peers=peers)


def main():
    heading("Model", "Rows x covariates", "survtui", "Fastest peer", "Times as fast")
    for n, p in ((200, 10), (500, 100), (1000, 2000)):
        compare_lasso(n, p)
    compare_firth(750, 5)
