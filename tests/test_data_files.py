import json
from pathlib import Path

import pandas as pd
import pytest
from support import DATA, command, study_file

import survtui
from survtui.errors import InputError

CLEAN = pd.read_csv(DATA / "cohort.csv").head(80).round(4)
CLEAN["site"] = ["Århus", "Zürich", "Lódz", "Zürich"] * 20
CSV = CLEAN.to_csv(index=False)
SAVED_AS = {
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "tabs in UTF-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "byte-order mark and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CSV.replace("\n", "\r").encode(),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=",").encode(),
    "title and empty rows": (
        "Trial 7, final,,,,\nExported 2024,,,,,\n\n" + CSV.replace("\n", "\n,,,,,\n", 3) + "\n\n"
    ).encode(),
    "Excel's sep line": ("sep=;\n" + CLEAN.to_csv(index=False, sep=";")).encode(),
    "R's write.csv": CLEAN.to_csv(quoting=2).encode(),
    "R's write.table": CLEAN.to_csv(sep=" ", index_label=False).encode(),
    "full-width digits": CSV.translate(str.maketrans("012.", "０１２．")).encode(),
    "padded": CSV.replace(",", " , ").encode(),
    "trailing separators": CSV.replace("\n", ",,\n").encode(),
    "capitals": CLEAN.rename(columns={"time": "Time", "event": "EVENT"}).to_csv(index=False).encode(),
    "yes and no": CLEAN.assign(event=CLEAN.event.map({1: "Yes", 0: "no"})).to_csv(index=False).encode(),
    "true and false": CLEAN.assign(event=CLEAN.event == 1).to_csv(index=False).encode(),
    "missing marks": (CSV + "NA,1,30,1,1,Århus\n1,.,30,1,1,Århus\n1,1,#N/A,1,1,Århus\n1,1,30,1,1,\n").encode(),
    "an identifier": CLEAN.assign(patient_id=range(80)).to_csv(index=False).encode(),
    "levels in another case": (CSV[:900] + CSV[900:].replace("Zürich", "ZU\u0308RICH ")).encode(),
}


def fit_of(content, name="data.csv", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return survtui.fit(name, **options)


@pytest.mark.parametrize("kind", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(kind):
    assert fit_of(SAVED_AS[kind]).coef == pytest.approx(survtui.fit(CLEAN).coef, rel=1e-12)


def test_excel_and_stata():
    CLEAN.to_excel("data.xlsx", index=False, startrow=2, startcol=1)
    CLEAN.to_stata("data.dta", write_index=False, version=118)
    for name in ("data.xlsx", "data.dta"):
        assert survtui.fit(name).coef == pytest.approx(survtui.fit(CLEAN).coef, rel=1e-12)


def with_cell(column, row, value, **options):
    frame = CLEAN.astype({column: object})
    frame.loc[row - 2, column] = value
    return frame.to_csv(index=False, **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_cell("c", 7, "unknown"), 'column "c", row 7: "unknown" is not a number'),
        (with_cell("b", 9, "o"), 'column "b", row 9: "o" is not a number'),
        ("A title\n\n" + with_cell("time", 7, "<1"), 'column "time", row 9: "<1" is not a number'),
        (CLEAN.assign(c=CLEAN.c.map("{:.0f}%".format)).to_csv(index=False), '%" is not a number'),
        (CLEAN.assign(c=CLEAN.c.mask(CLEAN.index > 20, "unknown")).to_csv(index=False), 'row 23: "unknown" is not'),
        (with_cell("c", 7, "3,5"), "mixes decimal marks"),
        (with_cell("event", 5, 9), "holds 0, 1, 9 (9 first in row 5)"),
        ("time;event;dose\n1,250;1;3\n2,500;0;4\n", "decimal mark or a thousands separator"),
        ("time;event;dose\n1.250;1;3,5\n2.500;0;4\n", "decimal mark or a thousands separator"),
        (CSV.replace("event", "censored"), "say which column is the event"),
        (CSV.replace("a,b", "a,a"), 'two columns are named "a"'),
        (CSV + "1,1,1,1,1,x,extra\n", "row 82 has 7 cells but the header has 6"),
        (CSV.split("\n", 1)[1], "row 1 holds numbers where the header"),
        ("", "is empty"),
        ("time,event\n", "has no rows of data"),
        (b"\x00\x01\x81\x8d" * 50, "data.csv"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(content, message):
    with pytest.raises(InputError) as raised:
        fit_of(content)
    assert message in str(raised.value)


def test_notices_count_missing_rows_and_show_the_reference():
    notices = " ".join(fit_of(SAVED_AS["missing marks"]).notices)
    assert "Left out 4 rows with missing values (a: 1, b: 1, c: 1, site: 1)" in notices
    assert "site = Lódz" in notices


def test_a_sample_can_be_fitted_without_its_latent_time_leaking_in():
    printed = command("sample", study_file()).stdout
    assert printed.startswith("time,event,x,z,latent_time,split\n") and printed.count(",test\n") == 30
    Path("sample.csv").write_text(printed)
    result = json.loads(command("fit", "sample.csv", "--json", "--model", "weibull").stdout)
    assert list(result["coef"]) == ["intercept", "x", "z"]
    assert list(result) == [
        "model",
        "n",
        "events",
        "loglik",
        "coef",
        "se",
        "lower",
        "upper",
        "concordance",
        "notices",
        "scale",
    ]


def test_fit_prints_groups_and_the_hazards_test_and_exports():
    printed = command("fit", "example:gbsg2", "--group", "horth", "--to", "tables").stdout
    assert "horTh = yes" in printed and "Proportional hazards" in printed
    assert pd.read_csv("tables/cox_coefficients.csv").set_index("term").hazard_ratio["horTh[yes]"] == pytest.approx(
        0.707, abs=1e-3
    )
    assert len(pd.read_csv("tables/proportional_hazards.csv")) == 9


def test_the_python_result_has_the_same_views():
    result = survtui.fit("example:gbsg2", model="sparse_cox")
    assert result.medians("horTh") == {"horTh = no": 1528, "horTh = yes": 2018}
    assert result.kaplan_meier().survival.is_monotonic_decreasing
    assert "-1735.73210" in result.beside_dense() and "Kaplan-Meier curve" in str(result)
