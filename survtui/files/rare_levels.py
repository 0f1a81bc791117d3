"""Merge the levels that have too few events for a model to fit."""

from dataclasses import replace

import numpy as np

from survtui.arrays import Array
from survtui.core.design import Variables
from survtui.files.cohort import Cohort
from survtui.text import count


def merge_rare_levels(cohort: Cohort, fewest_events: int) -> Cohort:
    """A covariate that would keep only one level is left out. A column of 0s and 1s counts as two levels."""
    data, notices = cohort.data, list(cohort.notices)
    variables: Variables = {}
    kept_values = []
    too_rare = f"with fewer than {count(fewest_events, 'event')}"
    for (name, levels), values in zip(cohort.variables.items(), data.values):
        events = _events_by_level(values, levels, data.event)
        is_rare = events < fewest_events
        if is_rare.any() and name not in cohort.reading.of_methods.names():
            rare = count(int(is_rare.sum()), "level")
            if _levels_left(events, is_rare, fewest_events) < 2:
                notices.append(f'Left out column "{name}": merging {rare} {too_rare} leaves it only one.')
                continue
            assert levels
            merged_name, names = _merged_names(levels, events, is_rare, fewest_events)
            notices.append(f'In column "{name}", merged {rare} {too_rare} into "{merged_name}".')
            levels, values = _recoded(names, is_rare, values)
        variables[name] = levels
        kept_values.append(values)
    merged = replace(data, values=np.reshape(kept_values, (len(variables), len(data))))
    return replace(cohort, data=merged, variables=variables, notices=tuple(notices))


def _events_by_level(values: Array, levels: tuple[str, ...] | None, event: Array) -> Array:
    """Empty for a number."""
    if levels:
        return np.bincount(values[event].astype(int) - 1, minlength=len(levels))
    if np.isin(values, (0, 1)).all():
        return np.bincount(values[event].astype(int), minlength=2)
    return np.zeros(0, int)


def _levels_left(events: Array, is_rare: Array, fewest_events: int) -> int:
    common = int((~is_rare).sum())
    if events[is_rare].sum() >= fewest_events:
        return common + 1
    return common


def _merged_names(levels: tuple[str, ...], events: Array, is_rare: Array, fewest_events: int) -> tuple[str, Array]:
    """The level that takes in the rare ones, and what each level is then called."""
    if events[is_rare].sum() < fewest_events:
        merged_name = levels[int(events.argmax())]
    else:
        merged_name = "rare"
        while merged_name in map(str.casefold, levels):
            merged_name += "_"
    return merged_name, np.where(is_rare, merged_name, levels)


def _recoded(names: Array, is_rare: Array, codes: Array) -> tuple[tuple[str, ...], Array]:
    """The common levels keep their order, so the first of them is the reference."""
    levels = tuple(dict.fromkeys([*names[~is_rare].tolist(), *names[is_rare].tolist()]))
    new_codes = np.array([levels.index(name) + 1 for name in names], float)
    return levels, new_codes[codes.astype(int) - 1]
