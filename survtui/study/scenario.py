"""One scenario: every setting resolved, checked and ready to run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from survtui.core.design import Term, Variables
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
