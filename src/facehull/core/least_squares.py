"""Non-negative least squares (Lawson and Hanson, 1974). SciPy's takes as long to import as a hundred photos to name."""

import numpy as np

from facehull.arrays import Matrix

_TOLERANCE = 1e-13


def non_negative_least_squares(system: Matrix, target: Matrix) -> Matrix:
    """The w >= 0 that minimises |system @ w - target|. No column may be zero."""
    lengths = np.linalg.norm(system, axis=0)
    used, weights, residual = np.empty(0, int), np.empty(0), target
    while True:
        gains = residual @ system / lengths
        gains[used] = 0
        if gains.max() <= _TOLERANCE:
            break
        columns, tried = _best_among(system, target, np.append(used, gains.argmax()), np.append(weights, 0))
        left = target - system[:, columns] @ tried
        if left @ left >= residual @ residual:  # Only rounding made it look like a gain.
            break
        used, weights, residual = columns, tried, left
    return np.bincount(used, weights, system.shape[1]).astype(float)


def _best_among(system: Matrix, target: Matrix, columns: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
    """Go towards the free optimum of these columns, and drop each whose weight reaches zero on the way."""
    while ((free := np.linalg.lstsq(system[:, columns], target)[0]) < 0).any():
        falling = np.flatnonzero(free < 0)
        shares = weights[falling] / (weights - free)[falling]
        kept = np.arange(len(columns)) != falling[shares.argmin()]
        columns, weights = columns[kept], (weights + shares.min() * (free - weights)).clip(0)[kept]
    return columns, free
