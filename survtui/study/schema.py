"""The tables of a study file whose keys do not depend on a law or a model."""

from typing import Any, Literal

from survtui import limits
from survtui.core.estimates import CURVE_MEASURES
from survtui.errors import StudyError
from survtui.files.choices import CHOICE_NAMES, Reading
from survtui.study.settings import REQUIRED, Expression, Table, setting

FORMAT = 1
AUTO = "auto"
SCENARIO_TABLES = ("parameters", "data", "covariates", "time", "competing", "censoring", "trial", "methods", "evaluate")
TABLES = (*SCENARIO_TABLES, "vary", "solve", "published")


class Header(Table):
    format: int = setting(FORMAT, "Version of the file format.", label="File format", rare=True, ge=1)
    title: str = setting("", "A one-line name for lists and reports.", label="Title")
    description: str = setting("", "The question that the study answers. Reports print it as the aim.", label="Aim")
    seed: int = setting(1, "The same seed gives the same numbers.", label="Random seed", ge=0, lt=2**63)
    replicates: int = setting(1000, "Data sets for each scenario.", label="Replicates", ge=1, le=limits.REPLICATES)


class Data(Table):
    n: int | None = setting(None, "Rows in each simulated data set.", label="Sample size", ge=2, le=limits.ROWS)
    test: float | None = setting(
        None,
        "Rows to score predictions on: a share of n (by default 0.25), or a whole number of further rows.",
        label="Test rows",
        ge=0,
        le=limits.ROWS,
    )
    entry: str | float | None = setting(
        None,
        "Delayed entry: an expression for the time at which a row comes under observation, or the file's column.",
        label="Delayed entry at",
        rare=True,
    )
    file: str | None = setting(
        None, "A data file, relative to the study file, or example:NAME.", label="Data file", blank="simulated"
    )
    time: str | None = setting(None, "The file's time column.", label="Time column")
    event: str | None = setting(None, "The file's event column.", label="Event column")
    event_value: str | float | bool | list[str | float | bool] | None = setting(
        None,
        "The value or values that mark an event, if not 1, true or yes.",
        label="Event values",
        blank="1, true or yes",
    )
    origin: str | None = setting(
        None,
        "The file's column of dates on which follow-up starts, when time is a date too.",
        label="Start date column",
        rare=True,
    )
    missing: str | float | list[str | float] | None = setting(
        None,
        'Codes for a missing value: 999, or "age=999" for one column. "none" says that outlying numbers are real.',
        label="Missing codes",
        rare=True,
    )
    competing: str | float | list[str | float] | None = setting(
        None, "The values of the file's event column that are competing causes.", label="Competing values", rare=True
    )
    id: str | None = setting(
        None,
        "The file's column of subjects, if one has several rows. It needs entry.",
        label="Subject column",
        rare=True,
    )
    sheet: str | int | None = setting(None, "The Excel sheet, if several hold data.", label="Excel sheet", rare=True)
    covariates: list[str] | None = setting(
        None,
        "The file's covariate columns. By default all that are safe.",
        label="Covariates",
        blank="all that are safe",
    )
    categorical: list[str] | None = setting(
        None, "The file's numeric columns that are to be read as levels.", label="Read as levels", rare=True
    )
    folds: int | None = setting(
        None, "Cross-validate the file in this many folds, instead of test.", label="Folds", ge=2, le=100
    )
    merge_below: int | None = setting(
        None,
        "The file's levels with fewer events become one level, or join the commonest if still too rare.",
        label="Merge levels below",
        rare=True,
        ge=1,
    )

    def check(self) -> None:
        for key in (*CHOICE_NAMES, "folds", "merge_below"):
            if self.file is None and key != "entry" and getattr(self, key) is not None:
                raise StudyError(key, "only applies together with data.file")
        if self.file is None and self.n is None:
            raise StudyError("n", "is required, unless the rows come from data.file")
        if self.test and self.test >= 1 and not self.test.is_integer():
            raise StudyError("test", f"must be a share below 1 or a whole number of rows, not {self.test:g}")
        if self.folds and self.test is not None:
            raise StudyError("folds", "give test or folds, not both")

    def reading(self) -> Reading:
        return Reading.of(**{name: getattr(self, name) for name in CHOICE_NAMES})


class Censoring(Table):
    law: Literal["fixed", "uniform", "exponential"] | None = setting(
        None,
        "The law of the censoring time.",
        label="Distribution",
        blank="none",
        meanings={
            "fixed": "Everyone is censored at one time.",
            "uniform": "Evenly between 0 and a time.",
            "exponential": "At a constant rate, as with dropout.",
        },
    )
    time: float | None = setting(
        None, "The cut-off, the upper bound or the mean, by law.", label="Censoring time", gt=0
    )
    fraction: float | None = setting(
        None, "Expected share censored. The time is solved for it.", label="Share censored", ge=0, lt=1
    )
    end: float | None = setting(
        None, "End of follow-up, on top of the law.", label="Follow-up ends at", blank="never", gt=0
    )
    risk: Expression = setting(
        "0", "An expression; the censoring time is multiplied by exp(-risk).", label="Risk of censoring", rare=True
    )

    def check(self) -> None:
        if self.time is not None and self.fraction is not None:
            raise StudyError("fraction", "give time or fraction, not both")
        if self.law is None and self.model_fields_set - {"end"}:
            raise StudyError("law", "is required. Allowed: fixed, uniform, exponential")
        if self.law and self.time is None and self.fraction is None:
            raise StudyError("fraction", "give time or fraction")


class EstimandTable(Table):
    of: str | None = setting(
        None, "The term. By default the key; for a measure with a time, the whole population.", label="Effect of"
    )
    measure: Literal["log_hr", "log_time_ratio", "log_shr", "survival", "rmst", "incidence"] = setting(
        "log_hr",
        "A log ratio of hazards, times or subdistribution hazards; or a value of a curve, at a time.",
        label="Measure",
        meanings={
            "log_hr": "Log hazard ratio.",
            "log_time_ratio": "Log time ratio, for AFT models.",
            "log_shr": "Log subdistribution hazard ratio, for fine_gray.",
            "survival": "Survival at a time.",
            "rmst": "Restricted mean survival up to a time.",
            "incidence": "Cumulative incidence at a time.",
        },
    )
    at: float | None = setting(None, "The time, for survival, rmst and incidence.", label="At time", gt=0)
    marginal: bool = setting(
        False, "The hazard ratio that an unadjusted analysis of a randomised trial estimates.", label="Marginal"
    )
    cause: str | None = setting(
        None,
        "A competing cause that it is about. Methods with that cause are scored on it.",
        label="Cause",
        blank="the main one",
    )
    null: float = setting(
        0, "The value that tests try to reject, such as a margin of non-inferiority.", label="Null value", rare=True
    )
    true: float | None = setting(
        None,
        "A reference value, taken as given. By default the true value is worked out.",
        label="True value",
        rare=True,
    )

    def check(self) -> None:
        if self.measure in CURVE_MEASURES and self.at is None:
            raise StudyError("at", f"is required for {self.measure}")
        if self.measure not in CURVE_MEASURES and self.at is not None:
            raise StudyError("at", f"does not apply to {self.measure}. Give a measure: {', '.join(CURVE_MEASURES)}")
        if self.marginal and self.measure == "log_time_ratio":
            raise StudyError("marginal", "applies to log_hr and log_shr, not to log_time_ratio")


class Evaluate(Table):
    metrics: list[str] = setting([], "How to score each method.", label="Metrics", blank="none")
    compare: list[list[str]] = setting(
        [], "Pairs of method labels. Each gives first minus second.", label="Pairs to compare", blank="none"
    )
    estimate: dict[str, Any] = setting(
        {}, 'The estimands, for bias, coverage and power, as in treated = "auto".', label="Estimands"
    )
    alpha: float = setting(0.05, "The level of every test of an estimand.", label="Significance level", gt=0, lt=1)
    side: Literal["two", "benefit", "harm"] = setting(
        "two",
        "Tests reject on both sides, or only for later events when the term is 1, or only for earlier.",
        label="Side of tests",
        meanings={
            "two": "Reject for benefit or for harm.",
            "benefit": "Reject only for later events.",
            "harm": "Reject only for earlier events.",
        },
    )
    horizon: float | None = setting(
        None,
        "The time that timed metrics use. By default the median observed event time, which moves with the censoring.",
        label="Horizon",
        blank="median observed event",
        gt=0,
    )
    precision: float | None = setting(
        None,
        "Stop a scenario once every method's first metric, or bias, has this MCSE.",
        label="Stop at MCSE",
        rare=True,
        gt=0,
    )


class Published(Table):
    source: str = setting(REQUIRED, "Where the values come from.", label="Source", blank="none", rare=True)
    factors: list[str] = setting(REQUIRED, "The factor columns that start each row.", label="Factor columns", rare=True)
    series: list[dict[Literal["method", "versus", "term", "stat"], str]] = setting(
        REQUIRED,
        "The method and stat of each further column, with versus or term if they apply.",
        label="Value columns",
        rare=True,
    )
    rows: list[list[Any]] = setting(
        REQUIRED, "Factor levels, then one value for each series.", label="Rows of values", rare=True
    )

    def check(self) -> None:
        width = len(self.factors) + len(self.series)
        for position, row in enumerate(self.rows, 1):
            plain = all(isinstance(cell, str | int | float) for cell in row)
            if len(row) != width or not plain or any(isinstance(c, str) for c in row[len(self.factors) :]):
                raise StudyError("rows", f"row {position} needs a level for each factor and a number for each series")
