"""The columns that could be a file's time, or its event, for a user to choose from."""

import numpy as np
import pandas as pd

from survtui.files.columns import is_meant_as_numbers
from survtui.files.identifiers import is_identifier, names_a_subject
from survtui.files.times import holds_dates

_SAMPLE = 1000
_FEW_VALUES = 6
_MANY_VALUES = 20


def _samples(frame: pd.DataFrame) -> dict[str, pd.Series]:
    samples = {str(name): column.dropna().head(_SAMPLE) for name, column in frame.items()}
    return {name: cells for name, cells in samples.items() if len(cells) and not names_a_subject(name)}


def _is_words(cells: pd.Series) -> bool:
    if cells.dtype.kind in "iufmM" or holds_dates(cells):
        return False
    codes, values = cells.factorize()
    return not is_meant_as_numbers(np.asarray(values, object), np.bincount(codes))


def possible_times(frame: pd.DataFrame) -> list[str]:
    """Numbers and dates. Running numbers, and columns of two values, come last."""
    samples = {name: cells for name, cells in _samples(frame).items() if not _is_words(cells)}
    return sorted(samples, key=lambda name: samples[name].nunique() <= 2 or is_identifier(name, samples[name]))


def possible_events(frame: pd.DataFrame) -> list[str]:
    """Columns whose values repeat. Those with few come first."""
    samples = _samples(frame)
    values = {name: cells.nunique() for name, cells in samples.items()}
    repeating = [name for name in samples if values[name] <= max(_MANY_VALUES, len(samples[name]) / 2)]
    return sorted(repeating, key=lambda name: values[name] > _FEW_VALUES)
