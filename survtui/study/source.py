"""The data file of a study."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from survtui.errors import InputError, StudyError
from survtui.files import examples
from survtui.study.schema import Data

if TYPE_CHECKING:
    from survtui.files.cohort import Cohort


@dataclass
class DataSource:
    name: str
    content: bytes = field(repr=False)
    given: str = ""  # as the study spells it
    _cohorts: dict[str, "Cohort"] = field(default_factory=dict, repr=False)

    @classmethod
    def open(cls, file: str, relative_to: Path) -> "DataSource":
        from survtui.files.reading import read_bytes  # pandas is slow to import, and most studies have no file

        try:
            path = examples.locate(file, relative_to)
            return cls(path.name, read_bytes(path), file)
        except InputError as error:
            raise StudyError("data.file", str(error)) from None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def _table(self) -> Any:
        from survtui.files.reading import read_table

        return read_table(self.content, self.name)

    def cohort(self, data: Data, *, outcomes: bool) -> "Cohort":
        from survtui.files.cohort import build_cohort
        from survtui.files.rare_levels import merge_rare_levels

        if data.merge_below and not outcomes:
            raise StudyError("data.merge_below", "counts the file's own events, so it does not go with a time table")
        choices = data.model_dump(include={"time", "event", "event_value", "covariates"})
        key = repr((choices, data.categorical, data.merge_below, outcomes))
        if key not in self._cohorts:
            try:
                cohort = build_cohort(self._table, categorical=data.categorical or (), outcomes=outcomes, **choices)
            except InputError as error:
                raise StudyError("data.file", str(error)) from None
            if data.merge_below:
                cohort = merge_rare_levels(cohort, data.merge_below)
            self._cohorts[key] = cohort
        return self._cohorts[key]
