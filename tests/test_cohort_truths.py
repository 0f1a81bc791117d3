"""True values under competing causes, delayed entry, changing covariates and groups."""

import tomllib
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, optimize
from support import DATA, study
from test_cohort_draws import CENTRES, EXPOSURE, OTHER, SUBDISTRIBUTION, mechanism

from survtui.core.estimates import MEASURE_NAMES, Estimand
from survtui.engine.preview import draw, source_of
from survtui.errors import StudyError
from survtui.simulate.truths import calibrate_with_truths
from survtui.study.scenario import WantedTruth


def truth(changes, of, measure="log_hr", **keys):
    """Whatever the methods can estimate."""
    scenario = study({"methods": {"cox": {"model": "cox", "terms": ["1"]}}} | changes).scenarios[0]
    wanted = WantedTruth(Estimand("e", of, measure, **keys), None, is_checked=False)
    return calibrate_with_truths(replace(scenario, estimands=(wanted,))).true_values["e"]


def cox_of(arm, time, event, entry):
    """The estimate for one term of 0s and 1s, by counting who is at risk."""
    at_risk = [
        np.searchsorted(np.sort(entry[arm == own]), time[event])
        - np.searchsorted(np.sort(time[arm == own]), time[event])
        for own in (0, 1)
    ]
    return optimize.brentq(
        lambda b: np.sum(arm[event] - 1 / (1 + at_risk[0] / (at_risk[1] * np.exp(b) + 1e-12))), -3, 3
    )


@pytest.mark.parametrize(
    ("name", "of", "keys", "expected"),
    [
        ("competing-risks", "z1", {"measure": "log_shr"}, 0.5),
        ("competing-risks", None, {"measure": "incidence", "at": 1.5}, 0.26681),
        ("immortal-time", "exposed", {}, -0.5),
        ("delayed-entry", "treated", {}, -0.5),
        ("propensity", "treated", {}, -0.5),
        ("propensity", "treated", {"marginal": True}, -0.32209),
        ("clusters", "treated", {"marginal": True}, -0.42322),
    ],
)
def test_published_mechanisms_have_their_independent_true_values(name, of, keys, expected):
    tables = tomllib.loads((DATA / "mechanisms.toml").read_text())[name]
    assert truth({"censoring": None} | tables, of, **keys) == pytest.approx(expected, abs=0.002)


def test_curves_under_competing_causes_match_quadrature():
    changes = {"time.risk": "-0.5*z", "competing.other": OTHER}

    def free(t, z):
        return np.exp(-(t**1.5) * np.exp(-0.5 * z) - 0.5 * np.exp(0.4 * z) * t)

    incidence = [integrate.quad(lambda t, z: 1.5 * t**0.5 * np.exp(-0.5 * z) * free(t, z), 0, 1, z)[0] for z in (0, 1)]
    means = [integrate.quad(free, 0, 2, z)[0] for z in (0, 1)]
    assert truth(changes, "z", "incidence", at=1) == pytest.approx(incidence[1] - incidence[0], abs=1e-4)
    assert truth(changes, None, "incidence", at=1) == pytest.approx(np.mean(incidence), abs=1e-4)
    assert truth(changes, "z", "survival", at=1) == pytest.approx(free(1, 1) - free(1, 0), abs=1e-6)
    assert truth(changes, None, "rmst", at=2) == pytest.approx(np.mean(means), abs=1e-4)


def test_with_one_cause_the_new_measures_are_the_old():
    assert truth({}, "z", "log_shr") == -0.5
    assert truth({}, "z", "log_shr", marginal=True) == truth({}, "z", marginal=True)
    assert truth({}, "z", "incidence", at=1) == pytest.approx(-truth({}, "z", "survival", at=1))


def test_a_conditional_ratio_exists_only_for_the_hazard_that_the_risk_multiplies():
    assert truth({"competing.other": OTHER}, "z") == -0.5
    assert truth(SUBDISTRIBUTION, "z", "log_shr") == -0.5
    with pytest.raises(StudyError, match=r'Use . of = "z", measure = "log_hr"'):
        truth({"competing.other": OTHER}, "z", "log_shr")
    with pytest.raises(StudyError, match=r'Use . of = "z", measure = "log_shr"'):
        truth(SUBDISTRIBUTION, "z")
    with pytest.raises(StudyError, match="no one true value"):
        truth({"competing.other": OTHER, "time.risk": "x"}, "z", "log_shr")
    assert truth({**SUBDISTRIBUTION, "time.risk": "z"}, "x") == 0


def test_a_changing_covariate_has_its_coefficient():
    later = {
        **EXPOSURE,
        "covariates.long": {"expression": "t > start + 1"},
        "covariates.dose": {"expression": "2*exposed"},
    }
    assert truth({**later, "time.risk": "x - 0.5*exposed + 0.2*long"}, "exposed") == -0.5
    assert truth({**later, "time.risk": "x - 0.5*exposed"}, "dose") == -0.25
    assert truth({**later, "time.risk": "0.3*dose"}, "exposed") == 0.6
    assert truth({**later, "time.risk": "0.7*x - exposed"}, "x") == 0.7
    assert truth({"time.risk": "z + 0.3*z*log(t)"}, "z*log(t)") == 0.3
    for of, keys, words in (
        ("exposed", {}, "no one true value"),
        ("exposed", {"marginal": True}, "changes with time"),
        ("time > start", {}, "uses the outcome"),
    ):
        with pytest.raises(StudyError, match=words):
            truth({**later, "time.risk": "x * exposed"}, of, **keys)


@pytest.mark.parametrize(
    "changes",
    [
        {"covariates.u": {"law": "uniform"}, "data.entry": "u * (1 + z)"},
        {"covariates.u": {"law": "uniform"}, "data.entry": "1 + u", "competing.other": OTHER},
        {**SUBDISTRIBUTION, **EXPOSURE, "time.risk": "x - z - exposed"},
        {**CENTRES, "time.risk": "quality - z", "data.entry": 0.2, "trial": {"accrual": 2, "events": 120_000}},
    ],
)
def test_a_marginal_ratio_is_that_of_a_huge_randomised_study(changes):
    censoring = {"law": "uniform", "time": 6}
    changes = {"time.risk": "x - z", "data.n": 300_000, "censoring": censoring, **changes}
    data = draw(source_of(study({"methods": {"cox": {"model": "cox", "terms": ["z"]}}} | changes), 1), 1).data
    entry = np.zeros(len(data)) if data.entry is None else data.entry
    found = cox_of(data.values[1], data.time, data.event, entry)
    assert truth(changes, "z", marginal=True) == pytest.approx(found, abs=3 * 2.1 / np.sqrt(data.events))


def test_a_marginal_subdistribution_ratio_keeps_competing_events_at_risk():
    changes = {"competing.other": {**OTHER, "risk": "z + x"}, "data.n": 300_000, "censoring": {"end": 2}}
    data = draw(source_of(study({"methods": {"cox": {"model": "cox"}}} | changes), 1), 1).data
    found = cox_of(data.values[1], np.where(data.competed, 2, data.time), data.event, np.zeros(len(data)))
    assert truth(changes, "z", "log_shr", marginal=True) == pytest.approx(found, abs=3 * 2.1 / np.sqrt(data.events))


@pytest.mark.parametrize("seed", range(30, 37))
def test_any_combination_has_the_incidence_of_a_huge_sample(seed):
    changes = {**mechanism(seed, is_smooth=False), "data.n": 200_000}
    data = draw(source_of(study(changes), 1), 1).data
    by_then = data.latent <= 1
    assert truth(changes, None, "incidence", at=1) == pytest.approx(
        np.mean(by_then & (data.latent_cause == 1)), abs=0.005
    )
    assert truth(changes, None, "survival", at=1) == pytest.approx(1 - by_then.mean(), abs=0.005)


def test_lower_is_benefit_for_hazards_and_incidence():
    lower = {measure for measure in MEASURE_NAMES if Estimand("e", "z", measure).direction < 0}
    assert lower == {"log_hr", "log_shr", "incidence"}
