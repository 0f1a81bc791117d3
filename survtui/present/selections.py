"""The terms that selecting methods keep."""

from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.results.summary import Summary


def most_selected(results: ScenarioResults) -> dict[str, dict[str, Summary]]:
    """For each selecting method, the terms that it has kept, the commonest first."""
    by_method: dict[str, list[tuple[str, Summary]]] = {}
    for column, share in summary.selection_summaries(results):
        if share.est > 0:
            by_method.setdefault(column.method, []).append((column.term, share))
    return {method: dict(sorted(terms, key=lambda pair: -pair[1].est)) for method, terms in by_method.items()}
