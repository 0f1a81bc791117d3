"""Test statistics and bounds against other packages' values and against brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import DATA

from survtui.core.data import SurvivalData
from survtui.core.design import Design, plain_terms
from survtui.core.estimates import Estimand
from survtui.core.rows import Rows
from survtui.evaluate.bounds import Bounds, planned_bounds, spent_by
from survtui.methods.logrank import largest_tail
from survtui.study.catalog import MODELS
from survtui.study.schema import Evaluate
from survtui.study.trial import Trial

FILE = pd.read_csv(DATA / "trials/file1.csv")
THEIRS = pd.read_csv(DATA / "trials/test_statistics.csv")
BOUNDS = pd.read_csv(DATA / "trials/boundaries.csv").fillna({"gamma": 0})


def analysed(frame, model, estimand=Estimand("arm", "arm"), side="benefit", **settings):  # noqa: B008
    variables = {"arm": None, "stratum": None}
    design = Design(plain_terms({"arm": None}), variables)
    data = SurvivalData(
        frame.time.to_numpy(float), frame.event.to_numpy(bool), frame[list(variables)].to_numpy(float).T
    )
    if settings.pop("strata", None):
        data.stratum = data.values[1].astype(int)
    checked = MODELS[model].settings(model=model, **settings)
    found = MODELS[model].load_batch_estimator()(Rows(design, data.repeated(1)), checked, estimand, 0, side)
    return found.only(estimand, side)


def reference(test, source):
    return THEIRS[(THEIRS.test == test) & THEIRS.source.str.startswith(source)].iloc[0]


@pytest.mark.parametrize(
    ("test", "source", "settings"),
    [
        ("logrank", "survival", {}),
        ("fh_0_1", "simtrial", {"gamma": 1}),
        ("fh_1_0", "survival", {"rho": 1}),
        ("fh_1_1", "simtrial", {"rho": 1, "gamma": 1}),
        ("mwlr_t12", "nphRCT", {"modest": 12}),
        ("mwlr_t6", "nphRCT", {"modest": 6}),
        ("mwlr_t6.25", "nphRCT", {"modest": 6.25}),
        ("stratified_logrank", "survival", {"strata": ["stratum"]}),
        ("stratified_fh_0_1", "simtrial", {"strata": ["stratum"], "gamma": 1}),
        ("stratified_fh_1_0", "simtrial", {"strata": ["stratum"], "rho": 1}),
        # simtrial stops the weight one event early in a stratum that has no event at exactly that time.
        ("stratified_mwlr_t12", "FastSurvival", {"strata": ["stratum"], "modest": 12}),
    ],
)
def test_weighted_log_rank_tests(test, source, settings):
    found, theirs = analysed(FILE, "logrank", **settings), reference(test, source)
    assert (found.z, found.p) == pytest.approx((theirs.z, theirs.p_one_sided), abs=1e-10)


@pytest.mark.parametrize(("test", "measure", "at"), [("milestone_12", "survival", 12), ("rmst_18", "rmst", 18)])
def test_curve_differences(test, measure, at):
    found, theirs = analysed(FILE, "kaplan_meier", Estimand("arm", "arm", measure, at)), reference(test, "survival")
    assert (found.value, found.se, found.z) == pytest.approx((theirs.estimate, theirs.se, theirs.z), abs=1e-10)


def test_maxcombo():
    found, theirs = analysed(FILE, "maxcombo"), reference("maxcombo", "quadrature")
    assert found.z == pytest.approx(theirs.z, abs=1e-10) and found.p == pytest.approx(theirs.p_one_sided, rel=0.003)
    assert analysed(FILE.assign(arm=1 - FILE.arm), "maxcombo", side="harm").p == pytest.approx(found.p)
    assert analysed(FILE, "maxcombo", pairs=[[0, 1]]).p == pytest.approx(analysed(FILE, "logrank", gamma=1).p)


@pytest.mark.parametrize("seed", range(8))
def test_the_log_rank_test_agrees_with_its_written_sum(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        rng.integers([1, 0, 0, 0], [15, 2, 2, 4], (90, 4)), columns=["time", "event", "arm", "stratum"]
    )
    rho, gamma = rng.uniform(0, 2, 2)
    score = variance = 0
    for _, own in frame.groupby("stratum"):
        survival = 1
        for time in sorted(set(own.time[own.event == 1])):
            at_risk, dying = own[own.time >= time], own[(own.time == time) & (own.event == 1)]
            law, weight = (
                stats.hypergeom(len(at_risk), at_risk.arm.sum(), len(dying)),
                survival**rho * (1 - survival) ** gamma,
            )
            if len(at_risk) > 1:
                score, variance = score + weight * (law.mean() - dying.arm.sum()), variance + weight**2 * law.var()
            survival *= 1 - len(dying) / len(at_risk)
    assert analysed(frame, "logrank", rho=rho, gamma=gamma, strata=["stratum"]).z == pytest.approx(
        score / variance**0.5
    )


def union_chance(directions, z, rng, draws=60_000):
    """Of the events that each direction passes z, by sampling within each of them: its error is about 0.2%."""
    chosen = directions[np.arange(draws) % len(directions)]
    points, along = rng.normal(size=chosen.shape), stats.norm.isf(stats.norm.sf(z) * rng.random(draws))
    points += chosen * (along - (points * chosen).sum(axis=1))[:, None]
    return len(directions) * stats.norm.sf(z) * np.mean(1 / (points @ directions.T >= z - 1e-9).sum(axis=1))


@pytest.mark.parametrize(
    "pairs",
    [
        [[0, 0], [0, 1], [1, 0], [1, 1]],
        [[0, 0], [0, 0.5], [0.5, 0], [0.5, 0.5]],
        [[0, 0], [0, 1]],
        [[0, 4], [4, 0], [2, 2]],
    ],
)
@pytest.mark.parametrize("last_survival", [0.05, 0.7])
def test_the_p_of_maxcombo_is_within_one_per_cent_far_into_the_tail(pairs, last_survival):
    survival, rng = np.linspace(1, last_survival, 200), np.random.default_rng(0)
    correlation = np.array([survival**rho * (1 - survival) ** gamma for rho, gamma in pairs])
    correlation /= np.linalg.norm(correlation, axis=1)[:, None]
    correlation = correlation @ correlation.T
    values, vectors = np.linalg.eigh(correlation)
    directions = vectors * np.sqrt(values.clip(0))
    for z in (0.5, 1.5, 2.2, 3.5, 6.0):
        for two_sided, every in ((False, directions), (True, np.r_[directions, -directions])):
            found = largest_tail(correlation[None], np.array([z]), two_sided)[0]
            assert found == pytest.approx(union_chance(every, z, rng), rel=0.01)


def test_bounds_agree_with_rpact():
    names = {"ld_obrien_fleming": "obrien_fleming", "ld_pocock": "pocock", "hsd": "hwang_shih_decani"}
    for (spending, gamma, alpha, fractions), theirs in BOUNDS.groupby(["spending", "gamma", "alpha", "fractions"]):
        looks = list(map(float, fractions.split()[:-1]))
        trial = Trial(events=10**9, looks=looks, spending=names[spending], gamma=gamma or None)
        for side, level in (("benefit", alpha), ("two", 2 * alpha)):
            found = planned_bounds(trial, Evaluate(alpha=level, side=side))
            np.testing.assert_allclose(found, theirs["z_rpact_4.4.0"], atol=1e-4 if side == "benefit" else 2e-4)


@pytest.mark.parametrize("held", [[True, True, True], [False, True, True], [True, False, True]])
def test_bounds_spend_by_events_whatever_the_information_and_whichever_looks_are_held(held):
    trial, information = Trial(events=100, looks=[0.5, 0.8], spending="pocock"), np.array([2.0, 9.5, 10])
    bounds = Bounds(trial, Evaluate(alpha=0.1, side="benefit"), 1)
    found = np.array([bounds.next(np.array([own]), amount[None])[0] for own, amount in zip(held, information)])
    kept = information[held]
    correlation = np.sqrt(np.minimum.outer(kept, kept) / np.maximum.outer(kept, kept))
    for count, share in enumerate(np.array([0.5, 0.8, 1])[held], 1):
        staying = stats.multivariate_normal(cov=correlation[:count, :count], seed=0).cdf(found[held][:count])
        assert 1 - staying == pytest.approx(spent_by(trial, 0.1, share), abs=5e-5)
