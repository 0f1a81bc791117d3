"""Changes to the base study. Their runs are checked as CSV files, as printed tables and as reports."""

from support import DATA

# In the small samples, the few rows with z = 1 often have no event, so the methods that use z fail.
_WITH_FAILURES = {"replicates": 60, "covariates.z.p": 0.08}
_METHODS = {"full": {"model": "cox"}, "short": {"model": "cox", "terms": ["x"]}, "weibull": {"model": "weibull"}}

ESTIMATION = {
    **_WITH_FAILURES,
    "description": "Does adjusting for z matter?",
    "data.test": 0,
    "methods": _METHODS,
    "evaluate": {"estimate": {"x": 0.7, "z": -0.5}, "compare": [["short", "full"]]},
    "vary": {"data.n": [30, 80]},
}

PREDICTION = {
    **_WITH_FAILURES,
    "data.test": 0.4,
    "time": {"law": "lognormal", "sdlog": 0.8, "effect": "aft", "risk": "0.7*x - 0.5*z"},
    "censoring": {"law": "exponential", "time": 4, "end": 6},
    "methods": {**_METHODS, "blind": {"model": "cox", "terms": ["z"]}},
    "evaluate": {
        "metrics": ["auc_median", "brier"],
        "horizon": 0.75,
        "compare": [["short", "blind"], ["weibull", "short"]],
    },
    "vary": {"data.n": [50, 150], "time.meanlog": [0, 0.25]},
    # Neither the factors, the series nor the rows are in the study's order.
    "published": {
        "source": "An earlier paper",
        "factors": ["time_meanlog", "data_n"],
        "series": [
            {"method": "weibull", "stat": "auc_median"},
            {"method": "short", "versus": "blind", "stat": "delong_p"},
            {"method": "full", "stat": "auc_median"},
        ],
        "rows": [
            [0.25, 150, 0.611, 0.012, 0.713],
            [0, 50, 0.621, 0.022, 0.723],
            [0.25, 50, 0.631, 0.032, 0.733],
            [0, 150, 0.641, 0.042, 0.743],
        ],
    },
}

RESAMPLED = {
    "covariates": None,
    "time": None,
    "censoring": None,
    "data": {"file": str(DATA / "cohort.csv"), "test": 0.3},
    "methods": {"full": {"model": "cox"}, "short": {"model": "cox", "terms": ["a"]}},
    "evaluate.compare": [["full", "short"]],
}
