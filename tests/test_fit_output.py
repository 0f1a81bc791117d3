"""All that a fit prints, returns and writes, against R. data/make_fit_references.R made the references."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from outputs import cells, is_rounded
from support import DATA, command

import survtui

FILE = DATA / "small_cohort.csv"
R = json.loads((DATA / "fits_r.json").read_text())
TERMS = ["a", "b", "site[north]", "site[west]"]
# The settings, terms and kind of ratio of each reference.
FITS = {
    "cox": ({"model": "cox"}, TERMS, "hazard_ratio"),
    "breslow": ({"model": "cox", "ties": "breslow"}, TERMS, "hazard_ratio"),
    "sparse_cox": ({"model": "sparse_cox", "size": 1}, ["a"], "hazard_ratio"),
    "weibull": ({"model": "weibull"}, ["intercept", *TERMS], "hazard_ratio"),
    "exponential": ({"model": "exponential"}, ["intercept", *TERMS], "hazard_ratio"),
    "lognormal": ({"model": "lognormal"}, ["intercept", *TERMS], "time_ratio"),
    "loglogistic": ({"model": "loglogistic"}, ["intercept", *TERMS], "time_ratio"),
    "gamma": ({"model": "gamma"}, ["intercept", *TERMS], "time_ratio"),
}


def reference_terms(name):
    _, terms, ratio = FITS[name]
    columns = {column: np.array(values, float, ndmin=1) for column, values in R[name]["terms"].items()}
    return pd.DataFrame(columns, index=pd.Index(terms, name="term")).rename(columns={"ratio": ratio})


def assert_same_table(found, expected):
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False, rtol=1e-6, atol=0)


def printed_rows(printed, first_heading, count):
    """The headings and the rows of the first table that starts with this heading."""
    rows = [cells(line) for line in printed.splitlines()]
    start = [row[0] for row in rows].index(first_heading)
    return rows[start], rows[start + 1 : start + 1 + count]


def assert_shows(printed, pattern, *values):
    shown = re.search(pattern, printed).groups()
    assert len(shown) == len(values) and all(map(is_shown, shown, values)), (shown, values)


def is_shown(text, value):
    if text == "<0.0001":
        return value < 0.0001
    return is_rounded(text, value)


@pytest.mark.parametrize("name", FITS)
def test_the_printed_figures_of_the_whole_fit(name):
    printed, r = str(survtui.fit(FILE, **FITS[name][0])), R[name]
    assert_shows(printed, r"Rows: (\d+)\s+Events: (\d+)", r["n"], r["events"])
    assert_shows(printed, r"likelihood: (\S+)", r["loglik"])
    assert_shows(printed, r"AIC: (\S+)", r["aic"])
    assert_shows(printed, r"Likelihood ratio: (\S+) on (\d+) df, p (?:= )?(\S+)", r["lr_statistic"], r["df"], r["lr_p"])
    if name == "sparse_cox":
        assert_shows(printed, r"Concordance: (\S+) \(too high", r["concordance"])
    else:
        assert_shows(printed, r"Concordance: (\S+) \(se (\S+)\)", r["concordance"], r["concordance_se"])
    for parameter in {"scale", "shape"} & set(r):
        assert_shows(printed, rf"{parameter.title()}: (\S+)", r[parameter])
    assert ("Log partial likelihood" in printed) == ("cox" in FITS[name][0]["model"])


@pytest.mark.parametrize("name", FITS)
def test_the_printed_coefficients(name):
    settings, terms, ratio = FITS[name]
    headings, rows = printed_rows(str(survtui.fit(FILE, **settings)), "term", len(terms))
    short = {"hazard_ratio": "HR", "time_ratio": "TR"}[ratio]
    assert headings == ["term", "coef", "se", short, "95% interval", "z", "p"]
    assert [row[0] for row in rows] == terms
    for term, *row in rows:
        expected = reference_terms(name).loc[term, ["coef", "se", ratio, "lower", "upper", "z", "p"]].dropna()
        shown = " ".join(row).replace(" to ", " ").split()
        assert len(shown) == len(expected) and all(map(is_shown, shown, expected)), (shown, expected)


@pytest.mark.parametrize("name", FITS)
def test_the_forest_plot_names_its_ratios_and_gives_them(name):
    settings, terms, ratio = FITS[name]
    printed = str(survtui.fit(FILE, **settings))
    forest = printed.split(f"{ratio.replace('_', ' ').capitalize()}s, on a log scale.")[1]
    for term in set(terms) - {"intercept"}:
        expected = reference_terms(name).loc[term, [ratio, "lower", "upper"]]
        assert_shows(forest, rf"\n{re.escape(term)} +(\S+) +(\S+) to (\S+)", *expected)


@pytest.mark.parametrize("name", FITS)
def test_the_summary_frame_and_the_dictionary(name):
    fit, expected = survtui.fit(FILE, **FITS[name][0]), reference_terms(name)
    assert_same_table(fit.summary, expected)
    found = fit.to_dict()
    assert found["model"] == FITS[name][0]["model"]
    for key, column in {"coef": "coef", "se": "se", "lower": "coef_lower", "upper": "coef_upper"}.items():
        assert found[key] == pytest.approx(expected[column].to_dict(), rel=1e-6)
    for key in {"n", "events", "loglik", "concordance", "scale", "shape"} & set(R[name]):
        assert found[key] == pytest.approx(R[name][key], rel=1e-6), key


@pytest.mark.parametrize(("model", "own_keys"), [("cox", []), ("weibull", ["scale"]), ("gamma", ["shape"])])
def test_json_and_the_written_tables(model, own_keys):
    found = json.loads(command("fit", FILE, "--model", model, "--json", "--to", "out", "--no-ph-test").stdout)
    assert {"model", "n", "events", "loglik", "coef", "se", "concordance", "notices", *own_keys} <= set(found)
    assert found["coef"] == pytest.approx(reference_terms(model).coef.to_dict(), rel=1e-6)
    assert_same_table(pd.read_csv(f"out/{model}_coefficients.csv", index_col="term"), reference_terms(model))
    overall = pd.read_csv(f"out/{model}_fit.csv", index_col="model").loc[model]
    for key in ("n", "events", "loglik", "concordance", "aic", "lr_statistic", "lr_p", *own_keys):
        assert overall[key] == pytest.approx(R[model][key], rel=1e-6), key


def test_a_sparse_fit_names_what_it_kept_and_stands_beside_the_full_model():
    fit = survtui.fit(FILE, model="sparse_cox", size=1)
    assert fit.to_dict()["selected"] == ["a"] and "Selected: a" in str(fit)
    full, sparse = reference_terms("cox"), reference_terms("sparse_cox")
    both = [*full.loc["a", ["coef", "se"]], *sparse.loc["a", ["coef", "se"]]]
    assert_shows(fit.beside_dense(), r"\na +(\S+) \((\S+)\) +(\S+) \((\S+)\)", *both)
    assert_shows(fit.beside_dense(), r"\nb +(\S+) \((\S+)\) +–", *full.loc["b", ["coef", "se"]])
    assert_shows(fit.beside_dense(), r"AIC +(\S+) +(\S+)", R["cox"]["aic"], R["sparse_cox"]["aic"])


def median_row(group):
    curve = R["curves"][group]
    median, lower, upper = ("not reached" if value is None else f"{value:g}" for value in curve["median"])
    return [group, str(curve["rows"]), str(curve["events"]), median, f"{lower} to {upper}"]


def test_the_median_of_all_rows():
    fit, curve = survtui.fit(FILE, model="kaplan_meier"), R["curves"]["all"]
    assert printed_rows(str(fit), "Kaplan-Meier", 1)[1] == [median_row("all")]
    found = fit.to_dict()
    assert (found["median"], found["surv_last"]) == pytest.approx((curve["median"][0], curve["steps"]["survival"][-1]))


def test_the_medians_and_curves_of_groups():
    groups = ["b = 0", "b = 1"]
    printed = command("fit", FILE, "--model", "kaplan_meier", "--group", "b", "--to", "out").stdout
    headings, rows = printed_rows(printed, "Kaplan-Meier", 2)
    assert headings == ["Kaplan-Meier", "rows", "events", "median", "95% interval"]
    assert rows == [median_row(group) for group in groups]
    assert survtui.fit(FILE).medians("b") == {group: R["curves"][group]["median"][0] for group in groups}
    written = pd.read_csv("out/kaplan_meier.csv")
    for group in groups:
        expected = pd.DataFrame(R["curves"][group]["steps"])
        assert_same_table(written[written.group == group].reset_index(), expected)
