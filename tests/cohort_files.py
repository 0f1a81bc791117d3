"""One clean cohort, and ways to spoil it."""

from pathlib import Path

import pandas as pd
import pytest
from support import DATA

import survtui

FILES = DATA / "files"
CLEAN = pd.read_csv(FILES / "clean.csv")
LOGLIK = pytest.approx(-291.99972, abs=1e-5)
ENTERED = pd.Timestamp("2011-01-01") + pd.to_timedelta(CLEAN.index * 389 % 1800, "D")
LEFT = ENTERED + pd.to_timedelta(CLEAN.time.to_numpy(), "D")


def fit_csv(frame, **options):
    frame.to_csv("data.csv", index=False)
    return survtui.fit(Path("data.csv"), **options)


def refusal(data, **options):
    with pytest.raises(survtui.InputError) as raised:
        if isinstance(data, pd.DataFrame):
            fit_csv(data, **options)
        else:
            survtui.fit(data, **options)
    return str(raised.value)


def with_cells(column, value, rows=(3, 14, 15)):
    frame = CLEAN.astype({column: object})
    frame.loc[list(rows), column] = value
    return frame
