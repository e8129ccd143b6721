"""Majority voting over the frames of a set (Fan and Yeung, section 4)."""

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import squared_distances


def nearest_by_class(samples: Matrix, exemplars: Matrix, labels: Indices) -> Matrix:
    """Each sample's distance to the nearest exemplar of each class. `labels` are sorted and numbered from zero."""
    starts = np.searchsorted(labels, np.arange(labels[-1] + 1))
    return np.sqrt(np.minimum.reduceat(squared_distances(samples, exemplars), starts, axis=1))


def count_votes(scores: Matrix) -> Matrix:
    """Each class's share of the frames' votes, from frames x classes scores.

    The paper does not say how ties fall. Less than one vote is added to favour the higher mean score.
    """
    votes = np.bincount(scores.argmax(1), minlength=scores.shape[1])
    places = scores.mean(0).argsort().argsort() / scores.shape[1]
    return (votes + places / 1000) / len(scores)
