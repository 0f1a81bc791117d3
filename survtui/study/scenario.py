"""One scenario: every setting resolved, checked and ready to run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from survtui.files.columns import Variables
from survtui.study.catalog import Method, Model
from survtui.study.expressions import Node
from survtui.study.laws import Covariate, Time
from survtui.study.schema import Censoring, Evaluate

if TYPE_CHECKING:
    from survtui.files.cohort import Cohort


class CovariateBlock(NamedTuple):
    settings: Covariate
    names: tuple[str, ...]
    expression: Node | None


class Term(NamedTuple):
    """One input of a model: a covariate, or an expression of covariates."""

    name: str
    expression: Node
    levels: tuple[str, ...] | None = None

    def columns(self) -> list[str]:
        return [f"{self.name}[{level}]" for level in self.levels[1:]] if self.levels else [self.name]


@dataclass(frozen=True)
class ResolvedMethod:
    label: str
    model: Model
    settings: Method
    terms: tuple[Term, ...]
    estimated: dict[str, int]  # a key of evaluate.estimate -> its column of the design
    width: int  # its inputs and hidden units, for the limit on memory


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
