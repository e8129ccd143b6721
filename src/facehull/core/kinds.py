"""The kinds of face and of picture that a network finds alike among themselves, learned without any label on a face.

A mixture of Gaussians over many people gives each face a local mean: what is usual for faces like it. With that
taken away, strangers score about the same everywhere. What remains of a kind's crowding, and the signs of a dark,
blurred, covered or drawn face, make the face's caution.
"""

from dataclasses import dataclass, fields

import numpy as np

from facehull.arrays import Matrix, State

SOFTNESS = 3.0
"""Posteriors in so many dimensions are all but certain, which would part two photos of one person at a border."""
SLIGHT_MEAN = 0.2
"""A local mean shorter than this is mostly noise, and is mostly left in."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """Of spherical Gaussians."""

    means: Matrix
    variances: Matrix
    weights: Matrix

    def posteriors(self, rows: Matrix) -> Matrix:
        """For rows of unit length."""
        distances = 1 - 2 * rows @ self.means.T + np.vecdot(self.means, self.means)
        priors = np.log(self.weights) - rows.shape[1] / 2 * np.log(self.variances)
        return softmax((priors - distances / (2 * self.variances)) / SOFTNESS)

    def local_means(self, posteriors: Matrix) -> Matrix:
        means = posteriors @ self.means
        squares = np.vecdot(means, means)[:, None]
        return means * (squares / (squares + SLIGHT_MEAN**2))


@dataclass(frozen=True, eq=False)
class Kinds(Mixture):
    crowding: Matrix
    """For each component, by how much more than usual its strangers can be alike, in spreads."""
    flaw_weights: Matrix
    flaw_biases: Matrix
    """A logistic regression from a face to the flaws that its picture may have, or to none."""
    flaw_crowding: Matrix
    """As `crowding`, for each of those."""

    def excess(self, rows: Matrix, posteriors: Matrix) -> Matrix:
        """By how many spreads two strangers like each row are too alike.

        Most everyday faces get the same, since within one family it matters more who is who than who is youngest.
        Only the most crowded kinds, such as newborns, get more.
        """
        crowding = posteriors @ self.crowding
        flawed = softmax(rows @ self.flaw_weights.T + self.flaw_biases) @ self.flaw_crowding
        of_kind = (2.5 * crowding).clip(0, 0.87) + (2 * (crowding - 0.85)).clip(0)
        return np.maximum(of_kind, 3 * flawed).clip(0, 4.4)

    def state(self) -> State:
        return {f"kinds.{field.name}": getattr(self, field.name).astype(np.float32) for field in fields(self)}

    @classmethod
    def restore(cls, state: State) -> "Kinds | None":
        return cls(*(state[f"kinds.{field.name}"] for field in fields(cls))) if "kinds.means" in state else None


def softmax(logits: Matrix) -> Matrix:
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)
