"""The settings of a clinical trial: how people enter, and when it is analysed."""

import math
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from survtui import limits
from survtui.errors import StudyError
from survtui.study.settings import Table, setting

_Share = Annotated[float, Field(gt=0, lt=1)]


def _increases(values: list[float] | list[int]) -> bool:
    return all(earlier < later for earlier, later in pairwise(values))


class Trial(Table):
    accrual: float = setting(
        0, "How long people take to enter. At 0 all enter at once.", label="Length of accrual", ge=0
    )
    accrual_breaks: list[PositiveFloat] = setting(
        [], "Dates at which the rate of entry changes.", label="Accrual changes at", rare=True, max_length=500
    )
    accrual_rates: list[NonNegativeFloat] = setting(
        [], "The relative rate of entry in each period: one more than breaks.", label="Accrual rates"
    )
    events: int | None = setting(None, "The final analysis is at this many events.", label="Events at the end", ge=1)
    date: float | None = setting(
        None,
        "Or at this time after the trial opens. With both, whichever is first.",
        label="Latest end date",
        blank="none",
        gt=0,
    )
    looks: list[_Share] = setting(
        [],
        "Interim analyses, as shares of events, rounded up: 0.5 is one look, halfway.",
        label="Interim looks at",
        blank="none",
        max_length=limits.LOOKS,
    )
    spending: Literal["obrien_fleming", "pocock", "hwang_shih_decani"] = setting(
        "obrien_fleming",
        "How alpha is spent over the looks, by the method of Lan and DeMets.",
        label="Alpha spending",
        meanings={
            "obrien_fleming": "Strict early, so the final test loses little.",
            "pocock": "About the same bound at every look.",
            "hwang_shih_decani": "Anything between, by its gamma.",
        },
    )
    gamma: float | None = setting(
        None,
        "For hwang_shih_decani: -4 is like obrien_fleming, and 1 like pocock.",
        label="Spending gamma",
        ge=-40,
        le=40,
    )
    bounds: list[PositiveFloat] = setting(
        [],
        "Instead of spending: the z that rejects at each analysis, the final one last.",
        label="Own z bounds",
        rare=True,
    )
    futility: list[float] = setting(
        [],
        "For each interim look, the z below which the trial stops without rejecting.",
        label="Futile below z",
        blank="never",
    )

    @property
    def analyses(self) -> int:
        return len(self.looks) + 1

    def interim_events(self) -> list[int]:
        return [math.ceil(round(share * (self.events or 0), 9)) for share in self.looks]

    def check(self) -> None:
        if self.events is None and self.date is None:
            raise StudyError("events", "give the events or the date of the final analysis")
        self._check_accrual()
        self._check_looks()
        self._check_bounds()

    def _check_accrual(self) -> None:
        if not _increases([*self.accrual_breaks, self.accrual]):
            raise StudyError("accrual_breaks", f"must increase, and come before accrual ends at {self.accrual:g}")
        if (self.accrual_breaks or self.accrual_rates) and len(self.accrual_rates) != len(self.accrual_breaks) + 1:
            raise StudyError(
                "accrual_rates", f"needs {len(self.accrual_breaks) + 1} values, one more than accrual_breaks"
            )
        if self.accrual_rates and not any(self.accrual_rates):
            raise StudyError("accrual_rates", "cannot all be 0")

    def _check_looks(self) -> None:
        if not self.looks:
            return
        if self.events is None:
            raise StudyError("looks", "are shares of trial.events, so give that")
        if not _increases(self.looks):
            raise StudyError("looks", "must increase")
        if not _increases([*self.interim_events(), self.events]):
            counts = ", ".join(map(str, [*self.interim_events(), self.events]))
            raise StudyError("looks", f"two analyses would have the same number of events: {counts}")

    def _check_bounds(self) -> None:
        if self.bounds and {"spending", "gamma"} & self.model_fields_set:
            raise StudyError("bounds", "give spending or bounds, not both")
        if self.bounds and len(self.bounds) != self.analyses:
            raise StudyError(
                "bounds", f"needs {self.analyses} values: one for each look, and one for the final analysis"
            )
        if self.bounds and min(self.bounds) < 1:
            raise StudyError("bounds", f"are values of z, such as 2.96, not p-values. {min(self.bounds):g} is below 1")
        if self.futility and len(self.futility) != len(self.looks):
            raise StudyError("futility", f"needs one value for each of the {len(self.looks)} interim looks")
        if (self.spending == "hwang_shih_decani") != (self.gamma is not None):
            raise StudyError("gamma", 'goes together with spending = "hwang_shih_decani"')
