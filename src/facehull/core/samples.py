"""Checks and small operations on matrices of samples."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.errors import UsageError


def as_samples(values: Any, name: str = "X", *, allow_empty: bool = False) -> Matrix:
    """A finite, contiguous matrix of float32 (if it was that) or float64."""
    try:
        matrix = np.asarray(values)
        if matrix.dtype.kind == "c":
            raise TypeError("complex numbers are not supported")
        matrix = np.ascontiguousarray(matrix, np.float32 if matrix.dtype in (np.float16, np.float32) else np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must be a dense matrix of real numbers: {error}") from error
    if matrix.ndim != 2 or not matrix.shape[1] or not (len(matrix) or allow_empty):
        raise UsageError(f"{name} must be a non-empty matrix with one sample a row, not of shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise UsageError(f"{name} holds NaN or infinity; remove or fill those values first")
    return matrix


def check_count(count: int, name: str, most: int | None = None) -> int:
    if not isinstance(count, Integral) or count < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {count!r}")
    if most is not None and count > most:
        raise UsageError(f"{name} is {count}, but there are only n_samples={most} to choose from")
    return int(count)


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row scaled to length one; rows of zeros stay zero."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-20)


def squared_distances(first: Matrix, second: Matrix) -> Matrix:
    """All squared Euclidean distances through one matrix product. Centre the data first if it lies far from zero."""
    distances = first @ (-2 * second).T
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.maximum(distances, 0, out=distances)


def group_rows(labels: Indices) -> list[Indices]:
    """The row numbers that carry each distinct label, in the labels' sorted order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.unique(labels[order], return_index=True)[1][1:]) if len(order) else []


def group_means(samples: Matrix, labels: Indices) -> Matrix:
    return np.array([samples[rows].mean(0) for rows in group_rows(labels)])


def evenly_spaced(count: int, most: int) -> Indices:
    """At most `most` row numbers, spread over `count` rows."""
    return np.arange(count) if count <= most else np.linspace(0, count - 1, most).round().astype(np.intp)


def one_to_one(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Of pairs that come best first, those whose two sides are both still free."""
    firsts, seconds = dict[int, int](), set[int]()
    for first, second in pairs:
        if first not in firsts and second not in seconds:
            firsts[first] = second
            seconds.add(second)
    return firsts
