"""Read one complete column as numbers or as levels."""

import re
from collections.abc import Collection
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from survtui import limits
from survtui.arrays import Array
from survtui.errors import InputError
from survtui.files.choices import option
from survtui.files.labels import label

if TYPE_CHECKING:
    from pandas import Series

_DRESSED_NUMBER = re.compile(r"[^\w]{0,3}[\d.,]*\d\s?\D{0,6}")  # 45%, (1.5), <0.1, $3, 12 kg
_FEW_LEVELS = 10
_GENOTYPE = re.compile(r"(([a-z])[/|]?\2 ?)+", re.IGNORECASE)  # Aa, A/a, AaBB


def is_number(cell: Any) -> bool:
    return isinstance(cell, float | Real | Decimal | np.bool_)


def is_meant_as_numbers(cells: Array, counts: Array) -> bool:
    """From a column's different cells and how often each occurs. Such a column is never read as levels."""
    plain = np.array([is_number(cell) for cell in cells], bool)
    dressed = sum(isinstance(cell, str) and bool(_DRESSED_NUMBER.fullmatch(cell)) for cell in cells[:1000])
    many_dressed = dressed > _FEW_LEVELS and 2 * (dressed + plain[:1000].sum()) > len(cells[:1000])
    return bool(2 * counts[plain].sum() >= counts.sum() or 2 * plain.sum() > len(cells) or many_dressed)


def numbers(column: "Series") -> Array:
    if column.dtype.kind not in "biuf":
        for row, cell in column.items():
            if not is_number(cell):
                if not any(is_number(each) or _DRESSED_NUMBER.fullmatch(str(each)) for each in column):
                    raise InputError(
                        f'column "{column.name}", row {row}: "{cell}" is not a number, and nor is any other of its '
                        "cells. Choose another column"
                    )
                raise InputError(
                    f'column "{column.name}", row {row}: "{cell}" is not a number. Correct it, or declare it as '
                    f"missing {option('missing', str(cell))}, or read a covariate as levels {option('categorical')}"
                )
    values = column.to_numpy(dtype=float)
    if not np.isfinite(values).all():
        raise InputError(f'column "{column.name}", row {column.index[np.isinf(values)][0]}: infinite value')
    return values


def levels_and_codes(column: "Series", force: bool, notices: list[str]) -> tuple[tuple[str, ...], Array] | None:
    """The levels of a categorical column and each row's code, or None for a numeric column."""
    if column.dtype.kind in "biufc" and not force:
        return None
    is_ordered = column.dtype.name == "category"
    codes, cells = column.factorize(sort=is_ordered)
    if not (is_ordered or force) and is_meant_as_numbers(cells.to_numpy(), np.bincount(codes)):
        return None
    labels = [label(cell) for cell in cells]
    keys = labels
    if not _case_matters(labels):
        keys = [text.casefold() for text in labels]
    order = list(range(len(cells)))
    if not is_ordered:
        order.sort(key=lambda index: _sort_key(cells[index], keys[index]))
    levels: dict[str, str] = {}
    for index in order:
        levels.setdefault(keys[index], labels[index])
    if len(levels) > limits.LEVELS:
        raise InputError(f'column "{column.name}" has {len(levels):,} levels; the limit is {limits.LEVELS}')
    if len(levels) < len(cells):
        notices.append(f'In column "{column.name}", levels that differ only in letter case are taken as one.')
    position = {key: code for code, key in enumerate(levels, 1)}
    return tuple(levels.values()), np.array([position[key] for key in keys], float)[codes]


def group_codes(column: "Series") -> Array:
    """Whole numbers from 0 that are equal where the cells are. Unlike levels, there may be any number of them."""
    return np.asarray(column.factorize()[0], np.int64)


def _sort_key(cell: Any, key: str) -> tuple[Any, ...]:
    if is_number(cell):
        return 0, cell
    return 1, key.casefold(), key


def _case_matters(labels: Collection[str]) -> bool:
    """It does among genotypes, and among short codes that have nothing else to tell them apart, such as A and a."""
    genotypes = [text for text in labels if _GENOTYPE.fullmatch(text)]
    if 2 * len(genotypes) > len(labels) and not all(text.isupper() or text.islower() for text in genotypes):
        return True
    if any(re.fullmatch("[a-z][A-Z]", text) for text in labels):
        return True
    folded = {text.casefold() for text in labels}
    return len(folded) == 1 and len(folded.pop()) <= 2
