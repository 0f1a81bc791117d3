"""What any method can have done to its rows before its model is fitted."""

from typing import Any, NamedTuple

from survtui.core.design import Term
from survtui.core.expressions import Node
from survtui.core.features import NO_FEATURES, Feature
from survtui.study.settings import REQUIRED, Expression, Names, Table, setting


class Steps(Table):
    where: Expression | None = setting(
        None,
        "Fit only the rows where this holds. It may use the observed time.",
        label="Only rows where",
        blank="all rows",
        rare=True,
    )
    strata: Names = setting(
        [],
        "Covariates within whose levels the rows are compared. They are no default terms.",
        label="Stratified by",
        rare=True,
    )
    cluster: str | None = setting(
        None, "A covariate whose levels are independent units, for robust errors.", label="Clustered by", rare=True
    )
    weights: Expression | None = setting(
        None, "Each row's weight. The errors are then robust.", label="Row weights", rare=True
    )
    propensity: dict[str, Any] | None = setting(
        None,
        'Weigh by the inverse chance of a treatment, as in { of = "treated", terms = ["age", "sex"] }.',
        label="Propensity weights",
        rare=True,
    )
    cause: str | None = setting(
        None, "Take this competing cause as the event.", label="Cause analysed", blank="the main one"
    )
    entry: bool = setting(
        True, "false ignores entry times, as if everyone had been followed from time 0.", label="Uses entry times"
    )


class Propensity(Table):
    of: Expression = setting(
        REQUIRED,
        "The treatment, which has two values. Rows are weighted by the inverse of their chance of their own.",
        label="Propensity of",
        blank="no weighting",
        rare=True,
    )
    terms: list[Expression] | None = setting(
        None,
        "What it is regressed on. By default every other covariate.",
        label="Propensity terms",
        blank="every other",
    )


class Preparation(NamedTuple):
    """The steps, tied to one scenario's covariates."""

    where: Node | None = None
    strata: tuple[str, ...] = ()
    cluster: str | None = None
    weights: Node | None = None
    propensity: tuple[Term, ...] = ()  # the treatment, and then what it is regressed on
    cause: str | None = None
    ignores_entry: bool = False

    def features(self, of_data: Feature) -> Feature:
        """Of the rows that the model gets."""
        added = NO_FEATURES
        if self.strata:
            added |= Feature.STRATA
        if self.cluster:
            added |= Feature.CLUSTERS
        if self.weights or self.propensity:
            added |= Feature.WEIGHTS
        if self.ignores_entry:
            of_data &= ~Feature.ENTRY
        return of_data | added
