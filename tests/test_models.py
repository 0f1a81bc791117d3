import json

import lifelines
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from support import DATA, outcomes, replicate_values, rows, study

import survtui
from survtui.errors import Failure
from survtui.methods.aft import AftFit
from survtui.methods.cox import CoxFit
from survtui.methods.kaplan_meier import Curve
from survtui.methods.network import AnnFit
from survtui.study.catalog import METRICS
from survtui.study.method_settings import Ann

COHORT = pd.read_csv(DATA / "cohort.csv")
TIED = COHORT.assign(time=np.ceil(COHORT.time * 4))
R = json.loads((DATA / "references.json").read_text())
LAWS = ["weibull", "exponential", "lognormal", "loglogistic", "gamma"]


@pytest.mark.parametrize("law", LAWS[:4])
def test_aft_fits_agree_with_survreg(law):
    fit = survtui.fit(COHORT, model=law)
    found = [*fit.coef.values(), *fit.se.values(), fit.scale, fit.loglik, fit.likelihood_ratio[0]]
    np.testing.assert_allclose(found, R[law], rtol=1e-6)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_cox_and_its_survival_curves_agree_with_coxph(ties):
    fit = survtui.fit(TIED, ties=ties)
    curve = fit.fitted.survival(fit.rows, np.array([1.0, 3, 6]))[0]
    np.testing.assert_allclose([*fit.coef.values(), *fit.se.values(), fit.loglik, *curve], R[ties], rtol=1e-6)


def test_ridge_agrees_with_coxph():
    np.testing.assert_allclose(list(survtui.fit(TIED, ridge=20).coef.values()), R["ridge"], rtol=1e-6)


@pytest.mark.parametrize("shape", [0.2, 1.5, 40])
def test_gamma_agrees_with_a_direct_maximisation(shape):
    rng = np.random.default_rng(2)
    x = rng.normal(size=300)
    latent = rng.gamma(shape, np.exp(1 + 0.3 * x))
    limit = rng.permutation(latent) * 2
    time, event = np.minimum(latent, limit), latent <= limit

    def loss(at):
        law = stats.gamma(np.exp(at[2]), scale=np.exp(at[0] + at[1] * x))
        return -np.where(event, law.logpdf(time), law.logsf(time)).sum()

    best = optimize.minimize(loss, [1, 0.3, np.log(shape)], jac="3-point", options={"gtol": 1e-7})
    steps = 1e-4 * np.eye(3)
    hessian = [
        [sum(s * t * loss(best.x + s * a + t * b) for s in (1, -1) for t in (1, -1)) / 4e-8 for a in steps]
        for b in steps
    ]
    fit = survtui.fit(pd.DataFrame({"time": time, "event": event, "x": x}), model="gamma")
    np.testing.assert_allclose([*fit.coef.values(), np.log(fit.fitted.shape)], best.x, rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(list(fit.se.values()), np.sqrt(np.diag(np.linalg.inv(hessian)))[:2], rtol=1e-4)
    assert fit.loglik == pytest.approx(-best.fun, rel=1e-10)


@pytest.mark.parametrize(
    ("law", "fitter"),
    [("weibull", "WeibullAFTFitter"), ("lognormal", "LogNormalAFTFitter"), ("loglogistic", "LogLogisticAFTFitter")],
)
def test_aft_survival_curves_agree_with_lifelines(law, fitter):
    fit, times = survtui.fit(COHORT, model=law), np.array([0.2, 1, 3])
    theirs = getattr(lifelines, fitter)().fit(COHORT, "time", "event").predict_survival_function(COHORT, times=times)
    np.testing.assert_allclose(fit.fitted.survival(fit.rows, times), theirs.T, atol=1e-3)


def test_weibull_hazard_ratio_is_close_to_cox():
    weibull, cox = (survtui.fit(COHORT, model=model).summary.loc["a"] for model in ("weibull", "cox"))
    for column in ("hazard_ratio", "lower", "upper"):
        assert weibull[column] == pytest.approx(cox[column], rel=0.03)


def test_the_network_reaches_the_loss_of_nnet():
    train, rng = rows(COHORT[["a", "b", "c"]].T, COHORT.time, COHORT.event), np.random.default_rng(0)
    losses = [AnnFit(train, 4, Ann(model="ann"), rng).loss for _ in range(41)]
    assert np.median(losses) == pytest.approx(R["nnet"][0], rel=0.01)


def test_a_chosen_hidden_size_beats_one_unit_on_a_curved_risk():
    networks = {name: {"model": "ann", "hidden": size, "decay": 0.003} for name, size in (("one", 1), ("auto", "auto"))}
    changes = {"methods": networks, "time.risk": "x^2", "data.n": 600, "censoring": None, "evaluate.metrics": ["rmse"]}
    values = replicate_values(study(changes), 10)
    assert values["auto rmse"].mean() < 0.95 * values["one rmse"].mean()


def test_kaplan_meier_agrees_with_lifelines():
    curve, theirs = Curve(outcomes(TIED.time, TIED.event)), lifelines.KaplanMeierFitter().fit(TIED.time, TIED.event)
    np.testing.assert_allclose(curve.survival, theirs.survival_function_at_times(curve.times))
    band = theirs.confidence_interval_.loc[curve.times].replace(0, np.nan)  # they give 0 to 0 where the curve is 0
    np.testing.assert_allclose(np.transpose(curve.band()), band)


@pytest.mark.parametrize("model", ["cox", *LAWS])
@pytest.mark.parametrize("seed", range(4))
def test_row_order_and_units_change_nothing(model, seed):
    rng = np.random.default_rng(seed)
    factor, shift = 10.0 ** rng.integers(-8, 9), rng.uniform(-1000, 1000)
    moved = TIED.sample(frac=1, random_state=seed).assign(
        a=lambda d: (d.a + shift) * factor, time=lambda d: d.time * factor
    )
    plain, other = survtui.fit(TIED, model=model), survtui.fit(moved, model=model)
    assert other.coef["a"] * factor == pytest.approx(plain.coef["a"], rel=1e-6)
    assert other.se["b"] == pytest.approx(plain.se["b"], rel=1e-6)


@pytest.mark.parametrize("model", ["cox", *LAWS])
@pytest.mark.parametrize("n", [30, 300, 20_000])
def test_a_group_without_events_is_named_and_only_it(model, n):
    rng = np.random.default_rng(n)
    marker = np.arange(n) < max(3, n // 50)
    train = rows([rng.normal(size=n), marker], rng.exponential(size=n), (rng.random(n) < 0.7) & ~marker)
    with pytest.raises(Failure, match="coefficient of x2 runs to infinity"):
        CoxFit(train, 1.0) if model == "cox" else AftFit(train, model)


@pytest.mark.parametrize("model", ["cox", *LAWS])
def test_a_strong_but_finite_effect_is_not_called_infinite(model):
    rng = np.random.default_rng(0)
    for _ in range(100):
        x = np.array([rng.lognormal(0, 1, 80), rng.random(80) < 0.3])
        time = rng.weibull(rng.uniform(0.5, 3), 80) * np.exp(-rng.uniform(0, 1) * x[0] - x[1])
        train = rows(x, time, rng.random(80) < 0.8)
        assert np.isfinite((CoxFit(train, 1.0) if model == "cox" else AftFit(train, model)).coef).all()


@pytest.mark.parametrize("n", [4, 7, 14])
def test_tiny_samples_end_in_a_value_or_a_named_failure(n):
    names = ["cox", "sparse_cox", "ann", "deepsurv", "kaplan_meier", "cox_draw", *LAWS]
    metrics = [name for name, metric in METRICS.items() if isinstance(metric.code, str)]
    changes = {"methods": {name: {"model": name} for name in names}, "evaluate.metrics": metrics}
    values = replicate_values(study({**changes, "data.n": n, "data.test": 0.45, "censoring.fraction": 0.6}), 300)
    statuses = {status for status, _ in values["reasons"]}
    assert "no_pairs" in statuses and "error" not in statuses, [r for r in values["reasons"] if r[0] == "error"]


@pytest.mark.parametrize("model", ["cox", "sparse_cox", "weibull"])
def test_a_text_column_with_one_level_is_dropped_by_name(model):
    fit = survtui.fit(COHORT[["time", "event"]].assign(centre="same"), model=model)
    assert "Dropped centre" in fit.notices[0] and set(fit.coef) <= {"intercept"}
