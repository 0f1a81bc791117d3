"""The settings of each covariate law and event-time law."""

import math
from itertools import pairwise
from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat

from survtui import limits
from survtui.errors import StudyError
from survtui.study.settings import REQUIRED, Expression, Names, Table, setting

SUM_TOLERANCE = 0.011  # of probabilities, so that thirds can be written as 0.33


def _at_most_one(table: Table, *keys: str) -> None:
    given = [key for key in keys if getattr(table, key) is not None]
    if len(given) > 1:
        raise StudyError(given[1], f"give {given[0]} or {given[1]}, not both")


def _are_numbers(*values: object) -> bool:
    """Settings that depend on covariates are checked as the rows are drawn."""
    return all(isinstance(value, int | float) for value in values)


class Covariate(Table):
    law: str = setting(REQUIRED, "How the covariate is distributed.", label="Distribution")
    latent: bool = setting(
        False, "Unobserved: it is left out of the methods' default terms.", label="Unobserved", rare=True
    )


class DrawnCovariate(Covariate):
    per: str | None = setting(
        None,
        "A covariate above it. One value is drawn for each level of that, not each row.",
        label="One value per",
        blank="row",
        rare=True,
    )


class RandomCovariate(DrawnCovariate):
    count: int | None = setting(
        None, "Make this many: NAME1, NAME2, ...", label="How many", blank="1", ge=1, le=limits.COVARIATES
    )
    ar1: float = setting(
        0,
        "Correlation of neighbours in the block; it decays with distance.",
        label="Correlation of neighbours",
        gt=-1,
        lt=1,
    )
    exchangeable: float = setting(
        0, "Correlation of every pair in the block.", label="Correlation of all pairs", rare=True, ge=0, lt=1
    )

    def check(self) -> None:
        if self.ar1 and self.exchangeable:
            raise StudyError("exchangeable", "give ar1 or exchangeable, not both")
        if (self.ar1 or self.exchangeable) and self.count is None:
            raise StudyError("count", "is required, because a correlation applies within a block")


class Bernoulli(RandomCovariate):
    """1 with probability p, and otherwise 0."""

    PER_ROW = ("p",)
    p: float = setting(0.5, "Probability of a 1.", label="Chance of a 1", ge=0, le=1)


class Normal(RandomCovariate):
    """Normal."""

    PER_ROW = ("mean", "sd")
    mean: float = setting(0, "The mean.", label="Mean")
    sd: float = setting(1, "The standard deviation.", label="Standard deviation", gt=0)


class Uniform(RandomCovariate):
    """Uniform between two bounds."""

    PER_ROW = ("low", "high")
    low: float = setting(0, "The lower bound.", label="Lowest value")
    high: float = setting(1, "The upper bound.", label="Highest value")

    def check(self) -> None:
        super().check()
        if _are_numbers(self.low, self.high) and self.high <= self.low:
            raise StudyError("high", f"must be greater than low, which is {self.low:g}")


class LogNormal(RandomCovariate):
    """The exponential of a normal variable."""

    PER_ROW = ("meanlog", "sdlog")
    meanlog: float = setting(0, "Mean of the logarithm.", label="Mean of the log")
    sdlog: float = setting(1, "Standard deviation of the logarithm.", label="SD of the log", gt=0)


class Exponential(RandomCovariate):
    """Exponential, with mean 1 / rate."""

    PER_ROW = ("rate",)
    rate: float = setting(1, "One over the mean.", label="Rate", gt=0)


class Categorical(RandomCovariate):
    """One of several levels. Expressions test it with `==`; models contrast each level with the first."""

    PER_ROW = ("p",)
    p: list[NonNegativeFloat] | None = setting(
        None, "Probability of each level. Equal if not given.", label="Chance of each", blank="equal"
    )
    levels: list[str] | None = setting(None, "Names of the levels. 1, 2, ... if not given.", label="Levels")

    def level_names(self) -> tuple[str, ...]:
        return tuple(self.levels or (str(code + 1) for code in range(len(self.p or ()))))

    def check(self) -> None:
        super().check()
        names = self.level_names()
        if not 2 <= len({name.casefold() for name in names}) == len(names) <= limits.LEVELS:
            raise StudyError("levels" if self.levels else "p", f"give 2 to {limits.LEVELS} different levels")
        if self.p is not None and len(self.p) != len(names):
            raise StudyError("p", f"needs one probability for each of the {len(names)} levels")
        if self.p is not None and _are_numbers(*self.p) and not math.isclose(sum(self.p), 1, abs_tol=SUM_TOLERANCE):
            raise StudyError("p", f"must add up to 1, not {sum(self.p):g}")


class Randomised(DrawnCovariate):
    """1 for exactly the share p of the rows, or of each permuted block."""

    p: float = setting(0.5, "Share of 1s.", label="Share treated", gt=0, lt=1)
    block: int | None = setting(
        None, "Rows in each permuted block, in order of entry.", label="Block size", blank="no blocks", ge=2, le=1000
    )
    by: Names = setting(
        [], "Covariates above it, within whose levels the rows are randomised.", label="Stratified by", blank="nothing"
    )

    def check(self) -> None:
        if self.block and abs(self.p - round(self.p * self.block) / self.block) > SUM_TOLERANCE:
            raise StudyError("block", f"a block of {self.block} cannot hold the share p = {self.p:g} of 1s")


class Groups(Covariate):
    """Consecutive rows, numbered 1, 2, ... for `per`, `strata` and `cluster`. It is never a default term."""

    size: int = setting(REQUIRED, "Rows in each group.", label="Group size", ge=1, le=limits.ROWS)


class Derived(Covariate):
    """Computed from the covariates above it."""

    expression: Expression = setting(
        REQUIRED, "Its value, such as x1 * x2. With the time t it changes, as t > start.", label="Formula"
    )


COVARIATE_LAWS: dict[str, type[Covariate]] = {
    "normal": Normal,
    "bernoulli": Bernoulli,
    "uniform": Uniform,
    "lognormal": LogNormal,
    "exponential": Exponential,
    "categorical": Categorical,
    "randomised": Randomised,
    "groups": Groups,
    "derived": Derived,
}


class Time(Table):
    PER_ROW = ("cure",)
    law: str = setting(REQUIRED, "The law of the event time at risk 0.", label="Distribution")
    effect: Literal["ph", "aft", "subdistribution"] = setting(
        REQUIRED,
        "ph multiplies the hazard by exp(risk); aft the time by exp(-risk); subdistribution is Fine and Gray's model.",
        label="Risk acts on",
        meanings={
            "ph": "The hazard: proportional hazards.",
            "aft": "The time: accelerated failure time.",
            "subdistribution": "The incidence: Fine and Gray's model.",
        },
    )
    risk: Expression = setting(
        "0", "An expression; higher means earlier. Except under aft it may use the time t.", label="Risk score"
    )
    frailty: float = setting(
        0, "Variance of an unobserved gamma multiplier of the hazard.", label="Frailty variance", rare=True, ge=0, le=20
    )
    cure: float = setting(0, "Share of subjects who never have the event.", label="Share cured", rare=True, ge=0, lt=1)
    incidence: float | None = setting(
        None,
        "Under subdistribution, the share that ever has this cause at risk 0.",
        label="Lifetime incidence",
        gt=0,
        lt=1,
    )


class _ScaledTime(Time):
    scale: float | None = setting(None, "Stretches time. 1 if neither scale nor rate is given.", label="Scale", gt=0)
    rate: float | None = setting(None, "Given instead of scale.", label="Rate", rare=True, gt=0)

    def check(self) -> None:
        _at_most_one(self, "scale", "rate")


class _MedianTime(_ScaledTime):
    median: float | None = setting(
        None, "The median time at risk 0, given instead of scale.", label="Median survival", gt=0
    )

    def check(self) -> None:
        _at_most_one(self, "scale", "rate", "median")


class WeibullTime(_MedianTime):
    """S(t) = exp(-(t / scale)^shape), or exp(-rate t^shape)."""

    shape: float = setting(REQUIRED, "Above 1 the hazard rises; below 1 it falls.", label="Shape", gt=0)


class ExponentialTime(_MedianTime):
    """S(t) = exp(-t / scale), or exp(-rate t)."""


class LogNormalTime(Time):
    """log T is normal."""

    meanlog: float = setting(0, "Mean of log time.", label="Mean of log time")
    sdlog: float = setting(1, "Standard deviation of log time.", label="SD of log time", gt=0)


class LogLogisticTime(Time):
    """S(t) = 1 / (1 + (t / scale)^shape)."""

    shape: float = setting(REQUIRED, "Above 1 the hazard rises and then falls.", label="Shape", gt=0)
    scale: float = setting(1, "The median.", label="Median survival", gt=0)


class GammaTime(_ScaledTime):
    """Gamma, with mean shape x scale, or shape / rate."""

    shape: float = setting(REQUIRED, "Above 1 the hazard rises; below 1 it falls.", label="Shape", gt=0)


class GompertzTime(Time):
    """Hazard rate x exp(shape t)."""

    shape: float = setting(
        REQUIRED, "Growth of the log hazard. Below 0, some never have the event.", label="Growth of hazard"
    )
    rate: float = setting(1, "The hazard at time 0.", label="Hazard at time 0", gt=0)


class PiecewiseTime(Time):
    """A hazard that is constant between breaks."""

    breaks: list[PositiveFloat] = setting(
        REQUIRED, "The times at which the hazard changes.", label="Hazard changes at", max_length=500
    )
    rates: list[NonNegativeFloat] = setting(
        REQUIRED, "The hazard in each interval: one more than breaks.", label="Hazards"
    )

    def check(self) -> None:
        if any(later <= earlier for earlier, later in pairwise(self.breaks)):
            raise StudyError("breaks", "must increase")
        if len(self.rates) != len(self.breaks) + 1:
            raise StudyError("rates", f"needs {len(self.breaks) + 1} values, one more than breaks")
        if not any(self.rates):
            raise StudyError("rates", "cannot all be 0")


TIME_LAWS: dict[str, type[Time]] = {
    "weibull": WeibullTime,
    "exponential": ExponentialTime,
    "lognormal": LogNormalTime,
    "loglogistic": LogLogisticTime,
    "gamma": GammaTime,
    "gompertz": GompertzTime,
    "piecewise": PiecewiseTime,
}
