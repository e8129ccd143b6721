"""Distances along the manifold that the samples lie on (Fan and Yeung, section 3.2)."""

from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import as_samples, check_count
from facehull.errors import UsageError

MAX_SAMPLES = 20_000


def geodesic_distances(X: Any, n_neighbors: int = 8, *, epsilon: float | None = None) -> Matrix:
    """Shortest paths between all rows, over edges to the `n_neighbors` nearest, or to all closer than `epsilon`.

    The paper assumes that this graph is connected. Where it is not, its parts are joined by the shortest edges
    that do so, as a minimum spanning tree would, and every distance is finite.
    """
    from facehull.core.paths import all_shortest_paths

    samples = as_samples(X)
    check_count(n_neighbors, "n_neighbors")
    if epsilon is not None and not epsilon > 0:
        raise UsageError(f"epsilon must be positive, not {epsilon}")
    if len(samples) > MAX_SAMPLES:
        raise UsageError(f"all distances between {len(samples)} samples are too many; the limit is {MAX_SAMPLES}")
    distances = _euclidean_distances(samples)
    linked = _nearest(distances, n_neighbors) if epsilon is None else distances < epsilon
    return all_shortest_paths(distances, linked | linked.T)


def _euclidean_distances(samples: Matrix) -> Matrix:
    centred = samples - samples.mean(0)
    gram = centred @ centred.T
    norms = gram.diagonal().copy()
    gram *= -2
    gram += norms[:, None] + norms
    return np.sqrt(np.maximum(gram, 0, out=gram), out=gram).astype(np.float64, copy=False)


def _nearest(distances: Matrix, count: int) -> Indices:
    size = len(distances)
    if count >= size - 1:
        return np.ones((size, size), bool)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    np.fill_diagonal(distances, 0)
    linked = np.zeros((size, size), bool)
    np.put_along_axis(linked, nearest, True, axis=1)
    return linked
