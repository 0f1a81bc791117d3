"""What the forms offer for a `solve` table."""

from typing import Any

from survtui.editing.declarations import schemas_of
from survtui.editing.draft import Draft
from survtui.editing.outline import Outline
from survtui.editing.relevance import applies, has_alternative
from survtui.study.catalog import METRICS
from survtui.study.factors import ESTIMANDS, UNVARIED, Key, split_key
from survtui.study.numbers import number_type_of
from survtui.study.settings import label_of

_SIZES = (("trial", "events"), ("data", "n"))
_ESTIMATE_STATS = {
    "bias": "Bias",
    "empse": "Empirical standard error",
    "modelse": "Model-based standard error",
    "mse": "Mean squared error",
    "cover": "Coverage of 95% intervals",
}
_TRIAL_STATS = {"duration": "Mean duration", "events": "Mean events", "enrolled": "Mean enrolment"}
_USUAL_TARGETS = {"power": 0.9, "calibration_slope": 0.9}


def solvable_settings(outline: Outline) -> dict[str, str]:
    """The dotted keys that take one number and are no factor, each with its label. Sample sizes come first."""
    draft = outline.draft
    found: dict[Key, str] = {}
    for name in draft.table(("parameters",)):
        found["parameters", name] = draft.comment_on(("parameters", name)) or "A parameter"
    tables: list[Key] = [("trial",), ("data",), ("time",), ("censoring",), ("evaluate",)]
    for entries in (("covariates",), ("competing",), ("methods",), ESTIMANDS):
        tables += [(*entries, name) for name in draft.table(entries)]
    for table in filter(draft.get, tables):
        for schema in schemas_of(draft, table):
            numeric = {name: info for name, info in schema.model_fields.items() if number_type_of(info)}
            found |= {(*table, name): label_of(name, info) for name, info in numeric.items()}
    refused = {*dict(draft.varied_settings()), *map(split_key, UNVARIED)}
    offered = [
        key for key in found if key not in refused and applies(key, outline) and not has_alternative(key, outline)
    ]
    return {".".join(key): found[key] for key in sorted(offered, key=lambda key: key not in _SIZES)}


def solvable_stats(outline: Outline) -> dict[str, str]:
    """The usual ones, with the likeliest first. Any other stat of a summary can be typed."""
    stats = {}
    if outline.has_tests:
        stats["power"] = "Power"
    stats |= {name: metric.title for name, metric in METRICS.items() if name in outline.words("evaluate", "metrics")}
    if outline.estimands:
        stats |= _ESTIMATE_STATS
    if outline.has("trial"):
        stats |= _TRIAL_STATS
    return stats


def complete_search(draft: Draft) -> None:
    """After a new choice of what to solve for, fill in the usual rest. With no choice there is no search."""
    outline, setting = Outline(draft), draft.get(("solve", "setting"))
    if not setting:
        draft.put(("solve",), None)
        return
    if not isinstance(setting, str) or setting not in solvable_settings(outline):
        return
    draft.put(("solve", "between"), _usual_range(split_key(setting), outline))
    _suggest(draft, "method", next(iter(outline.entries("methods")), None))
    _suggest(draft, "stat", next(iter(solvable_stats(outline)), None))
    _suggest(draft, "target", _USUAL_TARGETS.get(str(draft.get(("solve", "stat")))))


def _suggest(draft: Draft, name: str, value: Any) -> None:
    if draft.get(("solve", name)) is None:
        draft.put(("solve", name), value)


def _usual_range(key: Key, outline: Outline) -> list[int] | None:
    """Only a sample size has one."""
    events, people = ([value for value in outline.values(*size) if isinstance(value, int)] for size in _SIZES)
    if key not in _SIZES or not people:
        return None
    if key == ("trial", "events"):
        return [max(1, min(people) // 10), min(people) * 19 // 20]
    return [max(20, min(people) // 5, *events), max(people) * 5]
