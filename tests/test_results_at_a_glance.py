"""The tables, verdicts, filters and plots that a run opens on."""

import re

import numpy as np
import pytest
from outputs import finished_run
from piloting import burst, keys, screen_text, until
from scipy import stats
from shared_studies import ESTIMATION, PREDICTION
from support import study

import survtui
from survtui.errors import InputError
from survtui.present import drawing, legend, plots
from survtui.present.decimals import decimals_for
from survtui.present.factor_words import factor_title
from survtui.present.filters import in_order, row_filter
from survtui.present.glance import GlanceSheet, glances_of, opening_glance
from survtui.present.heat import heat_map
from survtui.present.heat_drawing import draw_heat
from survtui.present.method_words import method_in_words
from survtui.present.overview import Overview
from survtui.present.sheet import StatSheet, as_table
from survtui.present.sheets import plot_at
from survtui.present.stats import stats_of
from survtui.results.summary import Summary
from survtui.tui.app import SurvtuiApp
from survtui.tui.target import identify

CONFOUNDED = {
    "replicates": 60,
    "data": {"n": 300, "test": 0},
    "covariates": {"x": {"law": "normal"}, "z": {"law": "bernoulli", "p": "expit(2*x)"}},
    "methods": {"crude": {"model": "cox", "terms": ["z"]}, "adjusted": {"model": "cox"}},
    "evaluate": {"estimate": {"z": -0.5}, "compare": [["crude", "adjusted"]]},
}


@pytest.fixture
def opened(tmp_path_factory):
    return lambda changes: survtui.load_run(finished_run(tmp_path_factory, changes).home / "run")


def overview_of(results, name):
    return Overview(results, next(stat for stat in stats_of(results) if stat.name == name))


def opening_table(results):
    sheet = GlanceSheet(results, opening_glance(results, glances_of(stats_of(results)), None))
    fields = sheet.fields()
    headings, *rows = as_table(fields, sheet.entries, (field.key for field in fields))
    return [dict(zip(headings, row)) for row in rows]


def kept_levels(sheet, typed):
    return [entry.group.levels for entry in filter(row_filter(typed, sheet.fields()), sheet.entries)]


def test_an_estimation_study_opens_on_every_method_and_marks_the_confounded_one(opened):
    crude, adjusted = opening_table(opened(CONFOUNDED))
    assert list(crude)[:7] == ["method", "true", "bias", "empse", "modelse", "cover", "power"]
    assert crude["true"] == "-0.5" and crude["bias"].endswith("†") and crude["cover"].endswith("†")
    assert adjusted["bias"].endswith("*") and "†" not in adjusted["bias"]


def test_a_trial_opens_on_its_operating_characteristics():
    results = survtui.run(survtui.load_study("group-sequential", {"parameters.hr": 0.7}), replicates=20)
    logrank, _ = opening_table(results)
    assert list(logrank)[-7:] == ["power", "reject_1", "reject_2", "reject_3", "duration", "events", "enrolled"]
    assert plots.power_by_look(results.scenarios[0]).references == {0.025: "alpha 0.025"}


def test_the_verdict_gives_each_pair_with_its_paired_interval(opened):
    results = opened(PREDICTION)
    overview = overview_of(results, "auc_median")
    scores = results.replicates.query("scenario == 3 and metric == 'auc_median' and method == 'short'")
    differences = scores[scores.versus == "blind"].value.dropna()
    expected = [differences.mean(), *stats.ttest_1samp(differences, 0).confidence_interval()]
    verdict = overview.verdict(overview.rows[2])
    shown = re.match(r"short leads blind by (\S+) \(95% interval (\S+) to (\S+)\); weibull ", verdict).groups()
    assert list(map(float, shown)) == pytest.approx(expected, abs=0.0006)
    assert overview.tally(overview.rows).startswith("short leads blind in 4 of 4 scenarios.")


def test_a_pair_is_judged_by_its_distance_from_the_ideal(opened):
    overview = overview_of(opened(CONFOUNDED), "bias of z")
    assert overview.verdict(overview.rows[0]).startswith("crude is further from 0 than adjusted by")


def test_a_filter_compares_columns(opened):
    results = opened(PREDICTION)
    sheet = StatSheet(overview_of(results, "auc_median"))
    own = results.summary.query("stat == 'auc_median'").fillna({"versus": ""}).query("versus == ''")
    means = own.pivot(index=["data_n", "time_meanlog"], columns="method", values="est")
    assert kept_levels(sheet, "short > full") == list(means.query("short > full").index)
    assert kept_levels(sheet, "short<=full") == list(means.query("short <= full").index)
    assert kept_levels(sheet, "short - blind > 0.1 and n=150") == [(150, 0), (150, 0.25)]
    assert kept_levels(sheet, "blind > 0.9") == []


@pytest.mark.parametrize(
    ("typed", "problem"),
    [("shrot > full", 'Did you mean "short"'), ("short > ful1", 'Did you mean "full"'), ("short >", "needs a column")],
)
def test_a_bad_filter_says_what_is_wrong(opened, typed, problem):
    with pytest.raises(InputError, match=problem):
        kept_levels(StatSheet(overview_of(opened(PREDICTION), "auc_median")), typed)


def test_rows_without_a_value_sort_last_either_way(opened):
    results = opened(ESTIMATION)
    sheet = GlanceSheet(results, glances_of(stats_of(results))[0])
    field = sheet.fields()[0]._replace(value=lambda entry: {"full": 1.0, "weibull": 2.0}.get(entry.method))
    for is_falling, first in ((False, "full"), (True, "weibull")):
        methods = [entry.method for entry in in_order(sheet.entries, field, is_falling)]
        assert (methods[0], methods[-1]) == (first, "short")


@pytest.mark.parametrize(("name", "height"), [("bias of x", 0), ("cover of x", 0.95), ("power of x", 0.05)])
def test_a_plot_has_its_reference_line_in_view(opened, name, height):
    overview = overview_of(opened(ESTIMATION), name)
    plot = plot_at(overview, overview.rows[0])
    assert list(plot.references) == [height] and plot.x_label == "Sample size"
    assert any(line.plain.lstrip().startswith(f"{height}┤") for line in drawing.draw(plot, 80, 20, [""], ""))


def test_a_heat_map_and_a_nested_loop_put_each_scenario_in_its_place(opened):
    results = opened(PREDICTION)
    overview = overview_of(results, "auc_median")
    rows = results.summary.query("stat == 'auc_median' and method == 'full'")
    heat = heat_map(overview, overview.rows, "data_n")
    assert (heat.row_labels, heat.column_labels) == (["0", "0.25"], ["50", "150"])
    assert heat.panels["full"] == pytest.approx(rows.pivot(index="time_meanlog", columns="data_n", values="est").values)
    first_row = draw_heat(heat, 100, 6, "")[2].plain.split()
    assert list(map(float, first_row[1:3])) == pytest.approx(heat.panels["full"][0], abs=0.005)
    loop = plots.nested_loop(overview, overview.rows)
    assert loop.lines[0].y[::2] == pytest.approx(rows.est.values)
    *_, sizes, means = (re.findall(r"▏(\S+)", line.plain) for line in drawing.draw(loop, 80, 20, [""], ""))
    assert (sizes, means) == (["50", "150"], ["0", "0.25", "0", "0.25"])


def test_a_density_has_the_mean_of_the_estimates_and_marks_the_truth(opened):
    results = opened(CONFOUNDED)
    crude, _, truth = plots.estimate_densities(results.scenarios[0], "z").lines
    mean = results.estimates.query("method == 'crude'").estimate.mean()
    assert np.average(crude.x, weights=crude.y) == pytest.approx(mean, abs=0.01) and set(truth.x) == {-0.5}


def test_sparklines_give_their_scale():
    values = np.array([4.0, 0, 2, 10])
    assert drawing.running_mean(values, 4)[1:] == (2, 4) and drawing.spread(values, 4)[1:] == (0, 10)


def test_one_tiny_error_does_not_stretch_a_column():
    cells = [Summary(0.3, error, np.nan, 100, 0) for error in (0.02, 0.02, 0.03, 1e-7, 0)]
    assert decimals_for(cells) == 4 and decimals_for(cells[:3]) == 3


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("time_median", "Median survival"),
        ("covariates_my_x_ar1", "Correlation of neighbours (my_x)"),
        ("methods.ann.hidden", "Hidden units (ann)"),
        ("parameters_hazard_ratio", "hazard_ratio"),
        ("data_quality", "data_quality"),
    ],
)
def test_a_factor_is_named_in_words(name, title):
    assert factor_title(name) == title


def test_methods_are_explained_even_without_the_study_file():
    assert method_in_words({"model": "logrank", "gamma": 1, "strata": ["site"]}) == (
        "log-rank test, with Fleming-Harrington (0, 1) weights, stratified by site"
    )
    results = survtui.run(study({"methods.cox.terms": ["x"], "replicates": 2}))
    assert legend.method_meanings(results)["cox"] == "Cox regression on x"
    results.folder.study_file.unlink()
    assert legend.method_meanings(results)["cox"] == "Cox regression"


def test_show_filters_and_plots(tmp_path_factory):
    run = finished_run(tmp_path_factory, ESTIMATION)
    printed = run.command("show", "run", "--where", "n=80 method=short", "--plot")
    assert re.findall(r"^(\d+) +(\w+) +0\.7 ", printed, re.MULTILINE) == [("80", "short")]
    assert "nominal 0.95" in printed and "short: Cox regression on x" in printed


async def test_the_whole_table_fits_a_small_screen_and_a_click_sorts_it(opened):
    async with SurvtuiApp(identify(str(opened(ESTIMATION).path))).run_test(size=(80, 24)) as pilot:
        await until(pilot, "finished in")
        await burst(pilot, "4", "slash", *"estimand=x", "enter")
        headings = next(line for line in screen_text(pilot.app).splitlines() if "emp SE" in line)
        assert re.search("true +bias +emp SE +mod SE +cover +power", headings)
        assert "full: Cox regression" in screen_text(pilot.app) and "± MCSE  " in screen_text(pilot.app)
        for sign in (1, -1):
            await pilot.click("#table", offset=(headings.index("bias"), 0))
            await until(pilot, f"by bias {'↑' if sign == 1 else '↓'}")
            grid = pilot.app.screen.grid
            biases = [
                sign * next(each for each in grid.fields if each.key == "bias").value(row) for row in grid.entries
            ]
            assert len(biases) == 6 and biases == sorted(biases)
        await keys(pilot, "i")
        await until(pilot, "short: Cox regression on x.")
