"""A fit's tables as CSV files."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from survtui import paths
from survtui.core.fits import TestsHazards
from survtui.files import own_files
from survtui.results.csv_files import line

if TYPE_CHECKING:
    from survtui.analysis.result import FitResult

_HAZARDS = "proportional_hazards"


def write_frame(path: Path, frame: pd.DataFrame) -> Path:
    rows = [[frame.index.name, *frame.columns], *frame.itertuples(name=None)]
    path.parent.mkdir(parents=True, exist_ok=True)
    paths.write_atomic(path, "".join(line(*row) for row in rows), mode=paths.PRIVATE)
    return path


def _frames(result: "FitResult", group: str | None) -> dict[str, pd.DataFrame]:
    frames = {"aalen_johansen" if result.cohort.causes else "kaplan_meier": result.kaplan_meier(group)}
    if result.predictions is not None:
        frames[f"{result.model}_predictions"] = result.predictions
    if result.tests_hazards:
        frames[_HAZARDS] = result.proportional_hazards()
    if result.uses_covariates:
        overall = {key: value for key, value in result.to_dict().items() if not isinstance(value, dict | list)}
        overall |= {"aic": result.aic, **dict(zip(("lr_statistic", "lr_p"), result.likelihood_ratio))}
        if result.importance:
            importance = pd.DataFrame({"importance": result.importance}).rename_axis("term")
            frames[f"{result.model}_importance"] = importance
        else:
            frames[f"{result.model}_coefficients"] = result.summary
        frames[f"{result.model}_fit"] = pd.DataFrame([overall]).set_index("model")
    return frames


def write_tables(result: "FitResult", folder: Path, group: str | None) -> list[Path]:
    """An earlier fit's tables are known by their first heading."""
    files = {folder / f"{name}.csv": frame for name, frame in _frames(result, group).items()}
    for path, frame in files.items():
        own_files.refuse_input(path, result.inputs)
        if (start := own_files.start_of(path)) and not start.startswith(f"{frame.index.name},"):
            own_files.refuse_foreign(path, "table")
    written = [write_frame(path, frame) for path, frame in files.items()]
    earlier_test = folder / f"{_HAZARDS}.csv"
    is_outdated = isinstance(result.fitted, TestsHazards) and earlier_test not in files
    if is_outdated and own_files.start_of(earlier_test).startswith("term,"):
        earlier_test.unlink()  # it would pass for this fit's
    return written
