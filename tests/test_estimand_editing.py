import math
from pathlib import Path

import pytest
from support import BASE

from survtui.editing import forms
from survtui.editing.changes import edited
from survtui.editing.draft import Draft
from survtui.editing.estimand_choices import estimand_choices
from survtui.editing.estimands import remove_estimand
from survtui.engine.preview import scenario_facts
from survtui.study import presets
from survtui.study.factors import ESTIMANDS
from survtui.study.loading import parse_study

SHORT = edited(BASE, {"evaluate.estimate": {"x": 0.7, "z": "auto"}})
TRIAL = presets.find_study("trial-power").read_text()


def fields_of(draft):
    groups = [group for section in forms.SECTIONS for group in forms.groups_of(draft, section)]
    return {field.dotted: field for group in groups for field in group.fields}


def type_in(draft, dotted, text):
    """Key by key, as in the app. A name counts only once it is whole."""
    field = fields_of(draft)[dotted]
    if field.kind not in ("name", "mapping"):
        for length in range(1, len(text)):
            field.write(draft, text[:length])
    field.write(draft, text)
    return field


def truths(draft, scenario=1):
    return scenario_facts(parse_study(draft.text), scenario).true_values


def test_short_estimands_pass_through_the_forms_unchanged():
    draft = Draft(SHORT)
    fields = fields_of(draft)
    assert [fields[f"evaluate.estimate.{name}.true"].read(draft) for name in "xz"] == ["0.7", "auto"]
    for field in fields.values():
        assert field.problem(draft) is None
        field.write(draft, field.read(draft))
    assert draft.text == SHORT


@pytest.mark.parametrize(
    ("dotted", "text", "entry"),
    [
        ("z.true", "-0.5", -0.5),
        ("x.true", "", "auto"),
        ("z.marginal", "true", {"of": "z", "marginal": True}),
        ("z.null", "log(1.3)", {"of": "z", "null": "log(1.3)"}),
        ("x.null", "0.1", {"of": "x", "true": 0.7, "null": 0.1}),
        ("x.measure", "log_time_ratio", {"of": "x", "measure": "log_time_ratio"}),
    ],
)
def test_a_short_estimand_grows_into_a_table_and_drops_a_truth_that_no_longer_holds(dotted, text, entry):
    draft = Draft(SHORT)
    type_in(draft, f"evaluate.estimate.{dotted}", text)
    assert draft.get((*ESTIMANDS, dotted[0])) == entry
    if isinstance(entry, dict):
        assert Draft(edited(SHORT, [f"evaluate.estimate.{dotted}={text}"])).tables == draft.tables


def test_set_varies_an_estimand_and_narrows_a_method():
    settings = ["evaluate.estimate.rmst.at=1,2", "methods.m.model=cox", "methods.m.estimate.marginal=treated"]
    scenarios = parse_study(edited(TRIAL, [*settings, "evaluate.alpha=0.025"])).scenarios
    assert [scenario.estimands[2].estimand.at for scenario in scenarios[:2]] == [1, 2]
    assert [target.estimand.name for target in scenarios[0].methods[-1].targets] == ["marginal"]
    assert scenarios[0].evaluate.alpha == 0.025


def test_a_factor_can_set_a_key_of_an_estimand_that_is_written_auto():
    scenarios = parse_study(f'{SHORT}[vary]\n"evaluate.estimate.z.null" = [0, 0.2]\n').scenarios
    assert [scenario.estimands[1].estimand.null for scenario in scenarios] == [0, 0.2]


def test_a_rename_keeps_the_quantity_and_follows_into_methods_and_factors():
    levels = {"own": {"methods.adjusted.estimate.treated": "treated"}}
    draft = Draft(edited(TRIAL, {"evaluate.estimate.rmst.at": [1, 2], "vary.analysis": levels}))
    before = truths(draft, 20)
    for old, new in (("treated", "conditional"), ("rmst", "gain")):
        type_in(draft, f"evaluate.estimate.{old}", new)
    assert list(truths(draft, 20)) == ["conditional", "marginal", "gain", "survival"]
    assert list(truths(draft, 20).values()) == list(before.values())
    assert draft.get(("methods", "adjusted", "estimate")) == {"conditional": "treated"}
    assert draft.factors()["analysis"] == {"own": {"methods.adjusted.estimate.conditional": "treated"}}


def test_a_varied_typed_truth_follows_a_rename():
    draft = Draft(SHORT)
    type_in(draft, "evaluate.estimate.x.true", "0.7, 0.701")
    type_in(draft, "evaluate.estimate.x", "slope")
    assert truths(draft, 2) == {"slope": 0.701, "z": -0.5}


def test_removing_an_estimand_does_not_move_its_method_to_another():
    draft = Draft(edited(TRIAL, {"evaluate.estimate.marginal.null": [0, 0.1]}))
    remove_estimand(draft, (*ESTIMANDS, "marginal"))
    assert list(draft.factors()) == ["parameters.hr", "data.n"]
    assert parse_study(draft.text).scenarios[0].methods[1].targets == ()
    assert fields_of(draft)["methods.unadjusted.estimate"].read(draft) == "none"
    type_in(draft, "methods.unadjusted.estimate", "treated = treated")
    assert len(parse_study(draft.text).scenarios[0].methods[1].targets) == 1


def test_every_estimand_on_offer_has_a_truth_that_follows_the_risk():
    changes = {
        "covariates.stage": {"law": "categorical", "levels": ["early", "late"]},
        "covariates.w": {"law": "normal"},
        "covariates.high": {"expression": "w > 1"},
        "covariates.hidden": {"law": "bernoulli", "latent": True},
        "methods.km.model": "kaplan_meier",
    }
    draft = Draft(edited(BASE, changes))
    choices = estimand_choices(draft, Path())
    marginal = [choice.table["of"] for choice in choices.values() if choice.table.get("marginal")]
    assert marginal == ["z", "stage[late]", "high"]
    for choice in choices.values():
        key, entry = choice.entry(draft)
        draft.put(key, entry)
        if choice.table.get("measure") in ("rmst", "survival"):
            draft.put((*key, "at"), 0.5)
    assert len(truths(draft)) == len(choices)
    type_in(draft, "time.risk", "0.7*x + log(2)*z")
    assert truths(draft)["z"] == pytest.approx(math.log(2))


def test_a_files_columns_are_on_offer_while_the_methods_are_at_fault():
    draft = Draft(edited(BASE, {"covariates": None, "data.file": "example:rossi", "methods": None}))
    choices = estimand_choices(draft, Path())
    assert "hazard ratio of age" in choices and "marginal hazard ratio of age" not in choices
    assert "marginal hazard ratio of fin" in choices


@pytest.mark.parametrize(
    ("dotted", "text", "value"),
    [
        ("time.shape", "ifelse(a, 1, 2)", "ifelse(a, 1, 2)"),
        ("data.n", "100 * a", "100 * a"),
        ("covariates.z.p", "expit(x)", "expit(x)"),
        ("covariates.z.latent", "true", True),
    ],
)
def test_a_field_takes_an_expression_or_a_truth_value(dotted, text, value):
    draft = Draft(edited(BASE, {"parameters.a": 1}))
    field = type_in(draft, dotted, text)
    assert (draft.get(field.key), field.read(draft), field.problem(draft)) == (value, text, None)
    assert len(parse_study(draft.text).scenarios) == 1


@pytest.mark.parametrize(
    ("dotted", "text", "problem"),
    [("time.shape", "2 *", "expected a number"), ("time.shape", "a, -1", "greater than 0"), ("seed", "a", "integer")],
)
def test_a_field_still_names_its_own_faults(dotted, text, problem):
    draft = Draft(BASE)
    assert problem in type_in(draft, dotted, text).problem(draft)
