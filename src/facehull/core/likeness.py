"""The one measure of how alike two faces are.

A face is a *direction*: a unit vector for its look, and after it one more number, its caution. Two faces' likeness
is the cosine of their looks less the product of their cautions. So two faces of a kind that the network confuses
need more to pass for one person, and one such face beside a clear one needs little more than usual. It is linear in
each face, so the mean of many directions stands for them all.
"""

import numpy as np

from facehull.arrays import Matrix


def directions_of(looks: Matrix, cautions: Matrix | float = 0.0) -> Matrix:
    directions = np.empty((*looks.shape[:-1], looks.shape[-1] + 1), np.float32)
    directions[..., :-1], directions[..., -1] = looks, cautions
    return directions


def looks_of(directions: Matrix) -> Matrix:
    return directions[..., :-1]


def facing(directions: Matrix) -> Matrix:
    """A copy whose plain inner products with other directions are likenesses."""
    return directions_of(looks_of(directions), -directions[..., -1])


def likeness(first: Matrix, second: Matrix) -> Matrix:
    """Of each of `first` to each of `second`; either may be a single direction."""
    return first @ facing(second).T if second.size <= first.size else facing(first) @ second.T


def lengths_of(directions: Matrix) -> Matrix:
    """Those of the looks. A mean's is shorter the more its faces differ."""
    return np.sqrt(np.vecdot(looks_of(directions), looks_of(directions)))


def at_unit_length(directions: Matrix) -> Matrix:
    return directions / np.maximum(lengths_of(directions)[..., None], 1e-20)
