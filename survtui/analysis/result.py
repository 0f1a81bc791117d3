"""What `survtui.fit` returns."""

from pathlib import Path

import pandas as pd

from survtui.analysis import tables, views
from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import curves_by_group
from survtui.core.fits import HasDenseFit
from survtui.errors import SurvtuiError

_QUICK_TEST_CELLS = 200_000  # rows x columns, past which lifelines takes too long for the test to be run unasked
_QUICK_DENSE_WORK = 1e9  # rows x columns x columns


class FitResult(Fitted):
    """Printing it gives the summary, the forest plot and the Kaplan-Meier curve."""

    def kaplan_meier(self, group: str | None = None) -> pd.DataFrame:
        """The curve with its 95% band, for each value of the column `group`."""
        return tables.curve_frame(curves_by_group(self.table, self.cohort, group))

    def medians(self, group: str | None = None) -> dict[str, float | None]:
        """None stands for "not reached"."""
        return {name: curve.median() for name, curve in curves_by_group(self.table, self.cohort, group).items()}

    def beside_dense(self) -> str:
        """A sparse fit next to the Cox model on every covariate."""
        return views.dense_and_sparse(self).as_text(80)

    def usual_hazards_test(self, wanted: bool | None = None) -> tuple[pd.DataFrame | None, list[str]]:
        """The proportional-hazards test if it is wanted, or unasked where it suits the fit. Also any notices."""
        if wanted is None:
            wanted = self.can_test_hazards and not self.described.is_penalised
            if wanted and self.n * len(self.coef) > _QUICK_TEST_CELLS:
                return None, ["The proportional-hazards test is slow on this much data. Add --ph-test to run it."]
        if not wanted:
            return None, []
        try:
            return self.proportional_hazards(), []
        except SurvtuiError as error:
            return None, [f"No proportional-hazards test: {error}."]

    def export(self, folder: Path, group: str | None, hazards_test: pd.DataFrame | None) -> list[Path]:
        """Write the tables as CSV files."""
        return tables.export(folder, self, self.kaplan_meier(group), hazards_test)

    def as_text(self, group: str | None = None, width: int = 80) -> str:
        parts = []
        if self.uses_covariates:
            parts.append(views.summary(self))
        if self.described.log_ratios:
            parts.append(views.forest(self))
        if isinstance(self.fitted, HasDenseFit) and self.n * len(self.rows.x) ** 2 <= _QUICK_DENSE_WORK:
            parts.append(views.dense_and_sparse(self))
        parts.append(views.curve(self.table, self.cohort, group))
        return "\n\n".join(part.as_text(width) for part in parts)

    def __str__(self) -> str:
        return "\n".join([self.as_text(), *self.notices])
