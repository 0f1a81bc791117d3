"""Cox and Fine-Gray regression on cohorts: against R, and by their properties."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.cox import CoxFit
from survtui.methods.fine_gray import FineGrayFit

FOLDER = Path(__file__).parent / "data" / "models"
CASES = json.loads((FOLDER / "expected.json").read_text())["cases"]


def rows_of(data):
    return Rows(Design.of_all({f"x{j}": None for j in range(len(data.values))}), data)


def rows_of_case(case):
    settings, frame = case["settings"], pd.read_csv(FOLDER / case["data"])
    columns = {name: name for name in ("entry", "stratum", "weight") if settings.get(name)}
    if settings.get("cluster"):
        columns["cluster"] = settings["cluster"]
    arrays = {name: frame[column].to_numpy() for name, column in columns.items()}
    for name in {"stratum", "cluster"} & set(arrays):
        arrays[name] = pd.factorize(arrays[name])[0]
    values = np.array(frame[settings.get("covariates") or settings["terms"]].T, float, order="C")
    cause = frame.event.to_numpy()
    event = cause == (settings.get("cause") or 1)
    return rows_of(SurvivalData(frame.time.to_numpy(float, copy=True), event, values, cause=cause, **arrays))


def answers(fit):
    estimates = fit.summary().coefficients.values()
    return np.array([[estimate.value for estimate in estimates], [estimate.se for estimate in estimates]])


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["kind"] == "cox"])
def test_cox_agrees_with_r(name):
    case = CASES[name]
    wanted, fit = case["results"], CoxFit(rows_of_case(case), float(case["settings"]["ties"] == "efron"))
    np.testing.assert_allclose(answers(fit), [wanted["coef"], wanted.get("se_robust", wanted["se_model"])], atol=1e-7)
    np.testing.assert_allclose([fit.loglik_null, fit.loglik], [wanted["loglik_null"], wanted["loglik"]], atol=1e-7)


@pytest.mark.parametrize("name", ["fine_gray_1", "fine_gray_2"])
def test_fine_gray_agrees_with_crr(name):
    case = CASES[name]
    wanted, rows = case["results"], rows_of_case(case)
    fit = FineGrayFit(rows)
    np.testing.assert_allclose(answers(fit), [wanted["coef"], wanted["se"]], atol=1e-7)
    assert fit.loglik == pytest.approx(wanted["loglik"], abs=1e-7)
    incidence = 1 - fit.survival(rows.take(slice(1)), np.array(case["settings"]["times"]))[0]
    np.testing.assert_allclose(incidence, wanted["cif_first_row"], atol=1e-7)


def test_the_hazards_test_of_intervals_agrees_with_r():
    case = CASES["zph_start_stop_km"]
    tests = CoxFit(rows_of_case(case), 1.0).hazards_test()
    np.testing.assert_allclose([test.chi_squared for test in tests.values()], case["results"]["chisq"], atol=1e-7)


def cohort(seed, n=80):
    rng = np.random.default_rng(seed)
    entry = rng.integers(0, 6, n).astype(float)
    return SurvivalData(
        entry + rng.integers(1, 9, n),
        rng.random(n) < 0.7,
        rng.normal(size=(2, n)),
        entry=entry,
        subject=np.arange(n),
        stratum=rng.integers(0, 3, n) * 100,
        weight=rng.uniform(0.5, 2, n),
    )


@pytest.mark.parametrize("seed", range(6))
def test_splitting_and_shuffling_rows_changes_nothing(seed):
    data, efron = cohort(seed), float(seed % 2)
    middle = data.entry + (data.time - data.entry) / 2
    split = replace(data, time=middle, event=np.zeros(len(data), bool)).joined(replace(data, entry=middle))
    shuffled = split.take(np.random.default_rng(seed).permutation(len(split)))
    np.testing.assert_allclose(answers(CoxFit(rows_of(shuffled), efron)), answers(CoxFit(rows_of(data), efron)))


@pytest.mark.parametrize("seed", range(4))
def test_one_stratum_unit_weights_and_entry_at_zero_are_the_plain_fit(seed):
    data = cohort(seed)
    plain = SurvivalData(data.time - 1, data.event, data.values)  # some events are at time 0
    dressed = replace(plain, entry=np.zeros(80), stratum=np.zeros(80, int))
    wanted = answers(CoxFit(rows_of(plain), 1.0))
    np.testing.assert_allclose(answers(CoxFit(rows_of(dressed), 1.0)), wanted)
    np.testing.assert_allclose(answers(CoxFit(rows_of(replace(dressed, weight=np.ones(80))), 1.0))[0], wanted[0])


@pytest.mark.parametrize("seed", range(4))
def test_without_competing_events_fine_gray_is_cox(seed):
    data = cohort(seed)
    plain = SurvivalData(data.time, data.event, data.values, weight=data.weight)
    np.testing.assert_allclose(answers(FineGrayFit(rows_of(plain))), answers(CoxFit(rows_of(plain), 0.0)))


def test_a_fine_gray_weight_of_two_is_a_cluster_of_two_copies():
    data = rows_of_case(CASES["fine_gray_1"]).data
    doubled = np.arange(0, len(data), 3)
    weighted = replace(data, weight=1.0 + (np.arange(len(data)) % 3 == 0))
    copies = replace(data, cluster=np.arange(len(data))).take(np.r_[np.arange(len(data)), doubled])
    np.testing.assert_allclose(answers(FineGrayFit(rows_of(weighted))), answers(FineGrayFit(rows_of(copies))))


@pytest.mark.parametrize("seed", range(6))
def test_a_group_without_events_has_no_finite_fit_with_entry_times_either(seed):
    data = cohort(seed)
    data.values[0] = ~data.event & (data.entry > 2 * (seed % 2))
    with pytest.raises(Failure, match="x0 runs to infinity"):
        CoxFit(rows_of(data), 1.0)
