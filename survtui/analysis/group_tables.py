"""What is printed and written about a cohort's groups."""

import math
from typing import Any

import numpy as np
import pandas as pd

from survtui import text
from survtui.analysis import as_json
from survtui.analysis.groups import Groups, Measures
from survtui.core.estimates import Estimate, p_of
from survtui.core.fits import ChiSquaredTest
from survtui.methods.sandwich import needs_sandwich

_TEST_TITLES = {"logrank": "Log-rank test", "gray": "Gray's test"}


def _time_text(time: float | None) -> str:
    return "not reached" if time is None else f"{time:.6g}"


def _total(groups: Groups, name: str, flags: np.ndarray) -> int:
    return int(np.count_nonzero(flags[groups.rows_of(name)]))


def curve_table(groups: Groups) -> list[list[str]]:
    if groups.has_causes:
        return _incidence_table(groups)
    table = [["Kaplan-Meier", "rows", "events", "median", "95% interval"]]
    for name, curve in groups.curves.items():
        low, high = (_time_text(curve.median(limit)) for limit in curve.band())
        events = _total(groups, name, groups.data.event)
        table.append([name, f"{curve.rows:,}", f"{events:,}", _time_text(curve.median()), f"{low} to {high}"])
    return table


def _incidence_table(groups: Groups) -> list[list[str]]:
    table = [["Aalen-Johansen", "rows", "events", "competing", "incidence", "se", "by time"]]
    for name, curve in groups.curves.items():
        totals = curve.rows, _total(groups, name, groups.data.event), _total(groups, name, groups.data.competed)
        last = curve.estimate("incidence", curve.last_time)
        figures = f"{last.value:.4f}", f"{last.se:.4f}", _time_text(curve.last_time)
        table.append([name, *(f"{total:,}" for total in totals), *figures])
    return table


def test_line(groups: Groups) -> str:
    test, title = groups.test(), _TEST_TITLES[groups.test_name]
    if isinstance(test, str):
        if needs_sandwich(groups.data):
            return "The curves are not compared by a test, because such a test cannot allow for weights or clusters."
        return f"{test[0].upper()}{test[1:]}."
    if groups.data.stratum is not None:
        title += ", within strata"
    return f"{title}: {chi_squared_text(test)}."


def chi_squared_text(test: ChiSquaredTest) -> str:
    return f"{test.chi_squared:.2f} on {test.df} df, {p_text(test.p)}"


def p_text(p: float) -> str:
    sign = "" if p < 1e-4 else "= "
    return f"p {sign}{text.p_value(p)}"


def p_of_difference(found: Estimate) -> float:
    return float(p_of(found.value / found.se)) if found.se else math.nan


def measure_titles(groups: Groups) -> dict[str, str]:
    if groups.has_causes:
        return {"incidence": "Incidence", "survival": "Free of every cause", "rmst": "Restricted mean event-free time"}
    return {"survival": "Survival", "rmst": "Restricted mean"}


def table_at(groups: Groups, time: float) -> list[list[str]]:
    titles = measure_titles(groups)
    own, differences = groups.at(time)
    table = [[f"At time {time:g}", "estimate", "se", "95% interval", "p"]]
    for measure in own[groups.names[0]]:
        table.append([titles[measure], "", "", "", ""])
        for name, found in own.items():
            table.append([f"  {name}", f"{found[measure].value:.5g}", f"{found[measure].se:.4g}", "", ""])
        for name, found in differences.items():
            shown = _as_json(found[measure], is_difference=True)
            interval = f"{shown['lower']:.4g} to {shown['upper']:.4g}"
            p = "" if shown["p"] is None else text.p_value(shown["p"])
            table.append([f"  {name}, minus the first", f"{shown['estimate']:.5g}", f"{shown['se']:.4g}", interval, p])
    return table


def _as_json(found: Estimate, is_difference: bool = False) -> dict[str, Any]:
    shown: dict[str, Any] = {"estimate": float(found.value), "se": float(found.se)}
    if is_difference:
        found = found.with_interval()
        p = p_of_difference(found) if found.se else None
        shown |= {"lower": float(found.lower), "upper": float(found.upper), "p": p}
    return shown


def _each_as_json(measures: Measures, is_difference: bool = False) -> dict[str, Any]:
    return {measure: _as_json(found, is_difference) for measure, found in measures.items()}


def as_dict(groups: Groups, time: float | None) -> dict[str, Any]:
    """At the top stand the measures of a single group, or the differences between two."""
    by_name: dict[str, dict[str, Any]] = {}
    for name, curve in groups.curves.items():
        by_name[name] = {"n": curve.rows, "events": _total(groups, name, groups.data.event)}
        if not groups.has_causes:
            by_name[name]["median"] = curve.median()
    result: dict[str, Any] = {"groups": by_name}
    if len(by_name) > 1 and not isinstance(test := groups.test(), str):
        result["group_test"] = {"name": groups.test_name, **as_json.of_test(test)}
    if time is None:
        return result
    result["at"] = time
    own, differences = groups.at(time)
    for name in own:
        by_name[name] |= _each_as_json(own[name])
    for name in differences:
        by_name[name]["difference"] = _each_as_json(differences[name], is_difference=True)
    last = groups.names[-1]
    if len(own) == 1:
        result |= _each_as_json(own[last])
    elif len(own) == 2:
        result |= by_name[last]["difference"]
    return result


def curve_frame(groups: Groups) -> pd.DataFrame:
    """With weights, `at_risk` and `events` are sums of them."""
    parts = []
    count_type = int if groups.data.weight is None else float
    for name, curve in groups.curves.items():
        counts = {"at_risk": curve.at_risk.astype(count_type), "events": curve.events.astype(count_type)}
        low, high = curve.band()
        heights = {"survival": curve.survival, "lower": low, "upper": high}
        if groups.has_causes:
            heights = {"incidence": 1 - curve.survival, "lower": 1 - high, "upper": 1 - low}
        parts.append(pd.DataFrame({"group": name, "time": curve.times, **counts, **heights}))
    return pd.concat(parts).set_index("group")
