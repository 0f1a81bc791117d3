"""What a reader must know to read one table rightly."""

import math
from collections.abc import Iterable, Iterator

from survtui.core.columns import Kind
from survtui.present.stats import Stat
from survtui.results.scenario_groups import ScenarioGroup
from survtui.store.manifest import Manifest, ScenarioInfo

SIDES = {"two": "two-sided", "benefit": "one-sided for benefit,", "harm": "one-sided for harm,"}


def notes_on(manifest: Manifest, stat: Stat, rows: list[ScenarioGroup]) -> Iterator[str]:
    """Short sentences about these rows of the table."""
    infos = [scenario.info for row in rows for scenario in row.scenarios if scenario.count or not manifest.solve]
    if stat.kind is Kind.MEASURE:
        yield from _on_estimand(manifest, stat, infos)
    else:
        yield from _on_metric(stat, infos, rows)


def _span(values: Iterable[float], form: str) -> str:
    low, *_, high = sorted([*values] * 2)
    return f"{low:{form}}" if low == high else f"{low:{form}} to {high:{form}}"


def _on_estimand(manifest: Manifest, stat: Stat, infos: list[ScenarioInfo]) -> Iterator[str]:
    if stat.has_truth(manifest) and infos:
        is_typed = {stat.term in info.true for info in infos}
        origin = "typed in some scenarios"
        if len(is_typed) == 1:
            origin = "typed" if True in is_typed else "worked out"
        yield f"{stat.term} is {manifest.estimands[stat.term].meaning}. Its true value was {origin}."
        if stat.ideal is not None:
            yield from manifest.estimands[stat.term].caveats
    if stat.stat != "power" and stat.has_truth(manifest) and any(info.analyses > 1 for info in infos):
        yield "Estimates and intervals are those at stopping, with no adjustment for the looks."
    if stat.stat == "power" and infos:
        sides = " or ".join(dict.fromkeys(SIDES[info.side] for info in infos))
        nulls = [info.nulls.get(stat.term, 0) for info in infos]
        null = _span(nulls, ".4g")
        if any(nulls) and manifest.estimands[stat.term].is_log_ratio:
            null += f", which is a ratio of {_span((math.exp(min(each, 700)) for each in nulls), '.3g')}"
        level = f"at the level {_span((info.alpha for info in infos), 'g')}"
        if any(info.has_given_bounds for info in infos):
            level = "at the study's own bounds"
        yield f"Tests are {sides} {level}, against {null}."


def _on_metric(stat: Stat, infos: list[ScenarioInfo], rows: list[ScenarioGroup]) -> Iterator[str]:
    splits = [info.split for info in infos if info.split]
    if splits and stat.is_prediction:
        fitted, scored = (_span(counts, ",") for counts in zip(*splits))
        yield f"Fitted on {fitted} rows, and scored on {scored}."
    if stat.is_weighted and any(info.is_uncensored for info in infos):
        yield "Where censoring depends on covariates, this is scored on the uncensored times."
    if stat.is_timed and len({horizon for row in rows for horizon in row.horizons}) > 1:
        yield "Scores at different horizons cannot be compared or averaged: evaluate.horizon sets one."
    if stat.reads_censored_times and any(row.is_censored for row in rows):
        yield "Where rows are censored no method is named best, because predicting the censoring scores well."
