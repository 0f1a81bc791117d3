"""Linear algebra for few long rows, where calling BLAS costs more than the arithmetic.

Loops take four rows at a time, to load each element once for four products. A short last group
takes two, or repeats its last row.
"""

import math

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import inner, kernel

_BLOCK = 1024


@inner
def copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inner
def dot(a: Array, b: Array) -> float:
    total = a.dtype.type(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inner
def combine(x: Array, weights: Array, out: Array) -> None:
    """out = weights @ x, for one row or more."""
    last, zero = len(x) - 1, x.dtype.type(0)
    for j in range(0, len(x), 4):
        x0, x1, x2, x3 = x[j], x[min(j + 1, last)], x[min(j + 2, last)], x[min(j + 3, last)]
        w0 = weights[j]
        w1 = weights[j + 1] if j + 1 <= last else zero
        w2 = weights[j + 2] if j + 2 <= last else zero
        w3 = weights[j + 3] if j + 3 <= last else zero
        if j == 0:
            for i in range(len(out)):
                out[i] = w0 * x0[i] + w1 * x1[i] + w2 * x2[i] + w3 * x3[i]
        elif j + 2 > last:
            for i in range(len(out)):
                out[i] += w0 * x0[i] + w1 * x1[i]
        else:
            for i in range(len(out)):
                out[i] += w0 * x0[i] + w1 * x1[i] + w2 * x2[i] + w3 * x3[i]


@inner
def add_products(x: Array, start: int, vector: Array, out: Array) -> None:
    """out += x[:, start : start + len(vector)] @ vector"""
    last = len(x) - 1
    for j in range(0, len(x), 4):
        x0, x1 = x[j][start:], x[min(j + 1, last)][start:]
        x2, x3 = x[min(j + 2, last)][start:], x[min(j + 3, last)][start:]
        s0 = s1 = s2 = s3 = x.dtype.type(0)
        if j + 2 > last:
            for i in range(len(vector)):
                s0, s1 = s0 + x0[i] * vector[i], s1 + x1[i] * vector[i]
        else:
            for i in range(len(vector)):
                s0, s1 = s0 + x0[i] * vector[i], s1 + x1[i] * vector[i]
                s2, s3 = s2 + x2[i] * vector[i], s3 + x3[i] * vector[i]
        out[j] += s0
        if j + 1 <= last:
            out[j + 1] += s1
        if j + 2 <= last:
            out[j + 2] += s2
        if j + 3 <= last:
            out[j + 3] += s3


@inner
def add_gram(x: Array, weights: Array, scratch: Array, out: Array) -> None:
    """Add x diag(weights) x' to the lower triangle of out."""
    for start in range(0, len(weights), _BLOCK):
        block = weights[start : start + _BLOCK]
        weighted = scratch[: len(block)]
        for j in range(len(x)):
            row = x[j][start:]
            for i in range(len(block)):
                weighted[i] = block[i] * row[i]
            add_products(x[: j + 1], start, weighted, out[j])


@inner
def prefix_sums(x: Array, out: Array) -> None:
    last = len(x) - 1
    for j in range(0, len(x), 4):
        j1, j2, j3 = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        x0, x1, x2, x3, out0, out1, out2, out3 = x[j], x[j1], x[j2], x[j3], out[j], out[j1], out[j2], out[j3]
        s0 = s1 = s2 = s3 = 0.0
        for i in range(x.shape[1]):
            s0, s1, s2, s3 = s0 + x0[i], s1 + x1[i], s2 + x2[i], s3 + x3[i]
            out0[i], out1[i], out2[i], out3[i] = s0, s1, s2, s3


@inner
def cholesky(matrix: Array, free: Array, ridge: float, floor: float, factor: Array) -> int:
    """Factor the free rows of a lower triangle. Returns the first whose pivot is not above floor, or -1."""
    for j in range(len(matrix)):
        for k in range(j + 1):
            if not (free[j] and free[k]):
                factor[j, k] = 1.0 if j == k else 0.0
                continue
            rest = matrix[j, k] - dot(factor[j][:k], factor[k][:k])
            if k < j:
                factor[j, k] = rest / factor[k, k]
            elif rest + ridge > floor:
                factor[j, j] = math.sqrt(rest + ridge)
            else:
                return j
    return -1


@inner
def solve(factor: Array, free: Array, vector: Array) -> None:
    """Solve in place. Entries that are not free become 0."""
    for j in range(len(vector)):
        vector[j] = (vector[j] - dot(factor[j][:j], vector[:j])) / factor[j, j] if free[j] else 0.0
    for j in range(len(vector) - 1, -1, -1):
        vector[j] /= factor[j, j]
        solved = vector[j]
        for k in range(j):
            vector[k] -= factor[j, k] * solved


@kernel
def standardise(x: Array, order: Array, out: Array, centre: Array, spread: Array) -> None:
    """Reorder each row and give it mean 0 and variance 1. A constant row becomes zeros, with spread 1."""
    n = len(order)
    for j in range(len(x)):
        source, row = x[j], out[j]
        origin, total, size = source[0], 0.0, 0.0
        for i in range(n):  # measuring from a member keeps a constant row exactly constant
            total += source[i] - origin
            size += abs(source[i] - origin)
        mean, squares = origin + total / n, 0.0
        unit = n / size if size > 1e-15 * n * abs(origin) else 0.0
        for i in range(n):
            deviation = (source[i] - mean) * unit
            squares += deviation * deviation
        factor = unit / math.sqrt(squares / (n - 1)) if squares > 0 else 0.0
        for i in range(n):
            row[i] = (source[np.uint64(order[i])] - mean) * factor
        centre[j], spread[j] = mean, 1 / factor if factor else 1.0


def linear_predictor(x: Array, centre: Array, coefficients: Array) -> Array:
    """Equal rows get exactly equal values, which BLAS does not promise and concordance needs."""
    out = np.zeros(x.shape[1])  # made here, because returning an array from a kernel takes longer than filling it
    _add_effects(x, centre, coefficients, out)
    return out


@kernel
def _add_effects(x: Array, centre: Array, coefficients: Array, out: Array) -> None:
    for j in range(len(x)):
        row, shift, coefficient = x[j], centre[j], coefficients[j]
        if coefficient != 0:
            for i in range(len(out)):
                out[i] += (row[i] - shift) * coefficient
