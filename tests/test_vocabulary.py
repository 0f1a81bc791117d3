"""Batches, kinds of column, and the promise that a new method needs nothing but its file and its catalog entry."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import command, replicate_values, study, study_file
from test_pins import MECHANISMS

from survtui.core.columns import Kind
from survtui.core.estimates import Estimate
from survtui.core.fits import Fit
from survtui.engine.replicate import Replicator
from survtui.simulate.calibration import calibrate
from survtui.store import format_1
from survtui.study.catalog import MODELS, Model, Output


@pytest.mark.parametrize("name", MECHANISMS)
def test_the_size_of_a_batch_changes_no_bit(name):
    metrics = ["harrell_c"] if "data.entry" in MECHANISMS[name] else ["harrell_c", "ibs"]
    loaded = study({**MECHANISMS[name], "evaluate.metrics": metrics})
    scenario = loaded.scenarios[0]
    replicator = Replicator(scenario, loaded.seed, calibrate(scenario))
    apart = [replicator.run(start, count).values for start, count in ((0, 1), (1, 2), (3, 4))]
    np.testing.assert_array_equal(np.concatenate(apart), replicator.run(0, 7).values)


def test_plugin_metrics_may_have_the_names_of_other_columns():
    names = ["selected", "estimate", "bias", "se", "censored", "cover", "delong_reject"]
    lines = [
        f"survtui.metric('{name}')(lambda risk: {value} + risk.std())" for value, name in enumerate(["own", *names])
    ]
    Path("mine.py").write_text("\n".join(["import survtui", *lines]))
    methods = {"sparse": {"model": "sparse_cox", "force": ["x"]}, "short": {"model": "cox", "terms": ["x"]}}
    changes = {"methods": methods, "evaluate.estimate": {"x": 0.7}, "evaluate.compare": [["sparse", "short"]]}
    printed = {}
    for out, metrics in (("plain", ["own"]), ("named", ["own", *names])):
        name = study_file({**changes, "evaluate.metrics": metrics})
        printed[out] = command("run", name, "--plugin", "mine.py", "--out", out).stdout
    plain, named = (pd.read_csv(f"{out}/summary.csv").fillna({"term": "", "versus": ""}) for out in printed)

    assert len(plain.merge(named)) == len(plain)
    assert set(printed["plain"].splitlines()) <= set(printed["named"].splitlines())
    assert printed["named"].count("*") == printed["plain"].count("*")
    metrics = named.query("term == '' and versus == ''").pivot(index="method", columns="stat", values="est")
    for value, name in enumerate(names, 1):
        np.testing.assert_allclose(metrics[name], metrics["own"] + value)


def test_a_format_1_metric_named_selected_is_told_from_the_selection():
    columns = [
        ["", "", "", "censored"],
        ["a", "", "", "selected"],
        ["a", "", "x", "estimate"],
        ["a", "", "", "selected"],
    ]
    content = {"layouts": [{"columns": columns, "selections": [["a", ["x"]]]}], "scenarios": [], "metrics": {}}
    [layout] = format_1.upgraded(content)["layouts"]
    assert [column[0] for column in layout["columns"]] == [Kind.CENSORED, Kind.METRIC, Kind.ESTIMATE, Kind.SELECTION]


class FewerEvents(Fit):
    def __init__(self, train, settings, context):
        super().__init__(train)
        self.z = -np.corrcoef(train.x[0], train.data.event)[0, 1] * np.sqrt(len(train))

    def estimate(self, estimand, column):
        return Estimate(z=self.z)


def test_a_new_test_needs_only_its_catalog_entry(monkeypatch):
    monkeypatch.setitem(MODELS, "fewer", Model("Fewer events.", FewerEvents, Output.TEST))
    changes = {"methods": {"new": {"model": "fewer", "terms": ["z"]}}, "evaluate": None, "time.risk": "x"}
    values = replicate_values(study(changes), 2000)
    assert set(values) == {"censored", "new z z", "new z p", "reasons"}
    assert (values["new z p"] < 0.05).mean() == pytest.approx(0.05, abs=0.015)
