"""The terms that selecting methods keep."""

from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.results.summary import Summary


def most_selected(results: ScenarioResults, most: int) -> dict[str, list[tuple[str, Summary]]]:
    """For each selecting method, the terms that it keeps most often."""
    by_method: dict[str, list[tuple[str, Summary]]] = {}
    for column, share in summary.selection_summaries(results):
        if share.est > 0:
            by_method.setdefault(column.method, []).append((column.term, share))
    return {method: sorted(terms, key=lambda pair: -pair[1].est)[:most] for method, terms in by_method.items()}
