"""The random survival forest."""

import numpy as np
import pytest
from cohort_cases import as_rows, cohort
from numpy.testing import assert_allclose, assert_array_equal
from sksurv.metrics import concordance_index_censored
from sksurv.nonparametric import nelson_aalen_estimator

import survtui
from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import Failure
from survtui.methods.forest import ForestFit
from survtui.study.method_settings import Forest

FRAME, DATA = cohort("forest.csv", ["x1", "x2", "x3", "x4", "x5"])
TIMES = np.array([0.9, 0.0, 0.3, 50.0, 0.3])


def grown(rows, seed=0, **settings):
    return ForestFit(rows, Forest(model="forest", **settings), Context(lambda: np.random.default_rng(seed)))


def harrell(data, risk):
    return concordance_index_censored(data.event, data.time, risk)[0]


def with_risk(values, risk, rng):
    time, limit = rng.exponential(size=len(risk)) / np.exp(risk), rng.exponential(3, len(risk))
    return SurvivalData(np.minimum(time, limit), time < limit, values)


def test_it_ranks_as_well_as_scikit_survival():
    scores = []
    for fold in np.unique(FRAME.fold):
        is_test = np.array(FRAME.fold == fold)
        test = as_rows(DATA.take(is_test))
        scores.append(harrell(test.data, grown(as_rows(DATA.take(~is_test))).risk(test)))
    assert np.mean(scores) > 0.755 - 0.01


def test_curves_and_risks_are_means_of_the_leaves_nelson_aalen_curves():
    data = SurvivalData(np.ceil(DATA.time * 10) / 10, DATA.event, DATA.values)
    rows = as_rows(data)
    fit, order = grown(rows, trees=3, leaf=20), data.timeline.order
    trees, times = fit._trees, np.append(TIMES, data.time[data.event])
    expected = np.zeros((len(data), len(times)))

    def descend(tree, node, reached, in_bag):
        term, own = trees.term[tree, node], reached & in_bag
        if term < 0:
            assert own.sum() >= 20
            if data.event[own].any():
                steps, hazard = nelson_aalen_estimator(data.event[own], data.time[own])
                expected[reached] += np.append(0, hazard)[np.searchsorted(steps, times, side="right")] / 3
            return
        is_left = data.values[term] <= trees.cut[tree, node]
        descend(tree, trees.left[tree, node], reached & is_left, in_bag)
        descend(tree, trees.left[tree, node] + 1, reached & ~is_left, in_bag)

    for tree in range(3):
        descend(tree, 0, np.ones(len(data), bool), fit._in_bag[tree, order.argsort()])
    assert_allclose(fit.survival(rows, TIMES), np.exp(-expected[:, : len(TIMES)]), rtol=1e-6)
    assert_allclose(fit.risk(rows), expected[:, len(TIMES) :].mean(axis=1), rtol=1e-6)


def test_the_first_split_has_the_largest_log_rank_statistic():
    rng = np.random.default_rng(1)
    data = with_risk(1.0 * (rng.random((6, 200)) < 0.5), np.zeros(200), rng)
    fit = grown(as_rows(data), trees=20, features=6)
    for in_bag, term in zip(fit._in_bag, fit._trees.term[:, 0]):
        bag = data.take(data.timeline.order[in_bag])
        steps, hazard = nelson_aalen_estimator(bag.event, bag.time)
        expected = bag.values @ hazard[np.searchsorted(steps, bag.time)]
        assert term == np.argmax((bag.values @ bag.event - expected) ** 2 / (expected * (bag.events - expected)))


def test_the_seed_decides_the_forest():
    rows = as_rows(DATA)
    assert_array_equal(grown(rows, 1).risk(rows), grown(rows, 1).risk(rows))
    assert (grown(rows, 1).risk(rows) != grown(rows, 2).risk(rows)).all()


def test_one_split_parts_levels_in_any_order_and_an_unseen_level_lies_between():
    rng = np.random.default_rng(2)
    codes, design = rng.integers(1, 9, (1, 2000)).astype(float), Design.of_all({"site": tuple("abcdefghi")})
    train = with_risk(codes, 2 * (codes[0] % 2), rng)
    test = Rows(design, SurvivalData(np.ones(9), np.ones(9, bool), np.arange(1.0, 10)[None]))
    design.average_unseen_levels(test.x, train.values, test.data.values)
    risk = grown(Rows(design, train), leaf=450).risk(test)
    assert risk[0:8:2].min() > 3 * risk[1:8:2].max()
    assert risk[:8].min() <= risk[8] <= risk[:8].max()


def test_the_out_of_bag_c_is_that_of_new_rows_and_importance_finds_what_matters():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(4, 4000))
    x[3] = 1
    data = with_risk(x, x[1] ** 2 - 0.5 * x[2], rng)
    fit, test = grown(as_rows(data.take(slice(2000)))), as_rows(data.take(slice(2000, None)))
    summary = fit.summary()
    assert summary.out_of_bag_c == pytest.approx(harrell(test.data, fit.risk(test)), abs=0.025)
    assert list(summary.importance)[:2] == ["x2", "x3"]
    assert abs(summary.importance["x1"]) < 0.01
    assert summary.importance["x4"] == 0
    assert fit.summary() == summary


def test_a_fit_to_a_file_shows_the_out_of_bag_c_and_the_importance(tmp_path):
    found = survtui.fit("example:gbsg2", model="forest")
    assert 0.66 < found.concordance < 0.72  # on the rows that it was grown on it is near 0.8
    assert f"Out-of-bag C: {found.concordance:.4f}" in str(found)
    assert "Concordance" not in str(found)
    assert next(iter(found.to_dict()["importance"])) == "pnodes"
    assert tmp_path / "forest_importance.csv" in found.export(tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_a_single_row_has_curves_and_no_out_of_bag_c(seed):
    rows = as_rows(SurvivalData(np.ones(1), np.ones(1, bool), np.ones((1, 1))))
    fit = grown(rows, seed, trees=1)
    assert fit.survival(rows, np.array([0.5]))[0, 0] == 1
    assert "no out-of-bag C" in fit.summary().notices[0]


def test_an_undefined_value_is_named():
    values = DATA.values.copy()
    values[2, 7] = np.nan
    with pytest.raises(Failure, match="x3 is infinite or undefined"):
        grown(as_rows(SurvivalData(DATA.time, DATA.event, values)))


def test_a_forest_that_cannot_split_has_an_out_of_bag_c_of_one_half():
    assert grown(as_rows(DATA.take(slice(0, 60))), leaf=60).summary().out_of_bag_c == 0.5
