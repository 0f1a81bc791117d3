"""The sparse Cox model beside abess and skscope: which supports it finds, and how fast."""

from itertools import combinations

import numpy as np
from abess import CoxPHSurvivalAnalysis

from benchmarks.peers.by_hand import skscope_support
from benchmarks.timing import best, heading, ours, row, rows_maker, seconds
from survtui.methods import sparse
from survtui.methods.best_subset import SubsetSearch
from survtui.methods.cox import CoxFit
from survtui.study.method_settings import SparseCox

DATA_SETS = 500


def simulate(rng, n, p, support, signs, rho):
    x = rng.normal(size=(p, n))
    for j in range(1, p):
        x[j] = rho * x[j - 1] + np.sqrt(1 - rho**2) * x[j]
    latent = rng.exponential(size=n) * np.exp(-(rng.uniform(0.5, 1, len(support)) * signs) @ x[support])
    limit = rng.exponential(size=n)
    limit *= np.quantile(latent / limit, 0.7)
    return x, np.minimum(latent, limit), latent <= limit


def solvers(x, time, event, size):
    fresh, by_row, settings = rows_maker(x, time, event), x.T.copy(), SparseCox(model="sparse_cox", size=size)
    return {
        "survtui": lambda: sparse.fit(fresh(), settings, None).kept_terms,
        "abess": lambda: np.flatnonzero(
            CoxPHSurvivalAnalysis(support_size=[size]).fit(by_row, np.c_[time, event]).coef_
        ),
        "skscope": lambda: skscope_support(by_row, time, event, size),
    }


def exhaustive(x, time, event, size):
    search = SubsetSearch(rows_maker(x, time, event)(), 1.0, [])
    return max(combinations(range(len(x)), size), key=lambda terms: search._fit(terms, np.zeros(len(x))).loglik)


def five_apart_ceiling(rng, data_sets=3000):
    """A miss is the data's doing, not the search's, when the support found fits better than the true one."""
    true, settings, outcomes = np.arange(10) * 5, SparseCox(model="sparse_cox", size=10), []
    for _ in range(data_sets):
        train = rows_maker(*simulate(rng, 500, 100, true, 1, 0.9))()
        fit = sparse.fit(train, settings, None)
        outcomes.append([fit.kept_terms == tuple(true), fit.loglik > CoxFit(train, 1.0, columns=true).loglik - 1e-6])
    heading(f"Five apart, {data_sets:,} data sets", "survtui")
    for name, share in zip(("Exact support", "At least the true support's likelihood"), np.mean(outcomes, axis=0)):
        row(name, f"{share:.1%}")


def main():
    rng = np.random.default_rng()  # fresh data sets each time
    heading(f"Design (AR(1) 0.9, effects 0.5 to 1, 30% censored, {DATA_SETS} data sets)", "survtui", "abess", "skscope")
    designs = {
        "n 100, p 20, s 4: reaches the exhaustive optimum": (100, 20, None, None),
        "n 500, p 100, ten effects five apart: exact support": (500, 100, np.arange(10) * 5, 1),
        "n 500, p 100, three opposite pairs: exact support": (500, 100, [10, 11, 40, 41, 70, 71], [1, -1] * 3),
    }
    for name, (n, p, support, signs) in designs.items():
        hits = []
        for _ in range(DATA_SETS):
            is_open = support is None
            data = simulate(
                rng, n, p, *((rng.choice(p, 4, False), rng.choice([-1, 1], 4)) if is_open else (support, signs)), 0.9
            )
            wanted = list(exhaustive(*data, 4) if is_open else support)
            hits.append([list(solve()) == wanted for solve in solvers(*data, len(wanted)).values()])
        row(name, *(f"{share:.1%}" for share in np.mean(hits, axis=0)))
    print()
    five_apart_ceiling(rng)
    print()
    heading("n, p, s", "survtui", "abess", "skscope", "Times as fast as abess", "as skscope")
    for n, p, size in ((200, 10, 2), (500, 100, 5), (1000, 2000, 10)):
        sets = [solvers(*simulate(rng, n, p, rng.choice(p, size, False), 1, 0), size) for _ in range(3)]
        own, abess, skscope = np.mean(
            [[ours(each["survtui"]), best(each["abess"]), best(each["skscope"])] for each in sets], axis=0
        )
        row(f"{n:,}, {p:,}, {size}", *map(seconds, (own, abess, skscope)), f"{abess / own:.0f}", f"{skscope / own:.1f}")
    print()
    heading("Rows (p 100, s 5)", "survtui")
    for n in (1000, 10_000, 100_000):
        row(f"{n:,}", seconds(ours(solvers(*simulate(rng, n, 100, np.arange(5), 1, 0), 5)["survtui"])))
