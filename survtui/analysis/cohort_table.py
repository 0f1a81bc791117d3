"""A paper's first table: the covariates, by how follow-up ended."""

import math

import numpy as np
import pandas as pd

from survtui.analysis.charts import time_label
from survtui.arrays import Array
from survtui.files.cohort import Cohort

_MOST_DESCRIBED = 60


def caption(cohort: Cohort) -> str:
    described = "rows" if cohort.data.subject is None else "subjects"
    words = f"The {described} that were fitted: median (quartiles), or number (share)."
    if cohort.data.weight is not None:
        words += " These figures are unweighted."
    return words


def table(cohort: Cohort) -> list[list[str]]:
    """Each subject counts once. A covariate that changes is given at the start and at the end."""
    data = cohort.data
    subjects = np.arange(len(data)) if data.subject is None else data.subject
    by_time = np.argsort(data.time, kind="stable")
    rows_by_subject = pd.Series(by_time).groupby(subjects[by_time])
    first, last = rows_by_subject.first().to_numpy(), rows_by_subject.last().to_numpy()

    had_event = np.isin(subjects[last], subjects[data.event])
    competed = np.isin(subjects[last], subjects[data.competed]) & ~had_event
    parts = {"All": np.ones(len(last), bool), "Event": had_event, "Competing event": competed}
    parts["Censored"] = ~(had_event | competed)
    parts = {name: members for name, members in parts.items() if members.any()}
    columns = list(parts.values())

    rows = [["", *parts], ["Rows" if data.subject is None else "Subjects", *(f"{each.sum():,}" for each in columns)]]
    rows.append([time_label(cohort), *_quartiles(data.time[last], columns)])
    for (name, levels), values in zip(cohort.variables.items(), data.values[:_MOST_DESCRIBED]):
        moments = {"": values[first]}
        if (values[first] != values[last]).any():
            moments = {", at the start": values[first], ", at the end": values[last]}
        for moment, own in moments.items():
            if levels:
                for code, level in enumerate(levels, 1):
                    rows.append([f"{name} = {level}{moment}", *_shares(own == code, columns)])
            elif np.isin(values, (0, 1)).all():
                rows.append([f"{name} = 1{moment}", *_shares(own == 1, columns)])
            else:
                rows.append([name + moment, *_quartiles(own, columns)])
    return rows


def _quartiles(values: Array, columns: list[Array]) -> list[str]:
    decimals = 0
    if (values % 1).any():
        decimals = min(6, max(0, 1 - math.floor(math.log10(values.std() or 1))))
    found = (np.quantile(values[members], [0.5, 0.25, 0.75]) for members in columns)
    return ["{:z,.{n}f} ({:z,.{n}f} to {:z,.{n}f})".format(*each, n=decimals) for each in found]


def _shares(holds: Array, columns: list[Array]) -> list[str]:
    return [f"{holds[members].sum():,} ({percentage(holds[members].mean())})" for members in columns]


def percentage(share: float) -> str:
    """Only none is 0%, and only all are 100%."""
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"
