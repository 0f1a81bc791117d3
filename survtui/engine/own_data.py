"""A study as its run keeps it: on a copy of only the columns that it uses."""

from dataclasses import fields

import numpy as np

from survtui.editing.changes import edited
from survtui.errors import StudyError
from survtui.files import examples
from survtui.study.loading import Study, parse_study
from survtui.study.scenario import Scenario


def with_own_data(study: Study) -> Study:
    """The examples are public, and stay as they are."""
    if study.source is None or examples.example_named(study.source.given):
        return study
    source = study.source.used_part()
    text = edited(study.text, {"data.file": source.name})
    kept = parse_study(text, name=study.name, origin=study.origin, source=source)
    if not all(map(_has_same_rows, study.scenarios, kept.scenarios)):
        problem = (
            "the file reads differently without the columns that the study does not use. "
            "Name the time, the event and the covariates, and give each code for a missing value as COLUMN=CODE"
        )
        raise StudyError("data.file", problem, study.origin)
    return kept


def _has_same_rows(first: Scenario, second: Scenario) -> bool:
    assert first.cohort and second.cohort
    one, other = first.cohort.data, second.cohort.data
    is_equal = [np.array_equal(getattr(one, field.name), getattr(other, field.name)) for field in fields(one)]
    return first.variables == second.variables and all(is_equal)
