"""A cohort's groups: their curves, the test that they share one, and their differences at a time."""

from functools import cached_property

import numpy as np
import pandas as pd

from survtui.arrays import Array
from survtui.core.estimates import Estimate
from survtui.core.fits import ChiSquaredTest
from survtui.errors import InputError, UnfitData
from survtui.files.cohort import Cohort
from survtui.files.columns import levels_and_codes
from survtui.files.names import find_column
from survtui.files.outcome import read_outcome
from survtui.files.subjects import after_first_event
from survtui.methods.aalen_johansen import IncidenceCurve
from survtui.methods.group_tests import gray_test, logrank_test
from survtui.methods.kaplan_meier import Curve

MOST_GROUPS = 12
Measures = dict[str, Estimate]


class Groups:
    """From every row that has a time, an event and the group. A missing covariate has no bearing on a curve."""

    def __init__(self, cohort: Cohort, group: str | None) -> None:
        rows, data = read_outcome(cohort.frame, cohort.reading, [])
        is_recurrence = after_first_event(data)
        self.has_recurrences = bool(is_recurrence.any())
        self.has_causes = data.cause is not None
        self.names, self.codes = ["all"], np.ones(len(data))
        self.column: pd.Series | None = None
        is_used = ~is_recurrence
        if group:
            column = rows[find_column(rows.columns, group)]
            if column.nunique() > MOST_GROUPS:
                problem = f"has more than {MOST_GROUPS} different values, too many for groups"
                raise InputError(f'column "{column.name}" {problem}')
            is_used &= column.notna().to_numpy()
            if not is_used.any():
                raise InputError(f'column "{column.name}" is blank in every row that has a time and an event')
            self.column = column[is_used]
            levels, self.codes = levels_and_codes(self.column, True, []) or ((), np.empty(0))
            self.names = [f"{column.name} = {level}" for level in levels]
        else:
            self.codes = self.codes[is_used]
        self.data = data.take(is_used)
        self._kind_of_curve = IncidenceCurve if self.has_causes else Curve

    def rows_of(self, name: str) -> Array:
        return self.codes == self.names.index(name) + 1

    @cached_property
    def curves(self) -> dict[str, Curve]:
        """Kaplan-Meier's, or with competing causes Aalen-Johansen's."""
        return {name: self._kind_of_curve(self.data.take(self.rows_of(name))) for name in self.names}

    @cached_property
    def movers(self) -> int:
        """How many subjects are in more than one group, each at its own time."""
        if self.data.subject is None:
            return 0
        return int((pd.Series(self.codes).groupby(self.data.subject).nunique() > 1).sum())

    def _whose(self, name: str) -> str:
        return f" where {name}" if len(self.names) > 1 else ""

    def _first_entry(self, name: str) -> float:
        return 0.0 if self.data.entry is None else float(self.data.entry[self.rows_of(name)].min())

    def entry_notices(self) -> list[str]:
        """With late entry a curve says nothing about its start, and a few early rows can decide all the rest."""
        if self.data.entry is None:
            return []
        notices = []
        if (start := max(map(self._first_entry, self.names))) > 0:
            notices.append(f"A curve counts no event before its first entry, which is as late as {start:g}.")
        for name, curve in self.curves.items():
            at_risk = curve.at_risk
            is_thin = (curve.events > 0.1 * at_risk) & (5 * at_risk < np.maximum.accumulate(at_risk[::-1])[::-1])
            if is_thin.any():
                whose = self._whose(name)
                notices.append(
                    f"At time {curve.times[is_thin][0]:g} only {at_risk[is_thin][0]:g} are at risk{whose}, so one "
                    "early event lowers the whole curve. Raise the early entry times to one at which more are at risk."
                )
        return notices

    @property
    def test_name(self) -> str:
        return "gray" if self.has_causes else "logrank"

    def test(self) -> ChiSquaredTest | str:
        """That all the groups share one curve, or the reason why there is no such test."""
        try:
            if self.has_causes:
                return gray_test(self.data, self.codes)
            return logrank_test(self.data, self.codes)
        except UnfitData as error:
            return str(error)

    def why_unknown_at(self, time: float) -> str | None:
        for name, curve in self.curves.items():
            whose = self._whose(name)
            if time <= (start := self._first_entry(name)):
                return f"time {time:g} (--at) is before anyone is at risk{whose}, from {start:g}"
            if not curve.is_known_at(time):
                return f"time {time:g} (--at) is past the end of follow-up{whose}, at {curve.last_time:g}"
        return None

    def at(self, time: float) -> tuple[dict[str, Measures], dict[str, Measures]]:
        """Each group's measures, and each later group's minus the first one's."""
        measures = ["survival", "rmst"]
        if self.has_causes:
            measures.insert(0, "incidence")
        if problem := self.why_unknown_at(time):
            raise InputError(problem)
        curves = {name: self._kind_of_curve(self.data, among=self.rows_of(name)) for name in self.names}
        first, *later = self.names
        own = {name: {each: curves[name].estimate(each, time) for each in measures} for name in self.names}
        differences = {
            name: {each: curves[name].estimate(each, time, minus=curves[first]) for each in measures} for name in later
        }
        return own, differences
