"""A test of two arms on one data set, which is a batch of one."""

import numpy as np

from survtui import text
from survtui.core.estimates import Estimand, Estimate, Side
from survtui.core.fits import Context, Fit, FitSummary
from survtui.core.rows import Rows
from survtui.errors import UnfitData
from survtui.study.catalog import MODELS
from survtui.study.method_settings import Method


class TwoArmTest(Fit):
    def __init__(self, train: Rows, settings: Method, context: Context) -> None:
        super().__init__(train)
        if len(train.x) != 1:
            raise UnfitData("bad_data", f"{settings.model} tests one covariate with two values, not {len(train.x)}")
        batch = Rows(train.design, train.data.repeated(1))
        self._two_sided, self._for_benefit = (_tested(batch, settings, side) for side in ("two", "benefit"))

    def summary(self) -> FitSummary:
        z, p, p_benefit = self._two_sided.z, self._two_sided.p, self._for_benefit.p
        return FitSummary(
            rows=len(self.trained_on),
            figures={"z": f"{z:.4f}", "p": text.p_value(p), "One-sided p for benefit": text.p_value(p_benefit)},
            details={"z": z, "p": p, "p_benefit": p_benefit},
            notices=[f"Positive z means later events where {self.design.columns[0]} is 1."],
        )


def _tested(batch: Rows, settings: Method, side: Side) -> Estimate:
    estimand = Estimand("", batch.design.columns[0])
    with np.errstate(all="ignore"):
        found = MODELS[settings.model].load_batch_estimator()(batch, settings, estimand, 0, side)
    return found.only(estimand, side)


fit = TwoArmTest
