"""The test of proportional hazards."""

import warnings

from survtui.arrays import Array
from survtui.core.rows import Rows
from survtui.errors import SurvtuiError, explain


def hazards_test(train: Rows, columns: list[int], coef: Array) -> dict[str, dict[str, float]]:
    """lifelines' test of each column's scaled Schoenfeld residuals against the rank of time."""
    import pandas as pd
    from lifelines import CoxPHFitter
    from lifelines.statistics import proportional_hazard_test

    x, _, spread = train.standardised
    timeline = train.data.timeline
    # lifelines evaluates column names, so it gets plain ones. Starting at our estimate saves it the search.
    names = [f"v{column}" for column in columns]
    frame = pd.DataFrame(x[columns].T, columns=names).assign(time=timeline.time, event=timeline.event)
    frame = frame.set_axis(timeline.order).sort_index()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fitter = CoxPHFitter().fit(frame, "time", "event", initial_point=coef[columns] * spread[columns])
            table = proportional_hazard_test(fitter, frame, time_transform="rank").summary.loc[names]
    except Exception as error:
        raise SurvtuiError(f"lifelines could not run the proportional-hazards test ({explain(error)})") from None
    return {
        train.design.columns[column]: {"chi_squared": row.test_statistic, "p": row.p}
        for column, row in zip(columns, table.itertuples())
    }
