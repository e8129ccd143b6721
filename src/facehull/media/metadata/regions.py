"""Where a face tag lies. Tags are shares of the picture as it is stored, before its EXIF orientation is applied."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Matrix

_LOOSEST = 16
"""A tag may have this many times its face's area. Some programs tag the whole picture."""


_LARGEST_HEAD = 0.5


@dataclass(frozen=True, eq=False)
class Region:
    name: str
    box: Matrix
    """x1, y1, x2, y2 as shares of the upright picture."""
    corrected: bool = False
    """Facehull wrote another name here, and the user has changed it."""


def face_in(region: Matrix, faces: Sequence[Matrix]) -> int | None:
    """Which of these boxes the region means, if that is clear."""
    inside = [row for row, face in enumerate(faces) if _holds_centre(region, face)]
    if len(inside) > 1:
        inside = [row for row in inside if _holds_centre(faces[row], region)]
    return inside[0] if len(inside) == 1 and _area(region) <= _LOOSEST * _area(faces[inside[0]]) else None


def is_around_a_head(region: Matrix, faces: Sequence[Matrix]) -> bool:
    """Whether a region that means none of these boxes may mean a face that was not found."""
    is_free = not any(_holds_centre(region, face) for face in faces)
    return is_free and bool((region[2:] > region[:2]).all()) and _area(region) <= _LARGEST_HEAD


def is_same_place(first: Matrix, second: Matrix) -> bool:
    return _holds_centre(first, second) and _holds_centre(second, first)


def reoriented(box: Matrix, orientation: int, *, to_upright: bool) -> Matrix:
    """An EXIF orientation is a swap of the axes (5 to 8), then flips of the upright picture's x and y."""
    corners = box.reshape(2, 2)
    flips = np.array([orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8)])
    if orientation > 4 and to_upright:
        corners = corners[:, ::-1]
    corners = np.where(flips, 1 - corners, corners)
    if orientation > 4 and not to_upright:
        corners = corners[:, ::-1]
    return np.sort(corners, axis=0).ravel()


def _holds_centre(outer: Matrix, inner: Matrix) -> bool:
    centre = (inner[:2] + inner[2:]) / 2
    return bool((outer[:2] <= centre).all() and (centre <= outer[2:]).all())


def _area(box: Matrix) -> float:
    return float(np.prod(box[2:] - box[:2]))
