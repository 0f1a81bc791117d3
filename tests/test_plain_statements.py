"""Verdicts, warnings, plots and reports say only what is so."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from outputs import finished_run
from piloting import burst, screen_text, until
from shared_studies import ESTIMATION, PREDICTION
from support import study

import survtui
from survtui.editing.changes import edited
from survtui.present import design, plots
from survtui.present.comparison import Comparison, SideBySide
from survtui.present.heat import heat_map
from survtui.present.heat_drawing import draw_heat
from survtui.present.overview import Overview
from survtui.present.preview_panel import Styles, pages_of
from survtui.present.regions import where_in_words
from survtui.present.stats import stats_of
from survtui.report import figures
from survtui.report.content import report_parts
from survtui.report.document import Figure, Paragraph, Table
from survtui.report.mechanism import simulated_data
from survtui.study import topics
from survtui.study.loading import parse_study
from survtui.tui.app import SurvtuiApp
from survtui.tui.jobs import preview_scenario
from survtui.tui.target import identify

SHORT = {"trial.looks": [0.6], "time.cure": 0.4, "time.frailty": 1, "censoring.end": 6}


@pytest.fixture
def opened(tmp_path_factory):
    return lambda changes: survtui.load_run(finished_run(tmp_path_factory, changes).home / "run")


def started(topic, changes):
    return parse_study(edited(topic.starter, changes))


def previewed(topic, changes):
    return preview_scenario(edited(topic.starter, changes), Path(), 1)


def overview_of(results, name):
    return Overview(results, next(stat for stat in stats_of(results) if stat.name == name))


def prose_of(results):
    return " ".join(part.text for part in report_parts(results) if isinstance(part, Paragraph))


def test_too_few_replicates_are_not_taken_for_no_difference():
    changes = {"replicates": 9, "evaluate.compare": [["cox", "weibull"]], "evaluate.estimate.x": 0.7}
    results = survtui.run(study({**changes, "vary": {"data.n": [60, 90]}}), workers=1)
    scores, bias = overview_of(results, "harrell_c"), overview_of(results, "bias of x")
    assert scores.tally(scores.rows) == "Too few replicates to compare the methods in 2 scenarios: it takes 10."
    assert "Figures from fewer than 10 replicates are not judged, and get no †." in bias.notes(bias.rows)


def test_scenarios_are_named_by_the_levels_that_they_share():
    scenarios = list(product([100, 300, 1000], [0, 0.25, 0.75]))
    chosen = [(n, bend) for n, bend in scenarios if (bend == 0.75 and n > 100) or (n, bend) == (100, 0)]
    assert where_in_words(chosen, scenarios, ["data_n", "parameters_bend"]) == (
        "where the sample size is 300 or 1000 and bend is 0.75; and where the sample size is 100 and bend is 0"
    )


def test_the_note_on_a_design_has_only_what_applies():
    def note(changes):
        return design.note_on(started(topics.TRIAL, changes).scenarios)

    looks = {"trial.looks": [0.5]}
    assert note({}) == "Dates, enrolment and events are expected values."
    assert note(looks) == "Dates, enrolment and events are expected if the trial does not stop early."
    assert "spent for late, but" in note({**looks, "methods.late": {"model": "logrank", "gamma": 1}})
    assert "heading for harm" in note({**looks, "trial.futility": [0], "evaluate.side": "two"})


def test_plots_leave_out_wrong_way_power_and_coverage_has_a_scale_of_its_own():
    results = survtui.run(started(topics.EFFECT, {"replicates": 30, "vary": {"parameters.confounding": [0, 2]}}))
    power, cover = overview_of(results, "power of effect"), overview_of(results, "cover of effect")
    rows = results.estimates.query("method == 'unadjusted'")
    right_way = ((rows.p < 0.05) & (rows.estimate < 0)).groupby(rows.scenario).mean().to_numpy()
    assert power.cell(power.rows[1], power.columns[0]).est > 0.5 and right_way[1] == 0
    heat = heat_map(power, power.rows, "parameters_confounding")
    along = plots.by_factor(power, "parameters_confounding", power.rows[0])
    assert heat.title == along.y_label == "Right-way power, for effect"
    assert heat.panels[""][0] == pytest.approx(right_way) and along.lines[0].y == pytest.approx(right_way)
    heat = heat_map(cover, cover.rows, "parameters_confounding")
    assert heat.limits() == pytest.approx((0.9, 1)) and "≤.900" in draw_heat(heat, 80, 12, "")[0].plain


def test_an_expression_is_reported_as_written_where_a_parameter_makes_it_constant():
    changes = {"time.cure": "confounding * treated / 10", "vary": {"parameters.confounding": [0, 2]}}
    items = list(simulated_data(started(topics.EFFECT, changes).scenarios, ""))[1].items
    assert items[1] == "treated is 1 with probability expit(confounding * severity), and otherwise 0."
    assert "A share of confounding * treated / 10 is cured" in items[2]


def test_a_report_tabulates_selection_and_marks_the_true_covariates():
    results = survtui.run(started(topics.SELECTION, {"replicates": 4, "data.n": 100}), workers=1)
    parts = [part for part in report_parts(results) if isinstance(part, Table | Figure)]
    table, figure = parts[-2:]
    headings, row = table.rows
    shares = results.summary.query("stat == 'selected'").set_index("term").est
    assert headings[:3] == ["Method", "x1", "x5"] and "orange truly matter" in figure.caption
    assert row[1:] == [f"{100 * shares[term]:.0f}{'*' * (term in ('x1', 'x5'))}" for term in headings[1:]]


def test_events_that_are_out_of_reach_are_warned_of():
    [warning] = previewed(topics.TRIAL, SHORT).warnings
    expected = re.fullmatch(r"100% of trials end short of 330 events: (\d+) are expected\. .* look 1\.", warning)
    hazard = np.log(2) / 2 * np.array([1, 0.7])
    assert int(expected[1]) == pytest.approx(600 * np.mean(hazard / (1 + hazard)), abs=3)
    assert not previewed(topics.TRIAL, {}).warnings
    assert "censors whoever is still" in list(simulated_data(started(topics.TRIAL, {}).scenarios, ""))[1].items[2]
    prose = prose_of(survtui.run(started(topics.TRIAL, {**SHORT, "replicates": 2}), workers=1))
    assert "is planned at 330 events" in prose and f"But {warning}" in prose
    assert "To find the power and the duration of a trial that is analysed by logrank." in prose


def test_a_search_is_previewed_at_a_stand_in():
    solve = {"setting": "trial.events", "between": [200, 600], "method": "logrank", "stat": "power", "target": 0.9}
    shown = previewed(topics.TRIAL, {"solve": solve})
    assert shown.warnings == ["Figures here use a stand-in for the number of events."]
    assert "330" not in " ".join(shown.words)


def test_a_horizon_that_moves_is_warned_of():
    censoring = {"vary": {"censoring.fraction": [0.1, 0.7]}}
    assert "horizon moves" in previewed(topics.PREDICTIONS, censoring).warnings[0]
    assert not previewed(topics.PREDICTIONS, {**censoring, "evaluate.horizon": 1}).warnings
    assert not previewed(topics.PREDICTIONS, {"vary": {"data.n": [50, 90]}}).warnings


def test_a_populations_own_value_has_a_power_only_against_a_null():
    own = {"measure": "survival", "at": 0.5}
    changes = {"replicates": 2, "methods": {"km": {"model": "kaplan_meier"}}, "description": "Is `km` right?"}
    results = survtui.run(study({**changes, "evaluate": {"estimate": {"a": own, "b": {**own, "null": 0.5}}}}))
    assert [stat.term for stat in stats_of(results) if stat.stat == "power"] == ["b"]
    assert prose_of(results).startswith("Is km right?")


def test_panels_of_one_statistic_share_one_scale():
    drawn = [plots.Plot("", [plots.Line("a", np.arange(2), np.arange(2) + shift)]) for shift in range(6)]
    assert len({axis.get_ylim() for axis in figures.panels(drawn, "C").axes}) == 1


def test_a_small_preview_opens_on_whole_sentences_and_the_true_value():
    shown = previewed(topics.EFFECT, {"vary": {"data.n": [200, 800]}})
    first, *_ = pages_of(shown, ["words", "truths"], 31, 16, Styles(["blue", "red"], "dim", "bold"))
    words = " ".join(" ".join(line.plain for line in first).split())
    assert re.match(r"Sample size: 200 There are 200 people.*\. True effect -0\.", words)


def test_a_long_risk_is_summed_up():
    risk = "0.123456789*x1 + 0.123456789*x2 + 0.123456789*x3 + 0.123456789*x1*x2 + 0.123456789*x1*x3"
    assert "hazard ratio depends on x1, x2 and x3." in previewed(topics.PREDICTIONS, {"time.risk": risk}).words[0]


def test_a_comparison_has_one_number_of_decimals(opened):
    comparison = Comparison(opened(ESTIMATION), survtui.run(study({**ESTIMATION, "replicates": 12})))
    table = SideBySide(comparison, comparison.stats[0])
    figures = " ".join(cell for pair in table.pairs for cell in table.cells(pair)[2:])
    assert len({len(decimals) for decimals in re.findall(r"\.(\d+)", figures)}) == 1


async def test_an_average_is_of_the_scenarios_that_pass_the_filter(opened):
    results = opened(PREDICTION)
    async with SurvtuiApp(identify(str(results.path))).run_test(size=(80, 24)) as pilot:
        await until(pilot, "finished in")
        await burst(pilot, "4", "slash", *"n>50", "enter", "a", "space", "enter")
        await until(pilot, "where n>50  ·  then averaged over n")
        entries = pilot.app.screen.grid.entries
        assert [[each.info.levels[0] for each in entry.group.scenarios] for entry in entries] == [[150], [150]]
        assert "At meanlog=0 · " in screen_text(pilot.app)


async def test_folded_fields_are_mounted_in_order_when_they_are_asked_for():
    async with SurvtuiApp(identify("trial-size")).run_test(size=(80, 24)) as pilot:
        await until(pilot, "Random seed")
        await burst(pilot, *["pagedown"] * 6)
        form = pilot.app.screen._form
        assert any(row.parent is None for row in form.rows)
        await burst(pilot, "up", "enter", "down", "down", "7")
        await until(pilot, lambda: "modest = 7" in pilot.app.editing.draft.text)
        mounted = [row for row in form.children if row in form.rows]
        assert mounted == [row for row in form.rows if row.parent]
