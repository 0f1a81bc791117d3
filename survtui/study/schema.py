"""The tables of a study file whose keys do not depend on a law or a model."""

from typing import Any, Literal

from survtui import limits
from survtui.errors import StudyError
from survtui.study.settings import REQUIRED, Expression, Table, setting

FORMAT = 1
SCENARIO_TABLES = ("parameters", "data", "covariates", "time", "censoring", "methods", "evaluate")
TABLES = (*SCENARIO_TABLES, "vary", "published")


class Header(Table):
    format: int = setting(FORMAT, "Version of the file format.", ge=1)
    title: str = setting("", "A one-line name for lists and reports.")
    description: str = setting("", "The question that the study answers. Reports print it as the aim.")
    seed: int = setting(1, "The same seed gives the same numbers.", ge=0, lt=2**63)
    replicates: int = setting(1000, "Data sets for each scenario.", ge=1, le=limits.REPLICATES)


class Data(Table):
    n: int | None = setting(None, "Rows in each simulated data set.", ge=2, le=limits.ROWS)
    test: float | None = setting(
        None, "Share held out for scoring. By default 0.25 if a metric needs test rows, else 0.", ge=0, lt=1
    )
    file: str | None = setting(None, "A data file, relative to the study file, or example:NAME.")
    time: str | None = setting(None, "The file's time column.")
    event: str | None = setting(None, "The file's event column.")
    event_value: str | float | bool | None = setting(None, "The value that marks an event, if not 1, true or yes.")
    covariates: list[str] | None = setting(None, "The file's covariate columns. By default all others.")
    categorical: list[str] | None = setting(None, "The file's numeric columns that are to be read as levels.")
    folds: int | None = setting(None, "Cross-validate the file in this many folds, instead of test.", ge=2, le=100)

    def check(self) -> None:
        for key in ("time", "event", "event_value", "covariates", "categorical", "folds"):
            if self.file is None and getattr(self, key) is not None:
                raise StudyError(key, "only applies together with data.file")
        if self.file is None and self.n is None:
            raise StudyError("n", "is required, unless the rows come from data.file")
        if self.folds and self.test is not None:
            raise StudyError("folds", "give test or folds, not both")


class Censoring(Table):
    law: Literal["fixed", "uniform", "exponential"] | None = setting(None, "The law of the censoring time.")
    time: float | None = setting(None, "The cut-off, the upper bound or the mean, by law.", gt=0)
    fraction: float | None = setting(None, "Expected share censored. The time is solved for it.", ge=0, lt=1)
    end: float | None = setting(None, "End of follow-up, on top of the law.", gt=0)
    risk: Expression = setting("0", "An expression; the censoring time is multiplied by exp(-risk).")

    def check(self) -> None:
        if self.time is not None and self.fraction is not None:
            raise StudyError("fraction", "give time or fraction, not both")
        if self.law is None and self.model_fields_set - {"end"}:
            raise StudyError("law", "is required. Allowed: fixed, uniform, exponential")
        if self.law and self.time is None and self.fraction is None:
            raise StudyError("fraction", "give time or fraction")


class Evaluate(Table):
    metrics: list[str] = setting([], "How to score each method.")
    compare: list[list[str]] = setting([], "Pairs of method labels. Each gives first minus second.")
    estimate: dict[str, Expression] = setting({}, "term = its true log hazard ratio, for bias, coverage and power.")
    horizon: float | None = setting(None, "The time that timed metrics use. By default the median event time.", gt=0)
    precision: float | None = setting(
        None, "Stop a scenario once every method's first metric, or bias, has this MCSE.", gt=0
    )


class Published(Table):
    source: str = setting(REQUIRED, "Where the values come from.")
    factors: list[str] = setting(REQUIRED, "The factor columns that start each row.")
    series: list[dict[Literal["method", "versus", "term", "stat"], str]] = setting(
        REQUIRED, "The method and stat of each further column, with versus or term if they apply."
    )
    rows: list[list[Any]] = setting(REQUIRED, "Factor levels, then one value for each series.")

    def check(self) -> None:
        width = len(self.factors) + len(self.series)
        for position, row in enumerate(self.rows, 1):
            plain = all(isinstance(cell, str | int | float) for cell in row)
            if len(row) != width or not plain or any(isinstance(c, str) for c in row[len(self.factors) :]):
                raise StudyError("rows", f"row {position} needs a level for each factor and a number for each series")
