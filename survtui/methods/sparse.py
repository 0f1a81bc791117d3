"""The sparse Cox model: the best subset of covariates, of a given or a chosen size."""

import math
from collections.abc import Iterator

import numpy as np

from survtui.core.fits import Context
from survtui.core.rows import Rows
from survtui.errors import UnfitData
from survtui.methods.best_subset import Subset, SubsetSearch
from survtui.methods.cox import CoxFit, shared_fit
from survtui.methods.folds import held_out_costs, training_parts
from survtui.methods.proportional import efron_weight
from survtui.study.method_settings import SparseCox

_PATIENCE = 3  # sizes tried past the best so far; two correlated covariates may only pay off together
_FOLDS = 5


class SparseFit(CoxFit):
    """The Cox model on one subset of the terms."""

    def __init__(self, train: Rows, ties: str, subset: Subset) -> None:
        super().__init__(train, efron_weight(ties), columns=subset.columns)
        self.kept_terms = subset.terms
        self._ties = ties

    def dense(self, train: Rows) -> CoxFit:
        return shared_fit(train, self._ties, 0)


def fit(train: Rows, settings: SparseCox, context: Context) -> SparseFit:
    train.data.require_events()
    efron = efron_weight(settings.ties)
    forced = []
    if settings.force:
        forced = [position for position, term in enumerate(train.design.terms) if term.name in settings.force]
    search = SubsetSearch(train, efron, forced)
    if settings.size is not None:
        if settings.size >= len(train):
            raise UnfitData("too_wide", f"size {settings.size} keeps more covariates than the rows can identify")
        best = search.best_of_size(settings.size, search.smallest)
    elif settings.criterion == "cv":
        best = search.best_of_size(_cross_validated_size(train, efron, forced), search.smallest)
    else:
        best = _best_by_criterion(train, search, extended=settings.criterion == "ebic")
    return SparseFit(train, settings.ties, best)


def _largest_size(train: Rows) -> int:
    """With fewer than two events for each covariate, the best subset has no finite fit to speak of."""
    return min(len(train.design.terms), train.data.events // 2, 500)


def _path(search: SubsetSearch, largest: int) -> Iterator[Subset]:
    subset = search.smallest
    yield subset
    for size in range(len(subset.terms) + 1, largest + 1):
        subset = search.best_of_size(size, subset)
        yield subset


def _lowest(costs: Iterator[float]) -> int:
    """The position of the lowest cost, reading no further than `_PATIENCE` past it."""
    best, lowest = 0, math.inf
    for position, cost in enumerate(costs):
        if cost < lowest:
            best, lowest = position, cost
        if position - best >= _PATIENCE:
            break
    return best


def _best_by_criterion(train: Rows, search: SubsetSearch, extended: bool) -> Subset:
    per_column = math.log(train.data.events)
    # The likelihood grows with the scale of the weights, and the evidence does not.
    weights = train.data.risk_sets.event
    evidence = weights.sum() / (weights @ weights)
    per_term = 2 * math.log(max(1, len(train.design.terms))) if extended else 0
    tried: list[Subset] = []

    def cost(subset: Subset) -> float:
        tried.append(subset)
        return -2 * evidence * subset.loglik + per_column * len(subset.columns) + per_term * len(subset.terms)

    return tried[_lowest(map(cost, _path(search, _largest_size(train))))]


def _cross_validated_size(train: Rows, efron: float, forced: list[int]) -> int:
    parts = list(training_parts(train, _FOLDS))

    def costs(part: Rows) -> Iterator[float]:
        for subset in _path(SubsetSearch(part, efron, forced), largest):
            yield held_out_costs(train, part, efron, subset.columns, subset.beta[None], np.array([subset.loglik]))[0]

    largest = min(map(_largest_size, parts))
    totals = (sum(of_size) for of_size in zip(*map(costs, parts)))
    return len(forced) + _lowest(totals)
