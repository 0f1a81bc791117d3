"""The ROC curves of one replicate's methods."""

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import Ranks
from survtui.errors import explain
from survtui.evaluate.roc import delong_notices, roc_points
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.present.plots import Line, Plot
from survtui.study.scenario import Scenario


def roc_view(scenario: Scenario, predictions: dict[str, Prediction]) -> tuple[Plot, list[str]]:
    """The plot, and notes on what is missing from it or means less than it seems to."""
    lines = [Line("", np.array([0, 1]), np.array([0, 1]), is_guide=True)]
    title = ""
    notes = []
    drawn = set()
    for label, prediction in predictions.items():
        if not isinstance(prediction.fit, Ranks):
            continue
        try:
            title, is_case, is_known = _cases(prediction.held_out)
            lines.append(Line(label, *roc_points(prediction.risk[is_known], is_case[is_known])))
            drawn.add(label)
        except Exception as error:
            notes.append(f"{label} has no ROC curve: {explain(error)}.")
    if "auc_median" in scenario.evaluate.metrics:
        for pair in scenario.evaluate.compare:
            if drawn.issuperset(pair):
                notes += delong_notices({label: predictions[label].median_roc[1] for label in pair})
    return Plot(f"ROC curves for {title}", lines, "false positive rate", y_range=(0, 1)), notes


def _cases(held_out: HeldOut) -> tuple[str, Array, Array]:
    """What counts as a case, which test rows are, and for which rows that is known."""
    test = held_out.test
    if held_out.truth:
        return "an event by the median time", held_out.early, np.ones(len(test), bool)
    horizon = held_out.horizon
    if not np.isfinite(horizon):
        horizon = np.median(test.time[test.event])
    title = f"an event by time {horizon:g}, among rows known then"
    return title, test.time <= horizon, test.event | (test.time > horizon)
