"""Ranking faces by their nearness to a few, along the manifold that they lie on: (I - alpha S)^-1 q.

A person's faces form a chain through ages and poses, so the far end is reached though it is no more like the query
than a stranger is.
"""

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import likeness

NEIGHBOURS, ALPHA, POWER = 10, 0.95, 3
_STEPS = 150
"""The rest of the series is below a two-thousandth of its sum."""


def rank_on_graph(directions: Matrix, seeds: Indices) -> Matrix:
    """A score for each row; zero for one that no path joins to a seed."""
    neighbours, weights = mutual_neighbours(directions)
    scale = 1 / np.sqrt(np.maximum(weights.sum(1), 1e-12))
    weights = ALPHA * weights * scale[:, None] * scale[neighbours]
    query = np.zeros(len(directions), np.float32)
    query[seeds] = 1
    scores = query
    for _ in range(_STEPS):
        scores = query + np.einsum("ij,ij->i", weights, scores[neighbours])
    return scores


def mutual_neighbours(directions: Matrix) -> tuple[Indices, Matrix]:
    """Each row's nearest, with weights that are zero unless the row is among theirs too."""
    alike, count = likeness(directions, directions), min(NEIGHBOURS, len(directions))
    np.fill_diagonal(alike, -1)
    neighbours = np.argpartition(alike, -count, axis=1)[:, -count:]
    is_mutual = (neighbours[neighbours] == np.arange(len(directions))[:, None, None]).any(2)
    return neighbours, np.take_along_axis(alike, neighbours, 1).clip(0) ** POWER * is_mutual
