"""Kaplan-Meier curves of a cohort's groups."""

import numpy as np

from survtui.core.data import SurvivalData
from survtui.errors import InputError
from survtui.files.cohort import Cohort, read_outcome
from survtui.files.columns import levels_and_codes
from survtui.files.names import find_column
from survtui.methods.kaplan_meier import Curve

MOST_GROUPS = 12


def curves_by_group(cohort: Cohort, group: str | None) -> dict[str, Curve]:
    """From every row that has a time, an event and the group. A missing covariate has no bearing on a curve."""
    rows, outcome = read_outcome(cohort.frame, cohort.reading, [])
    data = SurvivalData(outcome.times, outcome.flags, np.empty((0, len(rows))))
    if not group:
        return {"all": Curve(data)}
    column = rows[find_column(rows.columns, group)]
    if column.nunique() > MOST_GROUPS:
        raise InputError(f'column "{column.name}" has more than {MOST_GROUPS} different values, too many for groups')
    known = np.flatnonzero(column.notna())
    if not len(known):
        raise InputError(f'column "{column.name}" is blank in every row that has a time and an event')
    levels, codes = levels_and_codes(column.iloc[known], True, []) or ((), np.empty(0))
    return {f"{column.name} = {level}": Curve(data.take(known[codes == code])) for code, level in enumerate(levels, 1)}
