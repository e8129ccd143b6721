"""The kinds of face and of picture that a network finds alike among themselves, learned without any label on a face.

A mixture of Gaussians over many people gives each face a local mean, which is what is usual for faces like it, and
local axes, along which such faces vary more than others do. With the one taken away and the others damped, strangers
score about the same everywhere. What remains of a kind's crowding, and the signs of a dark, blurred, covered or drawn
face, make the face's caution.
"""

from dataclasses import dataclass, fields

import numpy as np

from facehull.arrays import Matrix, State
from facehull.core.samples import unit_rows

SOFTNESS = 3.0
"""Posteriors in so many dimensions are all but certain, which would part two photos of one person at a border."""
FAR_EXCESS = 0.75
"""In spreads: the least excess of a kind that is far from the usual face. Its faces may come from a source that no fit
has seen, as the children in an old album do, and are then more alike than was measured."""
SLIGHT_MEAN = 0.2
"""A local mean shorter than this is mostly noise, and is mostly left in."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """Of spherical Gaussians."""

    means: Matrix
    variances: Matrix
    weights: Matrix
    axes: Matrix
    """Components x axes x numbers. An axis's squared length is the share of a face's extent along it to drop."""

    def posteriors(self, rows: Matrix) -> Matrix:
        """For rows of unit length."""
        distances = 1 - 2 * rows @ self.means.T + np.vecdot(self.means, self.means)
        priors = np.log(self.weights) - rows.shape[1] / 2 * np.log(self.variances)
        return softmax((priors - distances / (2 * self.variances)) / SOFTNESS)

    def looks(self, rows: Matrix, posteriors: Matrix) -> Matrix:
        """What sets each face apart from its kind, at unit length."""
        means = posteriors @ self.means
        squares = np.vecdot(means, means)[:, None]
        rest, axes = rows - means * (squares / (squares + SLIGHT_MEAN**2)), self.axes.reshape(-1, rows.shape[1])
        return unit_rows(rest - ((rest @ axes.T) * posteriors.repeat(self.axes.shape[1], axis=1)) @ axes)


@dataclass(frozen=True, eq=False)
class Kinds(Mixture):
    kind_excess: Matrix
    """For each component, by how many spreads its strangers can be more alike than others."""
    flaw_weights: Matrix
    flaw_biases: Matrix
    """A logistic regression from a face to the flaws that its picture may have, or to none."""
    flaw_excess: Matrix
    """As `kind_excess`, for each of those."""

    def flaws(self, rows: Matrix) -> Matrix:
        return softmax(rows @ self.flaw_weights.T + self.flaw_biases)

    def excess(self, rows: Matrix, posteriors: Matrix) -> Matrix:
        """By how many spreads two strangers like each row are too alike."""
        return np.maximum(posteriors @ self.kind_excess, self.flaws(rows) @ self.flaw_excess).clip(0)

    def state(self) -> State:
        return {f"kinds.{field.name}": getattr(self, field.name).astype(np.float32) for field in fields(self)}

    @classmethod
    def restore(cls, state: State) -> "Kinds":
        return cls(*(state[f"kinds.{field.name}"] for field in fields(cls)))


def softmax(logits: Matrix) -> Matrix:
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)
