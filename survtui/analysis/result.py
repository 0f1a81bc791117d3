"""What `survtui.fit` returns."""

import math
import os
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from survtui.analysis import as_json, charts, export, group_tables, residuals, views
from survtui.analysis.fitted import Fitted
from survtui.analysis.groups import Groups
from survtui.analysis.report_methods import SIGNATURE
from survtui.core.fits import HasDenseFit
from survtui.errors import InputError
from survtui.files import own_files
from survtui.files.choices import Reading
from survtui.files.reading import table_of
from survtui.present.fit_charts import CurveChart
from survtui.report.places import require_known_format

if TYPE_CHECKING:  # most fits predict nothing, and need not wait for these
    from survtui.analysis.predictions import Predictions
    from survtui.analysis.predictors import Predictor

_QUICK_DENSE_WORK = 1e9  # rows x columns x columns
_PATIENT_POINTS = 300


def checked_time(at: object) -> float | None:
    if at is None:
        return None
    if not (isinstance(at, Real) and 0 < float(at) < math.inf):
        raise InputError(f"at must be a time above 0, not {at}")
    return float(at)


def checked_report_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError("report takes the path of a file that ends in .html, .md or .tex")
    report = Path(path).expanduser()
    require_known_format(report)
    if (start := own_files.start_of(report)) and SIGNATURE not in start:
        own_files.refuse_foreign(report, "report")
    return report


@dataclass
class FitResult(Fitted):
    """Printing it gives the summary, the forest plot, the curves, the test of hazards and any predictions."""

    predicted: "Predictions | None" = field(default=None, repr=False)
    inputs: list[Path] = field(default_factory=list, repr=False)  # the files that were read
    _groups: dict[str | None, Groups] = field(default_factory=dict, repr=False)

    def groups(self, group: str | None = None) -> Groups:
        return self._grouped_by(group or self.group)

    def _grouped_by(self, group: str | None) -> Groups:
        if not isinstance(group, str | int | None):
            raise InputError(f"group takes the name of one column, not {group!r:.60}")
        if group not in self._groups:
            self._groups[group] = Groups(self.cohort, group)
        return self._groups[group]

    def kaplan_meier(self, group: str | None = None) -> pd.DataFrame:
        """The curve and its 95% band, for each value of the column `group`. With competing causes, the incidence."""
        return group_tables.curve_frame(self.groups(group))

    def medians(self, group: str | None = None) -> dict[str, float | None]:
        """None stands for "not reached"."""
        return {name: curve.median() for name, curve in self.groups(group).curves.items()}

    def schoenfeld(self) -> pd.DataFrame:
        """The scaled Schoenfeld residuals: a row for each event, by its time, and a column for each coefficient."""
        self.require_hazards_test()
        return residuals.scaled_schoenfeld(self)

    @cached_property
    def predictor(self) -> "Predictor":
        from survtui.analysis.predictors import GroupPredictor, ModelPredictor

        return ModelPredictor(self) if self.uses_covariates else GroupPredictor(self.groups())

    def predictions_for(self, new: object, at: float | None) -> "Predictions":
        from survtui.analysis import predictions

        names = [each.name for each in self.predictor.inputs]
        frame = table_of(new, Reading(), names).frame
        try:
            return predictions.predict(self, self.predictor, frame, at)
        except InputError as error:
            if isinstance(new, pd.DataFrame):
                raise
            raise InputError(f"{new}: {error}") from None

    def predict(self, new: pd.DataFrame | str | os.PathLike[str], at: float | None = None) -> pd.DataFrame:
        """For each new row its `risk_score`, its `survival` or `incidence` at that `time`, and a `note` of doubt."""
        return self.predictions_for(new, checked_time(at) or self.at).frame

    @property
    def predictions(self) -> pd.DataFrame | None:
        """For the rows that were given as `predict`."""
        return self.predicted.frame if self.predicted else None

    def patient_chart(self, found: "Predictions") -> CurveChart:
        """The whole curve of the first of these rows."""
        from survtui.analysis.predictors import GroupPredictor

        values, entries = self.predictor.read(found.given.iloc[:1]).values, found.entries[:1]
        times = np.linspace(0, max(self.predictor.last_times(values)[0], found.at or 0), _PATIENT_POINTS)
        predicted = times, self.predictor.heights_after(values, entries, times)[0]
        everyone = self._grouped_by(None)
        [curve] = everyone.curves.values()
        times = np.unique([0, *curve.times, curve.last_time])
        observed = times, GroupPredictor(everyone).heights_after(values, entries, times)[0]
        return charts.patient(self.cohort, predicted, observed, found.at)

    def time_for_groups(self, groups: Groups) -> float | None:
        """A time that is there for the predictions need not suit every group."""
        if self.at and self.predicted and groups.why_unknown_at(self.at):
            return None
        return self.at

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        result = as_json.of_fit(self)
        if self.group or self.at:
            result |= group_tables.as_dict(self.groups(), self.time_for_groups(self.groups()))
        if self.predicted:
            result |= {"at": self.at, "predictions": self.predicted.as_records()}
        return result

    def beside_dense(self) -> str:
        """A sparse fit next to the Cox model on every covariate."""
        return views.dense_and_sparse(self).as_text(80)

    def export(self, folder: Path, group: str | None = None) -> list[Path]:
        """Write the tables as CSV files."""
        return export.write_tables(self, Path(folder), group)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write a report, as .html, .md or .tex. It replaces an earlier report, and no other file."""
        from survtui.analysis.report import write_fit_report  # matplotlib is slow to import

        return write_fit_report(self, checked_report_path(path))

    def as_text(self, group: str | None = None, width: int = 80) -> str:
        parts, groups = [], self.groups(group)
        if self.uses_covariates or self.cohort.features:
            parts.append(views.summary(self))
        if self.has_forest:
            parts.append(views.forest(self))
        if self.described.charts:
            parts.append(views.of_model(self))
        if isinstance(self.fitted, HasDenseFit) and self.n * len(self.rows.x) ** 2 <= _QUICK_DENSE_WORK:
            parts.append(views.dense_and_sparse(self))
        parts.append(views.curve(self.cohort, groups))
        if time := self.time_for_groups(groups):
            parts.append(views.at_time(groups, time))
        if self.tests_hazards:
            parts.append(views.hazards_test(self))
        if self.predicted:
            parts.append(self.predicted.view())
        return "\n\n".join(part.as_text(width) for part in parts)

    def __str__(self) -> str:
        return "\n".join([self.as_text(), *self.notices])
