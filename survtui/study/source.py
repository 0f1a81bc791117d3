"""The data file of a study."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from survtui.errors import InputError, StudyError
from survtui.files import examples
from survtui.files.choices import NO_METHOD_COLUMNS, MethodColumns, Reading
from survtui.study.schema import Data

if TYPE_CHECKING:
    from survtui.files.cohort import Cohort
    from survtui.files.table import Table

COPY_NAME = "data.csv"


@dataclass
class DataSource:
    name: str
    content: bytes = field(repr=False)
    given: str = ""  # as the study spells it
    _tables: dict[Reading, "Table"] = field(default_factory=dict, repr=False)
    _cohorts: dict[tuple[Reading, int | None, bool], "Cohort"] = field(default_factory=dict, repr=False)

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

    def _table(self, reading: Reading) -> "Table":
        from survtui.files.reading import read_table

        key = Reading(sheet=reading.sheet, time=reading.time, event=reading.event)  # which help to find the sheet
        if key not in self._tables:
            self._tables[key] = read_table(self.content, self.name, key)
        return self._tables[key]

    def cohort(self, data: Data, *, outcomes: bool, of_methods: MethodColumns = NO_METHOD_COLUMNS) -> "Cohort":
        from survtui.files.cohort import build_cohort
        from survtui.files.rare_levels import merge_rare_levels

        if data.merge_below and not outcomes:
            raise StudyError("data.merge_below", "counts the file's own events, so it does not go with a time table")
        reading = replace(data.reading(), of_methods=of_methods)
        if not outcomes:
            for name in ("id", "competing"):
                if getattr(reading, name):
                    raise StudyError(f"data.{name}", "is for the file's own outcomes, and a time table replaces them")
            reading = replace(reading, entry=None)  # which is then an expression
        if outcomes and data.file:
            reading = examples.with_example_outcome(reading, data.file)
        key = (reading, data.merge_below, outcomes)
        if key not in self._cohorts:
            try:
                cohort = build_cohort(self._table(reading), reading, outcomes=outcomes)
            except InputError as error:
                raise StudyError("data.file", str(error)) from None
            if data.merge_below:
                cohort = merge_rare_levels(cohort, data.merge_below)
            self._cohorts[key] = cohort
        return self._cohorts[key]

    def used_part(self) -> "DataSource":
        """A copy with only the columns of the cohorts that have been asked for."""
        from survtui.files.missing_codes import columns_with_own_codes
        from survtui.files.run_copy import write_copy
        from survtui.files.stray_rows import without_summaries

        tables: dict[str | None, Table] = {}
        used: defaultdict[str | None, set[str]] = defaultdict(set)
        named: defaultdict[str | None, set[str]] = defaultdict(set)  # the study looks for these, but reads no cell
        for (reading, _, outcomes), cohort in self._cohorts.items():
            sheet, found = reading.sheet, cohort.reading
            tables[sheet] = self._table(reading)
            used[sheet].update(found.covariates or (), found.of_methods.names())
            if outcomes:
                used[sheet].update(found.outcome_columns(), found.design_columns())
            named[sheet].update(found.outcome_columns(), found.categorical or ())
            named[sheet].update(columns_with_own_codes(tables[sheet].frame, found))
        frames = {}
        for sheet, table in tables.items():
            kept = table.frame.columns.isin(used[sheet] | named[sheet])
            rows = without_summaries(table.frame, [])  # the column that labels them may not be kept
            frames[sheet] = rows.loc[:, kept].assign(**dict.fromkeys(named[sheet] - used[sheet]))
        return DataSource(COPY_NAME, write_copy(frames), COPY_NAME)
