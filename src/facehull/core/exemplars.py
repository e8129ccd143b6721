"""Exemplars by agglomerative clustering on geodesic distances (Fan and Yeung, section 3.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.geodesic import geodesic_distances
from facehull.core.samples import as_samples, check_count, evenly_spaced, group_rows, squared_distances
from facehull.errors import check_choice

LINKAGES = ("single", "complete", "average", "mean")
"""The paper's d_min, d_max, d_avg and d_mean."""
MAX_CLUSTERED = 2000


@dataclass(frozen=True, eq=False)
class Exemplars:
    means: Matrix
    """The mean of each cluster."""
    nearest: Indices
    """For each cluster, the row of its member that lies nearest to its mean."""
    labels: Indices
    """The cluster of each row."""


def exemplar_count(frames: int) -> int:
    """Five exemplars for a clip of up to 250 frames, rising evenly to nine at 800, as in the paper."""
    return min(frames, round(float(np.interp(frames, (250, 800), (5, 9)))))


def extract_exemplars(
    X: Any, count: int | None = None, *, n_neighbors: int = 8, epsilon: float | None = None, linkage: str = "average"
) -> Exemplars:
    """Summarise the rows by at most `count` clusters; by default, as many as the paper takes for that many frames.

    Of more than 2,000 rows, 2,000 evenly spaced ones are clustered, and each other row joins its nearest among them.
    """
    samples = as_samples(X)
    count = exemplar_count(len(samples)) if count is None else check_count(count, "count")
    check_choice("linkage", linkage, LINKAGES)
    if len(samples) <= count:
        return Exemplars(samples.copy(), np.arange(len(samples)), np.arange(len(samples)))
    tree = partial(cluster_tree, n_neighbors=n_neighbors, epsilon=epsilon, linkage=linkage)
    return by_clustering(samples, count, lambda some: _cut(tree(some), count))


def cluster_tree(X: Any, *, n_neighbors: int = 8, epsilon: float | None = None, linkage: str = "average") -> Matrix:
    """The dendrogram of at least two rows, in SciPy's format."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    samples = as_samples(X)
    check_choice("linkage", linkage, LINKAGES)
    if linkage == "mean":  # d_mean is between Euclidean means, so geodesic distances play no part in it.
        return hierarchy.linkage(samples, "centroid")
    distances = geodesic_distances(samples, n_neighbors, epsilon=epsilon)
    return hierarchy.linkage(squareform(distances, checks=False), linkage)


def by_clustering(samples: Matrix, count: int, cluster: Callable[[Matrix], Indices]) -> Exemplars:
    """The exemplars of any clustering, which is given a bounded number of the rows."""
    chosen = evenly_spaced(len(samples), max(MAX_CLUSTERED, count))
    labels = spread_labels(samples, chosen, cluster(samples[chosen]))
    means, nearest = [], []
    for rows in group_rows(labels):
        members = samples[rows]
        means.append(members.mean(0))
        members -= means[-1]
        nearest.append(rows[np.einsum("ij,ij->i", members, members).argmin()])
    return Exemplars(np.array(means), np.array(nearest), np.unique(labels, return_inverse=True)[1])


def _cut(tree: Matrix, count: int) -> Indices:
    """Stop merging at `count` clusters. SciPy's cuts go by height, which tied and inverted merges defeat."""
    size = len(tree) + 1
    root = np.arange(2 * size - 1)
    for step, (left, right) in reversed(list(enumerate(tree[: size - count, :2].astype(int).tolist()))):
        root[left] = root[right] = root[size + step]
    return root[:size]


def spread_labels(samples: Matrix, chosen: Indices, labels: Indices) -> Indices:
    """Labels for all rows, given those of the chosen ones: each other row takes its nearest chosen row's."""
    if len(chosen) == len(samples):
        return labels
    centre = samples[chosen].mean(0)
    references = samples[chosen] - centre
    parts = np.array_split(samples, -(-len(samples) // 2000))
    spread = labels[np.concatenate([squared_distances(part - centre, references).argmin(1) for part in parts])]
    spread[chosen] = labels
    return spread
