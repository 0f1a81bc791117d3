"""A trial's operating characteristics, as one table for each scenario."""

from survtui import text
from survtui.core.columns import Column, Kind
from survtui.evaluate.measures import MEASURES
from survtui.results import summary
from survtui.results.scenario import ScenarioResults

TITLE = "Operating characteristics"
NOTE = "reject and futile are the shares that stop at each look. Duration, events and enrolled are means at stopping."
_SHOWN_ONLY_IF_SEEN = ("futile", "short")


def operating_table(scenario: ScenarioResults) -> list[list[str]]:
    """A row for each method and term. A column that says nothing new is left out."""
    measured = [column for column in summary.summary_columns(scenario) if column.kind is Kind.MEASURE]
    power = [column for column in measured if column.stat == "power"]
    figures = dict.fromkeys((column.stat, column.look) for column in measured if MEASURES[column.stat].of_stops)
    table = [["method", "term", "power"]]
    table += [[column.method, column.term, _power_text(scenario, column)] for column in power]
    for stat, look in figures:
        columns = [column._replace(stat=stat, look=look) for column in power]
        cells = [summary.summarise(scenario, column) for column in columns]
        means = [cell.est if cell else float("nan") for cell in cells]
        if stat in _SHOWN_ONLY_IF_SEEN and not any(mean > 0 for mean in means):
            continue
        if stat == "reject" and scenario.info.analyses == 1:
            continue
        table[0].append(columns[0].full_stat)
        for row, mean in zip(table[1:], means):
            row.append(f"{mean:.3f}" if stat in ("reject", *_SHOWN_ONLY_IF_SEEN) else text.number(mean))
    return table


def _power_text(scenario: ScenarioResults, column: Column) -> str:
    cell = summary.summarise(scenario, column)
    assert cell
    failed = f"!{cell.n_failed}" if cell.n_failed else ""
    return text.with_error(cell.est, cell.error) + failed
