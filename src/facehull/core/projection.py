"""Projection onto the convex hull of archetypes (Xiong et al., eq. 4)."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import as_samples
from facehull.errors import UsageError
from facehull.parallel import ordered_map, single_threaded_blas

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_ARCHETYPES = 20_000
_ROWS_A_TASK = 128
_WORTH_THE_KERNEL = 300
"""Projections onto one hull. SciPy gets through about so many while Numba loads."""


class Hull:
    """Archetypes prepared for any number of exact projections."""

    def __init__(self, archetypes: Any) -> None:
        corners = as_samples(archetypes, "archetypes").astype(np.float64)
        if len(corners) > MAX_ARCHETYPES:
            raise UsageError(f"{len(corners)} archetypes are more than the limit of {MAX_ARCHETYPES}")
        # Weights do not change with a shift or a scaling, and the solver's tolerances assume unit scale.
        self._origin = corners.mean(0)
        corners -= self._origin
        peak = float(np.abs(corners).max()) or 1.0
        self._scale = peak * (float(np.linalg.norm(corners / peak, axis=1).max()) or 1.0)
        self._corners, self._projected = corners / self._scale, 0

    def __len__(self) -> int:
        return len(self._corners)

    @cached_property
    def _grams(self) -> tuple[Matrix, Matrix]:
        gram = self._corners @ np.ascontiguousarray(self._corners.T)
        return gram, gram.astype(np.float32)

    def project(self, X: Any, jobs: int | None = None) -> "csr_array":
        from scipy.sparse import csr_array

        samples = self._checked(X)
        if 0 < len(samples) <= len(self) // 400 and "_grams" not in vars(self):  # Too few to repay a Gram matrix.
            return csr_array(self.dense_weights(samples))
        sizes, members, weights = self._solve(samples, jobs)
        starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32 if len(members) < 2**31 else np.int64)
        codes = csr_array((weights, members, starts), shape=(len(samples), len(self)))
        codes.sort_indices()
        return codes

    def dense_weights(self, X: Any) -> Matrix:
        """The same weights as `project`, for a few samples at a time."""
        samples = self._checked(X)
        self._projected += len(samples)
        if self._projected <= _WORTH_THE_KERNEL:
            return np.array([self._solve_by_nnls(sample) for sample in samples]).reshape(len(samples), len(self))
        sizes, members, weights = self._solve(samples, 1)
        dense = np.zeros((len(samples), len(self)))
        dense[np.repeat(np.arange(len(samples)), sizes), members] = weights
        return dense

    def _checked(self, X: Any) -> Matrix:
        samples = as_samples(X, allow_empty=True)
        if samples.shape[1] != self._corners.shape[1]:
            raise UsageError(f"X has {samples.shape[1]} columns, but the archetypes have {self._corners.shape[1]}")
        return samples

    def _solve_by_nnls(self, sample: Matrix) -> Matrix:
        """With p = u - x, the w >= 0 that minimises |P w|^2 + (1 - sum(w))^2 is a multiple of the hull's weights."""
        from scipy.optimize import nnls

        system = np.vstack([(self._corners - (sample - self._origin) / self._scale).T, np.ones(len(self))])
        weights = nnls(system, np.append(np.zeros(len(system) - 1), 1))[0]
        weights[weights < 1e-13 * weights.sum()] = 0
        return weights / weights.sum()

    def _solve(self, samples: Matrix, jobs: int | None) -> tuple[Indices, Indices, Matrix]:
        from facehull.core.wolfe import solve_rows

        grams = self._grams
        capacity = min(len(self), self._corners.shape[1] + 1)

        def solve(start: int) -> tuple[Indices, Indices, Matrix]:
            rows = (samples[start : start + _ROWS_A_TASK] - self._origin) / self._scale
            members, weights = np.empty((len(rows), capacity), np.int32), np.empty((len(rows), capacity))
            sizes = np.empty(len(rows), np.int64)
            solve_rows(*grams, rows @ self._corners.T, np.einsum("ij,ij->i", rows, rows), members, weights, sizes)
            used = np.arange(capacity) < sizes[:, None]
            return sizes, members[used], weights[used]

        if len(samples) <= _ROWS_A_TASK:
            return solve(0)
        with single_threaded_blas:
            parts = list(ordered_map(solve, range(0, len(samples), _ROWS_A_TASK), jobs))
        sizes, members, weights = map(np.concatenate, zip(*parts, strict=True))
        return sizes, members, weights


def project_onto_hull(X: Any, archetypes: Any, *, jobs: int | None = None) -> "csr_array":
    """For each row x, the weights z >= 0 with sum(z) = 1 that minimise |x - z @ archetypes|.

    The solution is exact, and archetypes that take no part have weight exactly zero.
    """
    return Hull(archetypes).project(X, jobs)
