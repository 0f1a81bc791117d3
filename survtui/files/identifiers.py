"""Tell the columns that number the subjects from those that describe them."""

import re

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.names import words

_SUBJECT = "(u?subj|subject|pat|patient|pt|person|participant|individual|respondent|animal|mouse|customer|record)"
_NUMBER = "(id|identifier|no|nr|num|number|code|key)"
_SUBJECT_NAME = re.compile(
    rf"(unique )?{_SUBJECT} ?{_NUMBER}|{_NUMBER} ?{_SUBJECT}|[pesu]?id|id ?{_NUMBER}|identifier|mrn|ssn|seqn"
    r"|subj|subject|patient|participant|person|nhs ?(no|number)|medical record number"
)
_ANY_ID_NAME = re.compile(r"(.* |case|row|sample|study|site|family|fam|hosp|uu|gu)id|id .*")
_NUMBERING_NAME = re.compile(
    rf"(.* )?{_NUMBER}|(case|seq|row|rec|chart|hosp) ?{_NUMBER}?|row ?names?|index|obs|serial|.*nummer|n[uú]m[eé]ro.*"
)
_FEW = 5  # different values, which are more likely the levels of a covariate


def names_a_subject(name: str) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(words(name)))


def refuse_repeated_subjects(frame: pd.DataFrame, reading: Reading) -> None:
    """Unless the reading says how each subject's rows belong together."""
    joining = [name for name in (reading.id, *reading.cluster_columns()) if name]
    for name in filter(names_a_subject, frame.columns):
        column = frame[name].dropna()
        if column.is_unique or column.nunique() <= _FEW or name in (reading.strata or ()):
            continue
        if any(frame[other].groupby(column, observed=True).nunique().max() == 1 for other in joining):
            continue
        first, second = first_repeat(column)
        raise InputError(
            f'column "{name}" is an identifier, and rows {first} and {second} have the same value. '
            f"The rows of one subject are not independent. If they are intervals of one follow-up, name the subject "
            f"{option('id', name)} and the time at which each row starts {option('entry')}. If each has a follow-up "
            f"of its own, make the subjects clusters {option('cluster', name)}"
        )


def first_repeat(column: pd.Series) -> tuple[object, object]:
    """Two rows that have the same value."""
    repeated = column[column.duplicated()].iloc[0]
    first, second = column.index[column == repeated][:2]
    return first, second


def is_identifier(name: str, column: pd.Series) -> bool:
    """By its name, or by being a running number."""
    spoken = words(name)
    if _SUBJECT_NAME.fullmatch(spoken):
        return bool(column.nunique() > _FEW or column.is_unique)
    if _ANY_ID_NAME.fullmatch(spoken):
        return bool(column.dropna().is_unique)
    numbers = _whole_numbers(column)
    if _NUMBERING_NAME.fullmatch(spoken) and (numbers is not None or column.dtype.kind != "f"):
        return bool(column.dropna().is_unique)
    if numbers is None or not _never_repeats(name, numbers):
        return False
    starts_as_a_count = numbers.min() in (0, 1) or numbers.min() >= 1000
    return np.ptp(numbers) < 1.5 * len(numbers) and (starts_as_a_count or len(numbers) > 100)


def may_be_identifier(name: str, column: pd.Series) -> bool:
    """For a column that is not one beyond doubt: it may number the subjects, or groups of them."""
    numbers = _whole_numbers(column)
    if numbers is None:
        return False
    if _ANY_ID_NAME.fullmatch(words(name)):
        return len(pd.unique(numbers)) > 2
    counts_far = numbers[0] == 1 and numbers[-1] >= max(20, len(numbers) / 5)
    if counts_far and np.isin(np.diff(numbers), (0, 1)).all() and not _is_age(name):
        return True
    return _never_repeats(name, numbers)


def _whole_numbers(column: pd.Series) -> Array | None:
    if column.dtype.kind not in "iuf":
        return None
    numbers = column.to_numpy(float)
    if numbers[0] % 1 > 0:  # spares a wide file the rest
        return None
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) and (numbers == numbers.round()).all():
        return numbers
    return None


def _is_age(name: str) -> bool:
    return "age" in words(name).split()


def _never_repeats(name: str, numbers: Array) -> bool:
    """Measurements that lay this close together would tie somewhere, but for a chance below 1 in 20,000."""
    size = len(numbers)
    is_one_to_n = size >= 10 and numbers.min() == 1 and numbers.max() == size
    if not is_one_to_n and size**2 < 20 * (np.ptp(numbers) + 1):
        return False
    if _is_age(name) or len(pd.unique(numbers)) < size:
        return False
    return bool((np.diff(np.sort(numbers)) == 1).any())  # doses may be evenly spaced by design
