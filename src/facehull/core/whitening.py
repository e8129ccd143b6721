"""Damping the directions in which one person's descriptors vary: the whitening step of regularised LDA.

LDA would go on to keep only the span of the class means, where every stranger looks like somebody. Keeping the
rest leaves a stranger far from all.
"""

from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.samples import group_means, unit_rows
from facehull.core.subspaces import principal_axes

MOST_AXES = 400
FLOOR = 3e-4
"""Variance below this share of the total is taken for noise, and left as it is."""


@dataclass(frozen=True, eq=False)
class Whitening:
    centre: Matrix
    axes: Matrix
    damping: Matrix

    @classmethod
    def learn(cls, X: Matrix, labels: Indices | None = None) -> "Whitening":
        """Without labels all variation is damped, which is whitened PCA."""
        centre = X.mean(0)
        varying = X - (centre if labels is None else group_means(X, labels)[np.unique(labels, return_inverse=True)[1]])
        axes, spreads = principal_axes(varying, MOST_AXES, floor=1e-3)
        floor = FLOOR * float(np.square(varying).sum()) * (1 + 100 / len(X))
        return cls(centre, axes, 1 - np.sqrt(floor / (spreads**2 + floor)))

    def __call__(self, X: Matrix) -> Matrix:
        """Whitened rows of unit length."""
        centred = X - self.centre
        return unit_rows(centred - ((centred @ self.axes) * self.damping) @ self.axes.T)

    def state(self) -> State:
        return {"centre": self.centre, "axes": self.axes.astype(np.float16), "damping": self.damping}

    @classmethod
    def restore(cls, state: State) -> "Whitening":
        return cls(state["centre"], state["axes"].astype(np.float32), state["damping"])
