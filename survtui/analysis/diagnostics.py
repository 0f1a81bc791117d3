"""Kaplan-Meier curves by group, and the proportional-hazards test."""

import warnings

import numpy as np
import pandas as pd

from survtui.analysis.estimates import Estimates
from survtui.errors import InputError, SurvtuiError, explain
from survtui.files.cohort import Cohort, find_column
from survtui.files.columns import levels_and_codes
from survtui.methods.base import Outcomes
from survtui.methods.cox import CoxFit
from survtui.methods.kaplan_meier import Curve

MOST_GROUPS = 12
PH_TEST_CELLS = 200_000  # past this many rows x columns, lifelines takes too long for the test to be run unasked


def curves_by_group(frame: pd.DataFrame, cohort: Cohort, group: str | None) -> dict[str, tuple[Curve, int]]:
    """Each group's curve and its number of rows."""
    if not group:
        return {"all": (Curve(Outcomes(cohort.time, cohort.event)), len(cohort.time))}
    column = frame[find_column(frame, group)].loc[cohort.row_numbers]
    if column.nunique() > MOST_GROUPS:
        raise InputError(f'column "{column.name}" has more than {MOST_GROUPS} different values, too many for groups')
    known = column.notna().to_numpy()
    levels, codes = levels_and_codes(column[known], True, []) or ((), np.empty(0))
    members = {f"{column.name} = {level}": np.flatnonzero(known)[codes == code] for code, level in enumerate(levels, 1)}
    if not known.all():
        members[f"{column.name} missing"] = np.flatnonzero(~known)
    return {name: (Curve(Outcomes(cohort.time[rows], cohort.event[rows])), len(rows)) for name, rows in members.items()}


def is_quick_to_test(result: Estimates) -> bool:
    return result.n * len(result.coef) <= PH_TEST_CELLS


def is_quick_to_fit_whole(result: Estimates) -> bool:
    return result.n * len(result.rows.x) ** 2 <= 1e9


def proportional_hazards(result: Estimates) -> pd.DataFrame:
    """lifelines' test of each term's scaled Schoenfeld residuals against the rank of time."""
    from lifelines import CoxPHFitter
    from lifelines.statistics import proportional_hazard_test

    if not isinstance(result.fitted, CoxFit) or not result.coef:
        raise InputError("the proportional-hazards test needs a Cox model with at least one covariate")
    x, _, spread = result.rows.standardised
    columns = [result.rows.design.columns.index(term) for term in result.coef]
    timeline = result.rows.outcomes.timeline
    # lifelines evaluates column names, so it gets plain ones. Starting at our estimate saves it the search.
    names = [f"v{column}" for column in columns]
    frame = pd.DataFrame(x[columns].T, columns=names).assign(time=timeline.time, event=timeline.event)
    frame = frame.set_axis(timeline.order).sort_index()
    start = result.fitted.coef[columns] * spread[columns]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fitter = CoxPHFitter().fit(frame, "time", "event", initial_point=start)
            table = proportional_hazard_test(fitter, frame, time_transform="rank").summary.loc[names]
    except Exception as error:
        raise SurvtuiError(f"lifelines could not run the proportional-hazards test ({explain(error)})") from None
    index = pd.Index(list(result.coef), name="term")
    return pd.DataFrame({"chi_squared": table["test_statistic"].to_numpy(), "p": table["p"].to_numpy()}, index=index)
