"""The spaces in which Fan and Yeung match: the original one, PCA, LDA and null-space LDA (Huang et al., 2002)."""

from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import as_samples, group_means
from facehull.errors import check_choice

SPACES = ("original", "pca", "lda", "nlda")
VARIANCE_KEPT = 0.95
_NULL = 1e-6


@dataclass(frozen=True, eq=False)
class Subspace:
    mean: Matrix
    axes: Matrix
    """Numbers x dimensions; empty for the original space."""

    def __call__(self, X: Matrix) -> Matrix:
        return (X - self.mean) @ self.axes if self.axes.size else X - self.mean


def learn_subspace(X: Matrix, labels: Indices, space: str) -> Subspace:
    """Where the samples cannot support a space, the next simpler one stands in.

    Null-space LDA needs fewer samples than numbers, and LDA two classes and a class with two different samples.
    """
    check_choice("space", space, SPACES)
    samples = as_samples(X).astype(np.float64)
    labels = np.unique(labels, return_inverse=True)[1]
    mean = samples.mean(0)
    axes, spreads = principal_axes(samples - mean) if space != "original" else (np.empty((0, 0)), np.empty(0))
    if not len(spreads):
        return Subspace(mean, np.empty((0, 0)))
    kept = int(np.searchsorted(np.cumsum(spreads**2), VARIANCE_KEPT * (spreads**2).sum())) + 1
    classes = labels.max() + 1
    scores = (samples - mean) @ axes
    means = group_means(scores, labels)
    within = scores - means[labels]
    if space == "nlda" and classes > 1:
        varying = principal_axes(within, floor=spreads[0])[0]
        between = principal_axes(means - means @ varying @ varying.T, floor=spreads[0])[0]
        if between.shape[1] >= classes - 1:
            return Subspace(mean, axes @ between)
    if space != "pca" and classes > 1 and np.abs(within).max() > _NULL * spreads[0]:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        kept = min(kept, len(samples) - classes)  # As in Fisherfaces, so that the scatter within classes has full rank.
        with np.errstate(all="ignore"):
            if np.abs(within[:, :kept]).max() > _NULL * spreads[0]:
                scalings = LinearDiscriminantAnalysis().fit(scores[:, :kept], labels).scalings_
                return Subspace(mean, axes[:, :kept] @ scalings[:, : classes - 1])
    return Subspace(mean, axes[:, :kept])


def principal_axes(centred: Matrix, most: int | None = None, floor: float = 0.0) -> tuple[Matrix, Matrix]:
    """The directions in which the rows vary, as columns, and their singular values, largest first.

    Works on the smaller of the two Gram matrices, since descriptors usually outnumber the faces.
    """
    wide = centred.shape[1] > len(centred)
    gram = centred @ centred.T if wide else centred.T @ centred
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    spreads = np.sqrt(values[::-1].clip(0))[:most]
    resolution = _NULL if centred.dtype == np.float64 else 2e-3
    spreads = spreads[spreads > resolution * max(spreads[0], floor)].astype(centred.dtype)
    vectors = vectors[:, ::-1][:, : len(spreads)].astype(centred.dtype)
    return (centred.T @ (vectors / spreads) if wide else vectors), spreads
