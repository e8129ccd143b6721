"""Wolfe's minimum-norm-point method (1976), as the kernel behind `project_onto_hull`.

The "corral" is the set of archetypes that have weight. With p = u - x for each of them, the point of their affine
hull nearest to x has weights proportional to (P'P + 11')^-1 1, and a Cholesky factor of that matrix is kept up to date.
Everything is read from the archetypes' Gram matrix, so a step costs the same in any dimension.
"""

import numpy as np
from numba import njit

from facehull.arrays import Indices, Matrix

OPTIMALITY = 1e-12
"""An archetype enters only if it improves the objective's slope by this much, on data of unit scale."""
INDEPENDENCE = 1e-14
SHORTLIST = 96

_FAST = {"reassoc", "contract", "nsz", "arcp"}
kernel = njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
inlined = njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy", inline="always")


@kernel
def solve_rows(
    gram: Matrix, rough_gram: Matrix, products: Matrix, norms: Matrix, members: Indices, weights: Matrix, sizes: Indices
) -> None:
    """Project each sample, given its products with the archetypes and its squared norm.

    Pricing every archetype is the dear step, so the exact method runs on a shortlist of promising ones, and all of
    them are priced (in single precision, with a margin for its error) only to refill the list or to prove the optimum.
    """
    count, capacity = len(gram), members.shape[1]
    half_norms = np.diag(gram).astype(np.float32) / np.float32(2)
    room = min(count, capacity + SHORTLIST)
    factor, solved = np.empty((capacity + 1, capacity + 1)), np.empty((3, capacity + 1))
    columns, listed_products, slopes = np.empty((capacity + 1, room)), np.empty(room), np.empty(room)
    rough, listed = np.empty(count, np.float32), np.empty(room, np.int32)
    corral, weight = np.empty(capacity + 1, np.int32), np.empty(capacity + 1)
    candidates = np.empty(count + 1, np.int32)
    for row in range(len(products)):
        product, norm = products[row], norms[row]
        for j in range(count):
            rough[j] = half_norms[j] - np.float32(product[j])
        corral[0], weight[0] = _least(rough, count), 1.0
        _enter(gram, product, norm, corral, 0, factor, solved)
        size, margin = 1, 3e-7 * (1 + np.sqrt(norm))
        for _ in range(10 * count + 100):
            level = _level(gram, product, corral, weight, size)
            _price_roughly(rough_gram, product, corral, weight, size, rough)
            length = _shortlist(rough, level + margin * (size + 2), corral, size, candidates, listed)
            if length == 0:
                break
            for j in range(size):
                listed[length + j] = corral[j]
            length += size
            for j in range(length):
                listed_products[j] = product[listed[j]]
            shortlist = listed, listed_products, columns, slopes
            size, steps = _descend(gram, product, norm, shortlist, length, corral, weight, size, factor, solved)
            if steps == 0:
                # The list may have been cut among archetypes that single precision cannot tell apart.
                corral[size] = _steepest(gram, product, corral, weight, size, rough, level + margin * (size + 2), level)
                has_room = corral[size] >= 0 and size < capacity
                if not (has_room and _enter(gram, product, norm, corral, size, factor, solved)):
                    break
                weight[size] = 0.0
                size = _settle(corral, weight, size + 1, factor, solved, columns, 0)
        sizes[row] = size
        for j in range(size):
            members[row, j], weights[row, j] = corral[j], weight[j]


@kernel
def _descend(
    gram: Matrix,
    product: Matrix,
    norm: float,
    shortlist: tuple[Indices, Matrix, Matrix, Matrix],
    length: int,
    corral: Indices,
    weight: Matrix,
    size: int,
    factor: Matrix,
    solved: Matrix,
) -> tuple[int, int]:
    """Wolfe's major cycles, until no listed archetype improves the fit. Gives the corral's size and the steps taken."""
    listed, listed_products, columns, slopes = shortlist
    for i in range(size):
        _gather(gram[corral[i]], listed, length, columns[i])
    for steps in range(4 * length + 20):
        for j in range(length):
            slopes[j] = -listed_products[j]
        _accumulate(columns, weight, size, length, slopes)
        best = _least(slopes, length)
        # At an affine minimum all members have the same slope, so the first speaks for them.
        level = _level(gram, product, corral, weight, size)
        corral[size], weight[size] = listed[best], 0.0
        if slopes[best] >= level - OPTIMALITY or size + 1 == len(corral):
            return size, steps
        if not _enter(gram, product, norm, corral, size, factor, solved):
            return size, steps
        _gather(gram[corral[size]], listed, length, columns[size])
        size = _settle(corral, weight, size + 1, factor, solved, columns, length)
    return size, 1


@kernel
def _enter(
    gram: Matrix, product: Matrix, norm: float, corral: Indices, size: int, factor: Matrix, solved: Matrix
) -> bool:
    """Extend the factor by `corral[size]`, unless that archetype lies in the corral's affine hull."""
    new = corral[size]
    base = norm + 1.0 - product[new]
    diagonal = gram[new, new] - product[new] + base
    remainder, ones = diagonal, 1.0
    for i in range(size):
        value = gram[new, corral[i]] - product[corral[i]] + base
        for j in range(i):
            value -= factor[i, j] * factor[size, j]
        value *= solved[2, i]
        factor[size, i] = value
        remainder -= value * value
        ones -= value * solved[0, i]
    if remainder <= INDEPENDENCE * diagonal:
        return False
    factor[size, size] = np.sqrt(remainder)
    solved[2, size] = 1.0 / factor[size, size]
    solved[0, size] = ones * solved[2, size]
    return True


@kernel
def _settle(
    corral: Indices, weight: Matrix, size: int, factor: Matrix, solved: Matrix, columns: Matrix, length: int
) -> int:
    """Wolfe's minor cycles: walk towards the affine minimum, dropping each archetype whose weight reaches zero.

    The rows of `solved` hold L^-1 1, the affine weights, and the reciprocals of the factor's diagonal.
    """
    while True:
        total = 0.0
        for i in range(size):
            solved[1, i] = solved[0, i]
        for i in range(size - 1, -1, -1):
            value = solved[1, i] * solved[2, i]
            solved[1, i] = value
            total += value
            for j in range(i):
                solved[1, j] -= factor[i, j] * value
        step, leaving, share = 2.0, -1, 1.0 / total
        for i in range(size):
            solved[1, i] *= share
            if solved[1, i] <= 1e-13:
                reach = min(weight[i] / max(weight[i] - solved[1, i], 1e-300), 1.0)
                if reach < step:
                    step, leaving = reach, i
        if leaving < 0:
            for i in range(size):
                weight[i] = solved[1, i]
            return size
        for i in range(size):
            weight[i] = max(weight[i] + step * (solved[1, i] - weight[i]), 0.0)
        size -= 1
        for i in range(leaving, size):
            corral[i], weight[i] = corral[i + 1], weight[i + 1]
            for j in range(length):
                columns[i, j] = columns[i + 1, j]
            for j in range(i + 2):
                factor[i, j] = factor[i + 1, j]
        for i in range(leaving, size):  # Givens rotations make the factor triangular again.
            radius = np.sqrt(factor[i, i] ** 2 + factor[i, i + 1] ** 2)
            solved[2, i] = 1.0 / radius
            cosine, sine = factor[i, i] * solved[2, i], factor[i, i + 1] * solved[2, i]
            for j in range(i, size):
                left, right = factor[j, i], factor[j, i + 1]
                factor[j, i], factor[j, i + 1] = cosine * left + sine * right, cosine * right - sine * left
            left, right = solved[0, i], solved[0, i + 1]
            solved[0, i], solved[0, i + 1] = cosine * left + sine * right, cosine * right - sine * left


@kernel
def _shortlist(rough: Matrix, bar: float, corral: Indices, size: int, candidates: Indices, listed: Indices) -> int:
    """List the archetypes outside the corral whose slope is under `bar`, or roughly the steepest SHORTLIST of them."""
    for i in range(size):
        rough[corral[i]] = np.inf
    count = len(rough)
    limit, floor = np.float32(bar), rough[_least(rough, count)]
    if not floor < limit:
        return 0
    room = min(SHORTLIST, len(listed) - size)
    if _count_under(rough, limit) > room:
        for _ in range(12):
            middle = (floor + limit) / np.float32(2)
            under = _count_under(rough, middle)
            if under < room // 2:
                floor = middle
            else:
                limit = middle
                if under <= room:
                    break
    length = 0
    for j in range(count):
        candidates[length] = j
        length += rough[j] < limit
    length = min(length, room)
    for j in range(length):
        listed[j] = candidates[j]
    return length


@kernel
def _steepest(
    gram: Matrix, product: Matrix, corral: Indices, weight: Matrix, size: int, rough: Matrix, bar: float, level: float
) -> int:
    """Price exactly all that single precision could not rule out. Gives the best improving archetype, or -1."""
    best, least = -1, level - OPTIMALITY
    for j in range(len(rough)):
        if rough[j] < bar:
            slope = -product[j]
            for i in range(size):
                slope += weight[i] * gram[corral[i], j]
            if slope < least:
                best, least = j, slope
    return best


@inlined
def _level(gram: Matrix, product: Matrix, corral: Indices, weight: Matrix, size: int) -> float:
    level = -product[corral[0]]
    for i in range(size):
        level += weight[i] * gram[corral[0], corral[i]]
    return level


@kernel
def _price_roughly(gram: Matrix, product: Matrix, corral: Indices, weight: Matrix, size: int, slopes: Matrix) -> None:
    for j in range(len(slopes)):
        slopes[j] = -np.float32(product[j])
    for i in range(0, size - 3, 4):
        a, b, c, d = gram[corral[i]], gram[corral[i + 1]], gram[corral[i + 2]], gram[corral[i + 3]]
        p, q = np.float32(weight[i]), np.float32(weight[i + 1])
        r, s = np.float32(weight[i + 2]), np.float32(weight[i + 3])
        for j in range(len(slopes)):
            slopes[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
    for i in range(size - size % 4, size):
        a, p = gram[corral[i]], np.float32(weight[i])
        for j in range(len(slopes)):
            slopes[j] += p * a[j]


@inlined
def _accumulate(columns: Matrix, weight: Matrix, size: int, length: int, slopes: Matrix) -> None:
    for i in range(0, size - 3, 4):
        p, q, r, s = weight[i], weight[i + 1], weight[i + 2], weight[i + 3]
        for j in range(length):
            slopes[j] += p * columns[i, j] + q * columns[i + 1, j] + r * columns[i + 2, j] + s * columns[i + 3, j]
    for i in range(size - size % 4, size):
        p = weight[i]
        for j in range(length):
            slopes[j] += p * columns[i, j]


@inlined
def _gather(source: Matrix, listed: Indices, length: int, target: Matrix) -> None:
    for j in range(length):
        target[j] = source[np.uint32(listed[j])]


@inlined
def _count_under(values: Matrix, limit: float) -> int:
    under = np.int32(0)
    for j in range(len(values)):
        under = np.int32(under + np.int32(values[j] < limit))
    return int(under)


@inlined
def _least(values: Matrix, length: int) -> int:
    best, least = 0, values[0]
    for j in range(1, length):
        if values[j] < least:
            best, least = j, values[j]
    return best
