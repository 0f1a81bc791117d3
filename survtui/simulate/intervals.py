"""A subject's row as several (entry, time] rows, in each of which the covariates that step in t are constant."""

from dataclasses import replace

import numpy as np

from survtui.core.data import SurvivalData
from survtui.core.design import Formula, positions_of
from survtui.core.jumps import jumps_in
from survtui.study.scenario import Scenario


def as_intervals(data: SurvivalData, scenario: Scenario) -> SurvivalData:
    """`subject` is each row's position in `data`. A covariate that changes smoothly has its value at the row's end."""
    positions = positions_of(scenario.variables)
    entry = np.zeros(len(data)) if data.entry is None else data.entry
    jumps = {jump for expression in scenario.changing.values() for jump in jumps_in(expression) or ()}
    cuts = [np.clip(Formula(jump, positions)(data.values), entry, data.time) for jump in jumps]
    edges = np.sort([entry, *cuts, data.time], axis=0).T
    is_kept = edges[:, 1:] > edges[:, :-1]
    is_kept[:, -1] |= ~is_kept.any(axis=1)  # a subject who leaves at time 0 still has a row
    subject = is_kept.nonzero()[0]
    start, stop = edges[:, :-1][is_kept], edges[:, 1:][is_kept]

    rows = data.take(subject)
    for name, expression in scenario.changing.items():
        when = stop if jumps_in(expression) is None else (start + stop) / 2
        rows.values[positions[name]] = Formula(expression, positions)(rows.values, t=when)
    is_last = stop == rows.time
    cause = None if rows.cause is None else rows.cause * is_last
    return replace(rows, time=stop, event=rows.event & is_last, cause=cause, entry=start, subject=subject)
