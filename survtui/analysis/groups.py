"""Kaplan-Meier curves of a cohort's groups."""

import numpy as np
import pandas as pd

from survtui.errors import InputError
from survtui.files.cohort import Cohort
from survtui.files.columns import levels_and_codes
from survtui.files.names import find_column
from survtui.methods.kaplan_meier import Curve

MOST_GROUPS = 12


def curves_by_group(frame: pd.DataFrame, cohort: Cohort, group: str | None) -> dict[str, Curve]:
    if not group:
        return {"all": Curve(cohort.data)}
    column = frame[find_column(frame.columns, group)].loc[cohort.row_numbers]
    if column.nunique() > MOST_GROUPS:
        raise InputError(f'column "{column.name}" has more than {MOST_GROUPS} different values, too many for groups')
    known = column.notna().to_numpy()
    levels, codes = levels_and_codes(column[known], True, []) or ((), np.empty(0))
    members = {f"{column.name} = {level}": np.flatnonzero(known)[codes == code] for code, level in enumerate(levels, 1)}
    if not known.all():
        members[f"{column.name} missing"] = np.flatnonzero(~known)
    return {name: Curve(cohort.data.take(rows)) for name, rows in members.items()}
