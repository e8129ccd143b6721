"""Choosing the archetypes whose hull encloses the data (Xiong et al., Algorithm 1), and its two rivals."""

from typing import Any

import numpy as np
from numba import njit

from facehull.arrays import Indices, Matrix
from facehull.core.samples import as_samples, check_count, squared_distances
from facehull.errors import check_choice

SELECTORS = ("seek", "random", "kmedoids")
MEDOID_SAMPLE = 6000


def seek_archetypes(X: Any, m: int, *, seed: int | None = 0) -> Indices:
    """The rows chosen by simplex volume maximisation, in the order found.

    Unlike the printed algorithm, this never takes a row twice, and takes a copy of a chosen row only when nothing else
    is left.
    """
    samples = as_samples(X)
    m = check_count(m, "the number of archetypes", len(samples))
    return _seek(np.ascontiguousarray(samples.T), m, int(np.random.default_rng(seed).integers(len(samples))))


def choose_archetypes(X: Any, m: int, selector: str = "seek", *, seed: int | None = 0) -> Indices:
    """Row numbers of `m` archetypes, by any of the three selectors of the paper's table 1."""
    check_choice("selector", selector, SELECTORS)
    if selector == "seek":
        return seek_archetypes(X, m, seed=seed)
    samples = as_samples(X)
    m = check_count(m, "the number of archetypes", len(samples))
    shuffled = np.random.default_rng(seed).permutation(len(samples))
    if selector == "random" or m == len(samples):
        return shuffled[:m]
    import kmedoids

    pool = shuffled[: max(MEDOID_SAMPLE, 2 * m)]
    centred = (samples[pool] - samples.mean(0)).astype(np.float32)
    distances = np.sqrt(squared_distances(centred, centred))
    np.fill_diagonal(distances, 0)
    return pool[kmedoids.fasterpam(distances, np.arange(m, dtype=np.uintp), n_cpu=1).medoids.astype(np.intp)]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _seek(columns: Matrix, m: int, start: int) -> Indices:
    size = columns.shape[1]
    distances = np.empty(size)
    first, second, third = np.zeros(size), np.zeros(size), np.zeros(size)
    taken, copied = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    chosen = np.empty(m, np.int64)
    _distances_from(columns, start, distances)
    chosen[0] = distances.argmax()
    reach = 0.0
    for k in range(1, m):
        taken[chosen[k - 1]] = True
        _distances_from(columns, chosen[k - 1], distances)
        for i in range(size):
            third[i] += distances[i] * first[i]
            first[i] += distances[i]
            second[i] += distances[i] ** 2
            copied[i] |= distances[i] == 0
            reach = max(reach, distances[i])
        best, largest = -1, -np.inf
        for i in range(size):
            volume = reach * first[i] - (k - 1) / 2 * second[i] + third[i]
            if volume > largest and not copied[i]:
                best, largest = i, volume
        chosen[k] = best if best >= 0 else taken.argmin()
    return chosen


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _distances_from(columns: Matrix, origin: int, distances: Matrix) -> None:
    """In double precision whatever the data's type, since near ties decide the whole sequence that follows."""
    for start in range(0, len(distances), 1024):
        part = distances[start : start + 1024]
        part[:] = 0.0
        for axis in range(len(columns)):
            values, centre = columns[axis, start : start + 1024], np.float64(columns[axis, origin])
            for i in range(len(part)):
                part[i] += (values[i] - centre) ** 2
        for i in range(len(part)):
            part[i] = np.sqrt(part[i])
