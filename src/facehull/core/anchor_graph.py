"""The anchor graph over hull codes, and ranking on it (Xiong et al., eq. 5 to 10)."""

import numpy as np
from scipy.linalg import get_lapack_funcs
from scipy.sparse import csr_array, diags_array

from facehull.arrays import Matrix
from facehull.errors import UsageError

DOUBLE_PRECISION_UP_TO = 512
_ISOLATED = 1e-9


def inverse_degrees(codes: csr_array) -> Matrix:
    """The diagonal of Lambda^-1, with zero for an archetype that no sample uses."""
    degrees = codes.sum(0)
    return np.divide(1, degrees, out=np.zeros(len(degrees)), where=degrees > 0)


class AnchorGraph:
    """The graph A = Z Lambda^-1 Z', held only through m x m matrices.

    A sample that shares no archetype with another has D_ii = 1, where eq. 5 divides by zero. As is usual for an
    isolated vertex, its row of the normalised Laplacian is zero.
    """

    def __init__(self, codes: csr_array) -> None:
        precision = np.float64 if codes.shape[1] <= DOUBLE_PRECISION_UP_TO else np.float32
        self.inverse_degrees = inverse_degrees(codes)
        rest = 1 - codes.power(2) @ self.inverse_degrees
        scaling = np.divide(1, rest, out=np.zeros(len(rest)), where=rest > _ISOLATED)

        def weighted_gram(weights: Matrix) -> Matrix:
            return (codes.T @ (diags_array(weights) @ codes)).astype(precision).toarray()

        self.gram = weighted_gram(np.ones(len(rest)))
        """Z'Z."""
        half = weighted_gram(np.sqrt(scaling)) * np.sqrt(self.inverse_degrees).astype(precision)
        self.laplacian = weighted_gram(scaling) - half @ half.T
        """Z' L Z = M1 - M2 Lambda^-1 M2."""

    def ranking_matrix(self, alpha: float) -> Matrix:
        """The inverse in eq. 8 to 10: a sample's rank vector is its code times this.

        An unused archetype would make the matrix singular; it keeps its own weight as its rank.
        """
        check_alpha(alpha)
        system = self.gram + self.laplacian * (alpha / (1 - alpha))
        system[np.diag_indices_from(system)] += self.inverse_degrees == 0
        factorise, invert = get_lapack_funcs(("potrf", "potri"), (system,))
        factor, failed = factorise(system.T, lower=False, clean=True)
        if failed:
            return np.linalg.pinv(system, hermitian=True)
        upper = invert(factor, lower=False, overwrite_c=True)[0]
        inverse = np.ascontiguousarray(upper + upper.T)
        inverse[np.diag_indices_from(inverse)] /= 2
        return inverse


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise UsageError(f"alpha must lie strictly between 0 and 1, not {alpha}")
