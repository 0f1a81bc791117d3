import numpy as np
import pandas as pd
import pytest
from support import DATA, replicate_values, study

import survtui
from survtui.analysis.to_study import comparison_study, simulation_study
from survtui.editing.changes import changed
from survtui.engine.preview import scenario_facts
from survtui.errors import InputError
from survtui.files.choices import Reading
from survtui.files.cohort import build_cohort
from survtui.files.rare_levels import merge_rare_levels
from survtui.files.table import Table
from survtui.study.catalog import MODELS, file_models
from survtui.study.loading import parse_study


def cohort_with(events_by_level):
    """Each level also has one censored row."""
    rows = [(level, event) for level, events in events_by_level.items() for event in [0] + [1] * events]
    frame = pd.DataFrame(rows, columns=["site", "event"]).assign(time=1.0, x=np.arange(len(rows)))
    return build_cohort(Table(frame), Reading(covariates=("site", "x")))


@pytest.mark.parametrize(
    ("before", "after", "notice"),
    [
        ({"a": 3, "b": 5, "c": 9, "d": 2}, {"b": 5, "c": 9, "rare": 5}, "merged 2 levels with fewer than 5 events"),
        ({"a": 1, "b": 5, "c": 9, "d": 0}, {"b": 5, "c": 10}, 'merged 2 levels with fewer than 5 events into "c"'),
        ({"a": 3, "b": 3, "rare": 9}, {"rare": 9, "rare_": 6}, 'into "rare_"'),
    ],
)
def test_rare_levels_become_one_or_join_the_commonest(before, after, notice):
    merged = merge_rare_levels(cohort_with(before), 5)
    events = np.bincount(merged.data.values[0, merged.data.event].astype(int))[1:]
    assert list(zip(merged.variables["site"], events)) == list(after.items())
    assert notice in merged.notices[0] and '"site"' in merged.notices[0]


@pytest.mark.parametrize("events", [{"a": 2, "b": 9}, {"a": 3, "b": 3}, {0: 9, 1: 2}])
def test_a_covariate_with_one_level_left_is_left_out(events):
    cohort = cohort_with(events)
    merged = merge_rare_levels(cohort, 5)
    assert list(merged.variables) == ["x"] and merged.notices[0].startswith('Left out column "site"')
    np.testing.assert_array_equal(merged.data.values, cohort.data.values[1:])


def test_merging_needs_the_files_own_events():
    with pytest.raises(InputError, match="merge_below: counts the file's own events"):
        study({"data.file": "example:rossi", "data.merge_below": 5})


def first_rows(table, count, column, value):
    return table[column].mask(table.index < count, value)


VARIANTS = {
    "as it is": lambda table: table,
    "censored": lambda table: table.assign(
        site=first_rows(table, 4, "site", "north"), event=first_rows(table, 4, "event", 0)
    ),
    "reference": lambda table: table.replace({"north": "central"}),
    "many": lambda table: table.assign(site=[*"abcdefghijklmnop", *table.site[16:]]),
    "0 or 1": lambda table: table.assign(site=(table.site == "north").astype(int)),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_comparison_merges_rare_levels_and_no_replicate_fails(variant):
    table = VARIANTS[variant](pd.read_csv(DATA / "faults" / "rare_level_cv.csv"))
    table.to_csv("cohort.csv", index=False)
    text, notices = comparison_study(build_cohort(Table(table), Reading()), "cohort.csv")
    loaded = parse_study(text)
    assert '"site"' in notices[-1] and notices[-1] in loaded.description
    assert notices[-1] in loaded.scenarios[0].cohort.notices
    values = replicate_values(loaded, loaded.replicates)
    assert not values.pop("reasons")
    assert np.isfinite([values[f"{method.label} ibs"] for method in loaded.scenarios[0].methods]).all()


def test_the_comparison_leaves_common_levels_alone():
    text, notices = comparison_study(survtui.fit("example:gbsg2").cohort, "example:gbsg2")
    assert not notices and "merge_below" not in text


NO_MECHANISM = ("spline", "lasso_cox")  # no law has the first's baseline, and the second's effects are shrunk
WITH_RATIOS = [name for name in file_models() if {"log_hr", "log_time_ratio"} & {*MODELS[name].estimates}]


@pytest.mark.parametrize("model", NO_MECHANISM)
def test_a_simulation_is_refused_for_a_model_that_is_no_mechanism(model):
    with pytest.raises(survtui.errors.InputError, match=f"such as cox or weibull, not {model}"):
        simulation_study(survtui.fit("example:rossi", model=model), "example:rossi")


@pytest.mark.parametrize("model", [name for name in WITH_RATIOS if name not in NO_MECHANISM])
def test_a_simulation_like_the_data_scores_every_method_against_truths_that_follow_the_risk(model):
    fit = survtui.fit("example:gbsg2", model=model)
    loaded = parse_study(simulation_study(fit, "example:gbsg2"))
    true = scenario_facts(loaded, 1).true_values
    assert true and true == pytest.approx({term: fit.described.log_ratios[term].value for term in true}, rel=1e-4)

    values = replicate_values(loaded, 3)
    assert np.isfinite([values[f"{model} {term} value"] for term in true]).all()
    assert np.isfinite([values[f"{method.label} ibs"] for method in loaded.scenarios[0].methods]).all()

    risk = loaded.scenarios[0].time.risk
    doubled = scenario_facts(changed(loaded, {"time.risk": f"2 * ({risk})"}), 1).true_values
    assert doubled == pytest.approx({term: 2 * value for term, value in true.items()})


def test_a_simulation_like_the_data_asks_for_no_effect_of_a_rare_level():
    file = str(DATA / "faults" / "rare_level_cv.csv")
    loaded = parse_study(simulation_study(survtui.fit(file), file))
    assert list(scenario_facts(loaded, 1).true_values) == ["x"]
