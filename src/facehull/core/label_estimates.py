"""Estimating a sample's labels from its archetypes, and how well that fits (Xiong et al., eq. 13 to 16)."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from facehull.arrays import Indices, Matrix


def indicator_matrix(labels: Indices, classes: int) -> csr_array:
    return csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)), shape=(len(labels), classes))


def refined_codes(codes: csr_array, ranking_matrix: Matrix) -> csr_array:
    """The coefficients of H in eq. 14: ranks, normalised over the archetypes that are both used and ranked highest.

    Where none is both, or their ranks sum to nothing, eq. 14 is undefined and the code itself stands in (eq. 13).
    """
    refined = _refine(codes.indptr, codes.indices, codes.data, ranking_matrix)
    return csr_array((refined, codes.indices, codes.indptr), codes.shape)


def fitting_error(labels: csr_array, estimates: csr_array) -> float:
    """Squared distance between true and estimated similarities (eq. 16).

    Expanded into class-by-class products, so that no sample-by-sample matrix is built.
    """

    def squared_norm(left: csr_array, right: csr_array) -> float:
        return float(np.square((left.T @ right).data).sum())

    return squared_norm(labels, labels) - 2 * squared_norm(labels, estimates) + squared_norm(estimates, estimates)


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _refine(starts: Indices, members: Indices, weights: Matrix, ranking_matrix: Matrix) -> Matrix:
    refined = np.zeros(len(weights))
    ranks = np.empty(len(ranking_matrix), ranking_matrix.dtype)
    narrowed = weights.astype(ranking_matrix.dtype)
    for row in range(len(starts) - 1):
        first, stop = starts[row], starts[row + 1]
        ranks[:] = 0
        for entry in range(first, stop):
            column, weight = ranking_matrix[members[entry]], narrowed[entry]
            for j in range(len(ranks)):
                ranks[j] += weight * column[j]
        total = 0.0
        for entry in range(first, stop):
            rank, higher = ranks[members[entry]], np.int32(0)
            for j in range(len(ranks)):
                higher = np.int32(higher + np.int32(ranks[j] > rank))
            if higher < stop - first:
                refined[entry] = rank
                total += rank
        for entry in range(first, stop):
            refined[entry] = refined[entry] / total if abs(total) > 1e-30 else weights[entry]
    return refined
