"""R's answers for cohorts with entry times, weights and competing causes, and their data."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
from support import DATA

from survtui.core.data import SurvivalData
from survtui.core.design import Design
from survtui.core.rows import Rows

CASES = json.loads((DATA / "models" / "expected.json").read_text())["cases"]


def cohort(name, covariates=(), fields=("entry",)):
    """A file's frame, and its data with those of `fields` that it has."""
    frame = pd.read_csv(DATA / "models" / name)
    values = np.ascontiguousarray(frame[list(covariates)].to_numpy(float).T)
    data = SurvivalData(np.array(frame.time, float), np.array(frame.event == 1), values)
    if frame.event.max() > 1:
        data.cause = np.array(frame.event)
    for field in set(fields) & set(frame):
        setattr(data, field, np.array(frame[field], float if field in ("entry", "weight") else int))
    return frame, data


def as_rows(data):
    return Rows(Design.of_all({f"x{i + 1}": None for i in range(len(data.values))}), data)


def split_in_two(data):
    """Each row as two of one subject."""
    entry = np.zeros(len(data)) if data.entry is None else data.entry
    middle, data = (entry + data.time) / 2, replace(data, subject=np.arange(len(data)))
    cause = None if data.cause is None else 0 * data.cause
    early = replace(data, entry=entry, time=middle, event=np.zeros(len(data), bool), cause=cause)
    return early.joined(replace(data, entry=middle))
