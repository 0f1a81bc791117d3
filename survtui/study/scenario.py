"""One scenario: every setting resolved, checked and ready to run."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from survtui.core.design import Term, Variables
from survtui.core.estimates import Estimand
from survtui.core.expressions import Node
from survtui.study.catalog import Method, Model
from survtui.study.laws import Covariate, Time
from survtui.study.schema import Censoring, Evaluate

if TYPE_CHECKING:
    from survtui.files.cohort import Cohort


class CovariateBlock(NamedTuple):
    settings: Covariate
    names: tuple[str, ...]
    expression: Node | None


class Target(NamedTuple):
    """An estimand that a method answers, and the column of its design that stands for it."""

    estimand: Estimand
    column: int


@dataclass(frozen=True, eq=False)
class ResolvedMethod:
    label: str
    model: Model
    settings: Method
    terms: tuple[Term, ...]
    targets: tuple[Target, ...]
    width: int  # its columns and hidden units, for the limit on memory

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)


@dataclass(frozen=True)
class Scenario:
    number: int
    levels: tuple[str | float, ...]
    parameters: dict[str, float]
    rows: int
    test_rows: int
    folds: int | None
    cohort: "Cohort | None"
    data_digest: str
    blocks: tuple[CovariateBlock, ...]
    variables: Variables
    time: Time | None  # None when the outcomes are the file's own
    risk: Node
    censoring: Censoring
    censoring_risk: Node
    methods: tuple[ResolvedMethod, ...]
    evaluate: Evaluate
    true_values: dict[str, float]
