"""Recognition by the nearest exemplar in a subspace, and a majority vote (Fan and Yeung, section 4)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.exemplars import Exemplars, extract_exemplars
from facehull.core.samples import group_rows, squared_distances
from facehull.core.subspaces import Subspace, learn_subspace


@dataclass(frozen=True, eq=False)
class ExemplarMatcher:
    subspace: Subspace
    exemplars: Matrix
    """Already in the subspace, sorted by class."""
    labels: Indices
    rows: Indices
    """The training sample nearest to each exemplar."""

    @classmethod
    def learn(
        cls,
        X: Matrix,
        labels: Indices,
        space: str = "nlda",
        select: Callable[[Matrix], Exemplars] = extract_exemplars,
        *,
        real_frames: bool = False,
    ) -> "ExemplarMatcher":
        """`labels` are classes numbered from zero. The subspace is learned from the exemplars alone."""
        chosen = [(rows, select(X[rows])) for rows in group_rows(labels)]
        nearest = np.concatenate([rows[found.nearest] for rows, found in chosen])
        exemplars = X[nearest] if real_frames else np.vstack([found.means for _, found in chosen])
        subspace = learn_subspace(exemplars, labels[nearest], space)
        return cls(subspace, subspace(exemplars), labels[nearest], nearest)

    def exemplar_distances(self, X: Matrix) -> Matrix:
        return np.sqrt(squared_distances(self.subspace(X), self.exemplars))

    def class_distances(self, X: Matrix) -> Matrix:
        """Each sample's distance to the nearest exemplar of each class."""
        starts = np.searchsorted(self.labels, np.arange(self.labels[-1] + 1))
        return np.minimum.reduceat(self.exemplar_distances(X), starts, axis=1)


def count_votes(scores: Matrix) -> Matrix:
    """Each class's share of the frames' votes, from frames x classes scores.

    The paper does not say how ties fall. A sliver of a vote is added to favour the higher mean score.
    """
    votes = np.bincount(scores.argmax(1), minlength=scores.shape[1])
    places = scores.mean(0).argsort().argsort() / scores.shape[1]
    return (votes + places / 1000) / len(scores)
