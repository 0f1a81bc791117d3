"""From a registry's file to a prediction and a report, in the app."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from piloting import burst, keys, screen_text, until
from support import DATA

import survtui
from survtui.files.choices import Reading
from survtui.tui import data_jobs
from survtui.tui.app import SurvtuiApp
from survtui.tui.data_choices import DataChoices
from survtui.tui.target import identify

SMALL = (80, 24)
READING = {"time": "last_seen", "origin": "diagnosed", "event_value": "relapse", "competing": "death"}


def registry():
    source = pd.read_csv(DATA / "models" / "competing.csv")
    diagnosed = pd.Timestamp("2012-01-01") + pd.to_timedelta(3 * source.index, "D")
    frame = pd.DataFrame({"diagnosed": diagnosed, "last_seen": diagnosed + pd.to_timedelta(100 * source.time, "D")})
    frame["status"] = source.event.map({0: "alive", 1: "relapse", 2: "death"})
    frame = frame.assign(age=source.x3, sex=source.x2.map({0: "female", 1: "male"}))
    frame.assign(age=frame.age.mask(frame.index == 1)).to_csv("registry.csv", index=False)
    return frame


@pytest.mark.parametrize("send", [keys, burst])
async def test_a_cohort_with_dates_and_competing_deaths_leads_to_a_prediction_and_a_report(send):
    registry()
    opening = ["5", "o", "enter", "l", "enter", "enter", "r", "enter", "d", "enter"]
    async with SurvtuiApp().run_test(size=SMALL) as pilot:
        await send(pilot, *opening, "p", *"70", "tab", "m", "tab", *"730", "enter", "w", "enter")
        await until(pilot, "A new patient")
        shown = " ".join(screen_text(pilot.app).split())
    [expected] = (
        survtui.fit("registry.csv", **READING).predict(pd.DataFrame([{"age": 70, "sex": "male"}]), 730).incidence
    )
    assert f"Chance of the event by time 730 {expected:.1%}" in shown and "age = 70, sex = male" in shown
    report = Path("registry-report.html").read_text()
    assert f"{expected:.4f}" in report and "competing event (status = death)" in report


async def test_a_dialog_keeps_its_text_when_its_answer_fails():
    Path("broken.csv").write_text('time,event\n1,1\n2,"0\n')
    Path("new.csv").write_text("age,fin\n30,1\n")
    async with SurvtuiApp(identify("example:rossi")).run_test(size=SMALL) as pilot:
        await until(pilot, "Concordance")
        await burst(pilot, *"obrok", "enter")
        assert "never closed" in screen_text(pilot.app) and pilot.app.focused.value == "brok"
        await burst(pilot, "escape", "t", "ctrl+u", *"fin, log(agee)", "enter")
        assert 'Did you mean "age"' in screen_text(pilot.app)
        await burst(pilot, "backspace", "backspace", ")", "enter", "p", "tab", *"old", "enter")
        assert 'age is "old", not a number' in screen_text(pilot.app)
        await burst(pilot, "escape", "P", *"40", "enter", *"new", "enter", "enter")
    expected = survtui.fit("example:rossi", terms=["fin", "log(age)"]).predict("new.csv", 40)
    assert list(pd.read_csv("new-predictions.csv").survival) == pytest.approx(list(expected.survival))


def test_the_rows_say_what_each_counts_as_and_the_event_values_their_counts():
    frame = registry()
    reading = Reading.of(event="status", **READING)
    assert data_jobs.columns("registry.csv", reading).event_values == frame.status.value_counts().to_dict()
    headings, *rows = data_jobs.rows(DataChoices("registry.csv", reading)).table
    table = pd.DataFrame(rows, columns=headings)
    assert list(table.iloc[0, :3]) == ["2", "censored", "300"] and table["counts as"][1] == "left out"
    meanings = table.drop(index=1).groupby("status")["counts as"].agg(set).to_dict()
    assert meanings == {"alive": {"censored"}, "death": {"competing"}, "relapse": {"event"}}
    unread = data_jobs.rows(DataChoices("registry.csv", replace(reading, origin=None))).table
    assert unread[0] == ["row", *frame.columns]


def test_a_narrow_summary_keeps_its_p_values():
    view = data_jobs.summary(
        DataChoices("example:rossi", Reading(time="week", event="arrest"), ("max(age, 20) * prio",))
    )
    assert view.cells(120)[0] == ["term", "coef", "se", "HR", "95% interval", "z", "p"]
    assert view.cells(64)[0] == ["term", "coef", "HR", "95% interval", "p"]


def test_each_row_of_the_hazards_test_has_its_own_residuals():
    view = data_jobs.hazards_test(DataChoices("example:gbsg2", Reading.of(event="cens", event_value=1)))
    for (name, *_), position in zip(view.table[1:], view.chart_of_row, strict=True):
        assert view.charts[position].title.startswith(name.strip())
    assert set(view.chart_of_row) == set(range(9))
