"""Bring the manifest of a format 1 run folder up to format 2. Its chunks read as they are."""

from typing import Any

from survtui.core.columns import Kind


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    layouts = [{**layout, "columns": _with_kinds(layout)} for layout in content["layouts"]]
    tests = {"nulls": {}, "alpha": 0.05, "side": "two"}
    scenarios = [
        {**scenario, **tests, "split": None, "analyses": 0, "is_uncensored": False} for scenario in content["scenarios"]
    ]
    metrics = {
        name: {**metric, "predicts": True, "weighted": False, "reads_censored_times": name == "rmse"}
        for name, metric in content["metrics"].items()
    }
    estimands = {
        term: [f"the log hazard ratio of {term}", [], True]
        for scenario in content["scenarios"]
        for term in scenario["true"]
    }
    changes = {"layouts": layouts, "scenarios": scenarios, "metrics": metrics, "estimands": estimands}
    return {**content, **changes, "format": 2, "unseen_values": 0}


def _with_kinds(layout: dict[str, Any]) -> list[list[str]]:
    """Format 1 had no kinds. A selecting method's last column was its selection, whatever its metrics were named."""
    last_column = {method: place for place, (method, versus, _, _) in enumerate(layout["columns"]) if not versus}
    selections = {last_column[method] for method, _ in layout["selections"]}
    columns = []
    for place, (method, versus, term, stat) in enumerate(layout["columns"]):
        if not method:
            kind = Kind.CENSORED
        elif versus:
            kind = Kind.DELONG
        elif term:
            kind, stat = Kind.ESTIMATE, {"estimate": "value", "se": "se"}[stat]
        elif place in selections:
            kind = Kind.SELECTION
        else:
            kind = Kind.METRIC
        columns.append([kind, method, versus, term, stat])
    return columns
