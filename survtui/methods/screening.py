"""Which columns are worth a closer look in the search for the best subset, from one pass over the data."""

import numpy as np

from survtui.arrays import Array

_PAIRS = 3
_ALL_PAIRS_COLUMNS = 250  # past this, a column's partner is looked for only next to it
_PARTNER_CORRELATION = 0.4


class Screen:
    """`x` is standardised. Single precision is enough to rank by, and halves the time."""

    def __init__(self, x: Array) -> None:
        self._x, self._rows = x.astype(np.float32), x.shape[1] - 1
        self._correlations: dict[int, Array] = {}
        columns = np.arange(len(x))
        if 1 < len(x) <= _ALL_PAIRS_COLUMNS:
            matrix = self._x @ self._x.T / self._rows
            self._correlations = dict(enumerate(matrix))
            partners = abs(matrix - np.diag(matrix.diagonal())).argmax(axis=1)
            links = matrix[columns, partners] * ((partners[partners] != columns) | (columns < partners))  # each once
        else:
            partners = columns[1:]
            links = np.vecdot(self._x[:-1], self._x[1:]) / self._rows
        first = np.flatnonzero((abs(links) > _PARTNER_CORRELATION) & (abs(links) < 0.9999))
        self._pairs = np.stack([first, partners[first]], axis=1)
        self._links = links[first]

    def promise(self, residual: Array, active: list[int]) -> tuple[Array, Array]:
        """Each column's promise given the active ones, and the correlated pairs that promise most together.

        A promise is the squared gradient over the share of the variance that the active columns leave.
        The division lifts a column that is nearly a copy of an active one, which the gradient alone hides.
        """
        if new := [column for column in active if column not in self._correlations]:
            rows = self._x[new] / self._rows
            self._correlations.update(
                zip(new, (self._x @ rows.T).T if len(new) > 2 else (self._x @ row for row in rows))
            )
        gradient = (self._x @ residual.astype(np.float32)).astype(float)
        promise = gradient**2
        if active:
            cross = np.array([self._correlations[column] for column in active], float)
            explained = (np.linalg.inv(cross[:, active] + 1e-5 * np.eye(len(active))) @ cross * cross).sum(axis=0)
            promise /= np.maximum(1 - explained, 1e-4)
        if not len(self._pairs):
            return promise, self._pairs
        first, second = gradient[self._pairs.T]
        together = (first**2 + second**2 - 2 * self._links * first * second) / (1 - self._links**2)
        return promise, self._pairs[np.argsort(-together)[:_PAIRS]]
