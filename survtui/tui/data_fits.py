"""What the helper process keeps for the Data screen, so that no view reads, builds or fits anything twice."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, wraps
from typing import Any, TypeVar

from survtui.analysis import fitting
from survtui.analysis.groups import Groups
from survtui.analysis.result import FitResult
from survtui.files import examples
from survtui.files.choices import Reading
from survtui.files.cohort import Cohort, build_cohort
from survtui.files.reading import open_table
from survtui.files.table import Table
from survtui.study.catalog import MODELS, Output
from survtui.tui.data_choices import DEFAULT_MODEL, DataChoices

_Answer = TypeVar("_Answer")


def _modified(file: str) -> int:
    """Part of every key, so that a file that has changed is read again."""
    return examples.locate(file).stat().st_mtime_ns


def kept(job: Callable[[DataChoices], _Answer]) -> Callable[[DataChoices], _Answer]:
    """The job is done again only when the choices or the file have changed."""
    latest = lru_cache(maxsize=1)(lambda choices, modified: job(choices))

    @wraps(job)
    def answer(choices: DataChoices) -> _Answer:
        return latest(choices, _modified(choices.file))

    return answer


@lru_cache(maxsize=1)
def _read(file: str, sheet: str | None, modified: int) -> Table:
    return open_table(file, Reading(sheet=sheet))


def table(file: str, sheet: str | None) -> Table:
    return _read(file, sheet, _modified(file))


class _Analysis:
    """One cohort, its groups, and the latest fit of each model to it."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.groups = lru_cache(maxsize=2)(lambda group: Groups(cohort, group))
        self._fits: dict[str, tuple[object, FitResult]] = {}

    def fit(self, model: str, settings: dict[str, Any], terms: tuple[str, ...]) -> FitResult:
        if model not in self._fits or self._fits[model][0] != (settings, terms):
            self._fits[model] = (settings, terms), fitting.fit_cohort(self.cohort, model, settings, terms)
        return self._fits[model][1]


@lru_cache(maxsize=2)  # a test reads other columns than a regression does
def _analysis_of(file: str, reading: Reading, modified: int) -> _Analysis:
    return _Analysis(build_cohort(_read(file, reading.sheet, modified), reading))


def _analysis(choices: DataChoices, model: str = DEFAULT_MODEL) -> _Analysis:
    reading = choices.reading
    if choices.terms:
        reading = replace(reading, covariates=None)  # no row is lost to a column that no term uses
    reading = fitting.with_model_covariates(reading, model, choices.group, choices.terms)
    return _analysis_of(choices.file, reading, _modified(choices.file))


def cohort(choices: DataChoices) -> Cohort:
    return _analysis(choices).cohort


def groups(choices: DataChoices) -> Groups:
    return _analysis(choices).groups(choices.group)


def fit(choices: DataChoices, model: str | None = None) -> FitResult:
    model = model or choices.model
    if choices.group and Output.TEST in MODELS[model].outputs:  # which compares the groups
        choices = replace(choices, terms=())
    return _analysis(choices, model).fit(model, choices.settings_of(model), choices.terms)
