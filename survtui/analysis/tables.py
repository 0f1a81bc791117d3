"""A fit's results as text tables and as CSV files."""

import math
from pathlib import Path

import pandas as pd

from survtui import paths, text
from survtui.analysis.estimates import Estimates
from survtui.methods.aft import AftFit
from survtui.methods.kaplan_meier import Curve
from survtui.results.csv_files import line, spreadsheet_safe

Curves = dict[str, tuple[Curve, int]]


def _fixed(value: float, decimals: int) -> str:
    if math.isnan(value):
        return ""
    return f"{value:.{decimals}f}" if value == 0 or 1e-3 <= abs(value) < 1e5 else f"{value:.3e}"


def coefficient_table(result: Estimates) -> list[list[str]]:
    table = [["term", "coef", "se", result.ratio_name[0].upper() + "R", "95% interval", "z", "p"]]
    for term, row in result.summary.iterrows():
        ratio = row[result.ratio_name]
        interval = "" if math.isnan(ratio) else f"{_fixed(row.lower, 3)} to {_fixed(row.upper, 3)}"
        cells = [
            _fixed(row.coef, 6),
            _fixed(row.se, 4),
            _fixed(ratio, 3),
            interval,
            f"{row.z:.2f}",
            text.p_value(row.p),
        ]
        table.append([str(term), *cells])
    return table


def statistics(result: Estimates) -> list[tuple[str, str]]:
    """Labelled figures about the fit as a whole."""
    figures = [("Rows", f"{result.n:,}"), ("Events", f"{result.events:,}")]
    if result.selected is not None:
        figures.append(("Selected", text.listing(result.selected, 50) or "none"))
    if not result.fitted:
        return figures
    kind = "" if isinstance(result.fitted, AftFit) else "partial "
    if isinstance(result.fitted, AftFit):
        shape = result.fitted.shape
        figures.append(("Shape", f"{shape:.6g}") if shape else ("Scale", f"{result.scale:.6g}"))
    figures += [(f"Log {kind}likelihood", f"{result.loglik:.5f}"), (f"{kind.title()}AIC", f"{result.aic:.2f}")]
    if result.degrees_of_freedom:
        statistic, p = result.likelihood_ratio
        sign = "" if p < 1e-4 else "= "
        figures.append(
            ("Likelihood ratio", f"{statistic:.2f} on {result.degrees_of_freedom} df, p {sign}{text.p_value(p)}")
        )
    if result.ranking:
        figures.append(("Concordance", f"{result.ranking.value:.4f} (se {result.ranking.se:.4f})"))
    return figures


def median_table(curves: Curves) -> list[list[str]]:
    table = [["Kaplan-Meier", "rows", "events", "median", "95% interval"]]
    for name, (curve, rows) in curves.items():
        median, low, high = (
            "not reached" if value is None else f"{value:.6g}" for value in map(curve.median, (None, *curve.band()))
        )
        table.append([name, f"{rows:,}", f"{int(curve.events.sum()):,}", median, f"{low} to {high}"])
    return table


def test_table(tests: pd.DataFrame) -> list[list[str]]:
    rows = [[str(term), f"{row.chi_squared:.3f}", text.p_value(row.p)] for term, row in tests.iterrows()]
    return [["Proportional hazards", "chi-squared", "p"], *rows]


def side_by_side(fits: dict[str, Estimates]) -> list[list[str]]:
    """Coefficients with their standard errors, and then the overall figures, of several fits."""
    table = [["", *fits]]
    for term in dict.fromkeys(term for result in fits.values() for term in result.coef):
        cells = [
            f"{_fixed(r.coef[term], 6)} ({_fixed(r.se[term], 4)})" if term in r.coef else "–" for r in fits.values()
        ]
        table.append([term, *cells])
    figures = [dict(statistics(result)[2:]) for result in fits.values()]
    labels = [label for label in dict.fromkeys(label for each in figures for label in each) if label != "Selected"]
    return table + [[label, *(each.get(label, "–").split(",")[0] for each in figures)] for label in labels]


def curve_frame(curves: Curves) -> pd.DataFrame:
    parts = []
    for name, (curve, _) in curves.items():
        steps = {"time": curve.times, "at_risk": curve.at_risk.astype(int), "events": curve.events.astype(int)}
        band = dict(zip(("lower", "upper"), curve.band()))
        parts.append(pd.DataFrame({"group": name, **steps, "survival": curve.survival, **band}))
    return pd.concat(parts).set_index("group")


def export(folder: Path, result: Estimates, curves: pd.DataFrame, tests: pd.DataFrame | None) -> list[Path]:
    frames = {"kaplan_meier": curves, "proportional_hazards": tests}
    if result.fitted:
        overall = {key: value for key, value in result.to_dict().items() if not isinstance(value, dict | list)}
        overall |= {"aic": result.aic, **dict(zip(("lr_statistic", "lr_p"), result.likelihood_ratio))}
        frames[f"{result.model}_coefficients"] = result.summary
        frames[f"{result.model}_fit"] = pd.DataFrame([overall]).set_index("model")
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for name, frame in frames.items():
        if frame is not None:
            rows = [[frame.index.name, *frame.columns], *frame.itertuples(name=None)]
            written.append(folder / f"{name}.csv")
            paths.write_atomic(written[-1], "".join(line(spreadsheet_safe, *row) for row in rows))
    return written
