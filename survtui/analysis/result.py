"""What `survtui.fit` returns."""

from pathlib import Path
from typing import Any

import pandas as pd

from survtui.analysis import group_tables, tables, views
from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import Groups
from survtui.core.fits import HasDenseFit

_QUICK_DENSE_WORK = 1e9  # rows x columns x columns


class FitResult(Fitted):
    """Printing it gives the summary, the forest plot, the Kaplan-Meier curve and the test of hazards."""

    def _groups(self, group: str | None) -> Groups:
        return Groups(self.cohort, group or self.group)

    def kaplan_meier(self, group: str | None = None) -> pd.DataFrame:
        """The curve and its 95% band, for each value of the column `group`. With competing causes, the incidence."""
        return group_tables.curve_frame(self._groups(group))

    def medians(self, group: str | None = None) -> dict[str, float | None]:
        """None stands for "not reached"."""
        return {name: curve.median() for name, curve in self._groups(group).curves.items()}

    def to_dict(self, ph_test: bool = True) -> dict[str, Any]:
        """What `--json` prints."""
        result = super().to_dict(ph_test)
        if self.group or self.at:
            result |= group_tables.as_dict(self._groups(None), self.at)
        return result

    def beside_dense(self) -> str:
        """A sparse fit next to the Cox model on every covariate."""
        return views.dense_and_sparse(self).as_text(80)

    def export(self, folder: Path, group: str | None = None, ph_test: bool = True) -> list[Path]:
        """Write the tables as CSV files."""
        return tables.export(folder, self, self.kaplan_meier(group), ph_test)

    def as_text(self, group: str | None = None, width: int = 80, ph_test: bool = True) -> str:
        parts, groups = [], self._groups(group)
        if self.uses_covariates or self.cohort.features:
            parts.append(views.summary(self))
        if self.described.log_ratios and self.has_intervals:
            parts.append(views.forest(self))
        parts += map(views.chart, self.described.charts)
        if isinstance(self.fitted, HasDenseFit) and self.n * len(self.rows.x) ** 2 <= _QUICK_DENSE_WORK:
            parts.append(views.dense_and_sparse(self))
        parts.append(views.curve(self.cohort, groups))
        if self.at:
            parts.append(views.at_time(groups, self.at))
        if ph_test and self.can_test_hazards:
            parts.append(views.hazards_test(self.proportional_hazards()))
        return "\n\n".join(part.as_text(width) for part in parts)

    def __str__(self) -> str:
        return "\n".join([self.as_text(), *self.notices])
