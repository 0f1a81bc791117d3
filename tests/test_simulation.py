import numpy as np
import pytest
from scipy import integrate, stats
from support import study

import survtui
from survtui.core import baselines
from survtui.engine.preview import draw, source_of
from survtui.errors import StudyError

LAWS = {
    "weibull": ({"shape": 0.7, "scale": 2}, stats.weibull_min(0.7, scale=2).sf),
    "exponential": ({"rate": 3}, stats.expon(scale=1 / 3).sf),
    "lognormal": ({"meanlog": 1, "sdlog": 0.6}, stats.lognorm(0.6, scale=np.e).sf),
    "loglogistic": ({"shape": 2.5, "scale": 4}, stats.fisk(2.5, scale=4).sf),
    "gamma": ({"shape": 3, "rate": 2}, stats.gamma(3, scale=0.5).sf),
    "gompertz": ({"shape": 0.4, "rate": 0.1}, stats.gompertz(0.25, scale=2.5).sf),
    "piecewise": (
        {"breaks": [1, 2], "rates": [0.5, 0, 2]},
        lambda t: np.exp(-0.5 * np.minimum(t, 1) - 2 * np.maximum(t - 2, 0)),
    ),
}


def sample(changes, n=20_000):
    source = source_of(study({"data.n": n, **changes}), 1)
    return source, draw(source, 1).data


def time_table(law, **more):
    return {"law": law, **LAWS[law][0], "effect": "ph", "risk": "0.7*x - 0.5*z", **more}


def assert_uniform(values):
    assert stats.kstest(values, "uniform").pvalue > 1e-3


@pytest.mark.parametrize("effect", ["ph", "aft"])
@pytest.mark.parametrize("law", LAWS)
def test_each_law_has_its_exact_survival_function(law, effect):
    source, drawn = sample({"time": time_table(law, effect=effect)})
    ratio, baseline = np.exp(0.7 * drawn.values[0] - 0.5 * drawn.values[1]), LAWS[law][1]

    def exact(t, ratio):
        return baseline(t) ** ratio if effect == "ph" else baseline(t * ratio)

    assert_uniform(exact(drawn.latent, ratio))
    times = np.quantile(drawn.latent, [0.1, 0.5, 0.9])
    np.testing.assert_allclose(
        source.truth.survival(drawn.values[:, :50], times), exact(times, ratio[:50, None]), atol=1e-10
    )


@pytest.mark.parametrize("censoring", ["fixed", "uniform", "exponential"])
@pytest.mark.parametrize("law", LAWS)
def test_target_censoring_is_met(law, censoring):
    fraction = np.random.default_rng(len(law + censoring)).uniform(0.1, 0.8)
    _, drawn = sample({"time": time_table(law), "censoring": {"law": censoring, "fraction": fraction}}, 300_000)
    assert 1 - drawn.event.mean() == pytest.approx(fraction, abs=0.005)


def test_target_censoring_with_an_end_a_cure_and_its_own_risk():
    censoring = {"law": "exponential", "fraction": 0.55, "end": 2, "risk": "z"}
    _, drawn = sample({"time.cure": 0.2, "censoring": censoring}, 300_000)
    assert 1 - drawn.event.mean() == pytest.approx(0.55, abs=0.005)
    assert drawn.time.max() == 2
    assert np.isinf(drawn.latent).mean() == pytest.approx(0.2, abs=0.005)
    cured_times = [drawn.time[np.isinf(drawn.latent) & (drawn.values[1] == z)] for z in (0, 1)]
    rates = [(times < 2).sum() / times.sum() for times in cured_times]
    assert rates[1] / rates[0] == pytest.approx(np.e, rel=0.05)


def test_an_unreachable_fraction_gives_the_range():
    with pytest.raises(StudyError, match=r"censoring.fraction: 0.3 cannot be reached.*range is 0\.(399|40\d) to 1"):
        sample({"time.cure": 0.4})


def test_frailty_gives_the_marginal_curve():
    source, drawn = sample({"time.frailty": 0.8, "time.risk": "0"})
    assert_uniform((1 + 0.8 * drawn.latent**1.5) ** (-1 / 0.8))
    assert source.truth.survival(drawn.values[:, :1], np.array([1.0]))[0, 0] == pytest.approx(1.8 ** (-1 / 0.8))


@pytest.mark.parametrize(
    ("risk", "function", "tolerance"),
    [
        ("-0.5*z + 0.15*z*log(t)", lambda x, z, t: -0.5 * z + 0.15 * z * np.log(t), 1e-6),
        ("x + abs(x)*t", lambda x, z, t: x + abs(x) * t, 1e-6),
        ("x*(t > 0.6) - z*min(t, 0.9)", lambda x, z, t: x * (t > 0.6) - z * min(t, 0.9), 1e-6),
        ("x*sin(5*t)", lambda x, z, t: x * np.sin(5 * t), 1e-5),
        ("1.5*(t > abs(x))", lambda x, z, t: 1.5 * (t > abs(x)), 3e-3),
    ],
)
def test_a_risk_that_depends_on_time(risk, function, tolerance):
    source, drawn = sample({"time.risk": risk}, 3000)

    def exact(x, z, end):
        jumps = [point for point in (0.6, 0.9, abs(x)) if point < end]
        return np.exp(
            -integrate.quad(
                lambda t: 1.5 * t**0.5 * np.exp(function(x, z, t)), 0, end, points=jumps or None, limit=200
            )[0]
        )

    times, wanted = np.array([0.05, 0.7, 2.0]), np.linspace(0.02, 0.98, 40)
    values = drawn.values[:, :40]
    expected = [[exact(x, z, end) for end in times] for x, z in values.T]
    np.testing.assert_allclose(source.truth.survival(values, times), expected, atol=tolerance)
    with np.errstate(all="ignore"):
        inverted = source.truth.main.time_at(values[None], -np.log(wanted)[None])[0]
    np.testing.assert_allclose([exact(x, z, end) for (x, z), end in zip(values.T, inverted)], wanted, atol=tolerance)


@pytest.mark.parametrize("law", LAWS)
def test_numerical_inversion_agrees_with_the_closed_form(law):
    closed, numerical = (sample({"time": time_table(law, risk=risk)}, 10)[0] for risk in ("x", "x + (t - t)"))
    values, hazard = np.random.default_rng(0).normal(size=(2, 500)), np.linspace(0.01, 3, 500)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(
            *(each.truth.main.time_at(values[None], hazard[None]) for each in (numerical, closed)), rtol=1e-4
        )


def test_the_non_proportional_preset_censors_34_percent():
    source = source_of(survtui.load_study("non-proportional", {"data.n": 200_000}), 1)
    assert 1 - draw(source, 1).data.event.mean() == pytest.approx(0.34, abs=0.005)


def test_covariate_laws_and_correlations():
    covariates = {
        "a": {"law": "normal", "mean": 2, "sd": 3, "count": 3, "ar1": 0.8},
        "b": {"law": "uniform", "low": -1, "high": 3, "count": 2, "exchangeable": 0.5},
        "c": {"law": "lognormal", "meanlog": 1, "sdlog": 0.5},
        "d": {"law": "exponential", "rate": 4},
        "e": {"law": "categorical", "levels": ["low", "mid", "top"], "p": [0.2, 0.3, 0.5]},
        "f": {"expression": "a1 * (e == 'top')"},
        "g": {"law": "bernoulli", "p": 0.1},
    }
    a1, a2, a3, b1, b2, c, d, e, f, g = sample({"covariates": covariates, "time.risk": "f"})[1].values
    laws = (stats.norm(2, 3), stats.uniform(-1, 4), stats.lognorm(0.5, scale=np.e), stats.expon(scale=0.25))
    for law, values in zip(laws, (a3, b2, c, d)):
        assert_uniform(law.cdf(values))
    assert np.corrcoef([a1, a2, a3, b1])[0, 1:] == pytest.approx([0.8, 0.64, 0], abs=0.02)
    assert np.corrcoef(b1, b2)[0, 1] == pytest.approx(6 / np.pi * np.arcsin(0.25), abs=0.02)
    assert [*np.bincount(e.astype(int))[1:] / len(e), g.mean()] == pytest.approx([0.2, 0.3, 0.5, 0.1], abs=0.01)
    np.testing.assert_array_equal(f, a1 * (e == 3))


def test_data_depend_only_on_the_seed_the_mechanism_and_the_replicate():
    def times(changes):
        return sample(changes, 50)[1].time.tolist()

    for same in (
        {"methods.ann": {"model": "ann"}, "replicates": 7, "title": "x"},
        {"time.risk": "0.7 * x-b*z", "parameters": {"b": 0.5, "unused": 1}},
        {"covariates.x.sd": 1.0, "evaluate.metrics": ["ibs"]},
    ):
        assert times(same) == times({})
    assert times({"seed": 4}) != times({}) != times({"time.shape": 2})


@pytest.mark.parametrize("shape", [0.02, 0.5, 3, 200])
def test_the_gamma_quantiles_are_exact_in_and_beyond_their_table(shape):
    hazard, law = np.geomspace(1e-5 if shape < 0.1 else 1e-12, 2000, 3000), baselines.gamma(shape, 2.0)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(law.cumulative_hazard(law.time_at(hazard)), hazard, rtol=1e-8)
