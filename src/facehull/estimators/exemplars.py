"""Exemplars from appearance manifolds, as a clusterer and as a classifier of samples and of sets."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from facehull.arrays import Indices, Matrix
from facehull.core.exemplar_matching import ExemplarMatcher, count_votes
from facehull.core.exemplars import Exemplars
from facehull.core.selectors import select_exemplars
from facehull.estimators.seeds import seed_of


@dataclass(repr=False, eq=False)
class ExemplarClustering(ClusterMixin, BaseEstimator):
    """Agglomerative clustering on geodesic distances (Fan and Yeung, 2006), or one of its rivals.

    `n_clusters` defaults to the paper's 5 to 9, by the number of samples. `selector` is "hac", "spectral", "random",
    "kmeans", "pca-kmeans", "lle-kmeans" or "isomap-kmeans". Samples are neighbours if closer than `epsilon`, else if
    one is among the other's `n_neighbors` nearest. `linkage` is "single", "complete", "average" or "mean".
    After `fit`: `labels_`, `cluster_centers_` and `exemplar_indices_`, the real sample nearest to each centre.
    """

    n_clusters: int | None = None
    _: KW_ONLY
    selector: str = "hac"
    n_neighbors: int = 8
    epsilon: float | None = None
    linkage: str = "average"
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        found = _select(self, self.n_clusters, validate_data(self, X, dtype=[np.float64, np.float32]))
        self.labels_, self.cluster_centers_, self.exemplar_indices_ = found.labels, found.means, found.nearest
        return self


@dataclass(repr=False, eq=False)
class ExemplarClassifier(ClassifierMixin, BaseEstimator):
    """The nearest of each class's exemplars, in the `space` "original", "pca", "lda" or "nlda".

    Exemplars are cluster means, or with `real_frames` the samples nearest to them. The other parameters are those of
    `ExemplarClustering`. After `fit`: `classes_` and `exemplar_indices_`.
    """

    n_exemplars: int | None = None
    _: KW_ONLY
    space: str = "nlda"
    real_frames: bool = False
    selector: str = "hac"
    n_neighbors: int = 8
    epsilon: float | None = None
    linkage: str = "average"
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        select = partial(_select, self, self.n_exemplars)
        self.matcher_ = ExemplarMatcher.learn(X, labels, self.space, select, real_frames=self.real_frames)
        self.exemplar_indices_ = self.matcher_.rows
        return self

    def predict(self, X: Any) -> Indices:
        nearest = self._distances(X).argmin(1)
        return self.classes_[nearest]

    def predict_set(self, X: Any) -> Any:
        """One class for all the rows together, by majority vote."""
        winner = count_votes(-self._distances(X)).argmax()
        return self.classes_[winner]

    def _distances(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self.matcher_.class_distances(validate_data(self, X, dtype=np.float64, reset=False))


def _select(settings: ExemplarClustering | ExemplarClassifier, count: int | None, X: Matrix) -> Exemplars:
    graph: dict[str, Any] = {name: getattr(settings, name) for name in ("n_neighbors", "epsilon", "linkage")}
    return select_exemplars(X, count, settings.selector, seed=seed_of(settings.random_state), **graph)
