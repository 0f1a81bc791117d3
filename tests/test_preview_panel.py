"""The panel beside the forms: its curves against closed forms, and its words."""

from pathlib import Path

import numpy as np
import pytest

from survtui.editing.changes import edited
from survtui.present.preview_panel import Styles, pages_of
from survtui.study import presets, topics
from survtui.tui.jobs import preview_scenario

DELAYED = edited(topics.TRIAL.starter, {"parameters.delay": 6, "trial.looks": [0.5]})
RATE = np.log(2) / 12


def previewed(text, changes=()):
    return preview_scenario(edited(text, changes), Path(), 1)


def lines_of(plot):
    return {line.name: line for line in plot.lines if not line.is_guide}


def test_a_delayed_effect_has_its_curves_and_its_step():
    survival, ratio = previewed(DELAYED).plots
    control, treated = lines_of(survival)["treated = 0"], lines_of(survival)["treated = 1"]
    assert control.y == pytest.approx(np.exp(-RATE * control.x))
    assert treated.y == pytest.approx(np.exp(-RATE * (treated.x - 0.3 * (treated.x - 6).clip(0))))
    [line] = lines_of(ratio).values()
    assert line.y == pytest.approx(np.where(line.x > 6, 0.7, 1))


def test_frailty_parts_the_marginal_ratio_from_the_conditional_one():
    lines = lines_of(previewed(topics.TRIAL.starter, {"time.frailty": 2}).plots[1])
    hazard = RATE * lines["marginal"].x
    assert lines["marginal"].y == pytest.approx(0.7 * (1 + 2 * hazard) / (1 + 2 * 0.7 * hazard), rel=1e-3)
    assert lines["conditional"].y == pytest.approx(0.7)


def test_confounding_does_not_part_the_curves_of_a_treatment_that_does_nothing():
    untreated, treated = previewed(topics.EFFECT.starter, {"parameters.hr": 1}).plots[0].lines
    assert treated.y == pytest.approx(untreated.y, abs=1e-3)


def test_competing_causes_have_their_incidences_and_a_cause_specific_ratio():
    death = {"law": "exponential", "rate": 0.1, "effect": "ph"}
    by_cause, by_arm, ratio = previewed(topics.TRIAL.starter, {"competing.death": death}).plots
    rates, times = np.array([[RATE], [0.7 * RATE]]), by_cause.lines[0].x
    ended = (1 - np.exp(-(rates + 0.1) * times)) / (rates + 0.1)
    assert np.array([line.y for line in by_arm.lines]) == pytest.approx(rates * ended)
    assert lines_of(by_cause)["death"].y == pytest.approx(0.1 * ended.mean(axis=0), abs=1e-4)
    assert ratio.title.startswith("Cause-specific") and lines_of(ratio)["marginal"].y == pytest.approx(0.7)


def test_an_exposure_that_changes_is_drawn_as_always_against_never():
    ratio = previewed(presets.find_study("immortal-time").read_text()).plots[1]
    assert ratio.title == "Hazard ratio, exposed always vs never"
    assert lines_of(ratio)["marginal"].y == pytest.approx(np.exp(-0.5))


@pytest.mark.parametrize(("width", "height", "most_pages"), [(31, 16, 4), (89, 42, 1)])
def test_every_part_is_on_a_page_that_holds_it_whole(width, height, most_pages):
    shown = previewed(DELAYED, {"methods.cox.model": "cox", "evaluate.estimate.treated.marginal": True})
    pages = pages_of(shown, ["timeline"], width, height, Styles(["blue", "red"], "dim", "bold"))
    assert len(pages) <= most_pages
    assert all(len(page) <= height and line.cell_len <= width for page in pages for line in page)
    words = " ".join(" ".join(line.plain for page in pages for line in page).split())
    for part in ("1,000 people", "delay = 6", "50% of the events", "True survival", "Hazard ratio", "True treated"):
        assert part in words
    assert "165 2.96" in words and "330 1.97" in words  # Lan and DeMets's bounds for a look halfway
