"""Files as hospitals and statistical packages write them, each with R's fit or the words of its refusal."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from cohort_files import CLEAN, FILES, LOGLIK, fit_csv, refusal

import survtui
from survtui.cli.fit_command import fit

CASES = json.loads((FILES / "cases.json").read_text())


def printed_by(*arguments):
    return CliRunner().invoke(fit, [*map(str, arguments), "--json"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']} {case['why']}")
def test_a_file_is_fitted_rightly_or_refused(case):
    done = printed_by(FILES / case["file"], *case["args"])
    if done.exception:
        assert isinstance(done.exception, survtui.InputError) and "refuse" in case["outcome"]
        message = str(done.exception).replace(str(FILES / case["file"]), "")
    else:
        assert case["outcome"] != "refuse"
        found = json.loads(done.stdout)
        message = " ".join(found["notices"])
        if case["outcome"] != "say":
            assert found["events"] == case["events"]
            assert found["loglik"] == pytest.approx(case["loglik"], abs=1e-5)
    if done.exception or case["outcome"] == "say":
        assert all(name in message for name in case["message_names"])


def test_set_gives_a_model_its_settings():
    path = FILES / "clean.csv"
    done = printed_by(path, "--model", "sparse_cox", "--set", "size=1", "--set", "force=age")
    assert json.loads(done.stdout)["selected"] == ["age"]
    done = printed_by(path, "--set", "ridge=50")
    assert json.loads(done.stdout)["coef"] == survtui.fit(path, ridge=50).coef != survtui.fit(path).coef
    assert "time is not a setting of cox" in str(printed_by(path, "--set", "time=age").exception)
    assert "write KEY=VALUE" in printed_by(path, "--set", "ridge").stderr


def test_an_event_value_may_hold_a_comma():
    CLEAN.assign(event=CLEAN.event.map({0: "alive", 1: "dead, of cancer"})).to_csv("data.csv", index=False)
    assert json.loads(printed_by("data.csv", "--event-value", '"dead, of cancer"').stdout)["loglik"] == LOGLIK


def test_a_cohort_shaped_like_flchain():
    frame = CLEAN.rename(columns={"time": "futime", "event": "death"})
    frame["chapter"] = np.where(frame.death, np.where(frame.age > 60, "Circulatory", "Neoplasms"), None)
    assert '47 of the 47 censored rows would be left out, mostly because column "chapter"' in refusal(frame)
    assert "chapter" in refusal(frame, covariates=["age", "chapter"])
    assert fit_csv(frame, covariates=["arm", "age"]).loglik == LOGLIK


def test_a_cohort_shaped_like_pbc():
    status = np.where(CLEAN.event, 2, CLEAN.index % 4 == 0)
    frame = CLEAN.drop(columns="event").assign(status=status, id=CLEAN.index + 1)
    assert "holds 0, 1, 2" in refusal(frame) and "--event-value" in refusal(frame)
    result = fit_csv(frame, event_value=2)
    assert result.loglik == LOGLIK
    counted = f"events: 2 (73). Counted as censored: 0 ({sum(status == 0)}), 1 ({sum(status == 1)})."
    assert counted in result.notices[1]


def test_a_cohort_shaped_like_colon():
    frame = CLEAN.assign(id=CLEAN.index // 2 + 1, etype=2 - CLEAN.index % 2, study=1)
    for options in ({}, {"covariates": "age"}, {"model": "kaplan_meier"}):
        message = refusal(frame, **options)
        assert 'column "id" is an identifier, and rows 2 and 3' in message and "not independent" in message


def test_a_cohort_shaped_like_heart():
    frame = CLEAN.rename(columns={"time": "stop"}).assign(id=np.minimum(CLEAN.index, 110))
    frame["start"] = np.where(CLEAN.index > 110, frame.stop // 2, 0)
    assert "say which column is the time" in refusal(frame)
    assert "not independent" in refusal(frame, time="stop")
    assert 'column "start" looks like the time at which each row starts' in refusal(
        frame.drop(columns="id"), time="stop"
    )
