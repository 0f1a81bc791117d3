"""Leave out the rows with a missing value, unless that would change what the data say."""

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.events import event_values
from survtui.text import count, listing

_FEWEST_ROWS = 10  # of one kind, before the share that is lost means anything
_ADVICE = f"Name covariates that most rows have {option('covariates')}"


def _by_column(blank: pd.DataFrame) -> str:
    return listing(f"{name}: {total:,}" for name, total in blank.sum().items() if total)


def missing_notice(used: pd.DataFrame) -> list[str]:
    blank = used.isna()
    lost = int(blank.any(axis=1).sum())
    if not lost:
        return []
    return [f"Left out {count(lost, 'row')} with missing values ({_by_column(blank)})."]


def rows_with_outcome(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Blanks there often stand for "still alive", and leaving those rows out would bias everything."""
    blank = frame[reading.outcome_columns()].isna()
    is_lost = blank.any(axis=1)
    if not is_lost.any():
        return frame
    events = frame[reading.event]
    untimed = blank.drop(columns=reading.event).any(axis=1)

    blank_events = blank[reading.event] & ~untimed
    if blank_events.any() and (len(event_values(events[~is_lost])) < 2 or blank_events.mean() > 0.25):
        raise InputError(
            f'column "{reading.event}" is blank in {count(int(blank_events.sum()), "row")} with a time, first in row '
            f"{blank_events.idxmax()}, and otherwise holds {listing(event_values(events)) or 'nothing'}. If a blank "
            "means censored, or an event, write that in it. If it means unknown, delete those rows"
        )
    shares = untimed.groupby(events, observed=True, sort=False).agg(["mean", "size"])
    for value, share, size in shares.itertuples():
        is_one_sided = size >= _FEWEST_ROWS and share - shares["mean"].min() > 0.5
        if is_one_sided or (share == 1 and len(shares) == 2):
            rows = untimed & (events == value)
            name = blank[rows].sum().idxmax()
            raise InputError(
                f'column "{name}" is blank in {rows.sum():,} of the {count(size, "row")} where "{reading.event}" is '
                f"{event_values(events[rows])[0]}, first in row {rows.idxmax()}. Every row needs a time: for a "
                "censored one, the last at which it was seen"
            )
    if is_lost.mean() > 0.5:
        raise InputError(f"most rows have no time or no event ({_by_column(blank)}). Fill them in, or delete them")
    return frame[~is_lost]


def complete_rows(covariates: pd.DataFrame, flags: Array | None, are_named: bool) -> Array:
    """Which rows have every covariate. Named covariates may cost most rows, but never all of one kind."""
    blank = covariates.isna()
    is_lost = blank.to_numpy(bool).any(axis=1)
    if not is_lost.any():
        return ~is_lost
    if is_lost.all():
        raise InputError(f"every row has a missing value ({_by_column(blank)}). {_ADVICE}")
    if flags is not None and 0 < flags.sum() < len(flags):
        for kind, rows in (("censored rows", ~flags), ("events", flags)):
            share = is_lost[rows].mean()
            is_one_sided = rows.sum() >= _FEWEST_ROWS and share - is_lost[~rows].mean() > 0.5
            if share == 1 or (is_one_sided and not are_named):
                worst = blank[rows].sum().idxmax()
                raise InputError(
                    f"{np.sum(is_lost & rows):,} of the {rows.sum():,} {kind} would be left out, mostly because "
                    f'column "{worst}" is blank, first in row {blank[worst][rows].idxmax()}. Name the covariates, '
                    f"without it {option('covariates')}"
                )
    if is_lost.mean() > 0.5 and not are_named:
        raise InputError(
            f"{is_lost.sum():,} of {len(is_lost):,} rows have a missing value ({_by_column(blank)}). {_ADVICE}"
        )
    return ~is_lost
