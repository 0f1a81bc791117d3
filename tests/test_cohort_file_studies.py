"""Studies on a file that has more than right censoring, and those made from a fit to one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import DATA, replicate_values

import survtui
from survtui.analysis.to_study import comparison_study, simulation_study
from survtui.core.features import Feature
from survtui.engine.own_data import with_own_data
from survtui.files.choices import MethodColumns, Reading
from survtui.files.cohort import build_cohort
from survtui.files.table import Table
from survtui.simulate.calibration import calibrate
from survtui.simulate.sources import source_of
from survtui.study.loading import parse_study
from survtui.study.method_columns import method_columns

MODELS = DATA / "models"
COMPETING = str(MODELS / "competing.csv")


def on_file(name, data, methods='cox = { model = "cox" }', metric="harrell_c"):
    tables = f'[data]\nfile = "{MODELS / name}"\n{data}\n[methods]\n{methods}\n[evaluate]\nmetrics = ["{metric}"]'
    return parse_study(tables)


def drawn(scenario):
    return source_of(scenario, 1, calibrate(scenario)).draw(range(3))


def test_a_study_reads_entry_and_competing_causes():
    study = on_file("entry.csv", 'entry = "entry"', metric="calibration_slope")
    assert study.scenarios[0].features == Feature.ENTRY and list(study.scenarios[0].variables) == ["x1", "x2", "x3"]
    assert with_own_data(study).scenarios[0].features == Feature.ENTRY
    scenario = on_file("competing.csv", "competing = 2").scenarios[0]
    assert (scenario.causes, scenario.features) == (("2",), Feature.COMPETING)


def test_the_columns_of_methods_are_read_but_are_no_default_terms():
    methods = {"a": {"cluster": "cluster", "weights": "weight", "where": "x1 > cut", "strata": ["stratum"]}}
    reading = Reading(entry="entry", id="id", covariates=("x2",), of_methods=method_columns(methods, ["cut"]))
    table = Table(pd.read_csv(MODELS / "all.csv"))
    assert build_cohort(table, reading).hidden == {"cluster", "weight", "x1", "stratum"}
    assert build_cohort(table, replace(reading, covariates=None)).hidden == {"cluster", "weight"}


@pytest.mark.parametrize("resampling", ["folds = 4", "test = 0.25"])
@pytest.mark.parametrize("together", [("id",), ("id", "cluster")])
def test_resampling_keeps_subjects_and_clusters_together(resampling, together):
    frame = pd.read_csv(MODELS / "all.csv")
    reading = Reading(entry="entry", id="id", of_methods=MethodColumns(clusters=together[1:]), covariates=("x1",))
    scenario = on_file("plain.csv", resampling).scenarios[0]
    cohort = build_cohort(Table(frame), reading)
    scenario = replace(scenario, cohort=cohort, rows=len(frame), test_rows=len(frame) // 4)
    for splits in drawn(scenario).splits:
        for train, test in splits:
            assert len(train) + len(test) == len(frame) and 0.15 < len(test) / len(frame) < 0.35
            assert all(set(frame[name][train]).isdisjoint(frame[name][test]) for name in together)


def test_a_simulation_carries_competing_causes():
    result = survtui.fit(COMPETING, competing=2, covariates=["x1", "x2", "x3"])
    scenario = parse_study(simulation_study(result, COMPETING)).scenarios[-1]
    assert scenario.causes == ("cause_2",)
    shares = [
        np.bincount(causes.ravel()) / causes.size for causes in (drawn(scenario).data.cause, result.cohort.data.cause)
    ]
    assert shares[0] == pytest.approx(shares[1], abs=0.04)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("entry.csv", {"entry": "entry"}, "delayed entry"),
        ("weights.csv", {"weights": "weight"}, "weights"),
        ("competing.csv", {"competing": 2, "model": "fine_gray"}, "own hazard"),
    ],
)
def test_a_simulation_refuses_what_it_cannot_carry(name, options, words):
    with pytest.raises(survtui.InputError, match=words):
        simulation_study(survtui.fit(MODELS / name, **options), name)


def test_models_are_compared_under_competing_causes():
    text, _ = comparison_study(survtui.fit(COMPETING, competing=2).cohort, COMPETING)
    values = replicate_values(parse_study(text), 1)
    assert values["fine_gray ibs"] < values["aalen_johansen ibs"] and not values["reasons"]
