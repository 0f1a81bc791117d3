"""The star and the verdict go to the method that is better by construction."""

import re

import pytest
from outputs import cells, finished_run, is_rounded
from scipy import stats

NOISE = [f"noise{number}" for number in range(1, 26)]
PLUGIN = """
import survtui

for best in ("high", "low", None):
    survtui.metric(f"spread_{best}", best=best)(lambda risk: risk.std())
"""
# Only "right" has the true terms. The calibration slope of "shrunk" is above 1, and that of "overfitted" is below.
PREDICTORS = {
    "shrunk": {"model": "cox", "terms": ["x", "noise1"], "ridge": 300},
    "right": {"model": "cox", "terms": ["x", "z"]},
    "overfitted": {"model": "cox", "terms": ["x", *NOISE]},
    "truth": {"model": "truth"},
}
BEST_PREDICTOR = {
    "harrell_c": ("right", max),
    "uno_c": ("right", max),
    "auc_median": ("right", max),
    "auc_t": ("right", max),
    "brier": ("right", min),
    "ibs": ("right", min),
    "survival_error": ("right", min),
    "rmse": ("right", min),
    "exact_support": ("right", max),
    "support_recall": ("right", max),
    "support_fdr": ("right", min),
    "spread_high": ("right", max),
    "spread_low": ("shrunk", min),
}


@pytest.fixture
def prediction(tmp_path_factory):
    changes = {
        "replicates": 60,
        "data": {"n": 400, "test": 0.5},
        "covariates.noise": {"law": "normal", "count": len(NOISE)},
        "time.risk": "0.7*x - 1.5*z",
        "censoring": None,
        "methods": PREDICTORS,
        "evaluate.metrics": [*BEST_PREDICTOR, "calibration_slope", "support_size", "spread_None"],
    }
    return finished_run(tmp_path_factory, changes, PLUGIN)


@pytest.fixture
def estimation(tmp_path_factory):
    """Leaving out x2 pushes the other two up. The exponential law halves each effect, and overstates its se."""
    changes = {
        "replicates": 1500,
        "data": {"n": 150, "test": 0},
        "covariates": {"x": {"law": "normal", "count": 3, "exchangeable": 0.6}},
        "time.shape": 2,
        "time.risk": "0.5*x1 + 0.7*x2",
        "censoring": None,
        "methods": {
            "confounded": {"model": "cox", "terms": ["x1", "x3"]},
            "right": {"model": "cox"},
            "exponential": {"model": "exponential"},
        },
        "evaluate": {"estimate": {"x1": 0.5, "x3": 0}},
    }
    return finished_run(tmp_path_factory, changes)


def means(run, stat, term=""):
    rows = run.csv("summary").query("stat == @stat and term == @term and method != 'truth'")
    return dict(zip(rows.method, rows.est))


def starred(lines):
    return [method for method, cell in zip(cells(lines[0]), cells(lines[1]), strict=True) if "*" in cell]


def assert_best(lines, method):
    assert starred(lines) == [method]
    assert lines[2].startswith(f"{method} is best.")


@pytest.mark.parametrize("metric", BEST_PREDICTOR)
def test_the_better_end_of_each_metric_is_starred(prediction, metric):
    method, better_end = BEST_PREDICTOR[metric]
    found = means(prediction, metric)
    assert better_end(found, key=found.get) == method
    assert_best(prediction.section(metric), method)


def test_the_calibration_slope_nearest_to_one_is_starred(prediction):
    slopes = means(prediction, "calibration_slope")
    assert slopes["overfitted"] < 0.8 < slopes["right"] < 1.2 < slopes["shrunk"]
    assert_best(prediction.section("calibration_slope"), "right")


def test_the_bias_nearest_to_zero_is_starred(estimation):
    bias = means(estimation, "bias", "x1")
    assert bias["exponential"] < -0.05 < bias["right"] < 0.05 < bias["confounded"]
    assert_best(estimation.section("bias", "x1"), "right")


def test_the_lowest_mean_squared_error_is_starred(estimation):
    assert_best(estimation.section("mse", "x1"), "right")
    assert_best(estimation.section("mse", "x3"), "exponential")  # shrinking helps where there is no effect


def test_the_coverage_nearest_to_95_percent_is_starred(estimation):
    cover = means(estimation, "cover", "x3")
    assert cover["confounded"] < 0.8 and 0.93 < cover["right"] < 0.97 and cover["exponential"] > 0.99
    assert_best(estimation.section("cover", "x3"), "right")


@pytest.mark.parametrize("metric", ["support_size", "spread_None"])
def test_a_metric_without_a_better_end_has_no_star_and_no_verdict(prediction, metric):
    lines = prediction.section(metric)
    assert starred(lines) == [] and not any("best" in line for line in lines)


@pytest.mark.parametrize("stat", ["power", "empse", "modelse", "relerror"])
def test_a_measure_that_a_wrong_model_can_win_has_no_star(estimation, stat):
    lines = estimation.section(stat, "x3")
    assert starred(lines) == [] and not any("best" in line for line in lines)


@pytest.mark.parametrize(("metric", "sign"), [("harrell_c", 1), ("brier", -1)])
def test_the_verdict_gives_the_paired_lead_over_the_runner_up(prediction, metric, sign):
    rows = prediction.csv("replicates").query("metric == @metric")
    scores = sign * rows.pivot(index="rep", columns="method", values="value")
    runner_up = scores[["shrunk", "overfitted"]].mean().idxmax()
    interval = stats.ttest_rel(scores.right, scores[runner_up]).confidence_interval()
    verdict = prediction.section(metric)[2]
    shown = re.search(rf"leads {runner_up} by (\S+) \(95% interval (\S+) to (\S+)\)", verdict).groups()
    assert all(map(is_rounded, shown, [(scores.right - scores[runner_up]).mean(), *interval])), verdict


def test_a_star_needs_a_lead_beyond_its_paired_interval(tmp_path_factory):
    changes = {
        "parameters": {"beta": 1},
        "covariates.x.count": 2,
        "time.risk": "x1 + beta*x2",
        "methods": {name: {"model": "cox", "terms": [name]} for name in ("x1", "x2")},
        "vary": {"parameters.beta": [step / 20 for step in range(10, 31)]},
    }
    run = finished_run(tmp_path_factory, changes)
    expected = []
    for _, rows in run.csv("replicates").groupby("scenario"):
        scores = rows.pivot(index="rep", columns="method", values="value")
        if stats.ttest_rel(scores.x1, scores.x2).pvalue < 0.05:
            expected.append([scores.mean().idxmax()])
        else:
            expected.append([])
    assert ["x1"] in expected and ["x2"] in expected and [] in expected
    headings, *lines, tally, _ = run.section("harrell_c")  # the last line is a note
    assert f"x1 in {expected.count(['x1'])}" in tally and f"x2 in {expected.count(['x2'])}" in tally
    assert [starred([headings, line]) for line in lines] == expected


def test_neither_of_two_equal_methods_is_best(tmp_path_factory):
    methods = {"poor": {"model": "cox", "terms": ["z"]}, "one": {"model": "cox"}, "other": {"model": "cox"}}
    lines = finished_run(tmp_path_factory, {"methods": methods}).section("harrell_c")
    assert starred(lines) == []
    assert lines[2].startswith("No clear best: one cannot be told from other.")
