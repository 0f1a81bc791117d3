"""One scenario: every setting resolved, checked and ready to run."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from survtui.core.design import Term, Variables, changes_of
from survtui.core.estimates import Estimand
from survtui.core.expressions import Node
from survtui.core.features import NO_FEATURES, Feature
from survtui.core.jumps import TIME
from survtui.study.binding import replaced
from survtui.study.catalog import Model
from survtui.study.laws import Covariate, Randomised, Time
from survtui.study.method_settings import Method
from survtui.study.numbers import covariates_in
from survtui.study.schema import Censoring, Evaluate
from survtui.study.steps import Preparation, Steps
from survtui.study.trial import Trial

if TYPE_CHECKING:
    from survtui.files.cohort import Cohort


class CovariateBlock(NamedTuple):
    key: str
    settings: Covariate
    names: tuple[str, ...]
    expression: Node | None
    is_changing: bool = False  # its expression uses t, and stands in its place wherever it is named

    def parents(self) -> set[str]:
        """The covariates that its own are made from."""
        if self.expression and self.is_changing:
            return self.expression.names() - {TIME}
        if self.expression:
            return self.expression.names()
        if isinstance(self.settings, Randomised):
            return set(self.settings.by)
        return covariates_in(self.settings)


class Cause(NamedTuple):
    """How one kind of event is generated."""

    key: str  # of its table: time, or competing.NAME
    settings: Time
    risk: Node


class WantedTruth(NamedTuple):
    """An estimand, and its true value if the study gives one."""

    estimand: Estimand
    typed: float | None
    is_checked: bool  # against the mechanism; otherwise it is a reference value, taken as given


class Target(NamedTuple):
    """An estimand that a method answers, and the column of its design that stands for it."""

    estimand: Estimand
    column: int | None


@dataclass(frozen=True, eq=False)
class ResolvedMethod:
    label: str
    model: Model
    settings: Method
    steps: Steps
    preparation: Preparation
    terms: tuple[Term, ...]
    targets: tuple[Target, ...]
    width: int  # its columns and hidden units, for the limit on memory

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    @cached_property
    def changes(self) -> Feature:
        return changes_of(self.terms)


@dataclass(frozen=True)
class Scenario:
    number: int
    levels: tuple[str | float, ...]
    parameters: dict[str, float]
    rows: int
    test_rows: int  # held out of `rows`
    further_rows: int  # drawn beyond `rows`, for testing
    folds: int | None
    cohort: "Cohort | None"
    data_digest: str
    blocks: tuple[CovariateBlock, ...]
    variables: Variables
    time: Time | None  # None when the outcomes are the file's own
    risk: Node
    competing: tuple[Cause, ...]
    entry: Node | None  # of simulated rows
    entry_text: str  # as the study wrote it
    censoring: Censoring
    censoring_risk: Node
    trial: Trial | None
    methods: tuple[ResolvedMethod, ...]
    evaluate: Evaluate
    estimands: tuple[WantedTruth, ...]

    @property
    def causes(self) -> tuple[str, ...]:
        """The names of the competing causes, whose codes are 2, 3, ..."""
        if self.cohort and self.time is None:
            return self.cohort.causes
        return tuple(cause.key.removeprefix("competing.") for cause in self.competing)

    @property
    def features(self) -> Feature:
        """Of the scenario's data, before any method's own steps."""
        if self.cohort and self.time is None:
            return self.cohort.features
        features = NO_FEATURES
        if self.entry:
            features |= Feature.ENTRY
        if self.causes:
            features |= Feature.COMPETING
        return features

    def features_of(self, method: ResolvedMethod) -> Feature:
        """Of the rows that the method's model gets."""
        features = method.preparation.features(self.features)
        reads_terms = method.model.uses_covariates or any(target.column is not None for target in method.targets)
        if reads_terms and not method.model.needs_truth and TIME not in self.variables:
            features |= method.changes
        return features

    @property
    def simulated_causes(self) -> tuple[Cause, ...]:
        """The main cause, and then the competing ones."""
        if self.time is None:
            return ()
        return (Cause("time", self.time, self.risk), *self.competing)

    def with_main_cause(self, name: str | None) -> "Scenario":
        """The same mechanism, with that competing cause in the place of the main one."""
        if name is None:
            return self
        others = list(self.simulated_causes)
        chosen = others.pop(self.causes.index(name) + 1)
        return replace(self, time=chosen.settings, risk=chosen.risk, competing=tuple(others))

    @property
    def changing(self) -> dict[str, Node]:
        """The expression of each covariate that changes with time."""
        return {block.key: block.expression for block in self.blocks if block.expression and block.is_changing}

    def with_changing_named(self, expression: Node) -> Node:
        """With the names of changing covariates back in place of their expressions."""
        return replaced(expression, {node: Node("name", name) for name, node in self.changing.items()})

    def covariates_of(self, cause: Cause) -> set[str]:
        """Those that the cause's time depends on directly."""
        return {name for name in cause.risk.names() | covariates_in(cause.settings) if name in self.variables}

    def event_covariates(self) -> set[str]:
        """Those that the main cause's time depends on directly."""
        if self.time is None:
            return set()
        return self.covariates_of(self.simulated_causes[0])

    def outcome_covariates(self) -> set[str]:
        """Those that any cause, the censoring time or the entry depends on directly."""
        names = self.censoring_risk.names().union(*map(self.covariates_of, self.simulated_causes))
        if self.entry:
            names |= self.entry.names()
        return names

    @property
    def typed_values(self) -> dict[str, float]:
        """The true values that the study gives itself, by estimand."""
        return {estimand.name: typed for estimand, typed, _ in self.estimands if typed is not None}

    @property
    def has_dependent_censoring(self) -> bool:
        return bool(self.censoring_risk.names())
