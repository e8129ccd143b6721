"""Who is in one photo or clip, and which of them it is about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import group_rows
from facehull.face import Face
from facehull.matching.grouping import Linkage, group_directions, seen_together
from facehull.vision.population import Population

DOMINANCE = 2.0
"""How many times the runner-up's area (and time on screen) the dominant face must have."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One person in one file."""

    faces: list[Face]
    """Their face, or their tracks."""
    direction: Matrix
    prominence: float
    extent: float
    """Their prominence, without regard to where in the picture they are."""
    where: str


def candidates_in(faces: Sequence[Face], size: tuple[int, int] | None, population: Population) -> list[Candidate]:
    """The people in a file, the most prominent first."""
    if not faces:
        return []
    directions = np.array([population.directions(face.descriptors).mean(0) for face in faces])
    labels = np.arange(len(faces))
    if faces[0].start is not None:
        apart = np.array(seen_together([face.span for face in faces]), int).reshape(-1, 2)
        labels = group_directions(directions, Linkage.of(directions, len(faces), population), apart)
    found = []
    for rows in group_rows(labels):
        own = [faces[row] for row in rows]
        weights = [prominence(face, size) for face in own]
        direction = np.average(directions[rows], axis=0, weights=weights)
        extent = sum(_extent(face, size) for face in own)
        found.append(Candidate(own, direction, sum(weights), extent, _where(own)))
    return sorted(found, key=lambda candidate: -candidate.prominence)


def dominant(candidates: Sequence[Candidate], by_size_alone: bool = False) -> Candidate | None:
    """The most prominent, if far ahead. Being in the middle is not enough for what has lasting effects."""
    sizes = [each.extent if by_size_alone else each.prominence for each in candidates]
    return candidates[0] if candidates and all(sizes[0] >= DOMINANCE * size for size in sizes[1:]) else None


def describe_crowd(candidates: Sequence[Candidate]) -> str:
    listed = "; ".join(f"{number}: {candidate.where}" for number, candidate in enumerate(candidates[:6], 1))
    return f"{len(candidates)} {'people' if candidates[1:] else 'person'} ({listed}{'; ...' * (len(candidates) > 6)})"


def prominence(face: Face, size: tuple[int, int] | None) -> float:
    """A track's area times its time on screen. In a photo, a face at the edge counts for a sixth of a central one."""
    x1, y1, x2, y2 = face.box
    area = max((x2 - x1) * (y2 - y1), 1)
    if face.start is not None and face.end is not None:
        return area * max(face.end - face.start, 1e-3)
    return area / (1 + 5 * np.abs(np.array([x1 + x2, y1 + y2]) / size - 1).max() ** 2) if size else area


def _extent(face: Face, size: tuple[int, int] | None) -> float:
    """A face that the photo's edge cuts through was not what it was taken of."""
    is_cut = face.start is None and size and (face.box[0] <= 0 or face.box[2] >= size[0])
    return prominence(face, None) / (2 if is_cut else 1)


def _where(faces: Sequence[Face]) -> str:
    first = min(faces, key=lambda face: face.start or 0)
    place = f"at x={(first.box[0] + first.box[2]) // 2}, y={(first.box[1] + first.box[3]) // 2}"
    if first.start is None:
        return place
    return f"{sum((face.end or 0) - (face.start or 0) for face in faces):.1f} s from {first.start:.1f} s on, {place}"
