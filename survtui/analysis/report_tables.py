"""The tables that a fit's report sets as a paper would."""

import math

from survtui import text
from survtui.analysis import charts
from survtui.analysis.fitted import Fitted
from survtui.analysis.group_tables import measure_titles, p_of_difference
from survtui.analysis.groups import Groups
from survtui.core.estimates import Estimate
from survtui.methods.kaplan_meier import log_log_limits


def coefficient_table(result: Fitted) -> list[list[str]]:
    """A term's ratio is for the same change as in the forest plot."""
    units = {effect.term: effect for effect in charts.forest(result).effects}
    ratio = result.ratio_name.capitalize()
    table = [["Term", "Coefficient", "Standard error", ratio, "95% interval", "p"]]
    for term, row in result.summary.iterrows():
        name, unit, ratios = term, 1.0, ("", "")
        if term in units:
            name, unit, ratios = units[term].name, units[term].unit, units[term].ratios()
        table.append([name, f"{unit * row.coef:z.3f}", f"{unit * row.se:.3f}", *ratios, text.p_value(row.p)])
    if not result.has_intervals:
        return [[term, coef, ratio] for term, coef, _, ratio, *_ in table]
    return table


def _with_interval(found: Estimate, decimals: int) -> str:
    found = found.with_interval()
    return "{:z.{n}f} ({:z.{n}f} to {:z.{n}f})".format(found.value, found.lower, found.upper, n=decimals)


def _with_limits_of_band(found: Estimate, measure: str) -> Estimate:
    """A probability gets the same limits as the curve that it is read from."""
    if measure == "rmst" or not 0 < found.value < 1:
        return found
    if measure == "survival":
        lower, upper = log_log_limits(found.value, found.se)
        return found._replace(lower=lower, upper=upper)
    lower, upper = log_log_limits(1 - found.value, found.se)
    return found._replace(lower=1 - upper, upper=1 - lower)


def table_at(groups: Groups, time: float) -> list[list[str]]:
    own, differences = groups.at(time)
    table = [["", "Group", "Estimate", "Difference from the first", "p"]]
    for measure, title in measure_titles(groups).items():
        highest = time if measure == "rmst" else 1
        decimals = max(0, 3 - math.floor(math.log10(highest)))
        for name in groups.names:
            row = [title, name, _with_interval(_with_limits_of_band(own[name][measure], measure), decimals), "", ""]
            if name in differences:
                found = differences[name][measure]
                row[0], row[3:] = "", [_with_interval(found, decimals), text.p_value(p_of_difference(found))]
            table.append(row)
    if not differences:
        return [[title, estimate] for title, _, estimate, *_ in table]
    return table
