"""Split rows into intervals within which terms of the time t are constant."""

from typing import NamedTuple

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows
from survtui.errors import UnfitData
from survtui.numerics.timeline import NEAR_TIE


class _Intervals(NamedTuple):
    row: Array  # that each belongs to
    start: Array
    end: Array
    is_last: Array  # it ends as its row does


def episodes(design: Design, data: SurvivalData) -> Rows:
    """The rows to fit. A term that steps in t splits a row at its jumps, and any other at every event time."""
    if not design.changes_with_time:
        return Rows(design, data)
    entry = np.zeros(len(data)) if data.entry is None else data.entry
    if design.jumps is None:
        intervals = _at_events(design, data, entry)
    else:
        intervals = _at_jumps(design, data, entry)
    whole = data.take(intervals.row)
    split = whole.changed(
        time=intervals.end,
        entry=intervals.start,
        event=whole.event & intervals.is_last,
        cause=None if whole.cause is None else whole.cause * intervals.is_last,
        subject=intervals.row if whole.subject is None else whole.subject,
    )
    return Rows(design, split, design.matrix(whole.values, whole.time, intervals.end))


def _at_jumps(design: Design, data: SurvivalData, entry: Array) -> _Intervals:
    jumps = design.jump_times(data.values, data.time)
    if design.jumps_early:  # t >= 6 holds at 6 itself, which then needs an interval of its own
        jumps = np.concatenate([jumps, jumps * (1 - 4 * NEAR_TIE)])
    _require_room(design, data, len(data) * (len(jumps) + 1))
    if len(jumps) > 1:
        jumps.sort(axis=0)
    edges = np.concatenate([entry[None], np.fmax(np.fmin(jumps, data.time), entry), data.time[None]])
    start, end = edges[:-1], edges[1:]
    is_kept = end > start
    is_kept[0] |= data.time == entry
    kept = is_kept.ravel().nonzero()[0]
    row, end = kept % len(data), end.take(kept)
    return _Intervals(row, start.take(kept), end, end == data.time[row])


def _at_events(design: Design, data: SurvivalData, entry: Array) -> _Intervals:
    data.require_events()
    time = data.merged_time
    moments = np.unique(time[data.event])
    first = np.searchsorted(moments * (1 - NEAR_TIE), entry, side="right") * (entry > 0)
    counts = np.maximum(np.searchsorted(moments, time, side="right") - first, 0)
    _require_room(design, data, int(counts.sum()))
    row = np.repeat(np.arange(len(data)), counts)
    moment = np.arange(len(row)) + (first - (np.cumsum(counts) - counts))[row]
    end = moments[moment]
    return _Intervals(row, np.concatenate([[0.0], moments])[moment], end, end == time[row])


def _require_room(design: Design, data: SurvivalData, intervals: int) -> None:
    most = min(limits.ROWS, limits.CELLS // max(len(design.columns), len(data.values)))
    if intervals > most:
        raise UnfitData(
            "too_long",
            f"the terms in t split these rows into {intervals:,} intervals, and the limit is {most:,}. "
            "Use a few steps, such as x * (t > 6), in place of a smooth function of t",
        )
