"""Which fields the forms show, what they are called, and what they offer."""

import pytest
from piloting import burst, until
from support import BASE, study_file

from survtui.editing import forms
from survtui.editing.changes import edited
from survtui.editing.completion import completions
from survtui.editing.draft import Draft
from survtui.editing.outline import Outline
from survtui.editing.relevance import place_of
from survtui.study import laws, schema, topics
from survtui.study.catalog import MODELS
from survtui.study.loading import parse_study
from survtui.study.settings import choices_of, wording_of
from survtui.study.solve import Solve
from survtui.study.steps import Propensity, Steps
from survtui.study.trial import Trial
from survtui.tui.app import SurvtuiApp
from survtui.tui.target import identify

TRIAL, EFFECT = topics.TRIAL.starter, topics.EFFECT.starter
FILE = '[data]\nfile = "example:rossi"\n[methods]\ncox = { model = "cox" }\n'


def fields_of(draft):
    groups = [group for section in forms.SECTIONS for group in forms.groups_of(draft, section)]
    return {field.dotted: field for group in groups for field in group.fields}


def test_every_setting_has_a_label_of_its_own_that_fits():
    tables = [schema.Header, schema.Data, schema.Censoring, schema.Evaluate, schema.EstimandTable, schema.Published]
    tables += [Trial, Solve, Steps, Propensity, *laws.TIME_LAWS.values(), *laws.COVARIATE_LAWS.values()]
    tables += [model.settings for model in MODELS.values() if isinstance(model.code, str)]
    for table in tables:
        labels = [wording_of(info).label for info in table.model_fields.values()]
        assert all(label[:1].isupper() and len(label) <= 25 for label in labels), table
        assert len(set(labels)) == len(labels)
        for info in table.model_fields.values():
            assert list(wording_of(info).meanings) in ([], choices_of(info))


@pytest.mark.parametrize(
    ("text", "dotted", "before", "change", "after"),
    [
        (TRIAL, "trial.spending", "hidden", "trial.looks=0.5", "shown"),
        (TRIAL, "trial.gamma", "hidden", "trial.spending=pocock,hwang_shih_decani", "shown"),
        (TRIAL, "censoring.time", "hidden", "censoring.law=exponential", "shown"),
        (TRIAL, "censoring.fraction", "hidden", "censoring.law=exponential", "hidden"),
        (TRIAL, "time.scale", "folded", "time.median=", "shown"),
        (TRIAL, "time.cure", "folded", "time.cure=0.1,0.2", "shown"),
        (TRIAL, "data.folds", "hidden", "data.folds=5", "shown"),
        (TRIAL, "methods.logrank.weights", "hidden", "methods.logrank.model=cox", "folded"),
        (TRIAL, "solve.target", "hidden", "solve.setting=data.n", "shown"),
        (EFFECT, "covariates.severity.ar1", "hidden", "covariates.severity.count=3", "shown"),
        (EFFECT, "methods.unadjusted.cause", "hidden", "competing.death.law=exponential", "shown"),
        (EFFECT, "methods.unadjusted.propensity.terms", "hidden", "methods.unadjusted.propensity.of=treated", "shown"),
        (EFFECT, "evaluate.estimate.effect.at", "hidden", "evaluate.estimate.effect.measure=rmst", "shown"),
        (EFFECT, "evaluate.horizon", "hidden", "evaluate.metrics=brier", "shown"),
        (FILE, "data.n", "hidden", "time.law=weibull", "shown"),
    ],
    ids=lambda value: value[:30],
)
def test_a_field_appears_when_it_applies_or_is_set(text, dotted, before, change, after):
    drafts = [Draft(text), Draft(edited(text, [change]))]
    assert [place_of(fields_of(draft)[dotted], Outline(draft)) for draft in drafts] == [before, after]


def test_propensity_weights_are_set_and_removed_field_by_field():
    draft = Draft(EFFECT)
    fields = fields_of(draft)
    treatment, terms = (fields[f"methods.unadjusted.propensity.{name}"] for name in ("of", "terms"))
    assert (list(treatment.choices), list(terms.choices)) == (["treated"], ["severity", "treated"])
    treatment.write(draft, "treated")
    terms.write(draft, "severity")
    first, second = parse_study(draft.text).scenarios[0].methods
    assert first.preparation == second.preparation
    terms.write(draft, "")
    treatment.write(draft, "")
    assert draft.text == EFFECT


def test_a_section_has_the_parameters_that_it_uses_labelled_by_their_comments():
    groups = forms.groups_of(Draft(TRIAL), "Time")
    assert [field.label for field in groups[-1].fields] == ["Hazard ratio (hr)", "Delay of effect (delay)"]
    [field] = forms.groups_of(Draft(EFFECT), "Covariates")[-1].fields
    assert field.label == "confounding" and "log odds ratio" in field.help


def test_a_parameter_that_is_cleared_and_typed_again_keeps_its_comment():
    draft = Draft(TRIAL)
    field = fields_of(draft)["parameters.delay"]
    field.write(draft, "")
    field.write(draft, "6")
    assert fields_of(draft)["parameters.delay"].label == field.label and draft.get(field.key) == 6


def test_choosing_what_to_solve_for_fills_in_the_rest_and_clearing_it_ends_the_search():
    draft = Draft(TRIAL)
    field = fields_of(draft)["solve.setting"]
    assert list(field.choices)[:2] == ["trial.events", "data.n"] and "time.rate" not in field.choices
    for setting, between in (("trial.events", [100, 950]), ("data.n", [330, 5000])):
        field.write(draft, setting)
        forms.follow_choice(draft, field.key)
        solve = parse_study(draft.text).solve
        assert (solve.between, solve.method, solve.stat, solve.target) == (between, "logrank", "power", 0.9)
    field.write(draft, "")
    forms.follow_choice(draft, field.key)
    assert "solve" not in draft.tables


@pytest.mark.parametrize(
    ("text", "dotted", "typed", "offered"),
    [
        (EFFECT, "time.risk", "0.5*sev", ["0.5*severity"]),
        (EFFECT, "time.risk", "ex", ["exp(", "expit("]),
        (EFFECT, "time.risk", "hr * t", []),
        (EFFECT, "time.risk", "1e", []),
        (EFFECT, "time.risk", "stage == 'se", []),
        (EFFECT, "time.shape", "s", ["sqrt(", "sign(", "sin("]),
        (EFFECT, "covariates.treated.p", "se", ["severity"]),
        (EFFECT, "covariates.severity.mean", "tr", []),
        (EFFECT, "methods.weighted.where", "ti", ["time"]),
        (EFFECT, "title", "se", []),
        (topics.PREDICTIONS.starter, "methods.cox.terms", "x1, x", ["x1, x1", "x1, x2", "x1, x3"]),
        (FILE, "methods.cox.terms", "log(PRI", ["log(prio"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_expression_completes_the_names_that_it_may_use(text, dotted, typed, offered):
    assert list(completions(typed, fields_of(Draft(text))[dotted].vocabulary).values()) == offered


async def test_rare_fields_are_unfolded_or_found_and_names_completed_in_one_burst():
    async with SurvtuiApp(identify(study_file())).run_test(size=(80, 24)) as pilot:
        await burst(pilot, "pagedown", "up", "3")
        assert pilot.app.current_mode == "Design" and pilot.app.editing.draft.text == BASE
        await until(pilot, "▸ More: Delayed entry at")
        await burst(pilot, "enter", *"ab", "tab", *"x)", "ctrl+f", *"cured", "enter", *"0.1")
        tables = pilot.app.editing.draft.tables
        assert (tables["data"]["entry"], tables["time"]["cure"]) == ("abs(x)", 0.1)
        await until(pilot, "time.cure: Share of subjects")
        await burst(pilot, "ctrl+f", *"strata", "enter", "enter", "enter")
        assert pilot.app.editing.draft.tables["methods"]["cox"]["strata"] == ["z"]
