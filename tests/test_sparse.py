from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from support import command, replicate_values, rows

import survtui
from survtui.methods import sparse
from survtui.methods.cox import CoxFit
from survtui.study.method_settings import SparseCox


def correlated(rng, n, p, effects, rho=0.9):
    x = rng.normal(size=(p, n))
    for j in range(1, p):
        x[j] = rho * x[j - 1] + np.sqrt(1 - rho**2) * x[j]
    latent = rng.exponential(size=n) * np.exp(-sum(value * x[j] for j, value in effects.items()))
    limit = rng.exponential(size=n)
    limit *= np.quantile(latent / limit, 0.7)
    return rows(x, np.minimum(latent, limit), latent <= limit)


def as_frame(train):
    return pd.DataFrame(train.x.T, columns=train.design.columns).assign(time=train.data.time, event=train.data.event)


def select(train, **settings):
    return sparse.fit(train, SparseCox(model="sparse_cox", **settings), None)


@pytest.mark.parametrize(
    ("options", "figures"),
    [
        ([], "0.844009 0.1198 1.001476 0.1242 -494.67148 1009.34 111.27 0.7435"),
        (["--model", "sparse_cox", "--size", 2], "0.838588 0.1163 0.925749 0.1113 -497.22880 998.46 106.16 0.7385"),
    ],
)
def test_the_published_example(options, figures):
    printed = command("fit", "example:sparse", *options).stdout.split()
    assert set(figures.split()) <= set(printed)


@pytest.mark.parametrize("criterion", ["ebic", "bic", "cv"])
def test_each_criterion_finds_the_example(criterion):
    fit = survtui.fit("example:sparse", model="sparse_cox", criterion=criterion)
    assert fit.selected == ["x1", "x10"]
    assert "too optimistic" in fit.notices[-1]


def test_it_reaches_the_exhaustive_optimum():
    rng, reached = np.random.default_rng(0), 0
    for _ in range(20):
        train = correlated(
            rng, 100, 14, dict(zip(rng.choice(14, 4, False), rng.uniform(0.5, 1, 4) * rng.choice([-1, 1], 4)))
        )
        best = max(CoxFit(train, 1.0, columns=np.array(columns)).loglik for columns in combinations(range(14), 4))
        reached += select(train, size=4).loglik > best - 1e-5
    assert reached >= 19


@pytest.mark.parametrize("p", [100, 600])
def test_it_finds_correlated_pairs_of_opposite_effect(p):
    rng, effects = np.random.default_rng(1), {10: 0.9, 11: -0.9, 40: 0.9, 41: -0.9, 70: -0.9, 71: 0.9}
    assert sum(select(correlated(rng, 500, p, effects), size=6).kept_terms == tuple(effects) for _ in range(20)) >= 16


def test_more_covariates_than_rows_and_pure_noise():
    rng = np.random.default_rng(2)
    assert select(correlated(rng, 120, 3000, {5: 1.5, 2000: -1.5}, rho=0)).kept_terms == (5, 2000)
    assert select(correlated(rng, 120, 3000, {0: 0}, rho=0)).kept_terms == ()


@pytest.mark.parametrize("settings", [{"size": 3}, {}, {"criterion": "cv"}])
def test_row_order_and_units_do_not_matter_with_ties(settings):
    rng = np.random.default_rng(3)
    for _ in range(5):
        frame = as_frame(correlated(rng, 150, 50, {3: 0.6, 20: -0.6, 21: 0.4}))
        frame["time"] = np.ceil(frame.time.rank() / 15)
        moved = frame.sample(frac=1, random_state=0)
        moved.iloc[:, :50] *= 10.0 ** rng.integers(-6, 7, 50)
        first, second = (survtui.fit(each, model="sparse_cox", **settings) for each in (frame, moved))
        assert first.selected == second.selected


def test_forced_covariates_and_whole_categories():
    rng = np.random.default_rng(4)
    frame = as_frame(correlated(rng, 400, 6, {0: 0.8}, rho=0)).assign(site=rng.choice(list("abcd"), 400), flat=1.0)
    frame.loc[frame.site == "c", "time"] /= 5
    frame["copy"] = frame.x1 * 3
    fit = survtui.fit(frame, model="sparse_cox", size=3, force=["x4"])
    assert set(fit.coef) - {"x1", "copy"} == {"x4", "site[b]", "site[c]", "site[d]"}
    assert len(survtui.fit(frame, model="sparse_cox", size=9).selected) == 7


def test_support_metrics_in_the_preset():
    values = replicate_values(
        survtui.load_study("sparse-cox", {"evaluate.metrics": ["exact_support", "support_recall", "support_fdr"]}), 20
    )
    assert values["sparse exact_support"].mean() == values["dense support_recall"].mean() == 1
    assert values["dense support_fdr"] == pytest.approx(0.8)
