"""Released studies keep drawing the same data, and no fit or score moves unnoticed.

`python tests/test_pins.py` pins new cases, and the numbers of a new revision. It never rewrites a pinned draw.
"""

import json

import pytest
from support import DATA, replicate_values, study

from survtui.core.estimates import CURVE_MEASURES
from survtui.engine import provenance
from survtui.engine.preview import draw, source_of
from survtui.study.catalog import METRICS, MODELS, Output
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS

PIN_FILE = DATA / "pins.json"
PINS = json.loads(PIN_FILE.read_text())
NETWORKS = ("ann", "deepsurv")  # trained in single precision, so they differ between processors

LAWS = {
    "weibull": {"shape": 0.7, "rate": 2},
    "exponential": {"scale": 3},
    "lognormal": {"meanlog": 1, "sdlog": 0.6},
    "loglogistic": {"shape": 2.5, "scale": 4},
    "gamma": {"shape": 3, "rate": 2},
    "gompertz": {"shape": 0.4, "rate": 0.1},
    "piecewise": {"breaks": [1, 2], "rates": [0.5, 0, 2]},
}
COVARIATES = {
    "normal": {"mean": 2, "sd": 3},
    "bernoulli": {"p": 0.3},
    "uniform": {"low": -1, "high": 3},
    "lognormal": {"meanlog": 1, "sdlog": 0.5},
    "exponential": {"rate": 4},
    "categorical": {"levels": ["low", "mid", "top"], "p": [0.2, 0.3, 0.5]},
}
FILE = {"file": str(DATA / "cohort.csv")}
TRIAL = {"accrual": 2, "accrual_breaks": [1], "accrual_rates": [1, 3], "events": 70}
OTHER = {"law": "exponential", "rate": 0.5, "effect": "ph", "risk": "0.3*z"}
OWN_OUTCOMES = {"covariates": None, "time": None, "censoring": None}


def mechanisms():
    cases = {}
    for law, settings in LAWS.items():
        for effect in ("ph", "aft"):
            time = {"law": law, **settings, "effect": effect, "risk": "0.7*x - 0.5*z"}
            cases[f"{law} {effect}"] = {"time": time}
            cases[f"{law} {effect} with frailty and cure"] = {"time": {**time, "frailty": 0.5, "cure": 0.1}}
    for law, settings in COVARIATES.items():
        for name, block in {"alone": {}, "ar1": {"ar1": 0.6}, "exchangeable": {"exchangeable": 0.4}}.items():
            count = {"count": 3} if block else {}
            cases[f"covariate {law} {name}"] = {"covariates.w": {"law": law, **settings, **count, **block}}
    for law in ("fixed", "uniform", "exponential"):
        cases[f"censoring {law} time"] = {"censoring": {"law": law, "time": 1.2}}
        cases[f"censoring {law} fraction"] = {"censoring": {"law": law, "fraction": 0.4, "end": 2, "risk": "0.5*z"}}
    return cases | {
        "covariate derived": {"covariates.w": {"expression": "b * x^2"}, "parameters.b": 2, "time.risk": "w / 4"},
        "covariate level": {"covariates.w": {"law": "categorical", "p": [0.5, 0.5]}, "time.risk": "w == 2"},
        "covariate randomised": {"covariates.z": {"law": "randomised", "p": 0.4}},
        "covariate randomised by": {"covariates.w": {"law": "randomised", "by": "z"}},
        "a trial": {"covariates.w": {"law": "randomised", "block": 4, "by": "z"}, "censoring": None, "trial": TRIAL},
        "covariate groups": {
            "covariates.g": {"law": "groups", "size": 7},
            "covariates.u": {"law": "normal", "per": "g"},
            "covariates.w": {"law": "randomised", "per": "g"},
            "time.risk": "u - w",
        },
        "a draw for each level": {"covariates.u": {"law": "normal", "per": "z"}, "time.risk": "u"},
        "a covariate that changes": {
            "covariates.w": {"expression": "t > exp(x)"},
            "time.risk": "z - w",
            "methods": {"cox": {"model": "cox", "terms": ["z"]}},
        },
        "competing causes": {"competing.other": OTHER, "competing.third": {**OTHER, "effect": "aft"}},
        "a subdistribution": {"competing.other": OTHER, "time.effect": "subdistribution", "time.incidence": 0.4},
        "delayed entry": {"data.entry": "0.3 * exp(x)"},
        "no censoring": {"censoring": None},
        "an end alone": {"censoring": {"end": 1}},
        "a smooth risk in time": {"time.risk": "x + 0.3*z*log(t)"},
        "a stepped risk in time": {"time.risk": "x * (t > 0.6)"},
        "rows from a file": {"data": {**FILE, "n": 90}, "covariates": None, "time.risk": "0.5*a"},
        "folds of a file": {**OWN_OUTCOMES, "data": {**FILE, "folds": 4}},
        "a split of a file": {**OWN_OUTCOMES, "data": {**FILE, "test": 0.3}},
    }


MECHANISMS = mechanisms()
BUILT_IN_MODELS = [name for name, model in MODELS.items() if isinstance(model.code, str)]
BUILT_IN_METRICS = [name for name, metric in METRICS.items() if isinstance(metric.code, str)]


def drawn(changes):
    source = source_of(study(changes), 1)
    sample = draw(source, 2)
    rows = list(range(len(sample.data.time)))
    held_out = [rows[test] if isinstance(test, slice) else test.tolist() for _, test in sample.splits]
    numbers = [
        sample.data.time[0],
        sample.data.time[-1],
        sample.data.time.sum(),
        sample.data.event.sum(),
        *sample.data.values.sum(axis=1),
    ]
    return {"key": source.key, "numbers": [*map(float, numbers), *map(sum, held_out)]}


def scored(model):
    estimands = {"x": 0.7}
    for measure in MODELS[model].estimates:
        if measure != "log_hr":
            estimands[measure] = {"of": "z", "measure": measure} | ({"at": 0.8} if measure in CURVE_MEASURES else {})
    pinned = {"model": model, "terms": ["z"]} if Output.TEST in MODELS[model].outputs else {"model": model}
    changes = {
        "data.n": 300,
        "methods": {"cox": {"model": "cox", "terms": ["x"]}, "pinned": pinned},
        "evaluate": {"metrics": BUILT_IN_METRICS, "estimate": estimands, "compare": [["pinned", "cox"]]},
    }
    values = replicate_values(study(changes), 1)
    assert values["reasons"] == []
    return {name: float(value[0]) for name, value in values.items() if name.startswith("pinned")}


@pytest.mark.parametrize("name", MECHANISMS)
def test_a_study_and_seed_draw_the_same_data(name):
    found, pinned = drawn(MECHANISMS[name]), PINS["data"][name]
    assert found["key"] == pinned["key"]
    assert found["numbers"] == pytest.approx(pinned["numbers"], rel=1e-6 if "in time" in name else 1e-9)


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
def test_numbers_do_not_move_unless_the_revision_does(model):
    assert PINS["revision"] == provenance.NUMERICS, "pin the new revision's numbers"
    found, pinned = scored(model), PINS["scores"][model]
    tolerance = {"abs": 0.01} if model in NETWORKS else {"rel": 1e-8}
    for name, value in pinned.items():
        if not (model in NETWORKS and "delong" in name):
            assert found[name] == pytest.approx(value, **tolerance), name
    assert set(found) == set(pinned)


def test_every_law_and_metric_is_pinned():
    assert set(LAWS) == set(TIME_LAWS)
    assert {name.split()[1] for name in MECHANISMS if name.startswith("covariate")} >= set(COVARIATE_LAWS)
    assert {name.split()[-1] for scores in PINS["scores"].values() for name in scores} >= set(BUILT_IN_METRICS)


if __name__ == "__main__":
    data = {name: drawn(changes) for name, changes in MECHANISMS.items()} | PINS["data"]
    scores = {model: scored(model) for model in BUILT_IN_MODELS}
    if PINS["revision"] == provenance.NUMERICS:
        scores = {model: found | PINS["scores"].get(model, {}) for model, found in scores.items()}
    PIN_FILE.write_text(json.dumps({"revision": provenance.NUMERICS, "data": data, "scores": scores}, indent=1) + "\n")
