"""One fit of each model, on one core, from arrays in memory."""

import lifelines
import numpy as np
import pandas as pd
from sklearn.neural_network import MLPRegressor
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

import survtui
from benchmarks.peers import by_hand
from benchmarks.timing import against, best, cohort, heading, in_r, ours, rows_maker
from survtui.core.fits import Context
from survtui.methods.kaplan_meier import Curve
from survtui.study.catalog import MODELS

SURVREG = {
    "weibull": "WeibullAFTFitter",
    "exponential": None,
    "lognormal": "LogNormalAFTFitter",
    "loglogistic": "LogLogisticAFTFitter",
}
COXPH_FIT = 'coxph.fit(x, y, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE)'


def compare(n, p, models):
    x, time, event, setup = cohort(n, p)
    setup += "; unit_range <- function(v) (v - min(v)) / diff(range(v))"
    fresh, by_row, small = rows_maker(x, time, event), x.T.copy(), n < 10_000
    frame = pd.DataFrame(by_row).add_prefix("x").assign(time=time, event=event)
    target = (np.log(time) - np.log(time.min())) / np.ptp(np.log(time))
    for model in models:
        in_python, r_jobs = {}, {}
        if model == "cox":
            r_jobs = {"R `coxph.fit`": COXPH_FIT}
            if small:
                in_python["lifelines"] = lambda: lifelines.CoxPHFitter().fit(frame, "time", "event")
                in_python["scikit-survival"] = lambda: CoxPHSurvivalAnalysis().fit(
                    by_row, Surv.from_arrays(event, time)
                )
        elif model in SURVREG:
            r_jobs = {"R `survreg`": f'survreg(y ~ x, dist = "{model}")'}
            if small and p < 50 and (fitter := SURVREG[model]):
                in_python["lifelines"] = lambda name=fitter: getattr(lifelines, name)().fit(frame, "time", "event")
        elif model == "gamma":
            in_python["SciPy"] = lambda: by_hand.gamma_regression(by_row, time, event)
        elif model == "ann":
            r_jobs = {"R `nnet`": "nnet(x, unit_range(log(time)), size = 5, decay = .03, trace = FALSE)"}
            network = MLPRegressor(
                hidden_layer_sizes=(5,),
                activation="logistic",
                solver="lbfgs",
                alpha=0.03,
                max_iter=100,
                tol=1e-7,
                random_state=0,
            )
            in_python["scikit-learn"] = lambda network=network: network.fit(by_row, target)
        elif model == "deepsurv":
            in_python["NumPy and SciPy"] = lambda: by_hand.deepsurv(by_row, time, event)
        else:
            r_jobs = {"R `survfit`": "survfit(y ~ 1, se.fit = FALSE)"}
            in_python["scikit-survival"] = lambda: kaplan_meier_estimator(event, time)
        peers = {name: best(job) for name, job in in_python.items()} | (in_r(setup, r_jobs) if r_jobs else {})
        entry, rng = MODELS[model], np.random.default_rng(0)
        fit, settings, context = entry.load(), entry.settings(model=model), Context(lambda rng=rng: rng)
        if model == "kaplan_meier":  # its fit leaves the curve until it is asked for
            own = ours(lambda: Curve(fresh().data))
        else:
            own = ours(lambda fit=fit, settings=settings, context=context: fit(fresh(), settings, context))
        against(f"`{model}`", f"{n:,} x {p}", own=own, peers=peers)
    if "cox" in models:
        peers = in_r(setup, {"R `coxph` and `cox.zph`": "{fit <- coxph(y ~ x); summary(fit); cox.zph(fit)}"})
        against(
            "`survtui.fit`, with its checks and tests",
            f"{n:,} x {p}",
            own=ours(lambda: survtui.fit(frame).to_dict()),
            peers=peers,
        )


def main():
    heading("Model", "Rows x covariates", "survtui", "Fastest peer", "Times as fast")
    compare(750, 5, ["cox", *SURVREG, "gamma", "ann", "deepsurv", "kaplan_meier"])
    compare(5000, 200, ["cox", "weibull"])
    compare(100_000, 10, ["gamma", "ann", "deepsurv"])
    compare(1_000_000, 10, ["cox", *SURVREG, "kaplan_meier"])
