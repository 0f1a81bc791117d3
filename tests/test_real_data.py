"""Studies on a file, outside models, plugins and reports."""

import os
import re
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA, command, csv_bytes, replicate_values, study, study_file

import survtui
from survtui.analysis.to_study import simulation_study
from survtui.editing.changes import changed
from survtui.engine.preview import draw, source_of
from survtui.engine.replicate import Replicator
from survtui.errors import StudyError
from survtui.evaluate.means import corrected_se, t_quantile
from survtui.present.overview import Overview
from survtui.present.stats import stats_of
from survtui.study.loading import parse_study

REAL = {"covariates": None, "time": None, "censoring": None, "data": {"file": str(DATA / "cohort.csv"), "folds": 5}}


def on_frame(frame, changes):
    frame.to_csv("own.csv", index=False)
    return study({**REAL, "data.file": "own.csv", **changes})


def test_folds_and_splits_are_fresh_whole_and_stratified():
    source = source_of(study(REAL), 1)
    first, second = draw(source, 1), draw(source, 2)
    tests = [test for _, test in first.splits]
    assert sorted(np.concatenate(tests)) == list(range(400)) and set(tests[0]) != set(second.splits[0][1])
    assert np.ptp([first.data.event[test].sum() for test in tests]) <= 1
    split = draw(source_of(study({**REAL, "data.folds": None, "data.test": 0.3}), 1), 1)
    train, test = split.splits[0]
    assert (len(test), len(set(train) | set(test))) == (120, 400)
    assert abs(split.data.event[test].sum() - 0.3 * split.data.event.sum()) < 1


def test_selection_among_noise_leaks_nothing():
    rng, scores = np.random.default_rng(0), []
    for _ in range(25):
        frame = pd.DataFrame(rng.normal(size=(100, 1000)).round(3)).add_prefix("g")
        frame = frame.assign(time=rng.exponential(size=100), event=rng.random(100) < 0.7)
        loaded = on_frame(frame, {"methods": {"sparse": {"model": "sparse_cox", "size": 5}}})
        scores.append(replicate_values(loaded, 1)["sparse harrell_c"][0])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.03)


def test_the_corrected_interval_rarely_separates_equal_methods():
    rng, corrected, plain = np.random.default_rng(1), 0, 0
    methods = {name: {"model": "cox", "terms": [name]} for name in "ab"}
    for _ in range(100):
        frame = pd.DataFrame(rng.normal(size=(150, 2)), columns=["a", "b"])
        frame = frame.assign(time=rng.exponential(np.exp(-0.5 * (frame.a + frame.b))), event=rng.random(150) < 0.7)
        source = source_of(on_frame(frame, {"methods": methods}), 1)
        values = Replicator(source.scenario, 1, source.calibration).run(0, 10).values
        gaps = values[:, :, 1] - values[:, :, 2]
        corrected += abs(gaps.mean()) > t_quantile(49) * corrected_se(gaps, 1 / 4)
        plain += abs(gaps.mean()) > 1.96 * gaps.mean(axis=1).std(ddof=1) / np.sqrt(10)
    assert corrected <= 10 < 50 < plain


@pytest.mark.parametrize(
    "changes",
    [{"evaluate.metrics": ["auc_median"]}, {"methods.truth": {"model": "truth"}}, {"evaluate.estimate": {"a": 1}}],
)
def test_what_needs_the_truth_is_refused(changes):
    with pytest.raises(StudyError, match="needs the truth"):
        study({**REAL, **changes})


def test_a_run_keeps_a_private_copy_of_its_data():
    Path("project").mkdir()
    shutil.copy(DATA / "cohort.csv", "project/patients.csv")
    name = study_file({**REAL, "data.file": "patients.csv", "replicates": 6}, "project/study.toml")
    command("run", name, "--out", "whole")
    command("run", name, "--out", "part", "--replicates", 3)
    shutil.rmtree("project")
    command("resume", "part", "--replicates", 6)
    command("run", "part/study.toml", "--out", "again")
    assert csv_bytes("whole") == csv_bytes("part") == csv_bytes("again")
    assert stat.S_IMODE(os.stat("part/data.csv").st_mode) == 0o600
    summary = pd.read_csv("part/summary.csv")
    assert list(summary)[-5:] == ["est", "mcse", "se", "n_ok", "n_failed"] and (summary.se > 3 * summary.mcse).all()


@pytest.mark.parametrize("model", ["cox", "sparse_cox", "weibull", "exponential", "lognormal", "loglogistic", "gamma"])
def test_a_simulation_made_from_a_fit_looks_like_the_data(model):
    fit = survtui.fit("example:gbsg2", model=model)
    loaded = changed(parse_study(simulation_study(fit, "example:gbsg2")), {"data.n": 60_000})
    source = source_of(loaded, 1)
    sample, times = draw(source, 1), np.array([400.0, 1000, 1800])
    true = source.truth.survival(fit.cohort.data.values, times)
    np.testing.assert_allclose(true, fit.fitted.survival(fit.rows, times), atol=0.04 if "cox" in model else 1e-4)
    assert sample.data.event.mean() == pytest.approx(fit.cohort.data.event.mean(), abs=0.01)


def test_our_cox_and_that_of_lifelines_agree_replicate_by_replicate():
    changes = {"methods.theirs": {"model": "lifelines.CoxPHFitter"}, "evaluate.estimate": {"x": 0.7}}
    values = replicate_values(study({**changes, "evaluate.metrics": ["harrell_c", "ibs"]}), 15)
    np.testing.assert_array_equal(values["cox harrell_c"], values["theirs harrell_c"])
    for name in ("x value", "x se", "ibs"):
        np.testing.assert_allclose(
            values[f"cox {name}"], values[f"theirs {name}"], rtol=0.02 if name == "ibs" else 1e-3
        )


def test_outside_models_are_seeded_and_their_troubles_are_statuses():
    methods = {
        "forest": {"model": "sklearn.ensemble.RandomForestRegressor", "n_estimators": 5, "n_jobs": -1},
        "aft": {"model": "lifelines.WeibullAFTFitter"},
        "slow": {"model": "sklearn.neural_network.MLPRegressor", "max_iter": 1},
        "broken": {"model": "sklearn.neighbors.KNeighborsRegressor", "n_neighbors": 500},
    }
    first, second = (replicate_values(study({"methods": methods}), 4) for _ in range(2))
    np.testing.assert_array_equal(first["forest harrell_c"], second["forest harrell_c"])
    assert min(first["forest harrell_c"].mean(), first["aft harrell_c"].mean()) > 0.52
    assert {status for status, _ in first["reasons"]} == {"not_converged", "error"}


def test_our_cox_and_that_of_scikit_survival_agree():
    theirs = {"model": "sksurv.linear_model.CoxPHSurvivalAnalysis"}
    values = replicate_values(study({"methods.theirs": theirs, "evaluate.metrics": ["harrell_c", "ibs"]}), 3)
    for name in ("harrell_c", "ibs"):
        np.testing.assert_allclose(values[f"cox {name}"], values[f"theirs {name}"], rtol=1e-5)


def test_a_plugin_resumes_with_its_first_code_and_never_travels_with_the_run(tmp_path):
    Path("mine.py").write_text("import survtui\nsurvtui.metric('spread')(lambda risk: risk.std())")
    name = study_file({"evaluate.metrics": ["spread"]})
    assert 'unknown metric "spread"' in command("run", name, status=2).stderr
    command("run", name, "--plugin", "mine.py", "--out", "whole")
    command("run", name, "--plugin", "mine.py", "--out", "part", "--replicates", 5)
    Path("mine.py").write_text("\n\n1 / 0")
    assert "mine.py, line 3: ZeroDivisionError" in command("run", name, "--plugin", "mine.py", status=2).stderr
    stranger = {**os.environ, "XDG_DATA_HOME": str(tmp_path / "stranger")}
    assert "needs the plugin mine.py" in command("resume", "part", status=2, env=stranger).stderr
    command("export", "part", env=stranger)
    command("resume", "part", "--replicates", 20)
    assert csv_bytes("whole") == csv_bytes("part")


def test_an_installed_plugin_is_found_by_its_entry_point():
    Path("site/mine-1.dist-info").mkdir(parents=True)
    Path("site/mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("site/mine-1.dist-info/entry_points.txt").write_text("[survtui.plugins]\nmine = mine\n")
    Path("site/mine.py").write_text("import survtui\nsurvtui.metric('rows')(lambda time: len(time))")
    command("run", study_file({"evaluate.metrics": ["rows"]}), "--out", "run", env={**os.environ, "PYTHONPATH": "site"})
    assert set(pd.read_csv("run/summary.csv").est) == {30}


def test_best_needs_a_lead_beyond_the_error_and_averages_respect_shared_data():
    methods = {"right": {"model": "cox"}, "same": {"model": "cox"}, "wrong": {"model": "cox", "terms": ["z"]}}
    results = survtui.run(study({"methods": methods, "methods.wrong.ties": ["efron", "breslow"], "replicates": 50}))
    measure = stats_of(results)[0]
    table, averaged = Overview(results, measure), Overview(results, measure, ["methods_wrong_ties"])
    assert table.best(table.rows[0]) is None and "No clear best" in table.verdict(table.rows[0])
    assert averaged.rows[0].cell(table.columns[0]).mcse == pytest.approx(table.rows[0].cell(table.columns[0]).mcse)
    clear = Overview(survtui.run(study({"methods": methods, "methods.same": None, "replicates": 50})), measure)
    assert clear.best(clear.rows[0]) == "right"


def test_users_text_stays_text_in_reports_and_spreadsheets():
    methods = {
        label: {"model": "cox", "terms": terms}
        for label, terms in (("<b>", ["z"]), ("50%_a", ["x"]), ("=1+1", ["x", "z"]))
    }
    changes = {"title": "<script>$x^$ \\input{a} & 50%", "methods": methods, "evaluate.compare": [["<b>", "=1+1"]]}
    results = survtui.run(study({**changes, "covariates.x.mean": [-1, 1], "evaluate.estimate": {"x": 0.7}}), out="run")
    assert set(results.summary.method) == set(methods)
    summary = pd.read_csv("run/summary.csv")
    assert "'=1+1" in set(summary.method) and summary.covariates_x_mean.min() == -1 and summary.est.min() < 0
    for suffix in ("html", "md", "tex"):
        command("report", "run", "--to", f"out/report.{suffix}")
    html, markdown, latex = (Path(f"out/report.{suffix}").read_text() for suffix in ("html", "md", "tex"))
    assert "<b>" not in html + markdown and "<script" not in html + markdown and "&lt;b&gt;" in html
    assert not re.search(r'src="(?!data:)', html) and "survtui run study.toml" in html
    assert "50\\%\\_a" in latex and "\\input" not in latex
    for text in (markdown, latex):
        figures = re.findall(r"report-figures/[\w.-]+", text)
        assert len(figures) > 3 and all(Path("out", name).exists() for name in figures)


def test_a_report_holds_no_row_of_the_data():
    survtui.run(study({**REAL, "replicates": 3, "methods.sparse": {"model": "sparse_cox"}}), out="run")
    report = Path(command("report", "run", "--to", "report.md").stdout.strip()).read_text()
    assert "Nadeau and Bengio" in report and "Selected covariates" in report
    assert not any(f"{value:.4f}" in report for value in pd.read_csv(DATA / "cohort.csv").c)
