"""How samples, `check`, the forms and the report show competing causes, entry and changing covariates."""

import io

import numpy as np
import pytest
from support import BASE, study
from test_cohort_draws import CENTRES, EXPOSURE, OTHER, SUBDISTRIBUTION

from survtui.editing import forms
from survtui.editing.changes import edited
from survtui.editing.draft import Draft
from survtui.engine.preview import draw, scenario_facts, source_of
from survtui.present.sample_table import as_csv
from survtui.report.mechanism import simulated_data
from survtui.study.loading import parse_study

PLAIN = {"methods": {"cox": {"model": "cox", "terms": ["x"]}}, "evaluate": {"estimate": {"x": {"true": 0.7}}}}


def written(changes):
    source = source_of(study(PLAIN | changes), 1)
    sample = draw(source, 1)
    text = "".join(as_csv(sample, source.scenario))
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True), sample.data


def test_a_sample_has_causes_and_entry_times():
    table, data = written({"competing.other": OTHER, "data.entry": "0.2 * z"})
    assert table.dtype.names == ("time", "event", "x", "z", "latent_time", "split", "entry")
    assert set(table["event"]) == {0, 1, 2}
    assert np.array_equal(table["entry"], 0.2 * data.values[1])


def test_a_sample_has_a_row_for_each_stretch_of_constant_covariates():
    changes = {**EXPOSURE, "covariates.late": {"expression": "t >= 0.5"}, "competing.other": OTHER, "data.entry": 0.1}
    table, data = written(changes | {"trial": {"accrual": 1, "date": 2}})
    assert table.dtype.names[-3:] == ("entry", "enrolled", "id")
    subject = table["id"].astype(int) - 1
    assert len(table) > len(data)
    np.testing.assert_allclose(np.bincount(subject, table["time"] - table["entry"]), data.time - 0.1)
    assert np.array_equal(np.bincount(subject, table["event"]), data.cause)
    for name, jump in (("exposed", table["start"]), ("late", 0.5)):
        assert np.array_equal(table[name], table["entry"] >= jump)
        assert np.array_equal(table[name], table["time"] > jump)


def test_the_facts_count_each_cause_and_the_share_seen():
    time = {"law": "exponential", "effect": "ph"}
    changes = {"time": time, "competing.other": {**time, "rate": 3}, "data.entry": 0.25, "censoring": None}
    facts = scenario_facts(study(PLAIN | changes), 1)
    assert facts.censored == 0
    assert facts.events == pytest.approx(30, abs=1)
    assert facts.competing["other"] == pytest.approx(90, abs=1)
    assert facts.seen == pytest.approx(np.exp(-1), abs=0.02)


def test_a_competing_cause_is_a_group_of_the_time_section():
    draft = Draft(edited(BASE, ["competing.death.law=weibull", "competing.death.effect=ph"]))
    _, group = forms.groups_of(draft, "Time")
    fields = {field.name: field for field in group.fields}
    assert group.title == "Competing cause death"
    assert forms.section_of("competing.death.shape") == "Time"
    assert list(fields["effect"].choices) == ["ph", "aft"]
    fields["shape"].write(draft, "1, 2")
    fields["death"].write(draft, "other")
    scenarios = parse_study(edited(draft.text, PLAIN)).scenarios
    assert [(each.causes, each.competing[0].settings.shape) for each in scenarios] == [(("other",), 1), (("other",), 2)]


def test_the_report_describes_the_mechanism():
    changes = {**PLAIN, **SUBDISTRIBUTION, **EXPOSURE, **CENTRES, "data.entry": "start / 9"}
    words = str(list(simulated_data(study(changes).scenarios, "")))
    for part in ("a share of 0.4", "competing cause other", "given by start / 9", "level of centre", "changes with"):
        assert part in words
