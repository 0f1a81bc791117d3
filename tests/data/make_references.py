"""Make cohort.csv, and store what R and scikit-survival give for it in references.json.

Needs Rscript with survival and nnet, and the `bench` extra. The tests need neither.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv import metrics
from sksurv.util import Surv

HERE = Path(__file__).parent
R_CODE = """
library(survival); library(nnet)
d <- read.csv("cohort.csv"); model <- Surv(time, event) ~ a + b + c
show <- function(name, values) cat(name, sprintf("%.17g", values), "\n")
for (law in c("weibull", "exponential", "lognormal", "loglogistic")) {
  fit <- survreg(model, d, dist = law, control = survreg.control(rel.tolerance = 1e-13))
  show(law, c(coef(fit), sqrt(diag(vcov(fit)))[1:4], fit$scale, fit$loglik[2], 2 * diff(fit$loglik)))
}
x <- scale(d[c("a", "b", "c")]); y <- log(d$time); y <- (y - min(y)) / diff(range(y)); set.seed(1)
show("nnet", median(replicate(41, nnet(x, y, size = 4, decay = 0.03, trace = FALSE)$value)))
d$time <- ceiling(d$time * 4)
for (ties in c("efron", "breslow")) {
  fit <- coxph(model, d, ties = ties, eps = 1e-11)
  curve <- summary(survfit(fit, d[1, ]), times = c(1, 3, 6))$surv
  show(ties, c(coef(fit), sqrt(diag(vcov(fit))), fit$loglik[2], curve))
}
fit <- coxph(Surv(time, event) ~ ridge(a, b, c, theta = 20), d, eps = 1e-11)
show("ridge", coef(fit))
"""

rng = np.random.default_rng(7)
frame = pd.DataFrame({"a": rng.normal(size=400), "b": rng.integers(2, size=400), "c": rng.uniform(20, 80, 400)})
risk = (0.6 * frame.a - 0.5 * frame.b + 0.02 * (frame.c - 50)).to_numpy()
latent, limit = rng.weibull(1.4, 400) * np.exp(-risk), rng.uniform(0, 4, 400)
frame.assign(time=np.minimum(latent, limit), event=(latent <= limit).astype(int)).to_csv(
    HERE / "cohort.csv", index=False
)

printed = subprocess.run(["Rscript", "-e", R_CODE], cwd=HERE, capture_output=True, text=True, check=True).stdout
references = {name: [float(value) for value in values] for name, *values in map(str.split, printed.splitlines())}

outcomes = Surv.from_arrays(latent <= limit, np.minimum(latent, limit))
train, test, horizon = outcomes[:250], outcomes[250:], 1.0
references["sksurv"] = {
    "harrell_c": metrics.concordance_index_censored(test["event"], test["time"], risk[250:])[0],
    "uno_c": metrics.concordance_index_ipcw(train, test, risk[250:], tau=horizon)[0],
    "auc_t": metrics.cumulative_dynamic_auc(train, test, risk[250:], [horizon])[1],
    "times": (times := [0.2, 0.5, horizon]),
    "brier": metrics.brier_score(train, test, np.exp(-np.outer(np.exp(risk[250:]), times)), times)[1].tolist(),
}
(HERE / "references.json").write_text(json.dumps(references, indent=1) + "\n")
