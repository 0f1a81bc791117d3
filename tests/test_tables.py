"""Printed tables and the tables of reports hold the figures of summary.csv, each in its row and column."""

import html
import re

import pytest
from outputs import cells, finished_run, is_rounded
from shared_studies import ESTIMATION, PREDICTION, RESAMPLED

TITLES = {
    "bias": "Bias",
    "cover": "Coverage of 95% intervals",
    "becover": "Bias-eliminated coverage",
    "power": "Power, or type I error",
    "empse": "Empirical SE",
    "modelse": "Model-based SE",
    "relerror": "Error of the model-based SE (%)",
    "mse": "Mean squared error",
    "relprec": "Gain in precision (%)",
    "harrell_c": "Harrell's C",
    "auc_median": "AUC at the median",
    "brier": "Brier score",
    "delong_p": "Mean p-value of DeLong's test",
    "delong_reject": "Share of DeLong's tests with p < 0.05",
}
COLUMNS = {
    "Sample size": "data_n",
    "Mean of log time": "time_meanlog",
    "Method": "method",
    "Bias": "bias",
    "Empirical SE": "empse",
    "Model SE": "modelse",
    "Coverage": "cover",
    "Power": "power",
    "MSE": "mse",
    "Error of model SE (%)": "relerror",
    "Bias-eliminated coverage": "becover",
}
NOT_FIGURES = ("horizon", "true", "true value", "published", "method")
STUDIES = {"estimation": ESTIMATION, "prediction": PREDICTION, "resampled": RESAMPLED}


def title_of(stat, term):
    if term:
        return f"{TITLES[stat]}, for {term}"
    return TITLES[stat]


def printed_table(run, stat, term=""):
    lines = run.section(stat, term)
    return [cells(line) for line in lines[: 1 + len(run.csv("scenarios"))]]


def markdown_tables(report, title):
    section = report.replace("\\", "").split(f"### {html.escape(title, quote=False)}\n")[1].split("\n#")[0]
    tables = [block.splitlines() for block in section.split("\n\n") if block.startswith("|")]
    return [[line[2:-2].split(" | ") for line in lines if "---" not in line] for lines in tables]


def html_tables(report, title):
    section = report.split(f"<h3>{html.escape(title)}</h3>")[1].split("<h3>")[0]
    tables = [re.findall("<tr>(.*?)</tr>", table) for table in re.findall("<table>.*?</table>", section, re.DOTALL)]
    tables = [[re.sub("</?(small|span)>", "", row) for row in rows] for rows in tables]
    return [[re.findall("<t[hd]>(.*?)</t[hd]>", row) for row in rows] for rows in tables]


def latex_tables(report, title):
    section = report.split(f"section*{{{title}}}")[1].split("section*")[0]
    section = section.replace("$\\pm$", "±").replace("$-$", "−").replace("\\_", "_")
    tables = re.findall(
        r"\\endfirsthead \\toprule (.*?) \\\\ \\midrule \\endhead\n(.*?)\\bottomrule", section, re.DOTALL
    )
    lines = [[head, *body.splitlines()] for head, body in tables]
    return [[re.sub(r"[{}]| \\\\", "", line).split(" & ") for line in table] for table in lines]


def assert_tables_show(tables, summary):
    """The tables have one cell for each of these rows of summary.csv, and it agrees."""
    factors = list(summary.columns[1 : summary.columns.get_loc("method")])
    shown = {}
    for headings, *rows in tables:
        headings = [COLUMNS.get(heading, heading) for heading in headings]
        assert headings[: len(factors)] == factors
        for _, *column in zip(headings, *rows):
            assert len({len(figure) for figure in re.findall(r"\.\d+", " ".join(column).split("(")[0])}) <= 1, column
        for row in rows:
            levels = tuple(map(float, row[: len(factors)]))
            for heading, cell in zip(headings, row, strict=True):
                if heading.lower() not in (*factors, *NOT_FIGURES):
                    by_method = "method" in headings
                    shown[levels, (row[len(factors)], heading) if by_method else heading] = cell.replace("−", "-")
    assert len(shown) == len(summary)
    for _, row in summary.iterrows():
        heading = row.method
        if row.versus and row.stat in ("relprec", "delong_p", "delong_reject"):
            heading = f"{row.method} vs {row.versus}"
        elif row.versus:
            heading = f"{row.method} − {row.versus}"
        levels = tuple(row[factors])
        cell = shown.get((levels, (row.method, row.stat))) or shown[levels, heading]
        value, error, failed = re.fullmatch(r"(\S+) ±([\d.]+)\*?†?(?:!(\d+))?(?: \(.+ wrong way\))?", cell).groups("0")
        assert is_rounded(value, row.est) and is_rounded(error, row.get("se", row.mcse)), (cell, row)
        assert int(failed) == row.n_failed, (cell, row)


@pytest.mark.parametrize("name", STUDIES)
def test_printed_tables_agree_with_the_summary(tmp_path_factory, name):
    run = finished_run(tmp_path_factory, STUDIES[name])
    for (stat, term), summary in run.csv("summary").groupby(["stat", "term"]):
        assert f"{title_of(stat, term)} ({stat})" in run.each_table.splitlines()
        assert_tables_show([printed_table(run, stat, term)], summary)


def test_each_estimand_has_one_table_with_every_measure(tmp_path_factory):
    run = finished_run(tmp_path_factory, ESTIMATION)
    for term, summary in run.csv("summary").query("versus == ''").groupby("term"):
        title = f"Performance, for {term}"
        lines = run.printed.split(f"{title}\n")[1].splitlines()[: 1 + len(summary) // 8]
        assert_tables_show([list(map(cells, lines))], summary)
        for tables in (markdown_tables(run.report("md"), title), html_tables(run.report("html"), title)):
            assert len(tables) == 1
            assert_tables_show(tables, summary)
    assert "### Bias" not in run.report("md")


@pytest.mark.parametrize(
    ("name", "suffix", "read"),
    [
        ("estimation", "md", markdown_tables),
        ("prediction", "md", markdown_tables),
        ("resampled", "html", html_tables),
        ("resampled", "tex", latex_tables),
    ],
)
def test_the_tables_of_a_report_agree_with_the_summary(tmp_path_factory, name, suffix, read):
    run = finished_run(tmp_path_factory, STUDIES[name])
    for (stat, term), summary in run.csv("summary").groupby(["stat", "term"]):
        if stat not in COLUMNS.values():
            assert_tables_show(read(run.report(suffix), title_of(stat, term)), summary)


@pytest.mark.parametrize(
    ("stat", "heading", "published"),
    [
        ("auc_median", "full", ["0.723", "0.733", "0.743", "0.713"]),
        ("auc_median", "weibull", ["0.621", "0.631", "0.641", "0.611"]),
        ("delong_p", "short vs blind", ["0.022", "0.032", "0.042", "0.012"]),
    ],
)
def test_a_published_value_stands_beside_its_method_in_its_scenario(tmp_path_factory, stat, heading, published):
    run = finished_run(tmp_path_factory, PREDICTION)
    for headings, *rows in (printed_table(run, stat), markdown_tables(run.report("md"), TITLES[stat])[0]):
        assert [row[:2] for row in rows] == [["50", "0.00"], ["50", "0.25"], ["150", "0.00"], ["150", "0.25"]]
        beside = headings.index(heading) + 1
        assert [row[beside].lower() for row in (headings, *rows)] == ["published", *published]


def test_a_timed_metric_shows_its_horizon(tmp_path_factory):
    headings, *rows = printed_table(finished_run(tmp_path_factory, PREDICTION), "brier")
    assert [row[headings.index("horizon")] for row in rows] == ["0.75"] * 4
    assert "published" not in headings


def test_an_estimand_shows_its_true_value(tmp_path_factory):
    headings, *rows = printed_table(finished_run(tmp_path_factory, ESTIMATION), "bias", "x")
    assert [row[headings.index("true")] for row in rows] == ["0.7"] * 2


def test_failures_are_counted_by_method_and_cause(tmp_path_factory):
    run = finished_run(tmp_path_factory, ESTIMATION)
    failed = run.csv("estimates").query("status != 'ok'").drop_duplicates(["scenario", "rep", "method"])
    counts = failed.groupby(["method", "status"]).size()
    ((_, *rows),) = markdown_tables(run.report("md"), "Failures")
    assert sorted(rows) == [[method, status, str(count)] for (method, status), count in counts.items()]
    for method, status, count in rows:
        assert f"{method} {count} ({status})" in run.printed
