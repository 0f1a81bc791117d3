"""Random numbers for a batch. Each replicate has its own stream, so the batch's size changes no draw."""

from collections.abc import Sequence

import numpy as np

from survtui.arrays import Array


class Draws:
    """The first axis of every array is the replicate."""

    def __init__(self, generators: Sequence[np.random.Generator]) -> None:
        self._generators = generators

    def __len__(self) -> int:
        return len(self._generators)

    def part(self, start: int, count: int = 1) -> "Draws":
        """Some of the replicates, whose streams go on from where they are."""
        return Draws(self._generators[start : start + count])

    def fill_uniform(self, out: Array) -> Array:
        for generator, own in zip(self._generators, out):
            generator.random(out=own)
        return out

    def fill_normal(self, out: Array) -> Array:
        for generator, own in zip(self._generators, out):
            generator.standard_normal(out=own)
        return out

    def uniform(self, rows: int) -> Array:
        return self.fill_uniform(np.empty((len(self), rows)))

    def normal(self, rows: int) -> Array:
        return self.fill_normal(np.empty((len(self), rows)))

    def exponential(self, rows: int) -> Array:
        out = np.empty((len(self), rows))
        for generator, own in zip(self._generators, out):
            generator.standard_exponential(out=own)
        return out

    def gamma(self, shape: float, rows: int) -> Array:
        return np.array([generator.standard_gamma(shape, rows) for generator in self._generators])

    def integers(self, below: int, rows: int) -> Array:
        return np.array([generator.integers(below, size=rows) for generator in self._generators])
