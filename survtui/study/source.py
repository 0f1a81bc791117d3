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

        choices = data.model_dump(include={"time", "event", "event_value", "covariates"})
        key = repr((choices, data.categorical, outcomes))
        if key not in self._cohorts:
            try:
                categorical = data.categorical or ()
                self._cohorts[key] = build_cohort(self._table, categorical=categorical, outcomes=outcomes, **choices)
            except InputError as error:
                raise StudyError("data.file", str(error)) from None
        return self._cohorts[key]
