"""Every way of choosing exemplars that Fan and Yeung compare or mention."""

import warnings

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.exemplars import Exemplars, by_clustering, exemplar_count, extract_exemplars, spread_labels
from facehull.core.geodesic import geodesic_distances
from facehull.core.samples import as_samples, check_count
from facehull.core.subspaces import principal_axes
from facehull.errors import check_choice

SELECTORS = ("random", "kmeans", "pca-kmeans", "lle-kmeans", "isomap-kmeans", "spectral", "hac")
EMBEDDING_DIMENSIONS = 3
"""The paper finds three degrees of freedom in a turning head."""


def select_exemplars(
    X: Matrix,
    count: int | None = None,
    selector: str = "hac",
    *,
    n_neighbors: int = 8,
    epsilon: float | None = None,
    linkage: str = "average",
    seed: int | None = 0,
) -> Exemplars:
    """Exemplars by any selector. Clusters found in an embedding are averaged in the original space."""
    check_choice("selector", selector, SELECTORS)
    samples = as_samples(X)
    count = exemplar_count(len(samples)) if count is None else check_count(count, "count")
    if selector == "hac" or len(samples) <= count:
        return extract_exemplars(samples, count, n_neighbors=n_neighbors, epsilon=epsilon, linkage=linkage)
    if selector == "random":
        rows = np.sort(np.random.default_rng(seed).choice(len(samples), count, replace=False))
        return Exemplars(samples[rows], rows, spread_labels(samples, rows, np.arange(count)))
    neighbours = check_count(n_neighbors, "n_neighbors")
    # Repeated frames make scikit-learn warn that it found fewer clusters.
    with warnings.catch_warnings(action="ignore"):
        return by_clustering(samples, count, lambda some: _cluster(some, count, selector, neighbours, epsilon, seed))


def isomap(distances: Matrix, dimensions: int) -> Matrix:
    """The step that the paper's own method leaves out: classical scaling of the geodesic distances."""
    squares = distances**2
    values, vectors = np.linalg.eigh((squares.mean(0) + squares.mean(1)[:, None] - squares - squares.mean()) / 2)
    return vectors[:, ::-1][:, :dimensions] * np.sqrt(values[::-1][:dimensions].clip(0))


def principal_scores(samples: Matrix, dimensions: int) -> Matrix:
    centred = samples - samples.mean(0)
    scores = centred @ principal_axes(centred, dimensions)[0]
    return np.pad(scores, ((0, 0), (0, dimensions - scores.shape[1])))


def residual_variances(X: Matrix, dimensions: int = 10, n_neighbors: int = 8) -> tuple[Matrix, Matrix]:
    """1 - R^2 between distances in 1 to `dimensions` components and the distances they stand for: PCA, then Isomap."""
    from scipy.spatial.distance import pdist, squareform

    samples = as_samples(X)
    geodesic = geodesic_distances(samples, n_neighbors)

    def curve(embedding: Matrix, distances: Matrix) -> Matrix:
        fits = [np.corrcoef(pdist(embedding[:, : d + 1]), distances)[0, 1] for d in range(dimensions)]
        return 1 - np.square(fits)

    by_pca = curve(principal_scores(samples, dimensions), pdist(samples))
    return by_pca, curve(isomap(geodesic, dimensions), squareform(geodesic, checks=False))


def _cluster(
    samples: Matrix, count: int, selector: str, neighbours: int, epsilon: float | None, seed: int | None
) -> Indices:
    from sklearn.cluster import KMeans, spectral_clustering
    from sklearn.manifold import LocallyLinearEmbedding

    if selector == "spectral":
        distances = geodesic_distances(samples, neighbours, epsilon=epsilon)
        # The paper's kernel exp(-d / 2 sigma^2), with 2 sigma^2 a quarter of the mean distance.
        affinities = np.exp(-distances / (distances.mean() / 4 or 1))
        return spectral_clustering(affinities, n_clusters=count, random_state=seed)
    if selector == "pca-kmeans":
        samples = principal_scores(samples, EMBEDDING_DIMENSIONS)
    elif selector == "isomap-kmeans":
        samples = isomap(geodesic_distances(samples, neighbours, epsilon=epsilon), EMBEDDING_DIMENSIONS)
    elif selector == "lle-kmeans":
        dimensions = min(EMBEDDING_DIMENSIONS, samples.shape[1], len(samples) - 1)
        embedding = LocallyLinearEmbedding(
            n_neighbors=min(neighbours, len(samples) - 1), n_components=dimensions, eigen_solver="dense"
        )
        samples = embedding.fit_transform(samples)
    return KMeans(count, n_init=10, random_state=seed).fit_predict(samples)
