"""From covariates to a model's design matrix."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from survtui.arrays import Array
from survtui.core.caching import once
from survtui.core.expressions import Node, evaluator
from survtui.core.features import NO_FEATURES, Feature
from survtui.core.jumps import OBSERVED_TIME, TIME, jumps_early, jumps_in

# Each covariate's levels, the reference first, or None for a number.
Variables: TypeAlias = dict[str, tuple[str, ...] | None]


def positions_of(names: Iterable[str]) -> dict[str, int]:
    """Each covariate's row in a matrix of covariates x rows."""
    return {name: position for position, name in enumerate(names)}


class Formula:
    """An expression over a matrix of covariates x rows, or over a batch of them."""

    def __init__(self, node: Node, positions: Mapping[str, int]) -> None:
        self._evaluate = evaluator(node)
        self._inputs = [(name, positions[name]) for name in node.names() if name in positions]

    def __call__(self, values: Array, **others: Any) -> Any:
        """A single number if the expression names no covariate. A covariate hides any of `others` with its name."""
        return self._evaluate(others | {name: values[..., position, :] for name, position in self._inputs})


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


def changes_of(terms: Iterable[Term]) -> Feature:
    """How the terms depend on the time t."""
    features = NO_FEATURES
    for term in terms:
        if TIME in term.expression.names():
            features |= Feature.CHANGING
            if jumps_in(term.expression) is None:
                features |= Feature.SMOOTH
    return features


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

    def __init__(self, terms: Sequence[Term], variables: Variables) -> None:
        self.terms = tuple(terms)
        self.columns = columns_of(terms)
        self.starts = np.cumsum([0, *(len(term.columns()) for term in terms)])  # each term's first column, and the end
        self.categorical = [(index, term) for index, term in enumerate(terms) if term.levels]
        self._positions = positions_of(variables)
        names = [term.expression.value for term in terms]
        self._is_every_covariate = bool(names) and names == list(variables) and not self.categorical
        self._formulas = []
        if not self._is_every_covariate:
            self._formulas = [Formula(term.expression, self._positions) for term in terms]
        self._time_names = [name for name in (TIME, OBSERVED_TIME) if name not in variables]
        self._changing = []
        if self._formulas and TIME not in variables:
            self._changing = [term.expression for term in terms if TIME in term.expression.names()]
        self.changes_with_time = bool(self._changing)

    @once
    def jumps(self) -> list[Formula] | None:
        """The times at which a row's terms change. None if some change smoothly."""
        found = jumps_in(Node("call", "terms", tuple(self._changing)))
        return None if found is None else [Formula(jump, self._positions) for jump in found]

    @once
    def jumps_early(self) -> bool:
        return any(map(jumps_early, self._changing))

    def jump_times(self, values: Array, time: Array) -> Array:
        """Jumps x rows."""
        jumps = self.jumps or []
        result = np.empty((len(jumps), len(time)))
        for row, jump in zip(result, jumps):
            row[:] = jump(values, time=time, t=time)
        return result

    @classmethod
    def of_all(cls, variables: Variables) -> "Design":
        return cls(plain_terms(variables), variables)

    def matrix(self, values: Array, time: Array | None = None, t: Array | None = None) -> Array:
        """Columns x rows, or a batch of such matrices. Terms that change are taken at `t`, or the observed `time`."""
        if self._is_every_covariate:
            return values
        x = np.empty((*values.shape[:-2], len(self.columns), values.shape[-1]))
        if t is None:
            t = time
        for term, formula, start in zip(self.terms, self._formulas, self.starts.tolist()):
            if term.levels:
                codes = np.arange(2, len(term.levels) + 1)
                x[..., start : start + len(codes), :] = formula(values)[..., None, :] == codes[:, None]
            else:
                x[..., start, :] = formula(values, time=time, t=t)
        return x

    def covariates_behind(self, terms: Iterable[int]) -> frozenset[str]:
        """The covariates that the terms at these positions are made of."""
        names = frozenset(name for index in terms for name in self.terms[index].expression.names())
        return names.difference(self._time_names)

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
