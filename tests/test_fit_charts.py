"""The charts and the report of a fit."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA

import survtui
from survtui import InputError
from survtui.analysis import charts, residuals
from survtui.analysis.to_study import comparison_study, simulation_study
from survtui.present import fit_drawing, forest_drawing
from survtui.present.fit_charts import Effect, ForestChart
from survtui.study.loading import parse_study

R = json.loads((DATA / "predictions_r.json").read_text())
PLAIN = DATA / "models" / "plain.csv"
SITES = DATA / "small_cohort.csv"
X = ["x1", "x2", "x3"]


def test_the_numbers_at_risk_are_those_of_r_and_stand_under_their_times():
    lines = survtui.fit(PLAIN, model="kaplan_meier", group="x2").as_text(width=160).splitlines()
    heading = lines.index("At risk")
    times, *groups = (list(re.finditer(r"(?<!= )\b[\d.]+\b", lines[heading + row])) for row in (-1, 1, 2))
    chart_times = [float(time[0]) for time in times]
    frame = pd.read_csv(PLAIN)
    for level, counts in enumerate(groups):
        own = frame.time[frame.x2 == level]
        assert [int(count[0]) for count in counts] == [(own >= time).sum() for time in chart_times]
        assert all(abs(count.start() - time.start()) <= 2 for count, time in zip(counts, times))
    assert [int(counts[0][0]) for counts in groups] == R["at_risk"][::3]


def test_a_subject_is_at_risk_from_entry_and_censored_only_at_the_last_row():
    frame = pd.DataFrame({"id": [1, 1, 2, 3], "start": [0, 2, 0, 5], "time": [2, 6, 4, 10], "event": [0, 0, 1, 1]})
    fit = survtui.fit(frame, model="kaplan_meier", entry="start", id="id")
    chart = charts.curves(fit.cohort, fit.groups())
    assert dict(zip(chart.ticks, chart.at_risk[0])) == dict(enumerate([2, 2, 2, 2, 2, 1, 2, 1, 1, 1, 1]))
    assert list(chart.censored[0]) == [6]


def test_the_band_is_shaded_and_the_only_line_is_the_curve():
    fit = survtui.fit(SITES, model="kaplan_meier")
    chart = charts.curves(fit.cohort, fit.groups())

    def drawn():
        return "\n".join(line.plain for line in fit_drawing.draw(chart, 80, 24, fit_drawing.Palette())[1:])

    with_band = drawn()
    chart.lines[0].band = None
    assert with_band.count("░") > 50 and "+" in with_band and with_band.replace("░", " ") == drawn()


def test_a_small_effect_of_a_large_number_can_be_seen():
    fit = survtui.fit("example:gbsg2")
    [row] = [line for line in str(fit).splitlines() if line.startswith("progrec, per 100 ")]
    assert f" {np.exp(100 * fit.coef['progrec']):.3f} " in row
    assert re.search(r"├─+●─*┤ *│", row)


def test_one_wild_interval_does_not_flatten_the_others():
    effects = [Effect("rare", 1, -30, -0.5, 29), Effect("a", 1, 0.1, 0.3, 0.5), Effect("b", 1, -0.2, 0, 0.2)]
    _, rare, a, _ = forest_drawing.cells(ForestChart("hazard ratio", effects), 100)
    assert rare[-1][0] + rare[-1][-1] == "◄►" and re.search(r"│ +├─{3,}●─{3,}┤", a[-1])


def test_the_scaled_schoenfeld_residuals_are_those_of_r():
    scaled = survtui.fit(PLAIN, covariates=X).schoenfeld()
    quartiles = scaled.quantile([0, 0.25, 0.5, 0.75, 1]).T.to_numpy().ravel()
    assert quartiles == pytest.approx(R["schoenfeld_quartiles"], rel=1e-6)
    with_time = [np.corrcoef(scaled.index, scaled[name])[0, 1] for name in X]
    assert with_time == pytest.approx(R["schoenfeld_with_time"], rel=1e-6)


def test_the_smooth_line_follows_an_effect_that_changes():
    rng = np.random.default_rng(0)
    arm = rng.integers(2, size=40_000)
    fit = survtui.fit(pd.DataFrame({"arm": arm, "time": rng.weibull(1 + 0.5 * arm), "event": 1}))
    times, line, _ = residuals.smoothed(fit.schoenfeld())
    middle = slice(12, -12)
    assert line[middle, 0] == pytest.approx(np.log(1.5 * times[middle] ** 0.5), abs=0.15)
    assert "arm: p <0.0001" in str(fit)


def test_charts_stay_inside_any_box():
    fit = survtui.fit(SITES, group="site")
    drawn = [charts.curves(fit.cohort, fit.groups()), charts.schoenfeld(fit)["a"][0]]
    for width, height in [(1, 1), (24, 6), (25, 9), (40, 13), (200, 60)]:
        for chart in drawn:
            assert len(fit_drawing.draw(chart, width, height, fit_drawing.Palette())) <= height


def test_a_product_with_a_categorical_column_has_a_term_for_each_level():
    frame = pd.read_csv(SITES)
    fit = survtui.fit(frame, terms=["a", "site", "a * site"])
    by_hand = frame.assign(north=frame.a * (frame.site == "north"), west=frame.a * (frame.site == "west"))
    expected = survtui.fit(by_hand, covariates=["a", "site", "north", "west"])
    assert list(fit.coef)[-2:] == ["a * (site == 'north')", "a * (site == 'west')"]
    assert list(fit.coef.values()) == pytest.approx(list(expected.coef.values()))
    assert "product alone" not in str(fit) and "needs site as terms too" in str(
        survtui.fit(frame, terms=["a", "a*site"])
    )


def test_the_studies_of_a_fit_keep_its_terms():
    terms = ["x1", "log(x3)", "x1 * x2"]
    fit = survtui.fit(PLAIN, terms=terms)
    for text in (simulation_study(fit, str(PLAIN)), comparison_study(fit.cohort, str(PLAIN), terms)[0]):
        assert [term.name for term in parse_study(text).scenarios[0].methods[0].terms] == terms


def test_an_unknown_coding_is_shown_with_its_counts():
    frame = pd.read_csv(DATA / "models" / "competing.csv")
    with pytest.raises(InputError, match=f"2 has {(frame.event == 2).sum()}$"):
        survtui.fit(frame)


def test_the_report_has_the_numbers_of_the_fit():
    patient = pd.DataFrame({"x1": [-1], "x2": [0], "x3": [45]})
    fit = survtui.fit(PLAIN, covariates=X, group="x2", at=6.1, predict=patient, report="fit.md")
    report, row = Path("fit.md").read_text(), fit.summary.loc["x1"]
    assert (
        f"| x1 | {row.coef:.3f} | {row.se:.3f} | {row.hazard_ratio:.3f} | {row.lower:.3f} to {row.upper:.3f}" in report
    )
    curve = fit.kaplan_meier().loc["x2 = 0"].query("time <= 6.1").iloc[-1]
    assert f"| x2 = 0 | {R['kaplan_meier'][0]:.3f} ({curve.lower:.3f} to {curve.upper:.3f}) |" in report
    assert f"| survival at 6.1 | {R['cox'][0]:.4f} |" in report and "compared by the log-rank test" in report
    assert len(list(Path("fit-figures").iterdir())) == 4
    survtui.fit(PLAIN, covariates=X, ph_test=False, report="fit.md")
    assert "roportional hazards" not in Path("fit.md").read_text() and len(list(Path("fit-figures").iterdir())) == 2


@pytest.mark.parametrize(("name", "escaped"), [("fit.html", "&lt;b&gt;$x_1$"), ("fit.tex", r"\$x\_1\$")])
def test_a_columns_name_stays_text_in_a_private_report(name, escaped):
    survtui.fit(pd.read_csv(SITES).rename(columns={"a": "<b>$x_1$"}), report=name)
    assert escaped in Path(name).read_text() and Path(name).stat().st_mode & 0o077 == 0


def test_a_reports_name_is_checked_before_the_data_are_read():
    with pytest.raises(InputError, match="must end in"):
        survtui.fit("absent.csv", report="fit.docx")


def test_only_a_report_loads_matplotlib():
    code = "import sys, survtui; str(survtui.fit('example:sparse')); sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
