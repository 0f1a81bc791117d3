"""A file's cells, before any column has a role."""

from dataclasses import dataclass, field

import pandas as pd

from survtui.errors import InputError
from survtui.files.labels import label


@dataclass(frozen=True, eq=False)
class Table:
    """The frame is indexed by the row numbers that an editor or a spreadsheet shows."""

    frame: pd.DataFrame
    sheet: str | None = None
    sheets: tuple[str, ...] = ()  # all those of the workbook, hidden or not
    descriptions: dict[str, str] = field(default_factory=dict)  # the variable labels of Stata, SPSS and SAS


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows, empty columns and row names."""
    frame = frame.dropna(how="all")
    if frame.empty:
        raise InputError("has no rows of data")
    positions: dict[str, int] = {}
    for position, heading in enumerate(frame.columns):
        name = label(heading)
        if not name or name.startswith("Unnamed: "):
            column = frame.iloc[:, position]
            if column.isna().all() or (not positions and column.is_unique):
                continue
            name = f"column {position + 1}"
        if name in positions:
            raise InputError(f'two columns are named "{name}"')
        positions[name] = position
    return frame.iloc[:, list(positions.values())].set_axis(list(positions), axis=1)
