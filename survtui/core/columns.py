"""The numbers that a run keeps of each replicate, and those that it reports."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple


class Kind(StrEnum):
    """What a column holds. Nothing is ever told from a name, because plugins choose their own."""

    CENSORED = "censored"  # the share of the rows
    METRIC = "metric"  # with `versus`, the difference between two methods
    ESTIMATE = "estimate"  # `stat` is a field of an Estimate
    STOP = "stop"  # `stat` is a field of Stops
    SELECTION = "selection"  # whether a term is kept. Without `term`, only whether the fit succeeded
    DELONG = "delong"  # the test of two methods' ROC areas
    MEASURE = "measure"  # of all the replicates' estimates together, as bias is


class Column(NamedTuple):
    """One number of a replicate, or one row of the summary."""

    kind: Kind
    method: str = ""
    versus: str = ""
    term: str = ""
    stat: str = ""
    look: int = 0  # of a trial, counting from 1, for a measure that each look has

    @property
    def full_stat(self) -> str:
        return f"{self.stat}_{self.look}" if self.look else self.stat

    @property
    def labels(self) -> tuple[str, str, str, str]:
        """How the CSV files name it."""
        return self.method, self.versus, self.term, self.full_stat

    def sides(self) -> tuple["Column", "Column"]:
        """The two methods' own columns behind a comparison."""
        return self._replace(versus=""), self._replace(method=self.versus, versus="")


LABELS = ("method", "versus", "term", "stat")
CENSORED = Column(Kind.CENSORED, stat="censored")


def selection_of(method: str, term: str = "") -> Column:
    return Column(Kind.SELECTION, method, term=term, stat="selected")


@dataclass(frozen=True)
class Layout:
    """What is kept of each replicate of a scenario: a number for each column, and a bit for each selectable term."""

    columns: tuple[Column, ...]
    selections: tuple[tuple[str, tuple[str, ...]], ...]  # each selecting method, and its terms

    def __hash__(self) -> int:
        return hash(self.columns)  # the selections may hold many thousand names

    @cached_property
    def position(self) -> dict[Column, int]:
        return {column: index for index, column in enumerate(self.columns)}

    @cached_property
    def first_bit(self) -> dict[str, int]:
        """Where each selecting method's terms start among the bits."""
        starts, bit = {}, 0
        for method, terms in self.selections:
            starts[method] = bit
            bit += len(terms)
        return starts

    @cached_property
    def selection_bytes(self) -> int:
        bits = sum(len(terms) for _, terms in self.selections)
        return (bits + 7) // 8

    def of_kind(self, kind: Kind) -> list[Column]:
        return [column for column in self.columns if column.kind is kind]
