"""Ways to make studies, rows and commands for the tests."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows
from survtui.editing.changes import edited
from survtui.engine.replicate import Replicator
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.simulate.calibration import calibrate
from survtui.study.loading import parse_study
from survtui.study.presets import list_presets

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parent.parent
SURVTUI = [sys.executable, "-m", "survtui"]
CSV_FILES = ("summary.csv", "replicates.csv", "scenarios.csv")
BUILT_IN = [preset for preset in list_presets() if preset.built_in]
BASE = """
seed = 3
replicates = 20
[data]
n = 120
[covariates]
x = { law = "normal" }
z = { law = "bernoulli" }
[time]
law = "weibull"
shape = 1.5
effect = "ph"
risk = "0.7*x - 0.5*z"
[censoring]
law = "uniform"
fraction = 0.3
[methods]
cox = { model = "cox" }
weibull = { model = "weibull" }
[evaluate]
metrics = ["harrell_c"]
"""


def study(changes=None):
    return parse_study(edited(BASE, changes or {}))


def study_file(changes=None, name="study.toml"):
    Path(name).write_text(edited(BASE, changes or {}))
    return name


def replicate_values(loaded, count, scenario=0):
    """Each column's values in the first replicates, computed in this process."""
    chosen = loaded.scenarios[scenario]
    replicator = Replicator(chosen, loaded.seed, calibrate(chosen))
    block = replicator.run(0, count)
    names = [" ".join(filter(None, column.labels)) for column in replicator.layout.columns]
    return {**dict(zip(names, block.values.mean(axis=1).T)), "reasons": block.reasons}


def rows(x, time, event):
    return Rows(Design.of_all({f"x{i + 1}": None for i in range(len(x))}), outcomes(time, event, x))


def outcomes(time, event, x=()):
    return SurvivalData(np.array(time, float), np.array(event, bool), np.ascontiguousarray(x, float))


class Given:
    """A model whose risk, and survival at any time, are handed to it."""

    def __init__(self, survival):
        self.curves = survival

    def risk(self, rows):
        return rows.x[0]

    def survival(self, rows, times):
        return self.curves(rows.x[0], times)


def prediction(time, event, risk, horizon=None, train_rows=0, survival=None):
    time, event, risk = np.asarray(time), np.asarray(event), np.asarray(risk)
    test = rows([risk[train_rows:]], time[train_rows:], event[train_rows:])
    train = outcomes(time[:train_rows], event[:train_rows]) if train_rows else test.data
    return Prediction(Given(survival), test, HeldOut(train, test.data, horizon))


def command(*arguments, status=0, **options):
    done = subprocess.run([*SURVTUI, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def start(*arguments, **options):
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*SURVTUI, *map(str, arguments)], **streams, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)


def csv_bytes(folder):
    return [(Path(folder) / name).read_bytes() for name in CSV_FILES]
