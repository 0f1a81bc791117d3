"""A fit's results as text tables."""

import math

import pandas as pd

from survtui import text
from survtui.analysis.fitted import Fitted
from survtui.analysis.group_tables import chi_squared_text
from survtui.core.fits import ChiSquaredTest
from survtui.present.fit_charts import initials


def _fixed(value: float, decimals: int) -> str:
    if math.isnan(value):
        return ""
    return f"{value:z.{decimals}f}" if value == 0 or 1e-3 <= abs(value) < 1e5 else f"{value:.3e}"


def coefficient_table(result: Fitted) -> list[list[str]]:
    table = [["term", "coef", "se", initials(result.ratio_name), "95% interval", "z", "p"]]
    for term, row in result.summary.iterrows():
        ratio = row[result.described.ratio_name]
        interval = "" if math.isnan(ratio) else f"{_fixed(row.lower, 3)} to {_fixed(row.upper, 3)}"
        cells = [
            _fixed(row.coef, 6),
            _fixed(row.se, 4),
            _fixed(ratio, 3),
            interval,
            f"{row.z:z.2f}",
            text.p_value(row.p),
        ]
        table.append([result.name_of(str(term)), *cells])
    if not result.has_intervals:
        return [[term, coef, ratio] for term, coef, _, ratio, *_ in table]
    return table


def importance_table(result: Fitted) -> list[list[str]]:
    rows = [[term, f"{fall:.4f}"] for term, fall in result.importance.items()]
    return [["term", "importance: fall in C when shuffled"], *rows]


def statistics(result: Fitted) -> dict[str, str]:
    """Labelled figures about the model as a whole."""
    figures = dict(result.described.figures)
    if likelihood := result.described.likelihood:
        kind = "partial " if likelihood.is_partial else ""
        figures[f"Log {kind}likelihood"] = f"{likelihood.value:.5f}"
    if likelihood and result.aic is not None:
        figures[f"{kind.title()}AIC"] = f"{result.aic:.2f}"
        if likelihood.effects:
            statistic, p = result.likelihood_ratio
            figures["Likelihood ratio"] = chi_squared_text(ChiSquaredTest(statistic, likelihood.effects, p))
    if result.described.out_of_bag_c is not None:
        figures["Out-of-bag C"] = f"{result.described.out_of_bag_c:.4f}"
    if result.ranking and result.selected is not None:
        figures["Concordance"] = f"{result.ranking.value:.4f} (too high: the same rows chose the terms)"
    elif result.ranking:
        figures["Concordance"] = f"{result.ranking.value:.4f} (se {result.ranking.se:.4f})"
    return figures


def test_table(tests: pd.DataFrame) -> list[list[str]]:
    table = [["Proportional hazards", "chi-squared", "df", "p"]]
    for term, statistic, df, p in tests.itertuples():
        table.append([term, f"{statistic:.3f}" if df else "–", str(df), text.p_value(p)])
    return table


def _with_error(result: Fitted, term: str) -> str:
    if term not in result.coef:
        return "–"
    return f"{_fixed(result.coef[term], 6)} ({_fixed(result.se[term], 4)}) {result.conditions.get(term, '')}".strip()


def side_by_side(fits: dict[str, Fitted]) -> list[list[str]]:
    """Coefficients with their standard errors, and then the overall figures, of several fits."""
    table = [["", *fits]]
    for term in dict.fromkeys(term for result in fits.values() for term in result.coef):
        table.append([term, *(_with_error(result, term) for result in fits.values())])
    figures = [statistics(result) for result in fits.values()]
    labels = dict.fromkeys(label for each in figures for label in each)
    return table + [[label, *(each.get(label, "–").split(",")[0] for each in figures)] for label in labels]
