"""Studies on a file that has more than right censoring, and those made from a fit to one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA, replicate_values

import survtui
from survtui.analysis.to_study import comparison_study, simulation_study
from survtui.core.features import Feature
from survtui.engine.own_data import with_own_data
from survtui.files.subjects import joined_groups
from survtui.simulate.calibration import calibrate
from survtui.simulate.sources import source_of
from survtui.study.loading import parse_study

MODELS = DATA / "models"
COMPETING = str(MODELS / "competing.csv")


def on_file(name, data, methods='cox = { model = "cox" }', metric="harrell_c"):
    tables = f'[data]\nfile = "{MODELS / name}"\n{data}\n[methods]\n{methods}\n[evaluate]\nmetrics = ["{metric}"]'
    return parse_study(tables)


def drawn(scenario):
    return source_of(scenario, 1, calibrate(scenario)).draw(range(3))


def test_a_study_reads_entry_and_competing_causes():
    study = on_file("entry.csv", 'entry = "entry"')
    assert study.scenarios[0].features == Feature.ENTRY and list(study.scenarios[0].variables) == ["x1", "x2", "x3"]
    assert with_own_data(study).scenarios[0].features == Feature.ENTRY
    scenario = on_file("competing.csv", "competing = 2").scenarios[0]
    assert (scenario.causes, scenario.features) == (("2",), Feature.COMPETING)


def test_the_columns_of_methods_are_read_but_are_no_default_terms():
    frame = pd.read_csv(MODELS / "cluster.csv").rename(columns={"cluster": "id"})
    frame.assign(id="p" + frame.id.astype(str), w=1 + frame.x2, unused=frame.x3).to_csv("data.csv", index=False)
    methods = 'a = { model = "cox", cluster = "id", weights = "w", where = "x3 > 40" }\nb = { model = "cox" }'
    for data, terms in (("", ("x1", "x2", "x3", "unused")), ('covariates = ["x1"]', ("x1",))):
        study = with_own_data(on_file(Path("data.csv").absolute(), data, methods))
        assert [method.term_names for method in study.scenarios[0].methods] == [terms, terms]
        values = replicate_values(study, 2)
        assert not values["reasons"] and (values["a harrell_c"] > 0.5).all()
    assert b"unused" not in study.source.content


@pytest.mark.parametrize("resampling", ["folds = 4", "test = 0.25"])
@pytest.mark.parametrize(("step", "together"), [("", ["id"]), (', cluster = "cluster"', ["id", "cluster"])])
def test_resampling_keeps_subjects_and_clusters_together(resampling, step, together):
    frame = pd.read_csv(MODELS / "all.csv")
    data = f'{resampling}\nentry = "entry"\nid = "id"\ncovariates = ["x1"]'
    scenario = on_file("all.csv", data, f'cox = {{ model = "cox"{step} }}', "support_size").scenarios[0]
    for splits in drawn(scenario).splits:
        for train, test in splits:
            assert len(train) + len(test) == len(frame) and 0.15 < len(test) / len(frame) < 0.35
            assert all(set(frame[name][train]).isdisjoint(frame[name][test]) for name in together)


def test_rows_that_are_linked_through_any_grouping_are_joined():
    subjects, clusters = np.array([0, 0, 1, 1, 2, 3]), np.array([7, 5, 5, 4, 4, 9])
    assert joined_groups([subjects, clusters]).tolist() == [0, 0, 0, 0, 0, 1]


def test_a_simulation_carries_competing_causes():
    result = survtui.fit(COMPETING, competing=2, covariates=["x1", "x2", "x3"])
    study = parse_study(simulation_study(result, COMPETING))
    assert not replicate_values(study, 1)["reasons"]
    scenario = study.scenarios[-1]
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


@pytest.mark.parametrize(
    ("name", "options"), [("strata.csv", {"strata": "stratum"}), ("cluster.csv", {"cluster": "cluster"})]
)
def test_compared_models_keep_their_strata_or_clusters(name, options):
    text, _ = comparison_study(survtui.fit(MODELS / name, **options).cohort, str(MODELS / name))
    for method in parse_study(text).scenarios[0].methods:
        assert (
            method.term_names == ("x1", "x2", "x3")
            and [*method.steps.strata, method.steps.cluster][0] in options.values()
        )
