"""From covariates to a model's design matrix."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from survtui.arrays import Array
from survtui.core.expressions import Node, evaluator

# Each covariate's levels, the reference first, or None for a number.
Variables: TypeAlias = dict[str, tuple[str, ...] | None]


class Formula:
    """An expression over a matrix of covariates x rows, or over a batch of them."""

    def __init__(self, node: Node, positions: Mapping[str, int]) -> None:
        self._evaluate = evaluator(node)
        self._inputs = [(name, positions[name]) for name in node.names() if name in positions]

    def __call__(self, values: Array, **others: Any) -> Any:
        """A single number if the expression names no covariate."""
        return self._evaluate({name: values[..., position, :] for name, position in self._inputs} | others)


class Term(NamedTuple):
    """One input of a model: a covariate, or an expression of covariates."""

    name: str
    expression: Node
    levels: tuple[str, ...] | None = None

    def columns(self) -> list[str]:
        """A categorical term has one indicator for each level after its first."""
        if self.levels:
            return [f"{self.name}[{level}]" for level in self.levels[1:]]
        return [self.name]


def plain_terms(variables: Variables) -> tuple[Term, ...]:
    """Every covariate as it is."""
    return tuple(Term(name, Node("name", name), levels) for name, levels in variables.items())


def columns_of(terms: Iterable[Term]) -> list[str]:
    return [column for term in terms for column in term.columns()]


def combined_codes(factors: list[Array]) -> Array:
    """Whole numbers from 0 that tell the combinations of the factors' values apart, in their sorted order."""
    codes = np.zeros(factors[0].shape, np.int64)
    for factor in factors:
        levels, own = np.unique(factor, return_inverse=True)
        codes = codes * len(levels) + own.reshape(factor.shape)
        if len(factors) > 2:  # the product of many counts could overflow
            codes = np.unique(codes, return_inverse=True)[1].reshape(factor.shape)
    return codes


class Design:
    """Some terms of some covariates."""

    def __init__(self, terms: Sequence[Term], variables: Variables, strata: Sequence[str] = ()) -> None:
        self.terms = tuple(terms)
        self.columns = columns_of(terms)
        self.starts = np.cumsum([0, *(len(term.columns()) for term in terms)])  # each term's first column, and the end
        self.categorical = [(index, term) for index, term in enumerate(terms) if term.levels]
        self._positions = {name: row for row, name in enumerate(variables)}
        self._strata = [self._positions[name] for name in strata]
        names = [term.expression.value for term in terms]
        self._is_every_covariate = bool(names) and names == list(variables) and not self.categorical
        self._formulas = []
        if not self._is_every_covariate:
            self._formulas = [Formula(term.expression, self._positions) for term in terms]

    @classmethod
    def of_all(cls, variables: Variables) -> "Design":
        return cls(plain_terms(variables), variables)

    def matrix(self, values: Array) -> Array:
        """Columns x rows, or a batch of such matrices."""
        if self._is_every_covariate:
            return values
        x = np.empty((*values.shape[:-2], len(self.columns), values.shape[-1]))
        for term, formula, start in zip(self.terms, self._formulas, self.starts.tolist()):
            if term.levels:
                codes = np.arange(2, len(term.levels) + 1)
                x[..., start : start + len(codes), :] = formula(values)[..., None, :] == codes[:, None]
            else:
                x[..., start, :] = formula(values)
        return x

    def stratum_of(self, values: Array) -> Array | None:
        """A number for each row, which is equal for rows in the same stratum."""
        if not self._strata:
            return None
        return combined_codes([values[..., position, :] for position in self._strata])

    def covariates_behind(self, terms: Iterable[int]) -> frozenset[str]:
        """The covariates that the terms at these positions are made of."""
        return frozenset(name for index in terms for name in self.terms[index].expression.names())

    def other_levels(self, column: int) -> list[int]:
        """The other columns of the term that this column belongs to."""
        term = int(np.searchsorted(self.starts, column, side="right")) - 1
        return [other for other in range(self.starts[term], self.starts[term + 1]) if other != column]

    def average_unseen_levels(self, x: Array, train: Array, test: Array) -> None:
        """A level that the training rows lack has no coefficient, so its test rows get the average effect.

        `x` is the matrix of the covariates `test`, and is changed in place.
        """
        for index, term in self.categorical:
            position, levels = self._positions[term.name], len(term.levels or ())
            shares = np.bincount(train[position].astype(int), minlength=levels + 1) / train.shape[1]
            is_unseen = shares[test[position].astype(int)] == 0
            if is_unseen.any():
                x[self.starts[index] : self.starts[index + 1], is_unseen] = shares[2:, None]
