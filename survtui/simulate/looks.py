"""When a batch of trials is analysed."""

from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.core.data import SurvivalData
from survtui.study.trial import Trial


class Look(NamedTuple):
    """One analysis, with an entry for each replicate."""

    date: Array
    is_held: Array  # an interim look is not, if the final analysis comes first


def looks_of(trial: Trial, data: SurvivalData) -> list[Look]:
    """The interim looks and then the final analysis, from the subjects' whole follow-up."""
    assert data.enrolled is not None
    final = np.full(len(data.time), trial.date or np.inf)
    interim_dates = []
    if trial.events:
        event_dates = np.where(data.event, data.exit_date, np.inf)
        counts = [*trial.interim_events(), trial.events]
        earliest = event_dates
        for events in reversed(counts):  # one partition at a time is quicker than a sort, or than several at once
            earliest.partition(events - 1, axis=1)
            earliest = earliest[:, : events - 1]
        *interim_dates, last_date = (event_dates[:, events - 1] for events in counts)
        final = np.minimum(final, last_date)
    never = np.isinf(final)
    if never.any():  # the events never come, so the trial ends with its follow-up
        exits = data.exit_date[never]
        final[never] = np.where(np.isinf(exits), data.enrolled[never], exits).max(axis=1)
    interim = [Look(np.minimum(date, final), date < final) for date in interim_dates]
    return [*interim, Look(final, np.ones(len(final), bool))]
