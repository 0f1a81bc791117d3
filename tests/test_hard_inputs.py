"""Files of the kinds that break survival packages. expected.json has each one's right outcome."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from support import DATA, prediction

import survtui
from survtui.errors import Failure, SurvtuiError
from survtui.evaluate import accuracy, concordance, roc
from survtui.methods import cox
from survtui.numerics.ranks import placement_variance, placements

CASES = json.loads((DATA / "hard-inputs/expected.json").read_text())


def se_log_scale(fit):
    place = fit._inverse_scale
    return np.sqrt(fit._covariance[place, place]) / fit._theta[place]


def fitted(path, task, options):
    result = survtui.fit(path, model="kaplan_meier" if task == "km" else task, **options)
    found = result.to_dict()
    if task == "cox":
        found |= {"loglik_null": result.fitted.loglik_null, "dropped": result.described.dropped}
    elif task != "km":
        found["se_log_scale"] = se_log_scale(result.fitted)
    return found, result.notices


def predicted(path, options):
    cohort, cut = survtui.fit(path).cohort, options["train_rows"]
    everything = survtui.fit(path).rows
    train, test = (everything.take(part) for part in np.split(np.arange(len(cohort.data)), [cut]))
    fit, is_west = (
        cox.CoxFit(train, 1.0),
        test.data.values[list(cohort.variables).index("site")] == cohort.variables["site"].index("west") + 1,
    )
    test.design.average_unseen_levels(test.x, train.data.values, test.data.values)
    sites = [column for column, name in enumerate(test.design.columns) if name.startswith("site[")]
    return {"effect": float(np.mean(fit.coef[sites] @ (test.x[sites][:, is_west] - fit.centre[sites, None])))}, []


def scored(frame, task, options):
    horizon = options.get("eval_time", options.get("tau"))
    given = prediction(
        frame.time, frame.event, frame.risk, horizon, options.get("train_rows", 0), lambda risk, _: 1 - risk[:, None]
    )
    if task == "concordance":
        found = concordance.concordance(given.risk, given.held_out.test.timeline)
        assert concordance.harrell_c(given) == found.value
        return {"c": found.value, **found._asdict()}
    name, metric = {
        "uno_c": ("c", concordance.uno_c),
        "td_auc": ("auc", roc.auc_t),
        "brier": ("brier", accuracy.brier),
    }[task]
    return {name: metric(given)}


def compared(frame):
    case, found, values = frame.label.to_numpy(bool), {}, {}
    for name in "ab":
        score, own = frame[f"score_{name}"].to_numpy(float, copy=True), np.empty(len(frame))
        found[f"auc_{name}"] = placements(score, score.argsort(), case, own)
        variance = placement_variance(own, case)[1]
        found[f"se_{name}"], values[f"score_{name}"] = None if math.isnan(variance) else math.sqrt(variance), own
    try:
        return found | dict(zip("zp", roc.delong_test(*values.values(), case))), roc.delong_notices(values)
    except Failure as failure:
        return found | {"z": None, "p": None}, [str(failure)]


def outcome(case, options):
    path, task = DATA / "hard-inputs" / case["file"], case["task"]
    if task in ("cox", "weibull", "lognormal", "km"):
        return fitted(path, task, options)
    if task == "cox_predict":
        return predicted(path, options)
    return compared(pd.read_csv(path)) if task == "delong" else (scored(pd.read_csv(path), task, options), [])


def assert_matches(found, expected, task):
    tolerance = 1e-6 if task in ("cox", "weibull", "lognormal") else 1e-9
    for name, value in expected.items():
        assert found[name] == pytest.approx(value, rel=tolerance, abs=1e-15 if value == 0 else 0), name


def test_every_case_is_here():
    assert len(CASES) == 47


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_hard_input(case):
    if "expect" in case:
        found, notices = outcome(case, case["options"])
        assert_matches(found, case["expect"], case["task"])
        assert bool(notices) == (case["outcome"] != "result")
        message = " ".join(notices)
    else:
        with pytest.raises(SurvtuiError) as raised:
            outcome(case, case["options"])
        message = str(raised.value).replace(case["file"], "")
        if case["task"] in ("cox", "weibull"):
            assert raised.value.exit_status == (2 if case["outcome"] == "error" else 1)
    for name in case.get("message_names", ()):
        assert name in message
    if resolved := case.get("once_resolved"):
        assert_matches(outcome(case, resolved["options"])[0], resolved["expect"], case["task"])
