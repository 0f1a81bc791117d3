"""One replicate of a typical scenario of the presets that R's standard packages cannot run."""

import numpy as np
import pandas as pd
from lifelines import LogNormalAFTFitter, WeibullAFTFitter
from lifelines.datasets import load_gbsg2
from lifelines.utils import concordance_index
from scipy.optimize import minimize
from sklearn.model_selection import StratifiedKFold
from sksurv import metrics
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv

from benchmarks.peers import by_hand
from benchmarks.penalised import coxnet_paths

rng = np.random.default_rng(0)


def cox(x, time, event):
    """By L-BFGS, which is much quicker than lifelines or scikit-survival. Returns the coefficients and the loss."""
    order, spread = np.argsort(-time), x.std(axis=0)
    x, event = (x / spread)[order], event[order].astype(float)

    def loss(beta):
        value, slope = by_hand.breslow(x @ beta, event)
        return value, slope @ x

    best = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B")
    return best.x / spread, best.fun


def sparse(x, time, event, size=None):
    """With no size, by EBIC, trying three sizes past the best as ours does."""
    tried = []
    while not tried or not (size or len(tried) == x.shape[1] or len(tried) - np.argmin([c for c, _ in tried]) > 3):
        support, beta = by_hand.skscope_support(x, time, event, size or len(tried) + 1), np.zeros(x.shape[1])
        beta[support], loss = cox(x[:, support], time, event)
        tried.append((2 * loss + len(support) * (np.log(event.sum()) + 2 * np.log(x.shape[1])), beta))
    return min(tried, key=lambda pair: pair[0])[1]


def selection(n, cut, p, size):
    x = rng.normal(size=(n, p))
    for j in range(1, p):
        x[:, j] = 0.5 * x[:, j - 1] + 0.75**0.5 * x[:, j]
    latent, limit = (
        (rng.exponential(size=n) / np.exp(0.9 * x[:, :: p // size].sum(axis=1))) ** 0.5,
        rng.uniform(0, 4, n),
    )
    train = x[:cut], np.minimum(latent, limit)[:cut], (latent <= limit)[:cut]
    fits = [sparse(*train, size), sparse(*train), *([cox(*train)[0]] if p < cut else [])]
    return [
        concordance_index(np.minimum(latent, limit)[cut:], -x[cut:] @ beta, (latent <= limit)[cut:]) for beta in fits
    ]


def scores(train, test, risk_train, risk_test, grid):
    order = np.argsort(-train["time"])
    jumps = train["event"][order] / np.cumsum(np.exp(risk_train[order]))
    curves = np.exp(-np.outer(np.exp(risk_test), (train["time"][order] <= grid[:, None]) @ jumps))
    return concordance_index(test["time"], -risk_test, test["event"]), metrics.integrated_brier_score(
        train, test, curves, grid
    )


def networks(x, latent, limit, cut, truth):
    outcomes = Surv.from_arrays(latent <= limit, np.minimum(latent, limit))
    train, test = outcomes[:cut], outcomes[cut:]
    grid = np.linspace(test["time"].min(), np.median(train["time"][train["event"]]), 50)
    fitted = x[:cut], train["time"], train["event"]
    risks = by_hand.deepsurv(*fitted)(x), x @ cox(*fitted)[0], truth
    return [scores(train, test, risk[:cut], risk[cut:], grid) for risk in risks]


def nonlinear():
    x = rng.uniform(-1, 1, (5000, 10))
    risk = np.log(10) * np.exp(-2 * (x[:, :2] ** 2).sum(axis=1))
    return networks(x, rng.exponential(5, 5000) / np.exp(risk), 1.4, 4000, risk)


def non_proportional():
    x1, x2, x3 = x = rng.uniform(-1, 1, (3, 2000))
    a = np.sign(x3) + 0.44 * x1 + 0.66 * x2 + 0.88 * x3 + 2 / 3 * (x1**2 + x3**2 + x1 * x2 + 2 * x2 * x3)
    b = abs(0.2 * (x1 + x2) + 0.5 * x1 * x2)
    latent = np.log1p(b * rng.exponential(size=2000) / (0.02 * np.exp(a))) / b
    return networks(x.T, latent, np.minimum(rng.exponential(30, 2000), 30), 1500, a)


GBSG2 = pd.get_dummies(load_gbsg2(), drop_first=True, dtype=float)


def real_data():
    x, outcomes = GBSG2.drop(columns=["time", "cens"]).to_numpy(), Surv.from_arrays(GBSG2.cens == 1, GBSG2.time)
    x, grid = (x - x.mean(axis=0)) / x.std(axis=0), np.linspace(200, 646, 50)
    for train, test in StratifiedKFold(5, shuffle=True).split(x, GBSG2.cens):
        fitted, known = (x[train], outcomes["time"][train], outcomes["event"][train]), outcomes[train]
        test = test[outcomes["time"][test] < known["time"].max()]  # scikit-survival refuses the others
        risks = [x @ cox(*fitted)[0], x @ sparse(*fitted), by_hand.deepsurv(*fitted)(x)]
        for fitter in (WeibullAFTFitter, LogNormalAFTFitter):
            risks.append(7 - np.log(fitter().fit(GBSG2.iloc[train], "time", "cens").predict_median(GBSG2).to_numpy()))
        risks.append(np.log(RandomSurvivalForest(min_samples_leaf=8).fit(x[train], known).predict(x) / len(train)))
        coxnet_paths(x[train], known, 0.01)  # not scored, in the peer's favour
        for risk in risks:
            scores(
                known, outcomes[test], risk[train], risk[test], grid.clip(outcomes["time"][test].min() + np.arange(50))
            )
            metrics.cumulative_dynamic_auc(known, outcomes[test], risk[test], [646])


def machine_learning():
    """At the preset's mean size. The spline is left out, and the lasso is not scored, in the peer's favour."""
    cut, x = 467, rng.normal(size=(967, 8))
    latent = (rng.exponential(size=967) / np.exp(0.43 * x[:, :4].sum(axis=1) + 0.35 * x[:, 1] * x[:, 2])) ** (1 / 1.5)
    limit = rng.exponential(2, 967)
    outcomes = Surv.from_arrays(latent <= limit, np.minimum(latent, limit))
    known, test = outcomes[:cut], outcomes[cut:]
    fitted = x[:cut], known["time"], known["event"]
    coxnet_paths(x[:cut], known, 0.01)
    forest = RandomSurvivalForest(min_samples_leaf=8).fit(x[:cut], known)
    risks = x[cut:] @ cox(*fitted)[0], by_hand.deepsurv(*fitted)(x[cut:]), forest.predict(x[cut:])
    return [concordance_index(test["time"], -risk, test["event"]) for risk in risks]
