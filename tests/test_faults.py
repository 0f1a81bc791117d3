"""Only a method's own failure is a result. A fault of survtui or of the machine stops the run."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import command, csv_bytes, replicate_values, study, study_file

from survtui.errors import SurvtuiError
from survtui.study.catalog import METRICS

PLUGIN = """
import survtui

@survtui.model("mine")
class Mine:
    def __init__(self, fault: str = ""): self.fault = fault
    def fit(self, x, time, event, rng):
        if self.fault == "exit": raise SystemExit(3)
        if self.fault == "input": raise survtui.InputError("no")
        if self.fault == "disk": raise OSError(28, "No space left on device")
    def risk(self, x): return ["high"] * len(x) if self.fault == "words" else x[:, 0]

survtui.metric("broken")(lambda risk: {}["key"])
"""


@pytest.mark.parametrize("error", [EOFError(), IndexError(), MemoryError(), OSError(5, "Input/output error")])
@pytest.mark.parametrize(
    ("kernel", "model"),
    [
        ("methods.cox.fit_cox", "cox"),
        ("methods.pairs.count_before", "cox"),
        ("core.rows.standardise", "sklearn.linear_model.Ridge"),
    ],
)
def test_a_fault_in_our_own_code_is_no_result(monkeypatch, kernel, model, error):
    def broken(*arguments):
        raise error

    monkeypatch.setattr(f"survtui.{kernel}", broken)
    with pytest.raises(SurvtuiError, match=r"a fault in survtui, at .*py:\d+|out of memory|Input/output error"):
        replicate_values(study({"methods": {"only": {"model": model}}}), 1)


@pytest.mark.parametrize(("fault", "words"), [("open('/')", "Is a directory"), ("os._exit(1)", "kills every worker")])
def test_a_run_stops_at_a_fault_and_resumes_once_it_is_gone(fault, words):
    command("run", study_file(), "--out", "calm")
    script = f"import os, survtui.cli, survtui.methods.cox as c; c.fit_cox = lambda *_: {fault}; survtui.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, "run", "study.toml", "--out", "run"], capture_output=True)
    assert done.returncode == 1 and words in done.stderr.decode()
    command("resume", "run")
    assert csv_bytes("run") == csv_bytes("calm")


def test_a_plugins_own_exceptions_are_rows_but_a_full_disk_is_not():
    Path("mine.py").write_text(PLUGIN)
    methods = {fault: {"model": "mine", "fault": fault} for fault in ("exit", "input", "words", "none")}
    name = study_file({"methods": methods, "evaluate.metrics": ["harrell_c", "broken"], "replicates": 2})
    command("run", name, "--plugin", "mine.py", "--out", "run")
    rows = pd.read_csv("run/replicates.csv").query("method != 'none' or metric == 'broken'")
    assert len(rows) == 14 and set(rows.status) == {"error"}
    printed = command("run", name, "--plugin", "mine.py", "--set", "methods.none.fault=disk", status=1).stderr
    assert "No space left on device" in printed


@pytest.mark.parametrize(
    "changes",
    [{"censoring.fraction": 0.9}, {"censoring": None, "time.risk": "300*x"}, {"covariates.z.p": 0.01}],
)
def test_degenerate_samples_give_named_failures_and_never_stop_a_run(changes):
    names = ("cox", "sparse_cox", "weibull", "gamma", "lognormal", "kaplan_meier", "truth", "cox_draw")
    metrics = [name for name, metric in METRICS.items() if isinstance(metric.code, str)]
    everything = {"methods": {name: {"model": name} for name in names}, "evaluate.metrics": metrics}
    values = replicate_values(study({**everything, "data.n": 6, "data.test": 0.4, **changes}), 40)
    assert values["reasons"] and "error" not in {status for status, _ in values["reasons"]}
