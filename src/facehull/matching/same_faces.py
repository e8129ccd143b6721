"""Finding faces again: in a second search of one file, in an edited version of it, or in a copy."""

from collections.abc import Sequence

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import one_to_one, unit_rows
from facehull.face import Face
from facehull.vision.detection import overlap
from facehull.vision.population import Population

Size = tuple[int, int] | None
SAME_PLACE = 0.5
_WITHIN = 0.8
"""A tighter box of the same face lies this much within the wider one."""


def pair_faces(
    fresh: Sequence[Face],
    size: Size,
    stored: Sequence[Face],
    stored_size: Size,
    population: Population,
    *,
    same_file: bool = False,
) -> dict[int, int]:
    """For rows of `fresh`, the numbers of the `stored` faces that they are.

    Two faces are the same if they look all but alike, or as alike as one person does and are in the same place. In
    the `same_file`, the place is enough.
    """
    if not fresh or not stored:
        return {}
    alike = _looks(fresh, population) @ _looks(stored, population).T
    places = _shares(fresh, size), _shares(stored, stored_size)
    in_place = overlap(*places)
    is_within = (in_place >= SAME_PLACE / 2) & (overlap(*places, of_smaller=True) >= _WITHIN)
    is_there = (in_place >= SAME_PLACE) | is_within
    in_time = _time_shared(fresh, stored)
    usual = max(population.same_location, population.beyond_strangers(4))
    same = (alike >= usual + (1 - usual) / 3) | (is_there & ((alike >= usual) | same_file))
    if same_file:  # A track is elsewhere at each moment, and a second search chooses another moment for its box.
        same |= (alike >= usual) & np.array([face.start is not None for face in fresh])[:, None]
    rows, columns = np.nonzero(same & (in_time > 0))
    order = np.argsort(-(alike + in_place + in_time)[rows, columns], kind="stable")
    return one_to_one((int(rows[best]), stored[columns[best]].id or 0) for best in order)


def _looks(faces: Sequence[Face], population: Population) -> Matrix:
    nothing = np.zeros_like(population.mean)
    means = [population.centred(face.descriptors).mean(0) if face.samples else nothing for face in faces]
    return unit_rows(np.array(means))


def _shares(faces: Sequence[Face], size: Size) -> Matrix:
    return np.array([face.box for face in faces], float) / ((size or (1, 1)) * 2)


def _time_shared(first: Sequence[Face], second: Sequence[Face]) -> Matrix:
    """The share of two faces' time in which both are there. A photo's face is there at any time."""

    def spans(faces: Sequence[Face]) -> Matrix:
        moments = [(face.time, face.time) if face.start is None else (face.start, face.end) for face in faces]
        return np.array(moments, float) + np.array([-1e-3, 1e-3])

    one, other = spans(first)[:, None], spans(second)[None]
    shared = np.minimum(one[..., 1], other[..., 1]) - np.maximum(one[..., 0], other[..., 0])
    whole = np.maximum(one[..., 1], other[..., 1]) - np.minimum(one[..., 0], other[..., 0])
    return np.nan_to_num(shared / whole, nan=1.0)
