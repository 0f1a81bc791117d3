"""Some of a study's scenarios in words, by the levels that they share."""

from survtui import text
from survtui.present.factor_words import factor_in_sentence
from survtui.present.labels import level_text

Levels = tuple[object, ...]
Region = list[set[object]]  # the levels of each factor, in all their combinations

_MOST_REGIONS = 5


def where_in_words(chosen: list[Levels], scenarios: list[Levels], factors: list[str]) -> str:
    """As in "where the sample size is 300 or 1000". No scenario that was not chosen meets the words."""
    levels = [list(dict.fromkeys(own)) for own in zip(*scenarios)]
    others = set(scenarios) - set(chosen)
    left = chosen
    clauses: list[str] = []
    while left and len(clauses) < _MOST_REGIONS:
        grown = [_grown(seed, first, levels, others) for seed in (left[0], left[-1]) for first in range(len(factors))]
        region = max(grown, key=lambda each: sum(_holds(each, scenario) for scenario in left))
        clauses.append(_in_words(region, [each for each in left if _holds(region, each)], levels, factors))
        left = [each for each in left if not _holds(region, each)]
    if left:
        clauses.append(f"in {len(left):,} more")
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return "; ".join(clauses)


def _holds(region: Region, scenario: Levels) -> bool:
    return all(level in allowed for level, allowed in zip(scenario, region))


def _grown(seed: Levels, first: int, levels: list[list[object]], others: set[Levels]) -> Region:
    """Widened along each factor in turn, from the `first`, as far as it takes in none of the `others`."""
    region = [{level} for level in seed]
    for place in [*range(first, len(seed)), *range(first)]:
        region[place] = set(levels[place])
        region[place] -= {other[place] for other in others if _holds(region, other)}
    return region


def _in_words(region: Region, new: list[Levels], levels: list[list[object]], factors: list[str]) -> str:
    """With only the levels of its `new` scenarios, which no earlier clause has named."""
    conditions = []
    for factor, allowed, needed, own in zip(factors, region, zip(*new), levels):
        if len(allowed) < len(own):
            values = [level_text(level) for level in own if level in needed]
            conditions.append(f"{factor_in_sentence(factor)} is {text.joined(values, word='or')}")
    return f"where {text.joined(conditions)}"
