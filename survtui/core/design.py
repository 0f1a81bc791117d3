"""From covariates to a model's design matrix."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from survtui.arrays import Array
from survtui.core.expressions import Node, evaluator
from survtui.errors import Failure

# Each covariate's levels, the reference first, or None for a number.
Variables: TypeAlias = dict[str, tuple[str, ...] | None]


class Formula:
    """An expression over the rows of a covariate matrix."""

    def __init__(self, node: Node, positions: Mapping[str, int]) -> None:
        self._evaluate = evaluator(node)
        self._inputs = [(name, positions[name]) for name in node.names() if name in positions]

    def __call__(self, values: Array, **others: Array) -> Any:
        """A single number if the expression names no covariate."""
        return self._evaluate({name: values[position] for name, position in self._inputs} | others)


class Term(NamedTuple):
    """One input of a model: a covariate, or an expression of covariates."""

    name: str
    expression: Node
    levels: tuple[str, ...] | None = None

    def columns(self) -> list[str]:
        return [f"{self.name}[{level}]" for level in self.levels[1:]] if self.levels else [self.name]


class Design:
    """A categorical term becomes one indicator for each level after its first."""

    def __init__(self, terms: Sequence[Term], variables: Variables) -> None:
        self.terms = tuple(terms)
        self.columns = [column for term in terms for column in term.columns()]
        widths = [len(term.levels) - 1 if term.levels else 1 for term in terms]
        self.starts = np.concatenate([[0], np.cumsum(widths, dtype=np.int64)])
        self.categorical = [(index, term) for index, term in enumerate(terms) if term.levels]
        self._positions = {name: row for row, name in enumerate(variables)}
        plain = not self.categorical and [term.expression.value for term in terms] == list(variables)
        self._formulas = None if plain else [Formula(term.expression, self._positions) for term in terms]

    @classmethod
    def of_all(cls, variables: Variables) -> "Design":
        return cls([Term(name, Node("name", name), levels) for name, levels in variables.items()], variables)

    def matrix(self, values: Array) -> Array:
        if self._formulas is None:
            return values
        x = np.empty((len(self.columns), values.shape[1]))
        for term, formula, start in zip(self.terms, self._formulas, self.starts.tolist()):
            if term.levels:
                x[start : start + len(term.levels) - 1] = formula(values) == np.c_[2 : len(term.levels) + 1]
            else:
                x[start] = formula(values)
        return x

    def covariates_behind(self, terms: Sequence[int]) -> frozenset[str]:
        return frozenset(name for index in terms for name in self.terms[index].expression.names())

    def require_seen_levels(self, train: Array, test: Array, terms: Sequence[int] | None) -> None:
        """A level that the training rows lack has no coefficient, so its test rows cannot be scored."""
        for index, term in self.categorical:
            if terms is None or index in terms:
                row, levels = self._positions[term.name], term.levels or ()
                seen = np.bincount(train[row].astype(int), minlength=len(levels) + 1) > 0
                unseen = test[row][~seen[test[row].astype(int)]]
                if len(unseen):
                    level = levels[int(unseen.min()) - 1]
                    raise Failure("unseen_level", f'{term.name} has the level "{level}" only in the test rows')
