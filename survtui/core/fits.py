"""What a fitted model can be asked. Nothing outside a model's own file asks for its class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from survtui.arrays import Array
from survtui.core.estimates import Estimand, Estimate, Side
from survtui.errors import Failure

if TYPE_CHECKING:
    from survtui.core.rows import Rows

INTERCEPT = "intercept"


class TrueModel(Protocol):
    """The mechanism behind simulated data. `values` are covariates x rows."""

    settings: Any  # the study's time table
    support: frozenset[str]

    @property
    def has_proportional_hazards(self) -> bool: ...

    def risk(self, values: Array, start: float, end: float) -> Array: ...

    def survival(self, values: Array, times: Array) -> Array: ...

    def baseline_hazard(self, times: Array) -> Array: ...


class Context(NamedTuple):
    """What a model gets beside its rows and settings."""

    random: Callable[[], np.random.Generator]  # starts this method's own stream
    truth: TrueModel | None = None


class Fit:
    """A fitted model. It also follows each protocol below that its entry in the catalog promises."""

    kept_terms: Sequence[int] | None = None  # positions in the design, for a model that does not use every term

    def __init__(self, train: "Rows") -> None:
        self.design = train.design
        self.trained_on = train.data

    def support(self) -> frozenset[str]:
        """The covariates that the model uses."""
        if self.kept_terms is None:
            return self.design.covariates_behind(range(len(self.design.terms)))
        return self.design.covariates_behind(self.kept_terms)


@runtime_checkable
class Ranks(Protocol):
    def risk(self, rows: "Rows") -> Array:
        """Higher means an earlier event."""


class RanksByTime(Protocol):
    """A model whose curves cross, so that its ranking depends on the times that are asked about."""

    def risk_between(self, rows: "Rows", start: float, end: float) -> Array: ...


class PredictsCurves(Protocol):
    def survival(self, rows: "Rows", times: Array) -> Array:
        """Rows x times."""

    def log_cumulative_hazard(self, rows: "Rows", time: float) -> Array:
        """Up to a constant."""


class PredictsTimes(Protocol):
    def log_time(self, rows: "Rows") -> Array: ...


class Estimates(Protocol):
    def estimate(self, estimand: Estimand, column: int | None) -> Estimate:
        """`column` is the position in the design of the term that stands for the estimand."""


class BatchEstimates(NamedTuple):
    """From a method that estimates for a whole batch at once."""

    estimates: Estimate
    failures: list[tuple[Array, Failure]]  # which replicates have no answer, and why
    information: Array | None = None  # for the bounds of a trial, where it does not go with the events

    def filled(self, count: int) -> Estimate:
        """The estimates, with an array for every field."""
        fields = np.empty((len(Estimate._fields), count))
        for own, given in zip(fields, self.estimates):
            own[:] = given
        return Estimate(*fields)

    def only(self, estimand: Estimand, side: Side) -> Estimate:
        """The answer for a batch of one. Raises if there is none."""
        for has_failed, failure in self.failures:
            if has_failed[0]:
                raise failure
        return Estimate(*(float(field[0]) for field in self.filled(1).completed(estimand, side)))


class Likelihood(NamedTuple):
    value: float
    is_partial: bool
    parameters: int  # for the AIC
    effects: int  # the parameters that the model with no covariates lacks
    null: Callable[[], float]  # that model's log likelihood


class Chart(NamedTuple):
    """A small plot that a model adds to its summary."""

    title: str
    x_label: str
    x: Array
    lines: dict[str, Array]
    margin: Array | None = None  # drawn on each side of the lines


@dataclass(frozen=True)
class FitSummary:
    """What `survtui fit`, Python and the app show of any fit."""

    rows: int
    coefficients: dict[str, Estimate] = field(default_factory=dict)
    coefficient_scale: str = "log hazard"
    log_ratios: dict[str, Estimate] = field(default_factory=dict)
    ratio_name: str = "hazard_ratio"
    likelihood: Likelihood | None = None
    is_penalised: bool = False
    dropped: list[str] = field(default_factory=list)  # columns that are constant or collinear
    out_of_bag_c: float | None = None  # in place of the concordance on the fitted rows, which would flatter the model
    importance: dict[str, float] = field(default_factory=dict)  # the fall in that C when a term is shuffled
    figures: dict[str, str] = field(default_factory=dict)  # printed, each after its label
    details: dict[str, Any] = field(default_factory=dict)  # added to the JSON
    charts: list[Chart] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@runtime_checkable
class Summarises(Protocol):
    def summary(self) -> FitSummary: ...


@runtime_checkable
class HasDenseFit(Protocol):
    def dense(self, train: "Rows") -> Fit:
        """The same model with every term, for one that selects."""


class ChiSquaredTest(NamedTuple):
    chi_squared: float
    df: int
    p: float


@runtime_checkable
class TestsHazards(Protocol):
    def hazards_test(self, names: Sequence[str] = ()) -> dict[str, ChiSquaredTest]:
        """For each term, and for all together as `global`, the test that the effect is constant in time.

        `names` renames the design's terms. Those that then share a name are tested together.
        """


class Mechanism(NamedTuple):
    """A fitted model in the words of a study file."""

    time: dict[str, Any]  # the time table without its risk, for a subject at `centre`
    centre: Array
    risk_coefficients: Array  # one for each column of the design


@runtime_checkable
class Simulates(Protocol):
    def mechanism(self) -> Mechanism: ...
