"""Competing causes, delayed entry, covariates that change and groups, against their definitions."""

import numpy as np
import pytest
from scipy import integrate, stats
from support import study

from survtui.core.expressions import parse
from survtui.core.features import Feature
from survtui.engine.checks import check_study
from survtui.engine.preview import draw, scenario_facts, source_of
from survtui.errors import StudyError
from survtui.study.resolve_covariates import bind_term, read_covariates

OTHER = {"law": "exponential", "rate": 0.5, "effect": "ph", "risk": "0.4*z"}
SUBDISTRIBUTION = {"time.effect": "subdistribution", "time.incidence": 0.4, "competing.other": OTHER}
EXPOSURE = {
    "covariates.start": {"law": "exponential", "latent": True},
    "covariates.exposed": {"expression": "t > start"},
}
CENTRES = {
    "covariates.centre": {"law": "groups", "size": 8},
    "covariates.quality": {"law": "normal", "per": "centre", "latent": True},
}
LAWS = [
    {"law": "weibull", "shape": 0.7},
    {"law": "exponential"},
    {"law": "lognormal", "sdlog": 0.6},
    {"law": "loglogistic", "shape": 2.5},
    {"law": "gamma", "shape": 2, "rate": 2},
    {"law": "gompertz", "shape": -0.4},
    {"law": "piecewise", "breaks": [0.3, 0.6], "rates": [1, 0, 2]},
]


def source(changes):
    return source_of(study(changes), 1)


def batch(changes, count):
    with np.errstate(all="ignore"):
        return source(changes).draw(range(1, count + 1))


def mechanism(seed, is_smooth=True):
    """A random combination of laws and features."""
    rng = np.random.default_rng(seed)

    def cause(law, effect):
        risks = ["0.5*x - 0.5*z", "0.5*quality + z"]
        if effect != "aft":
            risks += ["0.4*x - exposed", "0.3*z*log(1 + t)" if is_smooth else "z * (t > 0.5)"]
        extras = {"frailty": float(rng.choice([0, 0.7])), "cure": float(rng.choice([0, 0.2]))}
        return {**law, "effect": effect, "risk": str(rng.choice(risks)), **extras}

    effect = ("ph", "aft", "subdistribution")[seed % 3]
    changes = {**EXPOSURE, **CENTRES, "time": cause(LAWS[seed % 7], effect), "censoring.end": 4}
    if effect == "subdistribution":
        changes["time.incidence"] = 0.6
    for name in ["a", "b"][: rng.integers(1, 3)]:
        changes[f"competing.{name}"] = cause(LAWS[rng.integers(7)], str(rng.choice(["ph", "aft"])))
    return changes | {"methods": {"cox": {"model": "cox", "terms": ["x", "z"]}}}


def test_cause_specific_hazards_give_the_incidence_of_their_integral():
    truth = source({"competing.other": OTHER}).truth
    values, times = np.array([[-2.0, 0.0, 3.0], [1.0, 0.0, 1.0]]), np.array([0.05, 0.5, 1.3, 6.0])

    def density(t, x, z):
        ratio = np.exp(0.7 * x - 0.5 * z)
        return 1.5 * t**0.5 * ratio * np.exp(-(t**1.5) * ratio - 0.5 * np.exp(0.4 * z) * t)

    exact = [[integrate.quad(density, 0, end, args=tuple(row))[0] for end in times] for row in values.T]
    np.testing.assert_allclose(1 - truth.survival(values, times), exact, atol=2e-4)


def test_a_subdistribution_is_fine_and_grays():
    truth = source(SUBDISTRIBUTION).truth
    values, times = np.array([[-1.0, 2.0], [1.0, 0.0]]), np.array([0.2, 1.0, 5.0])
    ratio = np.exp(0.7 * values[0] - 0.5 * values[1])[:, None]
    exact = 1 - (1 - 0.4 * (1 - np.exp(-(times**1.5)))) ** ratio
    other = 0.6**ratio * (1 - np.exp(-0.5 * np.exp(0.4 * values[1])[:, None] * times))
    np.testing.assert_allclose(1 - truth.survival(values, times), exact)
    np.testing.assert_allclose(truth.event_free(values, times), 1 - exact - other)


def test_the_truth_ranks_by_incidence_where_the_hazard_alone_would_not():
    truth = source({"time.risk": "0.1*x", "competing.other": {**OTHER, "risk": "2*x"}}).truth
    assert (np.diff(truth.risk(np.array([[0.0, 1, 2], [0, 0, 0]]), 0, 2)) < 0).all()


@pytest.mark.parametrize("seed", range(21))
def test_any_combination_draws_from_its_true_curves(seed):
    drawn_from = source({**mechanism(seed), "data.n": 4000})
    data, times = draw(drawn_from, 1).data, np.array([0.15, 0.5, 2.0])
    assert np.array_equal(data.event, data.cause == 1)
    assert np.array_equal(data.cause, data.latent_cause * (data.latent == data.time))
    assert data.cause.dtype == data.latent_cause.dtype == np.int8
    has_happened = data.latent[:, None] <= times
    with np.errstate(all="ignore"):
        for happened, curve in (
            (has_happened & (data.latent_cause[:, None] == 1), drawn_from.truth.survival),
            (has_happened, drawn_from.truth.event_free),
        ):
            chance = 1 - curve(data.values, times)
            error = np.sqrt((chance * (1 - chance)).sum(axis=0))
            assert (abs(happened.sum(axis=0) - chance.sum(axis=0)) <= 4 * error + 1).all()


@pytest.mark.parametrize("seed", range(9))
def test_a_solved_fraction_counts_the_seen_who_have_no_event_of_any_cause(seed):
    law = ("uniform", "exponential", "fixed")[seed // 3]
    changes = {**mechanism(seed, is_smooth=False), "data.entry": "0.2 * exp(x)", "data.n": 500}
    changes["censoring"] = {"law": law, "fraction": 0.55, "end": 4, "risk": "0.3*z"}
    if seed % 2:
        changes["trial"] = {"accrual": 2, "date": 5}
    assert scenario_facts(study(changes), 1).censored == pytest.approx(0.55, abs=0.008)


@pytest.mark.parametrize("seed", range(6))
def test_the_size_of_a_batch_changes_no_bit(seed):
    changes = {**mechanism(seed, is_smooth=False), "data.entry": "0.3 * exp(quality)", "data.test": 20}
    changes["covariates.site"] = {"law": "normal", "per": "z"}
    if seed % 2:
        changes["trial"] = {"accrual": 2, "date": 3}
    together, alone = batch(changes, 12), source(changes)
    for position in range(12):
        own, single = together.replicate(position).data, draw(alone, position + 1).data
        for name in ("time", "cause", "entry", "values"):
            assert np.array_equal(getattr(own, name), getattr(single, name))
        assert (own.time > own.entry).all()
        assert len(np.unique(own.values[-1])) == 2
        assert np.array_equal(own.values[3], own.time > own.values[2])


def test_entry_keeps_n_of_those_who_outlast_it():
    joined = {"covariates.joined": {"law": "uniform", "high": 3}, "data.entry": "joined"}
    censoring = {"law": "exponential", "time": 2}
    changes = {**joined, "time": {"law": "exponential", "effect": "ph"}, "censoring": censoring, "data.n": 50}
    data = batch(changes, 400).data
    assert data.time.shape == (400, 50)
    assert np.array_equal(data.entry, data.values[:, 2])
    assert stats.kstest(data.entry.ravel(), stats.truncexpon(4.5, scale=1 / 1.5).cdf).pvalue > 0.001
    assert stats.kstest((data.time - data.entry).ravel(), stats.expon(scale=1 / 1.5).cdf).pvalue > 0.001


def test_groups_stay_apart_when_more_people_must_be_drawn():
    changes = {**CENTRES, "covariates.centre.size": 40, "time.risk": "2 * quality", "data.entry": 1.5}
    values = batch({**changes, "censoring": None}, 60).data.values
    for centre, quality in values[:, 2:]:
        assert np.array_equal(np.diff(centre) > 0, np.diff(quality) != 0)
        assert np.bincount(centre.astype(int)).max() <= 40


def test_groups_share_their_draws_and_are_randomised_whole():
    changes = {**CENTRES, "covariates.w": {"law": "randomised", "per": "centre"}, "data.n": 80, "data.test": 16}
    centre, quality, arm = draw(source(changes), 1).data.values[2:]
    assert np.array_equal(centre, np.arange(96) // 8 + 1)
    assert np.array_equal(quality, np.repeat(quality[::8], 8))
    assert len(set(quality)) == 12
    assert np.array_equal(arm, np.repeat(arm[::8], 8))
    assert arm[:80].sum() == 40
    assert study(changes).scenarios[0].methods[0].term_names == ("x", "z", "w")


def test_a_trial_counts_events_of_the_main_cause():
    changes = {"competing.other": OTHER, "data.entry": "0.1 * z", "censoring": None}
    samples = batch({**changes, "trial": {"accrual": 2, "events": 40, "looks": [0.5]}}, 10)
    assert (samples.events == 40).all()
    assert (samples.at_look(1).events == 20).all()
    assert (samples.any_events > 40).all()


def test_a_changing_covariate_is_inlined():
    table = {
        "start": {"law": "exponential"},
        "exposed": {"expression": "t > start"},
        "dose": {"expression": "2*exposed"},
    }
    covariates = read_covariates(table, {}, {})
    assert [term.expression for term in covariates.default_terms[1:]] == [parse("t > start"), parse("2*(t > start)")]
    assert bind_term("dose * (time > a)", {"a": 3}, covariates) == parse("(2*(t > start)) * (time > 3)")


def test_a_scenario_names_its_causes_and_features():
    varied = study({"competing.other": OTHER, "competing.other.rate": [1, 2], "data.entry": 0.1})
    assert [scenario.competing[0].settings.rate for scenario in varied.scenarios] == [1, 2]
    assert varied.scenarios[0].causes == ("other",)
    assert varied.scenarios[0].features == Feature.ENTRY | Feature.COMPETING


@pytest.mark.parametrize(
    ("changes", "key", "words"),
    [
        ({"data.entry": 50}, "data.entry", "still at risk"),
        ({"data.entry": "log(x)"}, "data.entry", "undefined"),
        ({"data.entry": "nothing"}, "data.entry", "nothing"),
        ({**EXPOSURE, "data.entry": "exposed"}, "data.entry", "changes with time"),
        ({**EXPOSURE, "time.risk": "exposed", "time.effect": "aft"}, "time.risk", "changes with time"),
        ({**EXPOSURE, "time.cure": "exposed / 2"}, "time.cure", "changes with time"),
        ({**EXPOSURE, "censoring.risk": "exposed"}, "censoring.risk", "changes with time"),
        ({**EXPOSURE, "covariates.w": {"law": "normal", "mean": "exposed"}}, "covariates.w.mean", "changes with"),
        ({**EXPOSURE, "covariates.id": {"law": "normal"}}, "covariates.id", "column of that name"),
        ({**CENTRES, "time.risk": "centre"}, "time.risk", "only labels"),
        ({**CENTRES, "covariates.quality.mean": "x"}, "covariates.quality.per", "cannot depend on x"),
        ({"covariates.w": {"law": "normal", "per": "x"}}, "covariates.w.per", "continuous"),
        ({"time.effect": "subdistribution", "time.incidence": 0.3}, "time.effect", "competing.NAME"),
        ({**SUBDISTRIBUTION, "time.incidence": None}, "time.incidence", "required"),
        ({"time.incidence": 0.3}, "time.incidence", "only applies"),
        (
            {"competing.other": {**OTHER, "effect": "subdistribution", "incidence": 0.2}},
            "competing.other.effect",
            "main",
        ),
        ({"competing.other": {**OTHER, "risk": "log(x)"}}, "competing.other.risk", "undefined"),
        ({"competing": OTHER}, "competing.law", "own name"),
    ],
)
def test_what_has_no_meaning_is_refused_at_its_key(changes, key, words):
    with pytest.raises(StudyError, match=words) as caught:
        check_study(study(changes))
    assert caught.value.key == key
