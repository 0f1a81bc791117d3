"""Read the files of Stata, SPSS and SAS."""

import io
import re
from typing import Any

import pandas as pd

from survtui.files.cells import settle_numbers
from survtui.files.labels import Labelled, label
from survtui.files.table import Table, tidy

READERS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_NO_VALUE = re.compile(
    r"\W*(unknown|missing|refused|no (answer|data|response)|don.?t know|n/?a\b"
    r"|not (known|recorded|stated|done|assessed|available|applicable|measured|reported))",
    re.IGNORECASE,
)


def read_labelled(content: bytes, suffix: str) -> Table:
    """The missing values that the file declares arrive as NaN."""
    import pyreadstat

    frame, metadata = getattr(pyreadstat, READERS[suffix])(io.BytesIO(content))
    labelled = {name: _with_labels(frame[name], labels) for name, labels in metadata.variable_value_labels.items()}
    frame = settle_numbers(frame)
    for name, categories in labelled.items():
        if categories is not None:
            frame[name] = categories
        else:  # among numbers, the code for "not recorded" is no quantity
            codes = [code for code, text in metadata.variable_value_labels[name].items() if _NO_VALUE.match(text)]
            frame[name] = frame[name].mask(frame[name].isin(codes))
    descriptions = {name: text for name, text in metadata.column_names_to_labels.items() if text}
    return Table(tidy(frame.set_axis(frame.index + 1)), descriptions=descriptions)


def _with_labels(column: pd.Series, labels: dict[Any, str]) -> pd.Categorical | None:
    """None unless each value has a label of its own: "85 or over" does not make a category of age."""
    positions, codes = column.mask(column == "").factorize(sort=True)
    texts = [labels.get(code, "").strip() for code in codes]
    if not all(texts):
        return None
    if len({text.casefold() for text in texts}) < len(texts):
        texts = [f"{text} ({label(code)})" for text, code in zip(texts, codes)]
    levels = [Labelled(text) for text in texts]
    for level, code in zip(levels, codes):
        level.code = code
    return pd.Categorical.from_codes(positions, pd.Index(levels, dtype=object))
