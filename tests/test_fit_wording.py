"""A fit says what its numbers mean, where a reader would take them for something else."""

import pandas as pd
import pytest
from support import DATA, command

import survtui
from survtui import InputError
from survtui.analysis import charts, cohort_table, report_methods, report_tables, views

SITES = pd.read_csv(DATA / "small_cohort.csv").assign(age=lambda frame: 60 + 10 * frame.a)


def names_in_forest(*terms):
    return [effect.name for effect in charts.forest(survtui.fit(SITES, terms=terms)).effects]


@pytest.mark.parametrize(
    ("term", "advice"),
    [
        ("age + log(age) + b", r"of its own .*: age, log\(age\), b\. .* brackets: \(age \+ log\(age\) \+ b\)"),
        ("(age) + (site)", "a term of its own"),
        ("age - mean(age)", "write the number"),
        ("factor(b)", "categorical"),
        ("age:b", r"Write a product with \*"),
    ],
)
def test_a_formula_of_r_is_refused_with_the_way_to_write_it(term, advice):
    with pytest.raises(InputError, match=advice):
        survtui.fit(SITES, terms=term)


@pytest.mark.parametrize("term", ["(a + b)", "a + 1e+1 - -b * +1 > 10", "a - b", "2 * (a + b)", "a + 1"])
def test_a_sum_that_is_meant_is_one_covariate(term):
    assert list(survtui.fit(SITES, terms=term).coef) == [term]


def test_a_main_effect_says_where_it_holds_and_centring_moves_it():
    fit = survtui.fit(SITES, terms=["b", "age", "b*age"])
    assert fit.to_dict()["conditions"] == {"b": "at age = 0", "age": "at b = 0"}
    assert views.summary(fit).table[1][0] == report_tables.coefficient_table(fit)[1][0] == "b, at age = 0"
    middle = round(SITES.age.median())
    assert f"write (age - {middle}) in the product" in views.forest(fit).lines[1]
    centred = survtui.fit(SITES, terms=["b", "age", "b*(age - 60)"])
    assert centred.summary.condition["b"] == "at age = 60" and len(centred.term_notes) == 1
    assert centred.coef["b"] == pytest.approx(fit.coef["b"] + 60 * fit.coef["b*age"])
    assert names_in_forest("a", "a * (t > 2)")[0] == "a, unless t > 2"
    assert "product alone" in views.forest(survtui.fit(SITES, terms="age * b")).lines[1]


def test_products_and_powers_take_the_units_of_their_factors():
    assert names_in_forest("age", "site", "age*site")[:4] == [
        "age, per 10, in site = east",
        "site[north], at age = 0",
        "site[west], at age = 0",
        "age*(site == 'north'), per 10",
    ]
    assert names_in_forest("age", "age^2") == ["age, per 10", "age^2, per 100"]
    assert "One curve in age is made of age, age^2" in survtui.fit(SITES, terms=["age", "age^2"]).notices[0]


def test_the_levels_of_an_interaction_share_one_test_of_hazards():
    fit = survtui.fit(SITES, terms=["a", "site", "a*site"])
    tests = fit.proportional_hazards()
    assert tests.df.to_dict() == {"a": 1, "site": 2, "a*site": 2, "global": 5}
    assert tests.chi_squared["a*site"] == pytest.approx(5.3629946, rel=1e-6)  # cox.zph in R
    assert len(charts.schoenfeld(fit)["a*site"]) == 2


def test_a_report_counts_subjects_and_says_that_they_change_groups():
    early = SITES.assign(id=SITES.index, start=0.0, time=SITES.time / 2, event=0, treated=0)
    late = SITES.assign(id=SITES.index, start=early.time, treated=SITES.b)
    options = {"entry": "start", "id": "id", "covariates": ["age", "treated"], "group": "treated"}
    fit = survtui.fit(pd.concat([late, early], ignore_index=True), **options)
    table = {name: cells for name, *cells in cohort_table.table(fit.cohort)}
    assert table["Subjects"] == [str(len(SITES)), str(SITES.event.sum()), str((1 - SITES.event).sum())]
    assert table["treated = 1, at the start"][0] == "0 (0%)"
    assert table["treated = 1, at the end"][0] == f"{SITES.b.sum()} ({SITES.b.mean():.0%})"
    assert f"follow-up of {len(SITES)} subjects" in report_methods.paragraphs(fit)[0]
    assert f"changes during follow-up for {SITES.b.sum()} subjects" in str(fit) and "Extended Kaplan" in str(fit)


def test_what_is_weighted_is_said():
    fit = survtui.fit(SITES.assign(w=1 + SITES.b), covariates=["a"], weights="w", group="b")
    test, weights = views.curve_notes(fit.cohort, fit.groups())
    assert test.startswith("The curves are not compared") and 'weighted by "w"' in weights
    assert "unweighted" in cohort_table.caption(fit.cohort)
    assert list(map(cohort_table.percentage, [0, 1 / 257, 256 / 257, 1])) == ["0%", "<1%", ">99%", "100%"]


def test_a_seed_repeats_a_forest_and_another_changes_it():
    first, again, other = (survtui.fit(SITES, model="forest", trees=5, seed=seed).concordance for seed in (7, 7, 8))
    assert first == again != other
    help = command("fit", "--help").stdout
    assert "--seed N" in help and "--penalty N|cv|cv_1se" in help
