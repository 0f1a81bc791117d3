"""A user's file with entry times, subjects, strata, weights, clusters or competing causes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from cohort_cases import CASES
from cohort_files import fit_csv, refusal
from support import DATA

import survtui
from survtui.cli.fit_command import fit

MODELS = DATA / "models"
PLAIN, ENTRY, INTERVALS, WEIGHTED, COMPETING = (
    pd.read_csv(MODELS / f"{name}.csv") for name in ("plain", "entry", "start_stop", "weights", "competing")
)


def printed(path, arguments):
    done = CliRunner().invoke(fit, [str(MODELS / path), *arguments.split()], catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def as_json(path, arguments):
    return json.loads(printed(path, f"{arguments} --json"))


def close(values):
    return pytest.approx(values, rel=1e-6)


@pytest.mark.parametrize(
    ("case", "arguments", "se"),
    [
        ("cox_entry", "--entry entry", "se_model"),
        ("cox_start_stop", "--entry entry --id id", "se_model"),
        ("cox_start_stop", "--entry entry --id id --cluster id", "se_robust"),
        ("cox_strata", "--strata stratum", "se_model"),
        ("cox_weights", "--weights weight", "se_robust"),
        ("cox_cluster", "--cluster cluster", "se_robust"),
        ("cox_all", "--entry entry --id id --strata stratum --weights weight --cluster cluster", "se_robust"),
        ("cause_specific_1", "--competing 2 --covariates x1,x2,x3", "se_model"),
        ("cause_specific_2", "--event-value 2 --competing 1 --covariates x1,x2,x3", "se_model"),
        ("fine_gray_1", "--model fine_gray --competing 2 --covariates x1,x2,x3", "se"),
        ("fine_gray_2", "--model fine_gray --event-value 2 --competing 1 --covariates x1,x2,x3", "se"),
    ],
)
def test_a_fit_is_that_of_r(case, arguments, se):
    found, expected = as_json(CASES[case]["data"], arguments), CASES[case]["results"]
    assert list(found["coef"]) == CASES[case]["settings"]["covariates"]
    assert list(found["coef"].values()) == close(expected["coef"])
    assert list(found["se"].values()) == close(expected[se])
    assert found.get("robust", False) == (se == "se_robust")
    assert ("ph_test" in found) == (se == "se_model")
    assert ("Likelihood ratio" in printed(CASES[case]["data"], arguments)) == (se == "se_model")


def test_the_header_says_what_was_used():
    text = printed("all.csv", "--entry entry --id id --strata stratum --weights weight --cluster cluster --group x2")
    for part in ("Entry: entry", "Subjects: ", "Strata: stratum", "Weights: weight", "(cluster)", "Errors: robust"):
        assert part in text
    assert "Concordance" in text and "cannot allow for weights or clusters" in text


def test_the_hazards_test_allows_for_intervals():
    tests = survtui.fit(INTERVALS, entry="entry", id="id").proportional_hazards()
    assert list(tests.chi_squared) == close(CASES["zph_start_stop_km"]["results"]["chisq"])


def test_a_model_that_cannot_allow_for_a_feature_names_those_that_can():
    message = refusal(MODELS / "strata.csv", strata="stratum", model="weibull")
    assert "weibull cannot allow for strata" in message and "cox, sparse_cox" in message


def changed(frame, row, **cells):
    frame = frame.copy()
    for column, value in cells.items():
        frame.loc[row, column] = value
    return frame


def test_wrong_rows_are_named():
    first, second = INTERVALS.index[INTERVALS.id == INTERVALS.id[INTERVALS.id.duplicated()].iloc[0]]
    roles = {"entry": "entry", "id": "id"}
    assert f"row {second + 2}: the interval from 0" in refusal(changed(INTERVALS, second, entry=0), **roles)
    assert "row 7: the exit at 2" in refusal(changed(ENTRY, 5, entry=2, time=2), entry="entry")
    assert "row 7: negative weight -1" in refusal(changed(WEIGHTED, 5, weight=-1), weights="weight")
    assert "--entry" in refusal(INTERVALS, id="id")
    assert all(name in refusal(INTERVALS) for name in ("--id id", "--entry", "--cluster id"))

    recurring = changed(INTERVALS, first, event=1)
    message = refusal(recurring, **roles)
    assert f"row {second + 2}: id" in message and "--cluster id" in message
    result = fit_csv(recurring, cluster="id", **roles)
    assert result.events == INTERVALS.event.sum() + 1 and "up to the first event" in str(result)
    assert "first event" in refusal(recurring, cluster="id", model="kaplan_meier", **roles)


def test_rows_of_weight_zero_are_left_out():
    result = fit_csv(changed(WEIGHTED, [3, 4], weight=0), weights="weight")
    assert result.notices == ['Left out 2 rows whose weight in "weight" is 0.']
    assert result.se == close(fit_csv(WEIGHTED.drop([3, 4]), weights="weight").se)


def test_a_subject_may_be_a_cluster_of_separate_rows():
    frame = pd.read_csv(MODELS / "cluster.csv").rename(columns={"cluster": "id"})
    for roles in ({}, {"id": "id"}):
        result = fit_csv(frame, cluster="id", **roles)
        assert list(result.se.values()) == close(CASES["cox_cluster"]["results"]["se_robust"])


def test_entry_may_be_a_date():
    born = pd.Timestamp("2010-01-01") + pd.to_timedelta(ENTRY.index, "D")
    days = ENTRY.entry * 100, ENTRY.time * 100
    entered, left = (born + pd.to_timedelta(each.round().to_numpy(), "D") for each in days)
    for entry in (entered, days[0]):
        result = fit_csv(ENTRY.assign(born=born, entry=entry, time=left), origin="born", entry="entry")
        assert list(result.coef.values()) == close(CASES["cox_entry"]["results"]["coef"])


def test_the_length_of_follow_up_since_entry_is_no_covariate():
    assert list(fit_csv(ENTRY.assign(years=ENTRY.time - ENTRY.entry), entry="entry").coef) == ["x1", "x2", "x3"]


def test_competing_values_are_checked():
    assert "cannot be both" in refusal(COMPETING, event_value=1, competing=[1, 2])
    assert '"3"' in refusal(COMPETING, competing=3)
    assert "--competing" in refusal(COMPETING)


def test_groups_get_the_log_rank_test_and_restricted_means():
    found, means = as_json("plain.csv", "--group x4 --at 10.1"), CASES["rmst"]["results"]
    expected = {key: CASES["logrank"]["results"][key] for key in ("chisq", "df", "p")}
    assert found["group_test"].pop("name") == "logrank" and found["group_test"] == close(expected)
    assert [group["rmst"]["estimate"] for group in found["groups"].values()] == close(means["group_rmst"])
    assert [group["rmst"]["se"] for group in found["groups"].values()] == close(means["group_se"])
    assert as_json("plain.csv", "--at 10.1")["rmst"] == close({"estimate": means["rmst"], "se": means["se"]})
    assert as_json("plain.csv", "--model logrank --group x4")["chisq"] == close(expected["chisq"])
    assert "Log-rank test: 21.33 on 2 df" in printed("plain.csv", "--group x4")
    assert "past the end of follow-up" in str(
        CliRunner().invoke(fit, [str(MODELS / "plain.csv"), "--at", "500"]).exception
    )


def test_two_groups_get_their_differences():
    means = CASES["rmst"]["results"]
    found = survtui.fit(PLAIN[PLAIN.x4 < 2], model="kaplan_meier", group="x4", at=10.1).to_dict()
    assert found["rmst"]["estimate"] == close(means["group_rmst"][1] - means["group_rmst"][0])
    assert found["rmst"]["se"] == close(np.hypot(*means["group_se"][:2]))
    first, second = (group["survival"]["estimate"] for group in found["groups"].values())
    assert found["survival"]["estimate"] == close(second - first)


def test_competing_causes_get_incidences_and_the_test_of_gray():
    options = "--competing 2 --model aalen_johansen"
    found = as_json("competing.csv", f"{options} --group x4")["group_test"]
    assert found["name"] == "gray" and found["chisq"] == close(CASES["gray_test"]["results"]["chisq"][0])
    expected = CASES["aalen_johansen"]["results"]
    found = as_json("competing.csv", f"{options} --at 6")["incidence"]
    assert found == close({"estimate": expected["cif"][0][1], "se": expected["se"][0][1]})
    text = printed("competing.csv", f"{options} --group x4 --at 6 --to tables")
    assert "Gray's test: 1.60 on 2 df" in text and "Cumulative incidence" in text
    assert pd.read_csv("tables/aalen_johansen.csv").groupby("group").incidence.is_monotonic_increasing.all()


def test_a_curve_allows_for_entry_and_keeps_rows_that_lack_a_covariate():
    result = fit_csv(changed(ENTRY, 5, x1=np.nan), model="kaplan_meier", entry="entry", covariates="x1", at=6)
    expected = CASES["km_entry"]["results"]
    assert result.n == len(ENTRY)
    assert result.to_dict()["survival"] == close({"estimate": expected["surv"][1], "se": expected["se"][1]})


def test_terms_are_expressions_of_columns():
    found = as_json("plain.csv", "--terms log(x3) --terms x1*x2 --terms x1")
    by_hand = PLAIN.assign(a=np.log(PLAIN.x3), b=PLAIN.x1 * PLAIN.x2)
    assert list(found["coef"]) == ["log(x3)", "x1*x2", "x1"]
    assert list(found["coef"].values()) == close(list(fit_csv(by_hand, covariates=["a", "b", "x1"]).coef.values()))
    assert 'row 3: the term "log(x1)"' in refusal(PLAIN.assign(x1=[1, 0] * (len(PLAIN) // 2)), terms="log(x1)")
    assert '"x9"' in refusal(Path("data.csv"), terms="x9 + 1")


def test_a_term_in_t_is_the_fit_of_rows_that_are_split_by_hand():
    frame = PLAIN.assign(id=PLAIN.index)
    early = frame.assign(entry=0, time=frame.time.clip(upper=5), event=frame.event * (frame.time <= 5), late=0)
    late = frame[frame.time > 5].assign(entry=5, late=frame.x1)
    by_hand = fit_csv(pd.concat([early, late]), entry="entry", id="id", covariates=["x1", "late"])
    result = survtui.fit(PLAIN, terms=["x1", "x1 * (t > 5)"])
    assert list(result.coef.values()) == close(list(by_hand.coef.values()))
    assert (result.n, result.events, result.concordance) == (len(PLAIN), PLAIN.event.sum(), None)
    assert f"Rows: {len(PLAIN)}" in str(result) and "Proportional hazards" not in str(result)
    assert "weibull cannot allow for" in refusal(PLAIN, terms="x1 * log(t)", model="weibull")


@pytest.mark.parametrize(("test", "arguments"), [("logrank", ""), ("fh_0_1", "--set gamma=1")])
def test_two_groups_are_tested_as_in_r(test, arguments):
    answers = pd.read_csv(DATA / "trials" / "test_statistics.csv")
    expected = answers[(answers.file == "file1.csv") & (answers.test == test)].iloc[0]
    found = as_json("../trials/file1.csv", f"--model logrank --group arm {arguments}")
    assert [found["z"], found["p_benefit"]] == close([expected.z, expected.p_one_sided])
    assert found["p"] == close(2 * expected.p_one_sided)


def test_a_test_compares_within_strata():
    found = as_json("strata.csv", "--model logrank --group x2 --strata stratum")
    assert found["z"] ** 2 == close(found["group_test"]["chisq"])
    assert found["z"] != close(as_json("strata.csv", "--model logrank --group x2")["z"])
