"""The study of Mokarram et al. as a plain lifelines and scikit-learn loop: REPLICATES CORES."""

import sys
import warnings
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lifelines import CoxPHFitter, WeibullAFTFitter
from scipy.stats import norm, rankdata
from sklearn.neural_network import MLPRegressor

RISKS = {
    "H1": ".25*(x1 + x4) + .5*(x2 + x3 + x5)",
    "H2": ".25*(x1 + x4) + .5*(x2 + x3 + x1*x4 + x2*x5 + x3*x4 + x3*x5)",
    "H3": ".25*(x1 + x4 + x1*x2*x3*x4*x5) + .5*(x2 + x3 + x1*x4 + x2*x5 + x1*x3*x4 + x2*x3*x5)",
}


def placements(risk, early):
    ranks = rankdata(risk)
    return [(ranks[side] - rankdata(risk[side])) / (~side).sum() for side in (early, ~early)]


def replicate(rng, shape, hazard, censoring):
    draws = [*rng.integers(2, size=(2, 1000)), rng.normal(size=1000), *rng.random((2, 1000))]
    x = pd.DataFrame({f"x{i + 1}": values for i, values in enumerate(draws)})
    latent = rng.weibull(shape, 1000) * np.exp(-x.eval(RISKS[hazard]).to_numpy())
    cut = np.quantile(latent, 1 - censoring)
    train, test = x.assign(time=np.minimum(latent, cut), event=latent <= cut)[:750], x[750:]
    cox = CoxPHFitter().fit(train, "time", "event").predict_log_partial_hazard(test).to_numpy()
    weibull = WeibullAFTFitter().fit(train, "time", "event").predict_median(test).to_numpy()
    scaled, target = ((x - x[:750].mean()) / x[:750].std()).to_numpy(), np.log(train.time)
    network = MLPRegressor(
        hidden_layer_sizes=(3 if hazard == "H1" else 5,),
        activation="logistic",
        solver="lbfgs",
        alpha=0.03,
        max_iter=100,
    )
    network.fit(scaled[:750], (target - target.min()) / np.ptp(target))
    risks = (-network.predict(scaled[750:]), cox, -weibull, -rng.weibull(shape, 250) * np.exp(-cox))
    ann, *others = found = [placements(risk, (latent <= np.median(latent))[750:]) for risk in risks]
    gaps = [[own - theirs for own, theirs in zip(ann, other)] for other in others]
    tests = [2 * norm.sf(abs(a.mean()) / np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b))) for a, b in gaps]
    return [cases.mean() for cases, _ in found] + tests


def scenario(seed, replicates, settings):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    return np.mean([replicate(rng, *settings) for _ in range(replicates)], axis=0)


if __name__ == "__main__":
    grid = product((1, 2, 3), RISKS, np.arange(6) * 0.15)
    jobs = (delayed(scenario)(seed, int(sys.argv[1]), settings) for seed, settings in enumerate(grid))
    print(np.round(Parallel(int(sys.argv[2]))(jobs), 3))
