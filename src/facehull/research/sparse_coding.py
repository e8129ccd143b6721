"""Sparse representation classification (Wright et al., 2009), a baseline of the ranking paper."""

import numpy as np

from facehull.arrays import Indices, Matrix

SPARSITY = 0.02
_PENALTY, _RELAXATION = 0.5, 1.7


def sparse_representation(gallery: Matrix, people: list[Indices], probes: Matrix) -> Matrix:
    """Code each probe sparsely over all photos, and score by each person's residual. Rows have unit length."""
    codes = np.vstack([lasso_codes(part, gallery) for part in np.array_split(probes, -(-len(probes) // 256))])
    return -np.column_stack([np.linalg.norm(probes - codes[:, rows] @ gallery[rows], axis=1) for rows in people])


def lasso_codes(probes: Matrix, gallery: Matrix) -> Matrix:
    """Minimise |probe - code @ gallery|^2 / 2 + SPARSITY * |code|_1.

    By ADMM (Boyd et al., 2011), for all probes in the same matrix products. scikit-learn solves them one at a time,
    which takes ten minutes at the paper's size.
    """
    back = np.linalg.solve(gallery.T @ gallery + _PENALTY * np.eye(gallery.shape[1], dtype=gallery.dtype), gallery.T)
    codes, dual = np.zeros((2, len(probes), len(gallery)), gallery.dtype)
    for _ in range(1000):
        anchor = codes - dual
        step = _RELAXATION * ((probes - anchor @ gallery) @ back - dual)
        shifted = codes + step + dual
        dual = shifted.clip(-SPARSITY / _PENALTY, SPARSITY / _PENALTY)
        codes = shifted - dual
        if np.abs(step).max() < 2e-4:
            break
    return codes
