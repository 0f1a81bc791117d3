"""The questions that studies answer, and a small working study to start each from."""

from typing import Any, NamedTuple


class Topic(NamedTuple):
    question: str
    help: str
    study_name: str = ""
    starter: str = ""  # empty where the study is made from a data file


NEW_STUDY = """\
format = 1
title = "A new study"
seed = 1
replicates = 200

[data]
n = 500

[covariates]
x = { law = "normal" }

[time]
law = "weibull"
shape = 1.5
effect = "ph"
risk = "0.5 * x"

[censoring]
law = "uniform"
fraction = 0.3

[methods]
cox = { model = "cox" }

[evaluate]
metrics = ["harrell_c"]
"""

_PREDICTIONS = """\
format = 1
title = "The best predictions"
seed = 1
replicates = 200

[data]
n = 500

[covariates]
x = { law = "normal", count = 3 }

[time]
law = "weibull"
shape = 1.5
effect = "ph"
risk = "0.8*x1 + 0.5*x2"

[censoring]
law = "uniform"
fraction = 0.3

[methods]
cox = { model = "cox" }
lognormal = { model = "lognormal" }

[evaluate]
metrics = ["harrell_c", "ibs"]
"""

_EFFECT = """\
format = 1
title = "An effect of treatment"
seed = 1
replicates = 500

[parameters]
hr = 0.7  # Hazard ratio
confounding = 0.8  # The log odds ratio of treatment for each SD of severity

[data]
n = 500

[covariates]
severity = { law = "normal" }
treated = { law = "bernoulli", p = "expit(confounding * severity)" }

[time]
law = "weibull"
shape = 1.5
effect = "ph"
risk = "log(hr) * treated + 0.6 * severity"

[censoring]
law = "uniform"
fraction = 0.3

[methods]
unadjusted = { model = "cox", terms = ["treated"] }
weighted = { model = "cox", terms = ["treated"], propensity = { of = "treated", terms = ["severity"] } }

[evaluate.estimate]
effect = { of = "treated", marginal = true }
"""

_TRIAL = """\
format = 1
title = "The power of a trial"
seed = 1
replicates = 2000

[parameters]
hr = 0.7  # Hazard ratio
delay = 0  # Delay of effect

[data]
n = 1000

[covariates]
treated = { law = "randomised" }

[time]
law = "exponential"
median = 12
effect = "ph"
risk = "log(hr) * treated * (t > delay)"

[trial]
accrual = 12
events = 330

[methods]
logrank = { model = "logrank" }

[evaluate]
alpha = 0.025
side = "benefit"
"""

_SELECTION = """\
format = 1
title = "Selecting covariates"
seed = 1
replicates = 200

[data]
n = 400

[covariates]
x = { law = "normal", count = 10, ar1 = 0.5 }

[time]
law = "weibull"
shape = 1.5
effect = "ph"
risk = "0.7*x1 + 0.5*x5"

[censoring]
law = "uniform"
fraction = 0.3

[methods]
sparse = { model = "sparse_cox" }
full = { model = "cox" }

[evaluate]
metrics = ["exact_support", "support_recall", "support_fdr", "harrell_c"]
"""

PREDICTIONS = Topic("Compare predictions", "Which model ranks and predicts best?", "my-models", _PREDICTIONS)
EFFECT = Topic("Estimate an effect", "Bias, coverage and power, with confounding", "my-effect", _EFFECT)
TRIAL = Topic("Plan a trial", "Power, duration and interim looks", "my-trial", _TRIAL)
SELECTION = Topic("Select covariates", "Are those that matter found?", "my-selection", _SELECTION)
OWN_DATA = Topic("Start from my data", "Fit a file, then compare or simulate from it")
TOPICS = (PREDICTIONS, EFFECT, TRIAL, SELECTION, OWN_DATA)


def topic_of(tables: dict[str, Any]) -> Topic:
    """By what a study file holds, which need not be valid."""
    data, evaluate = _table(tables, "data"), _table(tables, "evaluate")
    if "file" in data:
        return OWN_DATA
    if "trial" in tables:
        return TRIAL
    if "support" in str(evaluate.get("metrics")):
        return SELECTION
    if "estimate" in evaluate:
        return EFFECT
    return PREDICTIONS


def _table(tables: dict[str, Any], name: str) -> dict[str, Any]:
    table = tables.get(name)
    if isinstance(table, dict):
        return table
    return {}
